// These tests need git-lfs.
import { appendFileSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { addSubmodule, commitAll, makeRepository, program, serveGit, test } from '../test/git/support.js';
import { overStdio } from '../test/support/clients.js';

const mine = { repo_path: 'mine' };
const objectsIn = (box, gitFolder) =>
  existsSync(box.path(`${gitFolder}/lfs/objects`))
    ? readdirSync(box.path(`${gitFolder}/lfs/objects`), { recursive: true }).filter((path) => /\w{64}$/.test(path))
    : [];

/** `mine` has one LFS file that its remote lacks. */
function withLfs(box, ...installOptions) {
  makeRepository(box, 'mine');
  box.git('-C', 'mine', 'lfs', 'install', ...installOptions);
  box.git('-C', 'mine', 'lfs', 'track', '*.bin');
  commitFile(box, 'x.bin', 'large');
  box.git('init', '-q', '--bare', 'far.git');
  box.git('-C', 'mine', 'remote', 'add', 'origin', '../far.git');
}

function commitFile(box, name, content) {
  box.write(`mine/${name}`, content);
  commitAll(box, name, 'mine');
}

test.for([
  ['in an untrusted repository', [], {}],
  ['with skip_hooks', [], { skip_hooks: true }],
  ['when only the repository has the filter', ['--local'], {}],
])('a push uploads %s', async ([, installOptions, args], { box, git }) => {
  withLfs(box, ...installOptions);
  await git.ok('git_push', { ...mine, ...args });
  expect(objectsIn(box, 'far.git')).toHaveLength(1);
});

test("a push uploads without running the repository's hook", async ({ box, git }) => {
  withLfs(box);
  const hook = program(box, 'mine/.git/hooks/pre-push', 'git lfs pre-push "$@"');
  expect(await git.fails('git_push', mine)).toContain('skip_hooks');
  await git.ok('git_push', { ...mine, skip_hooks: true });
  expect([hook.ran(), objectsIn(box, 'far.git').length]).toEqual([false, 1]);
});

test('a push that a trusted hook refuses uploads nothing', async ({ box }) => {
  withLfs(box);
  program(box, 'mine/.git/hooks/pre-push', 'exit 1');
  const trusted = await overStdio(box, box.config({ roots: [box.dir], git: { trusted: [box.path('mine')] } }));
  await trusted.fails('git_push', mine);
  expect(objectsIn(box, 'far.git')).toEqual([]);
});

test('a push whose LFS file is missing pushes no commit', async ({ box, git }) => {
  withLfs(box);
  commitFile(box, '.lfsconfig', '[lfs]\nallowincompletepush = true\n');
  for (const path of ['mine/.git/lfs/objects', 'mine/x.bin']) rmSync(box.path(path), { recursive: true });
  expect(await git.fails('git_push', mine)).toContain('no commit was pushed');
  expect(box.git('-C', 'far.git', 'branch')).toBe('');
});

test('a push of LFS files without git-lfs is refused', async ({ box }) => {
  withLfs(box);
  box.write('../bin/keep', '');
  symlinkSync(join(box.git('--exec-path'), 'git'), box.path('../bin/git'));
  const git = await serveGit(box, [], { env: { PATH: box.path('../bin') } });
  expect(await git.fails('git_push', mine)).toContain('git-lfs is not on PATH');
});

test('a push uploads to the server that .lfsconfig names', async ({ box, git }) => {
  const uploads = [];
  const url = await box.mockServer((request, response, body) => {
    response.setHeader('content-type', 'application/vnd.git-lfs+json');
    if (request.method === 'PUT') uploads.push(body);
    if (!request.url.endsWith('/batch')) return response.end('{}');
    const objects = JSON.parse(body).objects.map((each) => ({ ...each, actions: { upload: { href: `${url}/put` } } }));
    response.end(JSON.stringify({ objects }));
  });
  withLfs(box);
  commitFile(box, '.lfsconfig', `[lfs]\nurl = ${url}\n`);
  await git.ok('git_push', mine);
  expect(uploads).toEqual(['large']);
});

test('an added file is stored as a pointer', async ({ box, git }) => {
  withLfs(box);
  box.write('mine/y.bin', 'more');
  await git.ok('git_add', { ...mine, files: ['y.bin'] });
  expect(box.git('-C', 'mine', 'show', ':y.bin')).toContain('oid sha256:');
});

test('a clone, a pull and a checkout bring the contents', async ({ box, git }) => {
  withLfs(box);
  const copy = { repo_path: 'a copy' };
  await git.ok('git_push', mine);
  await git.ok('git_clone', { url: 'far.git', ...copy });
  commitFile(box, 'y.bin', 'pulled');
  await git.ok('git_push', mine);
  box.git('-C', 'mine', 'switch', '-qc', 'side');
  commitFile(box, 'z.bin', 'checked out');
  await git.ok('git_push', mine);
  await git.ok('git_pull', copy);
  await git.ok('git_fetch', copy);
  await git.ok('git_checkout', { ...copy, branch_name: 'side' });
  expect(['x', 'y', 'z'].map((name) => box.read(`a copy/${name}.bin`))).toEqual(['large', 'pulled', 'checked out']);
  expect(box.git('-C', 'a copy', 'status', '--short')).toBe('');
});

test('a clone whose LFS file is missing leaves nothing', async ({ box, git }) => {
  withLfs(box);
  box.git('-C', 'mine', 'push', '-q', '--no-verify', 'origin', 'main');
  expect(await git.fails('git_clone', { url: 'far.git', repo_path: 'new/copy' })).toContain('could not be downloaded');
  expect(readdirSync(box.dir)).toEqual(['far.git', 'mine']);
});

test('.lfsconfig cannot send an upload outside the roots', async ({ box, git }) => {
  withLfs(box);
  box.git('init', '-q', '--bare', '../outside.git');
  commitFile(box, '.lfsconfig', `[lfs]\nurl = file://${box.path('../outside.git')}\n`);
  expect(await git.fails('git_push', mine)).toMatch(/^Access denied/);
  expect(objectsIn(box, '../outside.git')).toEqual([]);
});

test('.lfsconfig cannot make a checkout read outside the roots', async ({ box, git }) => {
  withLfs(box);
  box.git('init', '-q', '--bare', '../outside.git');
  commitFile(box, '.lfsconfig', `[lfs]\nurl = file://${box.path('../outside.git')}\n`);
  box.git('-C', 'mine', 'push', '-q', 'origin', 'main');
  for (const path of ['mine/.git/lfs/objects', 'mine/x.bin']) rmSync(box.path(path), { recursive: true });
  await git.fails('git_restore', { ...mine, files: ['x.bin'] });
  expect(existsSync(box.path('mine/x.bin'))).toBe(false);
});

test("the remote's config cannot store an upload outside the roots", async ({ box, git }) => {
  withLfs(box);
  box.git('-C', 'far.git', 'config', 'lfs.storage', box.path('../store'));
  expect(await git.fails('git_push', mine)).toContain('not trusted');
  expect(existsSync(box.path('../store'))).toBe(false);
});

test.for([
  [
    'a standalone agent',
    (path) => `[lfs]\nstandalonetransferagent = own\n[lfs "customtransfer.own"]\npath = ${path}\n`,
  ],
  ['an extension', (path) => `[lfs "extension.own"]\nclean = ${path}\nsmudge = ${path}\npriority = 0\n`],
  ['a key inside a value', (path) => `[user]\nname = "a\\nlfs.extension.own.clean=${path}"\n`],
  [
    'a key that ends as a harmless one',
    (path) => `[lfs "customtransfer.lfs-standalone-file.path"]\naccess = ${path}\n`,
  ],
])("an untrusted repository's config runs no program through %s", async ([, config], { box, git }) => {
  withLfs(box);
  const own = program(box, '../own');
  appendFileSync(box.path('mine/.git/config'), config(own.path));
  box.write('mine/y.bin', 'more');
  await git.callTool({ name: 'git_add', arguments: { ...mine, files: ['y.bin'] } });
  const { isError = false } = await git.callTool({ name: 'git_push', arguments: mine });
  expect([own.ran(), objectsIn(box, 'far.git').length]).toEqual([false, isError ? 0 : 1]);
});

test('.lfsconfig runs no program in a push or a checkout', async ({ box, git }) => {
  withLfs(box);
  await git.ok('git_push', mine);
  const own = program(box, '../own');
  commitFile(box, '.lfsconfig', `[lfs "customtransfer.lfs-standalone-file.path"]\naccess = ${own.path}\n`);
  for (const path of ['mine/.git/lfs/objects', 'mine/x.bin']) rmSync(box.path(path), { recursive: true });
  expect(await git.fails('git_push', mine)).toContain('transfer program');
  expect(await git.fails('git_restore', { ...mine, files: ['x.bin'] })).toContain('transfer program');
  expect(own.ran()).toBe(false);
});

test('a submodule and a worktree get the contents', async ({ box, git }) => {
  withLfs(box);
  await git.ok('git_push', mine);
  makeRepository(box, 'app');
  addSubmodule(box, 'far.git', 'lib', 'app');
  box.git('clone', '-q', 'app', 'copy');
  await git.ok('git_submodule_update', { repo_path: 'copy' });
  await git.ok('git_worktree', { ...mine, path: '../side' });
  expect([box.read('copy/lib/x.bin'), box.read('side/x.bin')]).toEqual(['large', 'large']);
});
