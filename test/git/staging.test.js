import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { commitAll, makeRepository, test } from './support.js';

/** main and topic have each changed a.txt, whose last lines are `rest`. */
function diverge(box, rest = '') {
  makeRepository(box);
  box.git('switch', '-qc', 'topic');
  box.write('a.txt', `topic\n${rest}`);
  box.write('topic.txt', 'topic\n');
  commitAll(box, 'T');
  box.git('switch', '-q', 'main');
  box.write('a.txt', `main\n${rest}`);
  commitAll(box, 'M');
}

const KEPT_MERGE = { source_branch: 'topic', fast_forward_only: false, keep_conflicts: true };

test('a file with conflict markers is staged and committed only on insisting', async ({ box, git }) => {
  diverge(box);
  await git.fails('git_merge', KEPT_MERGE);
  expect(await git.fails('git_add', { files: ['.'] })).toMatch(/markers.*a\.txt\n.*allow_conflict_markers/);
  await git.ok('git_add', { files: ['sub'] });
  await git.ok('git_add', { files: ['.'], allow_conflict_markers: true });
  await git.ok('git_commit', { message: 'as it is' });
  expect(box.git('show', 'HEAD:a.txt')).toContain('<<<<<<<');
});

test('markers that were staged in a terminal stop a commit and a continue', async ({ box, git }) => {
  diverge(box);
  await git.fails('git_cherry_pick', { revision: 'topic' });
  box.git('add', '.');
  expect(await git.fails('git_commit', { message: 'm' })).toMatch(/markers.*a\.txt/);
  expect(await git.fails('git_cherry_pick', { action: 'continue' })).toMatch(/markers.*a\.txt/);
  await git.ok('git_add', { files: ['a.txt'], allow_conflict_markers: true });
  await git.ok('git_cherry_pick', { action: 'continue' });
});

test('markers that a file had before the conflict are no obstacle', async ({ box, git }) => {
  const example = '<<<<<<< ours\n=======\n>>>>>>> theirs\n';
  diverge(box, example);
  await git.fails('git_merge', KEPT_MERGE);
  await git.fails('git_add', { files: ['a.txt'] });
  box.write('a.txt', `both\n${example}`);
  await git.ok('git_add', { files: ['a.txt'] });
  await git.ok('git_commit', { message: 'resolved' });
});

for (const [mode, status] of [
  ['soft', 'M  a.txt'],
  ['mixed', ' M a.txt'],
]) {
  test(`a ${mode} reset moves the branch, keeps the files, and names the commit that it left`, async ({ box, git }) => {
    diverge(box);
    const left = box.git('rev-parse', '--short', 'HEAD');
    expect(await git.ok('git_reset', { revision: 'HEAD~1', mode })).toContain(`was at ${left}`);
    expect([box.git('log', '--format=%s'), box.git('status', '--porcelain')]).toEqual(['first', status]);
  });
}

test('a squash merge stages the changes for one ordinary commit', async ({ box, git }) => {
  diverge(box);
  const squash = { source_branch: 'topic', squash: true };
  expect(await git.fails('git_merge', squash)).toMatch(/conflicts in: a\.txt\n.*nothing was changed/);
  expect(box.git('status', '--porcelain')).toBe('');
  box.git('reset', '-q', '--hard', 'HEAD~1');
  await git.ok('git_merge', squash);
  await git.ok('git_commit', { message: 'squashed' });
  expect([box.git('log', '--format=%s'), box.git('diff', 'topic')]).toEqual(['squashed\nfirst', '']);
});

test('the log follows a file through renames', async ({ box, git }) => {
  makeRepository(box);
  box.git('mv', 'a.txt', 'c.txt');
  commitAll(box, 'renamed');
  expect(await git.ok('git_log', { paths: ['c.txt'] })).not.toContain('first');
  expect(await git.ok('git_log', { paths: ['c.txt'], follow: true })).toMatch(/renamed.*first/s);
  expect(await git.fails('git_log', { follow: true })).toContain('paths');
});

/** Returns more names than git is given to match by itself: changed, deleted, new and unchanged files. */
function manyFiles(box) {
  const names = Array.from({ length: 140 }, (_, at) => `many/[${at}] é.txt`);
  for (const name of names.slice(0, 90)) box.write(name, 'old');
  makeRepository(box);
  for (const name of names.slice(0, 30)) rmSync(box.path(name));
  for (const name of names.slice(60)) box.write(name, 'changed');
  box.write('sub/b.txt', 'changed');
  box.write('a.txt', 'not named');
  return names;
}

test('many names are staged just as a few are', async ({ box, git }) => {
  const names = manyFiles(box);
  await git.fails('git_add', { files: [...names, 'missing'] });
  expect(box.git('diff', '--cached', '--name-only')).toBe('');
  await git.ok('git_add', { files: [...names, 'sub'] });
  expect([box.git('diff', '--name-only'), box.git('ls-files', '--others')]).toEqual(['a.txt', '']);
  expect(await git.ok('git_add', { files: names.slice(30) })).toMatch(/^No changes were staged/);
});

test('many names are unstaged just as a few are', async ({ box, git }) => {
  const names = manyFiles(box).slice(30);
  box.git('add', '.');
  await git.ok('git_restore', { files: names, staged: true });
  expect(box.git('diff', '--cached', '--name-only', '--diff-filter=d')).toBe('a.txt\nsub/b.txt');
  expect(box.git('ls-files', '--others').split('\n')).toHaveLength(50);
});

test('many names are restored just as a few are', async ({ box, git }) => {
  const names = manyFiles(box);
  box.git('add', ...names.slice(90).map((name) => `:(literal)${name}`));
  await git.ok('git_restore', { files: names });
  expect([box.git('diff', '--name-only'), box.read(names[0])]).toEqual(['a.txt\nsub/b.txt', 'old']);
});
