import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { sharingOneServer } from '../files/server.js';
import { addSubmodule, commitAll, makeRepository } from '../git/support.js';
import { overStdio, textOf } from '../support/clients.js';
import { test as scratchTest } from '../support/scratch.js';

const HIDDEN = /hidden from tools/;
const LEFT_OUT = /hidden from tools were (left out|not searched)/;

function serve(box, config) {
  const file = box.write('../home/config.json', JSON.stringify({ roots: [box.dir], ...config }));
  return overStdio(box, ['--config', file]);
}

const hiding = (hidePaths) => ({ profiles: { default: { hidePaths } } });

/** Every version of a hidden file has "hush" in it. `other` is a branch on which they differ. */
function project(box) {
  makeRepository(box);
  const writeAll = (version) => {
    for (const name of ['sub/.env', 'conf/key']) box.write(name, `KEY=hush-${version}\n`);
    box.write('a.txt', `plain ${version}\n`);
  };
  writeAll('old');
  commitAll(box, 'second');
  box.git('branch', 'other');
  writeAll('new');
  commitAll(box, 'third');
  writeAll('edited');
}

const patchOf = (name, line) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-${line}\n+changed\n`;
const refused = (...calls) => calls.map((args) => ({ args, expected: HIDDEN, isError: true }));
const leavesOut = (...calls) => calls.map((args) => ({ args, expected: LEFT_OUT, isError: false }));
const harmless = (...calls) => calls.map((args) => ({ args, expected: /./ }));
const onEnv = (more) => refused({ path: 'sub/.env', ...more });

/** What each built-in tool does when it is aimed at a hidden file. The rows run in this order, in one repository. */
const ROWS = {
  read_text_file: refused({ path: 'sub/.env' }, { path: 'SUB/.ENV' }, { path: 'conf/key' }, { path: '.git/index' }),
  read_media_file: onEnv(),
  read_multiple_files: [{ args: { paths: ['a.txt', 'sub/.env'] }, expected: /plain.*hidden from tools/s }],
  write_file: [...onEnv({ content: '' }), ...refused({ path: 'new/.env', content: '' })],
  append_file: onEnv({ content: 'x' }),
  edit_file: onEnv({ edits: [{ oldText: 'KEY', newText: 'x' }], dryRun: true }),
  create_directory: refused({ path: 'sub/.env/x' }),
  list_directory: leavesOut({ path: 'sub' }),
  list_directory_with_sizes: leavesOut({ path: 'sub' }),
  directory_tree: leavesOut({ path: 'sub' }),
  search_files: leavesOut({ path: '.', pattern: '**/.env' }),
  grep_files: [
    ...leavesOut({ path: '.', pattern: 'KEY' }, { path: '.', pattern: 'absent' }),
    ...onEnv({ pattern: 'K' }),
  ],
  get_file_info: onEnv(),
  move_file: refused({ source: 'sub/.env', destination: 'x' }, { source: 'conf', destination: 'x' }),
  copy_file: refused(...['sub/.env', 'conf', '.git', '.git/objects'].map((source) => ({ source, destination: 'x' })), {
    source: 'a.txt',
    destination: '.env',
  }),
  delete_file: refused({ path: 'sub/.env' }, { path: 'sub', recursive: true }),
  read_output: harmless({ id: 'sub/.env' }),
  list_allowed_directories: harmless({}),
  git_status: leavesOut({}),
  git_diff_unstaged: [...leavesOut({}, { paths: ['sub'] }, { paths: ['*'] }), ...refused({ paths: ['conf/key'] })],
  git_diff: [
    ...leavesOut({ target: 'other' }, { target: 'other..HEAD' }, { target: 'HEAD^{/x:..y:|.}' }),
    ...refused({ target: 'other:conf/key..HEAD:a.txt' }),
    ...['other:conf', 'other:..HEAD:'].map((target) => ({ args: { target }, expected: /may hold hidden files/ })),
  ],
  git_show: [
    ...leavesOut({ revision: 'HEAD' }, { revision: 'other..HEAD' }),
    ...refused({ revision: 'other:sub/.env' }, { revision: ':0:conf/key' }, { revision: 'HEAD:./sub/../conf/key' }),
    ...['HEAD^{tree}:conf/key', 'HEAD^{/.|[{]}:x}:conf/key'].map((revision) => ({
      args: { revision },
      expected: /not a commit/,
    })),
  ],
  git_blame: refused({ path: 'sub/.env' }, { path: 'conf/key', revision: 'other' }),
  git_log: harmless({ paths: ['sub/.env'], follow: true }),
  git_reflog: harmless({}),
  git_apply: refused(
    { patch: patchOf('conf/key', 'KEY=guess') },
    { patch: patchOf('conf/key', 'KEY=guess'), to: 'index' },
    { patch: 'diff --git a/conf/key b/x\nsimilarity index 100%\ncopy from conf/key\ncopy to x\n' },
  ),
  git_add: [...refused({ files: ['sub/.env'] }), ...leavesOut({ files: ['.'] })],
  git_diff_staged: harmless({}),
  git_reset: harmless({}),
  git_stash: [...leavesOut({ include_untracked: true }), ...harmless({ action: 'pop' })],
  git_stash_list: harmless({}),
  git_restore: [...refused({ files: ['conf/key'] }), ...leavesOut({ files: ['.'] })],
  git_commit: harmless({ message: 'nothing' }),
  git_checkout: refused({ branch_name: 'other' }),
  git_revert: refused({ revision: 'HEAD' }),
  git_cherry_pick: refused({ revision: 'other' }),
  git_rebase: refused({ upstream: 'other', onto: 'other~1' }),
  git_merge: harmless({ source_branch: 'other' }),
  git_worktree: refused({ path: 'tree', branch_name: 'other' }),
  git_worktree_list: harmless({}),
  git_clone: refused({ url: '.', repo_path: 'clone' }),
  git_init: refused({ repo_path: 'sub/.env' }),
  git_create_branch: harmless({ branch_name: 'x', base_branch: 'HEAD:sub/.env' }),
  git_branch: harmless({ branch_type: 'all', contains: 'HEAD:sub/.env' }),
  git_rename_branch: harmless({ branch_name: 'x', new_name: 'y' }),
  git_delete_branch: harmless({ branch_name: 'x' }),
  git_tag: harmless({ tag_name: 'x', revision: 'HEAD:sub/.env' }),
  git_tag_list: harmless({}),
  git_remote: harmless({}),
  git_remote_add: refused({ name: 'x', url: 'sub/.env' }),
  git_remote_remove: harmless({ name: 'x' }),
  git_fetch: harmless({}),
  git_pull: harmless({}),
  git_push: harmless({}),
  git_submodule_update: harmless({}),
};

describe('with .env and conf/key hidden', () => {
  const test = sharingOneServer('client', (box) => serve(box, hiding(['.env', 'conf/key', 'café/'])));

  test('every built-in tool has a row in the table', async ({ client }) => {
    expect((await client.names()).sort()).toEqual(Object.keys(ROWS).sort());
  });

  test('no built-in tool or prompt shows, copies or changes a hidden file', { timeout: 120_000 }, async ({
    box,
    client,
  }) => {
    project(box);
    for (const [name, rows] of Object.entries(ROWS)) {
      for (const { args, expected, isError } of rows) {
        const result = await client.callTool({ name, arguments: args });
        const call = `${name} ${JSON.stringify(args)}`;
        expect.soft(JSON.stringify(result), call).not.toMatch(/hush|Invalid arguments/);
        expect.soft(textOf(result), call).toMatch(expected);
        if (isError !== undefined) expect.soft(Boolean(result.isError), `${call}: ${textOf(result)}`).toBe(isError);
      }
    }
    for (const { name } of (await client.listPrompts()).prompts)
      expect(JSON.stringify(await client.getPrompt({ name, arguments: {} }))).not.toMatch(/hush/);
    for (const name of ['sub/.env', 'conf/key']) expect(box.read(name)).toBe('KEY=hush-edited\n');
    expect(readdirSync(box.dir).sort()).toEqual(['.git', 'a.txt', 'conf', 'sub']);
  });

  test('everyday work goes on beside hidden files, ignored or not', async ({ box, client }) => {
    project(box);
    box.write('.gitignore', '/.env\n');
    box.write('.env', 'hush\n');
    box.write('new/.env', 'hush\n');
    box.write('new/file.txt', 'plain\n');
    await client.ok('git_stash', { include_untracked: true });
    expect(box.read('new/.env')).toBe('hush\n');
    await client.ok('git_stash', { action: 'pop' });
    expect(await client.ok('git_diff_unstaged')).toContain('+plain edited');
    await client.ok('git_create_branch', { branch_name: 'work' });
    await client.ok('git_checkout', { branch_name: 'work' });
    await client.ok('git_add', { files: ['.'] });
    await client.ok('git_commit', { message: 'work' });
    expect(box.git('show', '--name-only', '--format=').split('\n')).toEqual(['.gitignore', 'a.txt', 'new/file.txt']);
    expect(await client.ok('git_show', { revision: 'HEAD' })).not.toMatch(LEFT_OUT);
    expect(await client.ok('git_diff', { target: 'other:a.txt..HEAD:a.txt' })).toContain('+plain edited');
    await client.ok('git_checkout', { branch_name: 'HEAD~1' });
    expect(await client.ok('read_text_file', { path: '.git/HEAD' })).toMatch(/^\w{40}/);
  });

  test('a folder is staged and stashed without its hidden file, however long its name', async ({ box, client }) => {
    makeRepository(box);
    const folders = Array.from({ length: 12 }, (_, length) => `d${'x'.repeat(length)}`);
    for (const [at, folder] of folders.entries()) {
      for (const name of ['.env', 'env', 'file']) box.write(`${folder}/${name}`, 'text');
      const selection = at % 2 ? { files: [`${folder}/`] } : { repo_path: folder, files: ['.'] };
      await client.ok('git_add', selection);
    }
    const staged = box.git('diff', '--cached', '--name-only').split('\n');
    expect(staged).toEqual(folders.flatMap((folder) => [`${folder}/env`, `${folder}/file`]));
    box.git('reset', '-q');
    await client.ok('git_stash', { repo_path: 'dxxxxxx', paths: ['.'], include_untracked: true });
    expect(readdirSync(box.path('dxxxxxx'))).toEqual(['.env']);
  });

  test('a conflict in a hidden file shows neither side', async ({ box, client }) => {
    project(box);
    box.git('checkout', '-qf', 'other');
    box.write('sub/.env', 'KEY=hush-theirs\n');
    box.write('a.txt', 'plain theirs\n');
    commitAll(box, 'theirs');
    expect(() => box.git('merge', '-')).toThrow();
    expect(await client.ok('git_diff_unstaged')).toMatch(/plain theirs.*were left out/s);
    expect(await client.fails('git_show', { revision: ':3:sub/.env' })).toMatch(HIDDEN);
    commitAll(box, 'merge');
    const merge = await client.ok('git_show', { revision: 'HEAD' });
    expect(merge).toContain('plain theirs');
    expect(merge).not.toContain('hush');
  });

  test("a submodule's hidden file is hidden too", async ({ box, client }) => {
    makeRepository(box);
    makeRepository(box, '../library');
    box.write('../library/.env', 'hush\n');
    commitAll(box, 'env', '../library');
    addSubmodule(box, '../library', 'library');
    box.git('config', 'diff.submodule', 'diff');
    box.write('library/.env', 'hush edited\n');
    for (const repo_path of ['.', 'library']) {
      expect(await client.ok('git_show', { repo_path, revision: 'HEAD' })).not.toContain('hush');
      expect(await client.ok('git_diff_unstaged', { repo_path })).not.toContain('hush');
    }
    expect(await client.fails('read_media_file', { path: '.git/modules/library/index' })).toMatch(HIDDEN);
    rmSync(box.path('../library'), { recursive: true });
  });

  test('a link gives a hidden file no name that shows it', async ({ box, client }) => {
    makeRepository(box);
    for (const name of ['sub/.env', 'target', 'real/key']) box.write(name, 'hush\n');
    symlinkSync('sub/.env', box.path('alias'));
    symlinkSync('target', box.path('.env'));
    symlinkSync('real', box.path('conf'));
    linkSync(box.path('sub/.env'), box.path('hard'));
    commitAll(box, 'links');
    for (const path of ['alias', 'target', 'real/key', 'hard'])
      expect(await client.fails('read_text_file', { path })).toMatch(HIDDEN);
    expect(await client.fails('delete_file', { path: 'conf' })).toMatch(HIDDEN);
    expect(await client.ok('grep_files', { path: '.', pattern: 'hush' })).toMatch(/^No matches/);
    expect(await client.ok('git_show', { revision: 'HEAD' })).not.toContain('hush');
  });

  test('other spellings of a hidden name are hidden too', async ({ box, client }) => {
    makeRepository(box);
    const names = ['CAFÉ/a', 'sub/cafe\u0301/a', 'sub/.ENV'];
    for (const name of names) box.write(name, 'hush\n');
    await client.ok('git_add', { files: ['.'] });
    expect(box.git('diff', '--cached', '--name-only')).toBe('');
    commitAll(box, 'spellings');
    for (const path of names) expect(await client.fails('read_text_file', { path })).toMatch(HIDDEN);
    expect(await client.ok('git_show', { revision: 'HEAD' })).not.toContain('hush');
  });

  test("git leaves out both sides of a hidden file's rename", async ({ box, client }) => {
    project(box);
    commitAll(box, 'edited');
    renameSync(box.path('sub/.env'), box.path('settings'));
    commitAll(box, 'renamed');
    for (const paths of [undefined, ['settings']])
      expect(await client.ok('git_show', { revision: 'HEAD', paths })).not.toContain('hush');
  });

  test("a hidden file's id shows nothing, nor does it go into a binary patch", async ({ box, client }) => {
    project(box);
    const id = box.git('rev-parse', 'HEAD:conf/key');
    expect(await client.fails('git_show', { revision: id })).toContain('not a commit');
    const patch = `diff --git a/x b/x\nnew file mode 100644\nindex ${'0'.repeat(40)}..${id}\nBinary files /dev/null and b/x differ\n`;
    expect(await client.fails('git_apply', { patch })).toMatch(HIDDEN);
    expect(existsSync(box.path('x'))).toBe(false);
  });

  test('history that is fetched into another repository stays hidden there', async ({ box, client }) => {
    project(box);
    await client.ok('git_init', { repo_path: 'copy' });
    await client.ok('git_remote_add', { repo_path: 'copy', name: 'origin', url: box.dir });
    await client.ok('git_fetch', { repo_path: 'copy' });
    expect(await client.ok('git_show', { repo_path: 'copy', revision: 'origin/other' })).not.toContain('hush');
    expect(await client.fails('git_checkout', { repo_path: 'copy', branch_name: 'other' })).toMatch(HIDDEN);
  });

  test('a clone or worktree in which the file stays hidden is made', async ({ box, client }) => {
    makeRepository(box);
    box.write('.env', 'hush\n');
    commitAll(box, 'env');
    await client.ok('git_clone', { url: '.', repo_path: 'clone' });
    await client.ok('git_worktree', { path: 'tree' });
    for (const path of ['clone/.env', 'tree/.env'])
      expect(await client.fails('read_text_file', { path })).toMatch(HIDDEN);
  });

  test("a search does not go into git's stores", async ({ box, client }) => {
    makeRepository(box);
    box.write('.git/lfs/objects/ab/cd/abcd', 'hush');
    expect(await client.ok('search_files', { path: '.', pattern: '**/abcd' })).toMatch(/^No matches/);
    expect(await client.ok('grep_files', { path: '.git', pattern: 'hush' })).toMatch(/^No matches/);
  });

  test('git is not led to quote a hidden file in an error', async ({ box, client }) => {
    project(box);
    box.git('config', 'blame.ignoreRevsFile', 'skipped');
    symlinkSync('sub/.env', box.path('skipped'));
    expect(await client.fails('git_blame', { path: 'a.txt' })).toMatch(HIDDEN);
    box.git('init', '-q', '--bare', 'bare');
    symlinkSync('../sub/.env', box.path('bare/packed-refs'));
    expect(await client.fails('git_log', { repo_path: 'bare' })).toMatch(HIDDEN);
  });

  test('a folder is not moved to where its file would take a hidden name', async ({ box, client }) => {
    box.write('mine/key', 'x');
    expect(await client.fails('move_file', { source: 'mine', destination: 'conf' })).toMatch(HIDDEN);
    await client.ok('move_file', { source: 'mine', destination: 'yours' });
  });
});

scratchTest('a repository keeps its place while a hidden file is only in its history', async ({ box }) => {
  makeRepository(box, 'app');
  box.write('app/key', 'hush\n');
  commitAll(box, 'key', 'app');
  rmSync(box.path('app/key'));
  commitAll(box, 'no key', 'app');
  box.git('init', '-q', '--bare', 'bare.git');
  box.git('-C', 'app', 'remote', 'add', 'origin', box.path('bare.git'));
  const client = await serve(box, hiding(['app/key']));
  expect(await client.fails('move_file', { source: 'app', destination: 'moved' })).toMatch(HIDDEN);
  expect(await client.fails('git_clone', { url: 'app', repo_path: 'clone' })).toMatch(HIDDEN);
  await client.ok('git_push', { repo_path: 'app' });
  const revision = `${box.git('-C', 'app', 'rev-parse', 'HEAD~1')}:key`;
  expect(await client.fails('git_show', { repo_path: 'bare.git', revision })).toMatch(HIDDEN);
  box.git('init', '-q', 'empty');
  await client.ok('git_remote_add', { repo_path: 'empty', name: 'origin', url: box.path('bare.git') });
  expect(await client.fails('git_fetch', { repo_path: 'empty' })).toMatch(HIDDEN);
  await client.ok('git_worktree', { repo_path: 'app', path: '../tree' });
  expect(await client.fails('git_show', { repo_path: 'tree', revision: 'HEAD~1:key' })).toMatch(HIDDEN);
});

scratchTest('in one package of a monorepo, patterns start at the package', async ({ box }) => {
  makeRepository(box);
  box.write('sub/conf/key', 'hush\n');
  box.write('sub/c.txt', 'plain\n');
  commitAll(box, 'key');
  const client = await serve(box, { ...hiding(['conf/key']), roots: [box.path('sub')] });
  const shown = await client.ok('git_show', { revision: 'HEAD' });
  expect(shown).toContain('+plain');
  expect(shown).not.toContain('hush');
  box.write('sub/conf/key', 'hush edited\n');
  box.write('sub/new.txt', 'plain\n');
  await client.ok('git_add', { files: ['.'] });
  expect(box.git('diff', '--cached', '--name-only')).toBe('sub/new.txt');
});

scratchTest('patterns mean what they do in .gitignore, from each root', async ({ box }) => {
  const hidden = ['a/x.pem', 'secrets/a', 'inner/secrets/a', 'a/id.key', 'app/[id]/x', 'whole', '../home/notes/x'];
  const shown = ['a/secrets/a', 'a/x.pem.txt', 'a/whole', 'app/other/x'];
  for (const name of [...hidden, ...shown]) box.write(name, 'text');
  const patterns = ['*.pem', './secrets/', '*.{key,p12}', 'app/[id]/**', box.path('whole'), '~/notes/*'];
  const client = await serve(box, { ...hiding(patterns), roots: [box.dir, box.path('inner'), `${box.home}/notes`] });
  for (const path of hidden) expect(await client.fails('read_text_file', { path })).toMatch(HIDDEN);
  for (const path of shown) await client.ok('read_text_file', { path });
});

scratchTest('a pattern that would hide less than it seems to is an error', async ({ box }) => {
  const file = box.write('../home/config.json', JSON.stringify({ roots: [box.dir], ...hiding(['secrets\\key']) }));
  const { status, stderr } = await box.run(['tools', '--config', file]);
  expect({ status, stderr }).toMatchObject({ status: 2, stderr: expect.stringContaining('Use "/"') });
});

scratchTest("a program's path parameter names no hidden file, nor a folder that leads to one", async ({ box }) => {
  box.write('sub/deep/.env', 'hush');
  box.write('plain/a', 'text');
  mkdirSync(box.path('links'));
  symlinkSync('../sub', box.path('links/sub'));
  const tools = [{ name: 'look', effect: 'read', parameters: [{ name: 'path', path: true }] }];
  const client = await serve(box, { ...hiding(['.env']), commands: { ls: { command: 'ls', tools } } });
  const name = (await client.names()).find((one) => one.endsWith('look'));
  for (const path of ['sub/deep/.env', 'sub', '.', 'links']) expect(await client.fails(name, { path })).toMatch(HIDDEN);
  expect(await client.ok(name, { path: 'plain' })).toContain('a');
});

scratchTest('a file that the config takes a secret from is hidden without hidePaths', async ({ box }) => {
  makeRepository(box);
  const key = box.write('keys/key[1].txt', 'hush-of-the-config\n');
  commitAll(box, 'key');
  const mcpServers = { up: { command: 'true', env: { KEY: `\${file:${key}}` }, lazy: true } };
  const client = await serve(box, { mcpServers });
  expect(await client.fails('read_text_file', { path: key })).toMatch(HIDDEN);
  expect(await client.fails('copy_file', { source: 'keys', destination: 'copy' })).toMatch(HIDDEN);
  expect(await client.ok('grep_files', { path: '.', pattern: 'hush' })).toMatch(/^No matches/);
  expect(await client.ok('git_show', { revision: 'HEAD' })).toMatch(/key\n+\[Files that are hidden/);
});

scratchTest('check says that a raw command is not bound', async ({ box }) => {
  const file = box.write(
    '../home/config.json',
    JSON.stringify({ ...hiding(['.env']), commands: { cat: { command: 'cat' } } }),
  );
  expect((await box.run(['check', '--config', file])).stdout).toContain('does not bind servers and raw commands (cat)');
});
