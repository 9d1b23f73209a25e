import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { commitAll, makeRepository, test } from './support.js';

const DENIED = /^Access denied/;

/** The shared root becomes one package of a repository, which also has `other` and a.txt. */
function monorepo(box) {
  box.git('init', '-q', '..');
  box.write('../.gitignore', '/home\n/tmp\n');
  for (const version of ['old', 'new']) {
    for (const name of ['../a.txt', '../other/in.txt']) box.write(name, `outside ${version}\n`);
    box.write('in.txt', `inside ${version}\n`);
    commitAll(box, version, '..');
  }
  return box.git('rev-parse', '--show-prefix');
}

function editBoth(box) {
  box.write('../a.txt', 'outside staged\n');
  box.write('in.txt', 'inside staged\n');
  box.git('add', '..');
  box.write('../other/in.txt', 'outside edit\n');
  box.write('../other/untracked.txt', 'outside untracked\n');
}

const staged = (box) => box.git('diff', '--cached', '--name-only');

test('reading tools and prompts show only the package', async ({ box, git }) => {
  const prefix = monorepo(box);
  editBoth(box);
  box.write('in.txt', 'inside edit\n');
  const prompt = async (name) => (await git.getPrompt({ name, arguments: {} })).messages[0].content.text;
  const shown = await Promise.all([
    git.ok('git_diff_unstaged'),
    git.ok('git_diff_staged', { paths: ['*.txt'] }),
    git.ok('git_diff_staged', { paths: [':!none'] }),
    git.ok('git_diff', { target: 'HEAD~1' }),
    git.ok('git_diff', { target: 'HEAD~1..HEAD' }),
    git.ok('git_diff', { target: `HEAD~1:${prefix}in.txt..HEAD:./in.txt` }),
    git.ok('git_show', { revision: 'HEAD' }),
    git.ok('git_show', { revision: 'HEAD:./in.txt' }),
    git.ok('git_show', { revision: `:0:${prefix}in.txt` }),
    git.ok('git_blame', { path: 'in.txt', revision: 'HEAD' }),
    prompt('git_commit_message'),
    prompt('git_summarize_changes'),
  ]);
  for (const text of shown) expect(text).toContain('inside');
  expect([...shown, await git.ok('git_status')].join()).not.toMatch(/outside|a\.txt|other\//);
});

test('no spelling of a revision or a path reaches outside the package', async ({ box, git }) => {
  const prefix = monorepo(box);
  const id = (name) => box.git('rev-parse', name);
  box.git('tag', 'blob', id('HEAD:a.txt'));
  const names = ['HEAD:a.txt', 'HEAD:../a.txt', ':a.txt', 'HEAD:', 'HEAD:other', 'HEAD^{tree}', 'blob'];
  for (const revision of [...names, id('HEAD:a.txt'), `${id('HEAD:other')}:in.txt`, `HEAD:${prefix}../a.txt`])
    expect(await git.fails('git_show', { revision }), revision).toMatch(/Access denied|Only a part/);
  for (const target of [`HEAD:${prefix}in.txt..HEAD:a.txt`, 'HEAD~1:other..HEAD:other', 'HEAD:a.txt'])
    expect(await git.fails('git_diff', { target }), target).toMatch(DENIED);
  for (const path of ['../a.txt', '..', '../*', ':/', ':(top)a.txt', box.path('../a.txt')]) {
    expect(await git.fails('git_show', { revision: 'HEAD', paths: [path] }), path).toMatch(DENIED);
    expect(await git.fails('git_add', { files: [path] }), path).toMatch(DENIED);
  }
  expect(await git.fails('git_blame', { path: '../a.txt', revision: 'HEAD' })).toMatch(DENIED);
});

test('a commit that changes nothing in the package is shown without a diff, and is not in the log', async ({
  box,
  git,
}) => {
  monorepo(box);
  box.write('../a.txt', 'outside only\n');
  commitAll(box, 'elsewhere', '..');
  expect(await git.ok('git_show', { revision: 'HEAD' })).toMatch(/elsewhere\s*$/);
  expect(await git.ok('git_log')).not.toContain('elsewhere');
});

test('a commit takes what is staged inside, and leaves the rest staged', async ({ box, git }) => {
  const prefix = monorepo(box);
  editBoth(box);
  box.write('in.txt', 'inside unstaged\n');
  await git.ok('git_commit', { message: 'mine' });
  expect(box.git('show', '--format=', '--name-only')).toBe(`${prefix}in.txt`);
  expect([box.git('show', 'HEAD:./in.txt'), staged(box)]).toEqual(['inside staged', 'a.txt']);
  expect(await git.fails('git_commit', { message: 'again' })).toContain('Nothing is staged inside');
});

test('git_reset unstages only the package', async ({ box, git }) => {
  monorepo(box);
  editBoth(box);
  await git.ok('git_reset');
  expect(staged(box)).toBe('a.txt');
});

test('a stash sets aside, and brings back, only the package', async ({ box, git }) => {
  monorepo(box);
  editBoth(box);
  await git.ok('git_stash', { include_untracked: true });
  expect(box.git('status', '--porcelain')).toBe('M  a.txt\n M other/in.txt\n?? other/untracked.txt');
  await git.ok('git_stash', { action: 'pop' });
  expect([box.read('in.txt'), staged(box)]).toEqual(['inside staged\n', 'a.txt']);
});

test('an operation that would change files outside is refused with the reason', async ({ box, git }) => {
  monorepo(box);
  box.write('../a.txt', 'stashed\n');
  box.git('stash', '-q');
  for (const [tool, args] of [
    ['git_checkout', { branch_name: 'HEAD~1' }],
    ['git_revert', { revision: 'HEAD' }],
    ['git_reset', { revision: 'HEAD~1' }],
    ['git_stash', { action: 'pop' }],
    ['git_stash', { action: 'drop' }],
    ['git_apply', { patch: '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-outside new\n+x\n', to: 'index' }],
  ])
    expect(await git.fails(tool, args), tool).toMatch(/outside.*a\.txt/);
  expect(box.git('status', '--porcelain')).toBe('');
});

test('branches that differ only inside can be switched and merged', async ({ box, git }) => {
  monorepo(box);
  box.git('switch', '-qc', 'topic');
  box.write('in.txt', 'topic\n');
  commitAll(box, 'topic');
  await git.ok('git_checkout', { branch_name: 'main' });
  await git.ok('git_merge', { source_branch: 'topic' });
  expect(box.read('in.txt')).toBe('topic\n');
});

test('the rest of the repository cannot be copied into the package', async ({ box, git }) => {
  monorepo(box);
  box.git('init', '-q', '--bare', 'copy.git');
  box.git('remote', 'add', 'copy', box.path('copy.git'));
  expect(await git.fails('git_push', { remote: 'copy' })).toMatch(DENIED);
  expect(await git.fails('git_worktree', { path: 'tree' })).toMatch(DENIED);
  expect(await git.fails('git_clone', { url: box.dir, repo_path: 'clone' })).toContain('not a git repository');
});

test('git_init creates nothing at the package, and works below it', async ({ box, git }) => {
  monorepo(box);
  expect(await git.ok('git_init')).toContain('already part of');
  await git.ok('git_init', { repo_path: 'inner' });
  expect([existsSync(box.path('.git')), existsSync(box.path('inner/.git'))]).toEqual([false, true]);
});

test('git_init works in a root that merely lies below a repository', async ({ box, git }) => {
  box.git('init', '-q', '..');
  expect(await git.ok('git_init')).toMatch(/^Initialized/);
});

test('a read-only package is not written', async ({ box }) => {
  makeRepository(box);
  const git = await overStdio(box, ['serve', ...box.config({ roots: [{ path: box.path('sub'), readOnly: true }] })]);
  await git.ok('git_status');
  expect(await git.fails('git_create_branch', { branch_name: 'x' })).toContain('read-only');
});
