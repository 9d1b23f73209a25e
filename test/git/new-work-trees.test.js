import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { addSubmodule, commitAll, makeRepository, program, test } from './support.js';

const app = { repo_path: 'app' };

function withClientConfig(box) {
  makeRepository(box, 'app');
  box.write('app/.mcp.json', '{}');
  commitAll(box, 'servers', 'app');
}

test('a clone leaves a protected file out, and does not count it as deleted', async ({ box, git }) => {
  withClientConfig(box);
  expect(await git.ok('git_clone', { url: 'app', repo_path: 'copy' })).toMatch(/not written: \.mcp\.json/);
  expect(readdirSync(box.path('copy'))).toEqual(['.git', 'a.txt', 'sub']);
  expect(box.git('-C', 'copy', 'status', '--short')).toBe('');
});

test('a worktree gets only the protected files that the repository has checked out', async ({ box, git }) => {
  withClientConfig(box);
  await git.ok('git_worktree', { ...app, path: '../same' });
  box.git('-C', 'app', 'switch', '-qc', 'old', 'HEAD~');
  expect(await git.ok('git_worktree', { ...app, path: '../other', base_branch: 'main' })).toContain('not written');
  expect(['same', 'other'].map((name) => existsSync(box.path(`${name}/.mcp.json`)))).toEqual([true, false]);
  expect([box.read('other/a.txt'), box.git('-C', 'other', 'status', '--short')]).toEqual(['one\n', '']);
});

test('a worktree whose checkout fails leaves no folder and no branch', async ({ box, git }) => {
  makeRepository(box, 'app');
  box.write('app/.gitattributes', 'sub/* filter=broken\n');
  commitAll(box, 'attributes', 'app');
  box.git('config', '--global', 'filter.broken.smudge', 'false');
  box.git('config', '--global', 'filter.broken.required', 'true');
  await git.fails('git_worktree', { ...app, path: '../trees/side' });
  expect([readdirSync(box.dir), box.git('-C', 'app', 'branch')]).toEqual([['app'], '* main']);
});

test('a cancelled worktree leaves no folder and no branch', async ({ box, git }) => {
  makeRepository(box, 'app');
  box.write('app/.gitattributes', 'sub/* filter=slow\n');
  commitAll(box, 'attributes', 'app');
  const filter = program(box, '../slow', 'sleep 60');
  box.git('config', '--global', 'filter.slow.smudge', filter.path);
  const cancel = new AbortController();
  const adding = git.callTool({ name: 'git_worktree', arguments: { ...app, path: '../side' } }, cancel);
  await expect.poll(filter.ran).toBe(true);
  cancel.abort();
  await expect(adding).rejects.toThrow();
  await expect.poll(() => [readdirSync(box.dir), box.git('-C', 'app', 'branch')]).toEqual([['app'], '* main']);
});

test('a worktree whose hook fails is reported as added', async ({ box, git }) => {
  makeRepository(box, 'app');
  program(box, '../hooks/post-checkout', 'exit 1');
  box.git('config', '--global', 'core.hooksPath', box.path('../hooks'));
  expect(await git.fails('git_worktree', { ...app, path: '../side' })).toContain('Added the worktree');
  expect(box.read('side/a.txt')).toBe('one\n');
});

test('under one package, nothing copies the whole repository', async ({ box }) => {
  makeRepository(box);
  const git = await overStdio(box, ['--root', box.path('sub')]);
  const calls = {
    git_worktree: { path: 'tree' },
    git_remote_add: { name: 'far', url: 'https://127.0.0.1:1/x' },
    git_clone: { url: '.', repo_path: 'copy' },
  };
  for (const [tool, args] of Object.entries(calls)) await git.fails(tool, args);
  expect([readdirSync(box.path('sub')), box.git('remote')]).toEqual([['b.txt'], '']);
});

test('under one package, only its own submodules are updated', async ({ box }) => {
  makeRepository(box, 'app');
  makeRepository(box, 'lib');
  for (const path of ['sub/inner', 'outer']) addSubmodule(box, 'lib', path, 'app');
  box.git('clone', '-q', 'app', 'copy');
  const git = await overStdio(box, ['--root', box.path('copy/sub'), '--root', box.path('lib')]);
  expect(await git.ok('git_submodule_update', { repo_path: box.path('copy/sub') })).toMatch(/^inner: cloned at \w+$/);
  expect([box.read('copy/sub/inner/a.txt'), readdirSync(box.path('copy/outer'))]).toEqual(['one\n', []]);
});

test('under one package, a pull that would change other files is refused', async ({ box }) => {
  makeRepository(box, 'app');
  box.git('clone', '-q', 'app', 'copy');
  const git = await overStdio(box, ['--root', box.path('copy/sub'), '--root', box.path('app')]);
  const pullChangeOf = (file) => {
    box.write(`app/${file}`, 'newer');
    commitAll(box, file, 'app');
    return git.callTool({ name: 'git_pull', arguments: { repo_path: box.path('copy/sub') } });
  };
  await pullChangeOf('sub/b.txt');
  expect((await pullChangeOf('a.txt')).content[0].text).toContain('outside the roots: a.txt');
  expect([box.read('copy/sub/b.txt'), box.read('copy/a.txt')]).toEqual(['newer', 'one\n']);
});
