import { appendFileSync } from 'node:fs';
import { expect } from 'vitest';
import { isGitAtLeast, makeRepository, program, serveGit, test } from './support.js';

const withNewGit = test.runIf(isGitAtLeast(2, 54));

function setExtension(box, name, value) {
  box.git('config', 'core.repositoryFormatVersion', '1');
  box.git('config', `extensions.${name}`, value);
}

function storeRefsIn(box, folder) {
  makeRepository(box);
  box.git('clone', '-q', '.', folder);
  setExtension(box, 'refStorage', `${box.git('rev-parse', '--show-ref-format')}://${box.path(folder)}/.git`);
}

withNewGit('refs that are stored outside the roots are refused', async ({ box, git }) => {
  storeRefsIn(box, '../outside');
  expect(await git.fails('git_create_branch', { branch_name: 'planted' })).toMatch(/^Access denied.*ref storage/);
  expect(box.git('-C', '../outside', 'branch', '--list', 'planted')).toBe('');
});

withNewGit('an included file cannot mask where refs are stored', async ({ box, git }) => {
  storeRefsIn(box, '../outside');
  box.write('.git/mask', '[extensions]\nrefStorage = files\n');
  appendFileSync(box.path('.git/config'), '[include]\npath = mask\n');
  expect(await git.fails('git_branch')).toMatch(/^Access denied.*ref storage/);
});

withNewGit('refs may be stored elsewhere inside the roots', async ({ box, git }) => {
  storeRefsIn(box, 'inside');
  await git.ok('git_create_branch', { branch_name: 'made' });
  expect(box.git('-C', 'inside', 'branch', '--list', 'made')).toContain('made');
});

withNewGit("an untrusted repository cannot switch off the user's configured hook", async ({ box, git }) => {
  makeRepository(box);
  const hook = program(box, '../check');
  box.git('config', '--global', 'hook.check.command', hook.path);
  box.git('config', '--global', 'hook.check.event', 'pre-commit');
  box.git('config', 'hook.check.enabled', 'false');
  box.write('a.txt', 'changed');
  box.git('add', '.');
  await git.ok('git_commit', { message: 'm' });
  expect(hook.ran()).toBe(true);
});

test("a submodule's git folder outside the roots is refused", async ({ box, git }) => {
  makeRepository(box);
  box.git('config', 'submodule.lib.gitdir', '../outside');
  expect(await git.fails('git_status')).toMatch(/^Access denied.*submodule\.lib\.gitdir/);
});

test('an extension that toolpier does not know needs trust', async ({ box, git }) => {
  makeRepository(box);
  setExtension(box, 'noop-v1', 'true');
  expect(await git.fails('git_status')).toMatch(/extensions\.noop-v1.*not trusted/);
  await (await serveGit(box, ['--trust-repository'])).ok('git_status');
});

test('a bare remote works when bare repositories must be explicit', async ({ box, git }) => {
  makeRepository(box, 'mine');
  box.git('init', '-q', '--bare', 'far.git');
  box.git('-C', 'mine', 'remote', 'add', 'origin', '../far.git');
  box.git('config', '--global', 'safe.bareRepository', 'explicit');
  await git.ok('git_push', { repo_path: 'mine' });
  await git.ok('git_clone', { url: 'far.git', repo_path: 'copy' });
  expect(box.read('copy/a.txt')).toBe('one\n');
});

test("a group of remotes cannot take a remote's place", async ({ box, git }) => {
  makeRepository(box, 'mine');
  makeRepository(box, '../outside');
  box.git('init', '-q', '--bare', 'far.git');
  box.git('-C', 'mine', 'remote', 'add', 'origin', '../far.git');
  box.git('-C', 'mine', 'config', 'remotes.origin', `${box.path('../outside')} ../far.git`);
  for (const tool of ['git_fetch', 'git_push']) expect(await git.fails(tool, { repo_path: 'mine' })).toContain('group');
});
