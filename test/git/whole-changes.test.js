import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { overStdio } from '../support/clients.js';
import { commitAll, makeRepository, program, serveGit, test } from './support.js';

const FILES = ['a.txt', 'm.bad', 'z.txt'];

/** The branch `other` changes three files and adds one. With `diverged`, main has a commit of its own. */
function twoBranches(box, diverged = false) {
  box.write('.gitattributes', '*.bad filter=trap\n');
  for (const name of FILES) box.write(name, 'one\n');
  makeRepository(box);
  box.git('switch', '-qc', 'other');
  for (const name of [...FILES, 'b/new.txt']) box.write(name, 'other\n');
  commitAll(box, 'other');
  box.git('switch', '-q', 'main');
  if (!diverged) return;
  box.write('own.txt', 'own\n');
  commitAll(box, 'own');
}

/** Runs `body` when git is halfway through the files, through a filter of the user's. */
function trap(box, body) {
  const filter = program(box, '../trap', body);
  for (const [key, value] of Object.entries({ smudge: filter.path, clean: 'cat', required: 'true' }))
    box.git('config', '--global', `filter.trap.${key}`, value);
  return filter;
}

function stateOf(box) {
  const names = readdirSync(box.dir, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  return {
    files: names.sort().map((name) => [name, statSync(box.path(name)).isFile() && box.read(name)]),
    status: box.git('status', '--long'),
    refs: box.git('show-ref', '--head'),
    leftovers: readdirSync(box.path('.git')).filter((name) => /lock|undo/.test(name)),
  };
}

const editAll = (box) => {
  for (const name of FILES) box.write(name, 'uncommitted\n');
};

const CHANGES = [
  ['git_checkout', { branch_name: 'other' }],
  ['git_merge', { source_branch: 'other', fast_forward_only: false }],
  ['git_merge', { source_branch: 'other', squash: true }],
  ['git_rebase', { upstream: 'other' }],
  ['git_cherry_pick', { revision: 'other' }],
  ['git_cherry_pick', { revision: 'main..other' }],
  ['git_revert', { revision: 'HEAD' }, (box) => box.git('switch', '-q', 'other')],
  ['git_restore', { files: ['.'] }, editAll],
  ['git_restore', { files: ['.'], source: 'other', staged: true, worktree: true }, editAll],
  ['git_stash', {}, editAll],
  [
    'git_stash',
    { action: 'pop' },
    (box) => {
      editAll(box);
      box.git('stash', '-q');
    },
  ],
  ['git_pull', { remote: 'self', branch: 'other', rebase: true }, (box) => box.git('remote', 'add', 'self', box.dir)],
];

for (const [tool, args, prepare] of CHANGES) {
  test(`${tool} ${JSON.stringify(args)} changes nothing when git fails halfway`, async ({ box, git }) => {
    twoBranches(box, true);
    prepare?.(box);
    if (tool === 'git_pull') box.git('fetch', '-q', 'self');
    const filter = trap(box, 'exit 1');
    const before = stateOf(box);
    expect(await git.fails(tool, args)).toContain('Nothing was changed');
    expect([filter.ran(), stateOf(box)]).toEqual([true, before]);
  });
}

test('a patch that fails while it is written leaves uncommitted work as it was', async ({ box, git }) => {
  makeRepository(box);
  box.write('z.txt', 'one\nuncommitted\n');
  chmodSync(box.path('z.txt'), 0o600);
  const before = stateOf(box);
  const adding = '--- /dev/null\n+++ b/a.txt/todo.md\n@@ -0,0 +1 @@\n+new\n';
  const patch = `${adding}--- a/z.txt\n+++ b/z.txt\n@@ -1,2 +1,3 @@\n one\n+two\n uncommitted\n`;
  expect(await git.fails('git_apply', { patch })).toContain('Nothing was changed');
  expect([stateOf(box), statSync(box.path('z.txt')).mode & 0o777]).toEqual([before, 0o600]);
});

test('a rebase that fails while it goes on keeps the resolved conflict, and can go on later', async ({ box, git }) => {
  twoBranches(box);
  box.git('switch', '-qc', 'topic');
  box.write('own.txt', 'topic\n');
  commitAll(box, 'conflicting');
  box.write('m.bad', 'topic\n');
  commitAll(box, 'later');
  box.git('switch', '-q', 'main');
  box.write('own.txt', 'main\n');
  commitAll(box, 'main');
  box.git('switch', '-q', 'topic');
  await git.fails('git_rebase', { upstream: 'main' });
  box.write('own.txt', 'both\n');
  box.git('add', '.');
  trap(box, 'exit 1');
  const before = stateOf(box);
  expect(await git.fails('git_rebase', { action: 'continue' })).toMatch(/Nothing was changed.*\n.*still in progress/);
  expect(stateOf(box)).toEqual(before);
  trap(box, 'cat');
  await git.ok('git_rebase', { action: 'continue' });
  expect(box.git('log', '--format=%s')).toBe('later\nconflicting\nmain\nfirst');
});

for (const [outcome, body, branch] of [
  ['finishes, if git needs only a moment', 'sleep 0.2; cat', 'other'],
  ['is undone, if git hangs', 'sleep 60', 'main'],
]) {
  test(`a cancelled checkout ${outcome}`, async ({ box, git }) => {
    twoBranches(box);
    const filter = trap(box, body);
    const cancel = new AbortController();
    const params = { name: 'git_checkout', arguments: { branch_name: 'other' } };
    const call = git.callTool(params, { signal: cancel.signal }).catch(() => {});
    await vi.waitUntil(filter.ran, { timeout: 20_000 });
    cancel.abort();
    await call;
    // Writes take turns, so this one returns after the cancelled one has ended.
    await git.ok('git_create_branch', { branch_name: 'later' });
    expect([box.git('branch', '--show-current'), box.git('status', '--porcelain')]).toEqual([branch, '']);
  });
}

test('what another program saved during a failed change is kept, and the result says where', async ({ box, git }) => {
  twoBranches(box);
  trap(box, 'echo saved meanwhile >a.txt; exit 1');
  const [, kept] = /a\.txt meanwhile is in (.*)\./.exec(await git.fails('git_checkout', { branch_name: 'other' }));
  expect([box.read('a.txt'), readFileSync(`${kept}/a.txt`, 'utf8')]).toEqual(['one\n', 'saved meanwhile\n']);
});

test('after toolpier was killed in a change, the next write says where the earlier files are', async ({ box, git }) => {
  twoBranches(box);
  editAll(box);
  const filter = trap(box, 'until [ -e ../go-on ]; do sleep 0.05; done; exit 1');
  const doomed = await serveGit(box);
  const call = doomed.callTool({ name: 'git_restore', arguments: { files: ['.'] } }).catch(() => {});
  await vi.waitUntil(filter.ran, { timeout: 20_000 });
  process.kill(doomed.transport.pid, 'SIGKILL');
  box.write('../go-on', '');
  await call;
  const [, kept] = /cut off.* are in (.*)\./.exec(await git.ok('git_create_branch', { branch_name: 'later' }));
  expect(FILES.map((name) => readFileSync(`${kept}/${name}`, 'utf8'))).toEqual(FILES.map(() => 'uncommitted\n'));
});

test('a checkout finishes when toolpier is killed in the middle of it', async ({ box }) => {
  twoBranches(box);
  const filter = trap(box, 'until [ -e ../go-on ]; do sleep 0.05; done; cat');
  const doomed = await serveGit(box);
  const call = doomed.callTool({ name: 'git_checkout', arguments: { branch_name: 'other' } }).catch(() => {});
  await vi.waitUntil(filter.ran, { timeout: 20_000 });
  process.kill(doomed.transport.pid, 'SIGKILL');
  await call;
  await sleep(500);
  box.write('../go-on', '');
  await expect.poll(() => box.git('branch', '--show-current')).toContain('other');
  expect(FILES.map((name) => box.read(name))).toEqual(FILES.map(() => 'other\n'));
});

test("a file tool's write waits for a checkout, and so is not overwritten", async ({ box, git }) => {
  twoBranches(box);
  const filter = trap(box, 'until [ -e ../go-on ]; do sleep 0.05; done; cat');
  const files = await overStdio(box, ['fs', box.dir]);
  const checkout = git.ok('git_checkout', { branch_name: 'other' });
  await vi.waitUntil(filter.ran, { timeout: 20_000 });
  const write = files.ok('write_file', { path: FILES.at(-1), content: 'mine' });
  await sleep(500);
  box.write('../go-on', '');
  await Promise.all([checkout, write]);
  expect(box.read(FILES.at(-1))).toBe('mine');
});

test('a hook that fails after a checkout does not undo it', async ({ box, git }) => {
  twoBranches(box);
  program(box, '../hooks/post-checkout', 'exit 1');
  box.git('config', '--global', 'core.hooksPath', box.path('../hooks'));
  expect(await git.fails('git_checkout', { branch_name: 'other' })).toContain("HEAD is on 'other'");
  expect(box.git('status', '--porcelain')).toBe('');
});

test.skipIf(process.getuid() === 0)('a read-only folder stops a checkout before it begins', async ({ box, git }) => {
  twoBranches(box);
  box.git('switch', '-q', 'other');
  chmodSync(box.path('b'), 0o555);
  const refusal = await git.fails('git_checkout', { branch_name: 'main' });
  chmodSync(box.path('b'), 0o755);
  expect([refusal, box.read('a.txt')]).toEqual([expect.stringContaining('cannot be written'), 'other\n']);
});

test('undoing puts a link back in the place of a folder, and never writes through it', async ({ box, git }) => {
  twoBranches(box);
  box.write('../outside/new.txt', 'outside\n');
  symlinkSync('../outside', box.path('b'));
  commitAll(box, 'link');
  trap(box, 'exit 1');
  await git.fails('git_checkout', { branch_name: 'other' });
  expect([box.git('status', '--porcelain'), box.read('../outside/new.txt')]).toEqual(['', 'outside\n']);
});

test("another git program's lock is named, and left alone", async ({ box, git }) => {
  twoBranches(box);
  const lock = box.write('.git/index.lock', '');
  expect(await git.fails('git_checkout', { branch_name: 'other' })).toContain(lock);
  expect(existsSync(lock)).toBe(true);
});

test('two toolpier processes take turns', async ({ box, git }) => {
  makeRepository(box);
  const clients = [git, await serveGit(box)];
  const names = Array.from({ length: 12 }, (_, at) => `f${at + 10}`);
  for (const name of names) box.write(name, name);
  await Promise.all(names.map((name, at) => clients[at % 2].ok('git_add', { files: [name] })));
  expect(box.git('diff', '--cached', '--name-only').split('\n')).toEqual(names);
});

for (const [tool, args] of CHANGES.slice(0, 6).concat([CHANGES[8]])) {
  test(`${tool} ${JSON.stringify(args)} does not write a protected path`, async ({ box, git }) => {
    twoBranches(box, true);
    box.git('switch', '-q', 'other');
    box.write('sub/.mcp.json', '{}');
    commitAll(box, 'servers');
    box.git('switch', '-q', 'main');
    const before = stateOf(box);
    expect(await git.fails(tool, args)).toMatch(/sub\/\.mcp\.json.*protected.*files\.unprotect/);
    expect(stateOf(box)).toEqual(before);
  });
}

test('a merge works when only this side has changed a protected file', async ({ box, git }) => {
  twoBranches(box);
  box.write('.mcp.json', '{}');
  commitAll(box, 'servers');
  await git.ok('git_merge', { source_branch: 'other', fast_forward_only: false });
  expect([box.read('.mcp.json'), box.read('a.txt')]).toEqual(['{}', 'other\n']);
});

test('a merge that a rename leads to a protected file is undone', async ({ box, git }) => {
  twoBranches(box);
  box.git('mv', 'a.txt', '.mcp.json');
  commitAll(box, 'renamed');
  const before = stateOf(box);
  expect(await git.fails('git_merge', { source_branch: 'other', fast_forward_only: false })).toContain('protected');
  expect(stateOf(box)).toEqual(before);
});

test("a merge that a folder's rename leads to a protected file is undone", async ({ box, git }) => {
  makeRepository(box);
  box.git('config', 'merge.directoryRenames', 'true');
  box.git('switch', '-qc', 'other');
  box.write('sub/mcp.json', '{}');
  commitAll(box, 'added');
  box.git('switch', '-q', 'main');
  box.git('mv', 'sub', '.cursor');
  commitAll(box, 'renamed');
  const before = stateOf(box);
  expect(await git.fails('git_merge', { source_branch: 'other', fast_forward_only: false })).toContain('protected');
  expect(stateOf(box)).toEqual(before);
});

test('a checkout does not write the file that a protected name links to', async ({ box, git }) => {
  twoBranches(box);
  symlinkSync('z.txt', box.path('.mcp.json'));
  expect(await git.fails('git_checkout', { branch_name: 'other' })).toMatch(/z\.txt.*protected/);
});

test('a stash leaves protected files in place, says so, and can be popped', async ({ box, git }) => {
  box.write('.mcp.json', 'shared');
  makeRepository(box);
  for (const name of ['.mcp.json', '.claude/settings.local.json', 'a.txt', 'new.txt']) box.write(name, 'mine');
  rmSync(box.path('sub/b.txt'));
  const before = box.git('status', '--porcelain');
  expect(await git.ok('git_stash', { include_untracked: true })).toMatch(/Left.*\.mcp\.json.*settings\.local\.json/);
  expect(box.git('status', '--porcelain')).toBe(' M .mcp.json\n?? .claude/');
  await git.ok('git_stash', { action: 'pop' });
  expect(box.git('status', '--porcelain')).toBe(before);
});
