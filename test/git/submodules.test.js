import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { addSubmodule, commitAll, makeRepository, program, test } from './support.js';

const copy = { repo_path: 'copy' };

/** `copy` is a clone of `app`, whose submodule `lib` is not checked out. */
function withClone(box, source = 'lib') {
  makeRepository(box, source);
  makeRepository(box, 'app');
  addSubmodule(box, source, 'lib', 'app');
  box.git('clone', '-q', 'app', 'copy');
}

function recordNewCommit(box) {
  box.write('lib/a.txt', 'newer\n');
  commitAll(box, 'newer', 'lib');
  box.git('-C', 'copy', 'update-index', '--cacheinfo', `160000,${box.git('-C', 'lib', 'rev-parse', 'HEAD')},lib`);
}

test('a missing submodule is cloned as git would', async ({ box, git }) => {
  withClone(box);
  expect(await git.ok('git_submodule_update', copy)).toMatch(/^lib: cloned at/);
  expect(box.read('copy/lib/.git')).toBe('gitdir: ../.git/modules/lib\n');
  expect(box.git('-C', 'copy', 'submodule', 'status')).toMatch(/^ \w+ lib/);
  expect(box.git('-C', 'copy', 'status', '--short')).toBe('');
  expect(await git.ok('git_submodule_update', copy)).toMatch(/^lib: already at/);
});

test('a submodule is fetched and moved, and runs no program of the repository', async ({ box, git }) => {
  withClone(box);
  await git.ok('git_submodule_update', copy);
  recordNewCommit(box);
  const [command, hook] = [program(box, '../update'), program(box, 'copy/.git/modules/lib/hooks/post-checkout')];
  box.git('-C', 'copy', 'config', 'submodule.lib.update', `!${command.path}`);
  expect(await git.ok('git_submodule_update', { ...copy, paths: ['lib'] })).toMatch(/^lib: moved to/);
  expect([box.read('copy/lib/a.txt'), command.ran(), hook.ran()]).toEqual(['newer\n', false, false]);
});

test('uncommitted work in a submodule is kept', async ({ box, git }) => {
  withClone(box);
  await git.ok('git_submodule_update', copy);
  recordNewCommit(box);
  box.write('copy/lib/a.txt', 'mine');
  expect(await git.fails('git_submodule_update', copy)).toMatch(/^Stopped at lib.*a\.txt/s);
  expect(box.read('copy/lib/a.txt')).toBe('mine');
});

test('a submodule that was emptied comes back from its kept history', async ({ box, git }) => {
  withClone(box);
  await git.ok('git_submodule_update', copy);
  box.git('-C', 'copy', 'submodule', 'deinit', '-q', 'lib');
  expect(await git.ok('git_submodule_update', copy)).toMatch(/^lib: checked out at/);
  expect([box.read('copy/lib/a.txt'), box.git('-C', 'copy', 'status', '--short')]).toEqual(['one\n', '']);
});

test('a submodule from outside the roots is refused, and leaves nothing', async ({ box, git }) => {
  withClone(box, '../outside');
  expect(await git.fails('git_submodule_update', copy)).toContain('Access denied');
  expect(readdirSync(box.path('copy/lib'))).toEqual([]);
  expect(box.read('copy/.git/config')).not.toContain('outside');
});

test('nested submodules are updated only on request', async ({ box, git }) => {
  for (const name of ['deep', 'lib', 'app']) makeRepository(box, name);
  addSubmodule(box, 'deep', 'deep', 'lib');
  addSubmodule(box, 'lib', 'lib', 'app');
  box.git('clone', '-q', 'app', 'copy');
  await git.ok('git_submodule_update', copy);
  expect(existsSync(box.path('copy/lib/deep/a.txt'))).toBe(false);
  expect(await git.ok('git_submodule_update', { ...copy, recursive: true })).toContain('lib/deep: cloned');
  expect(box.read('copy/lib/deep/a.txt')).toBe('one\n');
});
