import { existsSync, renameSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { addSubmodule, commitAll, makeRepository, serveGit, test } from './support.js';

const OUTSIDE = /^Access denied - path outside allowed directories/;

test('no part of a repository may lead outside, even after it was first opened', async ({ box, git }) => {
  makeRepository(box, '../outside');
  const far = box.path('../outside/.git');
  const relink = (name, part) => {
    renameSync(box.path(`${name}/${part}`), box.path(`${name}/former`));
    symlinkSync(box.path(`../outside/${part}`), box.path(`${name}/${part}`));
  };
  const ways = {
    gitfile(name) {
      renameSync(box.path(`${name}/.git`), box.path(`${name}/former`));
      box.write(`${name}/.git`, `gitdir: ${far}\n`);
    },
    link: (name) => relink(name, '.git'),
    objects: (name) => relink(name, '.git/objects'),
    commondir(name) {
      box.write(`${name}/.git/commondir`, far);
      box.write(`${name}/.git/gitdir`, box.path(`${name}/.git`));
    },
    worktree: (name) => box.git('-C', name, 'config', 'core.worktree', box.path('../outside')),
    alternates: (name) => box.write(`${name}/.git/objects/info/alternates`, '../../../../outside/.git/objects\n'),
  };
  for (const [repo_path, leadOutside] of Object.entries(ways)) {
    makeRepository(box, repo_path);
    await git.ok('git_status', { repo_path });
    leadOutside(repo_path);
    expect(await git.fails('git_log', { repo_path }), repo_path).toMatch(OUTSIDE);
  }
});

test('git_init creates nothing outside the roots or inside a git folder', async ({ box, git }) => {
  makeRepository(box, 'worktree');
  expect(await git.fails('git_init', { repo_path: '../made' })).toMatch(OUTSIDE);
  await git.fails('git_init', { repo_path: 'worktree/.git/inner' });
  expect([existsSync(box.path('../made')), existsSync(box.path('worktree/.git/inner'))]).toEqual([false, false]);
});

test('a worktree or submodule works when its main repository outside points back', async ({ box }) => {
  makeRepository(box, '../library');
  makeRepository(box, '../main');
  addSubmodule(box, '../library', 'part', '../main');
  box.git('-C', '../main', 'worktree', 'add', '-q', box.path('linked'));
  const roots = [box.dir, box.path('../main/part')];
  const git = await overStdio(box, ['serve', ...box.config({ roots })]);
  for (const folder of ['linked', '../main/part']) {
    const repo_path = box.path(folder);
    box.write(`${folder}/a.txt`, 'changed');
    await git.ok('git_add', { repo_path, files: ['a.txt'] });
    expect(await git.ok('git_commit', { repo_path, message: 'm' })).toContain(
      box.git('-C', folder, 'rev-parse', 'HEAD'),
    );
  }
  box.write('copy/.git', box.read('linked/.git'));
  expect(await git.fails('git_log', { repo_path: box.path('copy') })).toMatch(OUTSIDE);
  box.write('copy/.git', `gitdir: ${box.path('../main/.git/modules/part')}`);
  expect(await git.fails('git_log', { repo_path: box.path('copy') })).toMatch(OUTSIDE);
});

test('a root in which the repository above tracks nothing is refused, and the error names the fix', async ({ box }) => {
  makeRepository(box);
  box.write('loose/c.txt', 'three');
  const git = await overStdio(box, ['git', '-r', box.path('loose')]);
  expect(await git.fails('git_status')).toMatch(/Add that folder as a root.*git_init/);
});

test('a read leaves the index alone', async ({ box }) => {
  makeRepository(box);
  utimesSync(box.path('a.txt'), 1e9, 1e9);
  const index = () => [statSync(box.path('.git/index')).ino, box.read('.git/index', 'hex')];
  const before = index();
  const git = await serveGit(box, ['--read-only']);
  expect(await git.ok('git_status')).toMatch(/working tree clean/);
  expect(await git.ok('git_diff_unstaged')).toBe('Unstaged changes:\n');
  expect(await git.ok('git_diff', { target: 'HEAD' })).toBe('Diff with HEAD:\n');
  expect(index()).toEqual(before);
});

test('a checkout does not write a read-only root inside the work tree', async ({ box }) => {
  makeRepository(box);
  box.git('branch', 'old');
  box.write('sub/b.txt', 'newer');
  commitAll(box, 'second');
  const roots = [box.dir, { path: box.path('sub'), readOnly: true }];
  const git = await overStdio(box, ['serve', ...box.config({ roots })]);
  expect(await git.fails('git_checkout', { repo_path: box.dir, branch_name: 'old' })).toMatch(/read-only.*sub\/b\.txt/);
  expect(box.read('sub/b.txt')).toBe('newer');
});
