import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { listing } from '../support/servers.js';
import { commitAll, makeRepository, program, serveGit, test } from './support.js';

function withRemote(box) {
  makeRepository(box, 'mine');
  box.git('init', '-q', '--bare', 'far.git');
  box.git('-C', 'mine', 'remote', 'add', 'origin', '../far.git');
}

const mine = { repo_path: 'mine' };

/** `mine` and its remote each get a commit that the other lacks. */
function withDivergedRemote(box) {
  withRemote(box);
  box.git('-C', 'mine', 'push', '-qu', 'origin', 'main');
  box.git('clone', '-q', 'far.git', 'theirs');
  box.write('theirs/t.txt', 't');
  commitAll(box, 'theirs', 'theirs');
  box.git('-C', 'theirs', 'push', '-q');
  commitAll(box, 'mine', 'mine');
}

test('a push says what it changed', async ({ box, git }) => {
  withRemote(box);
  expect(await git.ok('git_push', { ...mine, set_upstream: true })).toBe("Pushed to 'origin':\nmain: [new branch]");
  expect(await git.ok('git_push', mine)).toMatch(/^Already up to date/);
});

test('a clone reports progress, and can push to its source', async ({ box, git }) => {
  withRemote(box);
  box.git('-C', 'mine', 'push', '-q', 'origin', 'main');
  const messages = [];
  const cloning = { name: 'git_clone', arguments: { url: 'far.git', repo_path: 'theirs' } };
  await git.callTool(cloning, { onprogress: ({ message }) => messages.push(message) });
  expect(messages[0]).toMatch(/Cloning|objects/);
  box.write('theirs/t.txt', 't');
  commitAll(box, 'theirs', 'theirs');
  await git.ok('git_push', { repo_path: 'theirs' });
});

test('a rejected push suggests git_pull', async ({ box, git }) => {
  withDivergedRemote(box);
  expect(await git.fails('git_push', mine)).toContain('git_pull');
});

test('a fetch says what it changed', async ({ box, git }) => {
  withDivergedRemote(box);
  expect(await git.ok('git_fetch', mine)).toMatch(/main +-> origin\/main/);
  expect(await git.ok('git_fetch', mine)).toMatch(/^Already up to date/);
});

test('a lease protects the commits of others, even after a fetch', async ({ box, git }) => {
  withDivergedRemote(box);
  await git.ok('git_fetch', mine);
  expect(await git.fails('git_push', { ...mine, force_with_lease: true })).toContain('never had');
});

test('a pull of a diverged branch is refused unless it rebases', async ({ box, git }) => {
  withDivergedRemote(box);
  expect(await git.fails('git_pull', mine)).toContain('diverged');
  expect(await git.ok('git_pull', { ...mine, rebase: true })).toContain("Rebased onto 'origin/main'");
  await git.ok('git_push', mine);
});

test('a lease allows overwriting commits that the branch has had', async ({ box, git }) => {
  withDivergedRemote(box);
  await git.ok('git_pull', { ...mine, rebase: true });
  await git.ok('git_push', mine);
  box.git('-C', 'mine', 'commit', '-q', '--amend', '--allow-empty', '-m', 'amended');
  expect(await git.ok('git_push', { ...mine, force_with_lease: true })).toContain('forced update');
  expect(box.git('-C', 'far.git', 'log', '--format=%s')).toBe('amended\ntheirs\nfirst');
});

test('only https, ssh and paths inside the roots are remotes', async ({ box, git }) => {
  withRemote(box);
  makeRepository(box, '../outside');
  const helper = program(box, '../helper');
  const outside = box.path('../outside');
  for (const url of [
    outside,
    `file://${outside}`,
    `ext::${helper.path}`,
    'http://127.0.0.1:1/x',
    'git://127.0.0.1:1/x',
  ]) {
    box.git('-C', 'mine', 'remote', 'set-url', 'origin', url);
    for (const tool of ['git_fetch', 'git_push']) expect(await git.fails(tool, mine)).toMatch(/^Access denied/);
    expect(await git.fails('git_clone', { url, repo_path: 'copy' })).toMatch(/^Access denied/);
  }
  expect([helper.ran(), existsSync(box.path('copy'))]).toEqual([false, false]);
});

test('a push takes names, never a URL or a refspec', async ({ box, git }) => {
  withRemote(box);
  expect(await git.fails('git_push', { ...mine, remote: box.path('far.git') })).toContain('never a URL');
  for (const branch of ['+main', 'main:other', ':main'])
    expect(await git.fails('git_push', { ...mine, branch })).toContain('refspec');
});

test('git_remote hides passwords', async ({ box, git }) => {
  withRemote(box);
  box.git('-C', 'mine', 'remote', 'set-url', 'origin', 'https://ada:p@ss@127.0.0.1:1/x');
  expect(await git.ok('git_remote', mine)).toContain('https://ada:***@127.0.0.1:1/x (fetch)');
});

test('an untrusted repository runs no program in a push or fetch', async ({ box, git }) => {
  withRemote(box);
  const [near, far] = [program(box, 'mine/.git/hooks/pre-push'), program(box, 'far.git/hooks/pre-receive')];
  expect(await git.fails('git_push', mine)).toContain('pre-push');
  await git.ok('git_push', { ...mine, skip_hooks: true });
  const pack = program(box, '../pack');
  box.git('-C', 'mine', 'config', 'remote.origin.uploadpack', pack.path);
  expect(await git.fails('git_fetch', mine)).toContain('remote.origin.uploadpack');
  expect([near.ran(), far.ran(), pack.ran()]).toEqual([false, false, false]);
});

const trusting = (box, ...names) =>
  overStdio(box, box.config({ roots: [box.dir], git: { trusted: names.map((name) => box.path(name)) } }));

test('a push runs hooks once both ends are trusted', async ({ box }) => {
  withRemote(box);
  const [near, far] = [program(box, 'mine/.git/hooks/pre-push'), program(box, 'far.git/hooks/pre-receive')];
  expect(await (await trusting(box, 'mine')).fails('git_push', mine)).toContain('pre-receive');
  const trusted = await trusting(box, 'mine', 'far.git');
  await trusted.ok('git_push', mine);
  expect([near.ran(), far.ran()]).toEqual([true, true]);
});

test('a clone into a trusted path is refused', async ({ box }) => {
  withRemote(box);
  const trusted = await trusting(box, 'later');
  expect(await trusted.fails('git_clone', { url: 'far.git', repo_path: 'later' })).toContain('must not inherit');
});

test("a clone over the user's own ssh command can be cancelled, and leaves nothing", async ({ box }) => {
  const ssh = program(box, '../ssh', 'sleep 60');
  const git = await serveGit(box, [], { env: { GIT_SSH_COMMAND: ssh.path, GIT_SSH_VARIANT: 'ssh' } });
  const cancel = new AbortController();
  const cloning = git.callTool({ name: 'git_clone', arguments: { url: 'git@127.0.0.1:x', repo_path: 'copy' } }, cancel);
  await expect.poll(ssh.ran).toBe(true);
  cancel.abort();
  await expect(cloning).rejects.toThrow();
  await expect.poll(() => existsSync(box.path('copy'))).toBe(false);
});

test('file tools cannot write in a bare repository', async ({ box }) => {
  withRemote(box);
  const files = await overStdio(box, ['fs', box.dir]);
  expect(await files.fails('write_file', { path: 'far.git/hooks/pre-receive', content: '' })).toContain('is protected');
});

test('a clone whose checkout fails leaves nothing', async ({ box, git }) => {
  makeRepository(box, 'mine');
  box.write('mine/.gitattributes', 'sub/* filter=broken\n');
  commitAll(box, 'attributes', 'mine');
  box.git('config', '--global', 'filter.broken.smudge', 'false');
  box.git('config', '--global', 'filter.broken.required', 'true');
  mkdirSync(box.path('empty'));
  for (const repo_path of ['new/copy', 'empty']) await git.fails('git_clone', { url: 'mine', repo_path });
  expect([readdirSync(box.dir), readdirSync(box.path('empty'))]).toEqual([['empty', 'mine'], []]);
});

test('a clone fills a folder that is empty', async ({ box, git }) => {
  makeRepository(box, 'mine');
  mkdirSync(box.path('empty'));
  await git.ok('git_clone', { url: 'mine', repo_path: 'empty' });
  expect(readdirSync(box.path('empty'))).toEqual(['.git', 'a.txt', 'sub']);
  expect(box.git('-C', 'empty', 'status', '--short', '--branch')).toBe('## main...origin/main');
});

test('a push whose connection breaks says that it may have happened', async ({ box }) => {
  withRemote(box);
  program(box, 'far.git/hooks/reference-transaction', 'if [ "$1" = committed ]; then kill -9 $PPID; fi');
  expect(await (await trusting(box, 'far.git')).fails('git_push', mine)).toContain('may have reached the remote');
  expect(box.git('-C', 'far.git', 'log', '--format=%s')).toBe('first');
});

test('an added remote can be pushed to, and removed', async ({ box, git }) => {
  makeRepository(box, 'mine');
  box.git('init', '-q', '--bare', 'far.git');
  await git.ok('git_remote_add', { ...mine, name: 'far', url: '../far.git' });
  await git.ok('git_push', mine);
  expect(await git.ok('git_remote_remove', { ...mine, name: 'far' })).toContain(box.path('far.git'));
  expect(box.git('-C', 'mine', 'branch', '--remotes') + box.git('-C', 'mine', 'remote')).toBe('');
});

test('a remote that could not be cloned cannot be added', async ({ box, git }) => {
  makeRepository(box, 'mine');
  makeRepository(box, '../outside');
  const outside = box.path('../outside');
  for (const url of [outside, '../../outside', `file://${outside}`, 'ext::true', 'http://127.0.0.1:1/x'])
    expect(await git.fails('git_remote_add', { ...mine, name: 'far', url })).toMatch(/^Access denied/);
  expect(box.git('-C', 'mine', 'remote')).toBe('');
});

test('adding and removing a remote shows no password', async ({ box, git }) => {
  makeRepository(box, 'mine');
  const added = await git.ok('git_remote_add', { ...mine, name: 'far', url: 'https://ada:hunter2@127.0.0.1:1/x' });
  const removed = await git.ok('git_remote_remove', { ...mine, name: 'far' });
  for (const text of [added, removed]) expect(text).toContain('https://ada:***@127.0.0.1:1/x');
});

test("a new built-in tool yields its name to a server's, even before that has started", async ({ box }) => {
  const client = await overStdio(
    box,
    box.config({ roots: [box.dir], startupWaitMs: 30_000, mcpServers: { git: listing('remote_add') } }),
  );
  expect(await client.ok('git_remote_add')).toBe('remote_add');
  expect((await client.names()).filter((name) => name.startsWith('git_remote_add'))).toEqual(['git_remote_add']);
});
