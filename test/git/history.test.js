import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { commitAll, makeRepository, program, serveGit, test } from './support.js';

const subjects = (box) => box.git('log', '--format=%s').split('\n');

/** main and topic have each changed a.txt. */
function diverge(box) {
  makeRepository(box);
  box.git('switch', '-qc', 'topic');
  box.write('a.txt', 'topic\n');
  commitAll(box, 'T');
  box.git('switch', '-q', 'main');
  box.write('a.txt', 'main\n');
  commitAll(box, 'M');
}

test('a merge says which kind it was', async ({ box, git }) => {
  makeRepository(box);
  const short = () => box.git('rev-parse', '--short', 'HEAD');
  for (const name of ['x', 'y']) {
    box.git('switch', '-qc', name, 'main');
    box.write(name, name);
    commitAll(box, name);
  }
  box.git('switch', '-q', 'main');
  expect(await git.ok('git_merge', { source_branch: 'x' })).toBe(`Fast-forwarded 'main' to 'x' (${short()})`);
  expect(await git.ok('git_merge', { source_branch: 'x' })).toMatch(/^Already up to date: /);
  expect(await git.fails('git_merge', { source_branch: 'y' })).toContain('fast_forward_only: false');
  const merged = await git.ok('git_merge', { source_branch: 'y', fast_forward_only: false });
  expect([merged, subjects(box)[0]]).toEqual([
    `Merged 'y' into 'main' with merge commit ${short()}`,
    "Merge branch 'y'",
  ]);
});

test('a conflicted merge is aborted by default', async ({ box, git }) => {
  diverge(box);
  box.write('sub/b.txt', 'unsaved work\n');
  const merge = { source_branch: 'topic', fast_forward_only: false };
  expect(await git.fails('git_merge', merge)).toMatch(/conflicts in: a\.txt\n.*aborted/);
  expect(box.git('status', '--porcelain')).toBe(' M sub/b.txt');
});

test('a conflicted merge can be kept, and aborted later without losing other edits', async ({ box, git }) => {
  diverge(box);
  box.write('sub/b.txt', 'unsaved work\n');
  const merge = { source_branch: 'topic', fast_forward_only: false };
  expect(await git.fails('git_merge', { ...merge, keep_conflicts: true })).toMatch(/a\.txt\n.*git_commit/);
  expect(await git.fails('git_merge', merge)).toContain('a merge is in progress');
  await git.ok('git_merge', { action: 'abort' });
  expect([box.read('a.txt'), box.read('sub/b.txt')]).toEqual(['main\n', 'unsaved work\n']);
});

for (const [tool, start, expected] of [
  ['git_rebase', { upstream: 'topic' }, ['M', 'T', 'first']],
  ['git_cherry_pick', { revision: 'topic' }, ['T', 'M', 'first']],
  ['git_revert', { revision: 'topic' }, ['Revert "T"', 'M', 'first']],
]) {
  test(`${tool} stops at a conflict, and aborts or goes on`, async ({ box, git }) => {
    diverge(box);
    expect(await git.fails(tool, { action: 'continue' })).toMatch(/^No .* is in progress/);
    expect(await git.fails(tool, start)).toMatch(new RegExp(`conflicts in: a\\.txt\n.*${tool} {"action": "continue"}`));
    await git.ok(tool, { action: 'abort' });
    expect(box.read('a.txt')).toBe('main\n');
    await git.fails(tool, start);
    expect(await git.fails(tool, { action: 'continue' })).toContain('a.txt');
    box.write('a.txt', 'both\n');
    await git.ok('git_add', { files: ['a.txt'] });
    await git.ok(tool, { action: 'continue' });
    expect([subjects(box), box.git('branch', '--show-current')]).toEqual([expected, 'main']);
  });
}

test("an untrusted repository's hooks stop a merge before it begins", async ({ box, git }) => {
  diverge(box);
  const merge = { source_branch: 'topic', fast_forward_only: false };
  const hook = program(box, '.git/hooks/pre-merge-commit');
  expect(await git.fails('git_merge', merge)).toContain('pre-merge-commit');
  expect(hook.ran()).toBe(false);
});

test('an untrusted merge driver stops a merge, rebase or cherry-pick before it begins', async ({ box, git }) => {
  diverge(box);
  const merge = { source_branch: 'topic', fast_forward_only: false };
  const hook = program(box, '.git/hooks/pre-merge-commit');
  const driver = program(box, '../driver');
  box.git('config', 'merge.own.driver', driver.path);
  box.write('.git/info/attributes', 'a.txt merge=own\n');
  expect(await git.fails('git_merge', { ...merge, skip_hooks: true })).toContain('a.txt (merge "own")');
  expect(await git.fails('git_rebase', { upstream: 'topic' })).toContain('a.txt (merge "own")');
  expect(await git.fails('git_cherry_pick', { revision: 'topic' })).toContain('a.txt (merge "own")');
  expect([hook.ran(), driver.ran()]).toEqual([false, false]);
});

test('a stash says what it set aside', async ({ box, git }) => {
  makeRepository(box);
  expect(await git.ok('git_stash')).toMatch(/^Nothing was stashed/);
  box.write('a.txt', 'stashed\n');
  box.write('new.txt', 'new\n');
  expect(await git.ok('git_stash', { message: 'wip', include_untracked: true })).toBe(
    'Stashed as stash@{0}: On main: wip',
  );
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a stash that does not apply cleanly is kept until it is dropped', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'stashed\n');
  box.git('stash', '-qm', 'wip');
  box.write('a.txt', 'other\n');
  commitAll(box, 'other');
  expect(await git.fails('git_stash', { action: 'pop' })).toMatch(/conflicts in: a\.txt/);
  expect(await git.ok('git_stash_list')).toContain('wip');
  await git.ok('git_stash', { action: 'drop' });
  expect(await git.ok('git_stash_list')).toBe('No stashes');
});

test('a tag is listed from its creation to its deletion, and is never moved', async ({ box, git }) => {
  diverge(box);
  await git.ok('git_tag', { tag_name: 'v1', message: '# One' });
  await git.fails('git_tag', { tag_name: 'v1', revision: 'topic' });
  expect(await git.ok('git_tag_list')).toBe('v1 # One\n');
  await git.ok('git_tag', { tag_name: 'v1', action: 'delete' });
  expect(await git.ok('git_tag_list')).toBe('No tags');
});

test('deleting an unmerged branch needs force, also after a rename', async ({ box, git }) => {
  diverge(box);
  await git.ok('git_rename_branch', { branch_name: 'topic', new_name: 'old' });
  expect(await git.fails('git_delete_branch', { branch_name: 'old' })).toContain('force: true');
  expect(await git.ok('git_delete_branch', { branch_name: 'old', force: true })).toMatch(/was \w+/);
});

test('an amended commit is replaced, and stays in the reflog', async ({ box, git }) => {
  diverge(box);
  await git.ok('git_commit', { amend: true, message: 'Better' });
  expect(subjects(box)).toEqual(['Better', 'first']);
  expect(await git.ok('git_reflog', { max_count: 2 })).toMatch(/HEAD@\{0\}: commit \(amend\): Better\n.*commit: M\n$/);
});

test('the log narrows by path, author, text and range', async ({ box, git }) => {
  diverge(box);
  const log = async (args) => (await git.ok('git_log', { summary: true, ...args })).match(/(?<=Tester: ).*/g) ?? [];
  expect(await log({ paths: ['sub'] })).toEqual(['first']);
  expect(await log({ range: 'main..topic' })).toEqual(['T']);
  expect(await log({ text: 'FIRST', author: 'tester' })).toEqual(['first']);
  expect(await log({ author: '.*' })).toEqual([]);
});

test('a diff narrows by path', async ({ box, git }) => {
  diverge(box);
  box.write('a.txt', 'x\n');
  box.write('sub/b.txt', 'y\n');
  expect(await git.ok('git_diff_unstaged', { paths: ['sub'], summary: true })).toMatch(
    /^Unstaged changes:\n sub\/b.txt \| 2 \+-\n 1 file/,
  );
});

test('a diff never reads a file outside the repository', async ({ box, git }) => {
  diverge(box);
  const secret = box.write('../secret', 'hush\n');
  for (const paths of [[secret], [secret, 'a.txt']])
    expect(await git.fails('git_diff_unstaged', { paths })).not.toContain('hush');
});

test('git_blame reads a file at a revision', async ({ box, git }) => {
  diverge(box);
  expect(await git.ok('git_blame', { path: 'a.txt', revision: 'topic', start_line: 1 })).toMatch(
    /Tester .* 1\) topic\n$/,
  );
});

test('git_blame does not follow a link out of the roots', async ({ box, git }) => {
  diverge(box);
  box.write('../outside/b.txt', 'hush\n');
  rmSync(box.path('sub'), { recursive: true });
  symlinkSync('../outside', box.path('sub'));
  expect(await git.fails('git_blame', { path: 'sub/b.txt' })).toMatch(/^Access denied/);
});

test('a patch stages part of a file, even with wrong counts', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\ntwo\nthree\nfour\n');
  await git.ok('git_apply', { to: 'index', patch: '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1,2 @@\n one\n+two\n+three' });
  expect(box.git('show', ':a.txt')).toBe('one\ntwo\nthree');
});

test('git_restore restores the work tree or the index', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\ntwo\nthree\n');
  box.git('add', '.');
  box.write('a.txt', 'unstaged\n');
  await git.ok('git_restore', { files: ['a.txt'] });
  expect(box.read('a.txt')).toBe('one\ntwo\nthree\n');
  await git.ok('git_restore', { files: ['a.txt'], staged: true });
  expect(box.git('status', '--porcelain')).toBe(' M a.txt');
});

test('text that is not a patch changes nothing', async ({ box, git }) => {
  makeRepository(box);
  expect(await git.fails('git_apply', { patch: 'no patch' })).toContain('Nothing was changed');
});

test('a patch cannot write or rename a protected path', async ({ box, git }) => {
  box.write('.mcp.json', '{}\n');
  makeRepository(box);
  const renaming = (from, to) =>
    `diff --git a/${from} b/${to}\nsimilarity index 100%\nrename from ${from}\nrename to ${to}\n`;
  const adding = '--- /dev/null\n+++ b/.cursor/mcp.json\n@@ -0,0 +1 @@\n+{}\n';
  for (const patch of [renaming('.mcp.json', 'x'), renaming('a.txt', 'sub/.mcp.json'), adding])
    expect(await git.fails('git_apply', { patch, to: 'both' })).toContain('is protected');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a worktree cannot be added outside the roots or on a protected path', async ({ box, git }) => {
  makeRepository(box, 'main');
  const repo_path = 'main';
  expect(await git.fails('git_worktree', { repo_path, path: '../../out' })).toMatch(/^Access denied/);
  expect(await git.fails('git_worktree', { repo_path, path: '../.cursor', branch_name: 'x' })).toContain(
    'is protected',
  );
});

test('a worktree is removed only when it has no changes', async ({ box, git }) => {
  const repo_path = 'main';
  makeRepository(box, repo_path);
  await git.ok('git_worktree', { repo_path, path: '../fix' });
  expect(await git.ok('git_worktree_list', { repo_path })).toMatch(/fix .*\[fix\]/);
  box.write('fix/a.txt', 'unsaved\n');
  await git.fails('git_worktree', { repo_path, path: '../fix', action: 'remove' });
  await git.ok('git_restore', { repo_path: 'fix', files: ['.'] });
  await git.ok('git_worktree', { repo_path, path: '../fix', action: 'remove' });
  expect(existsSync(box.path('fix'))).toBe(false);
});

test("toolpier's state is never staged or stashed", async ({ box }) => {
  makeRepository(box);
  box.write('state/toolpier/oauth/token.json', 'hush');
  box.write('new.txt', 'new');
  const git = await serveGit(box, [], { env: { XDG_STATE_HOME: box.path('state') } });
  await git.ok('git_add', { files: ['.'] });
  expect(box.git('diff', '--cached', '--name-only')).toBe('new.txt');
  await git.ok('git_stash', { include_untracked: true });
  expect(box.read('state/toolpier/oauth/token.json')).toBe('hush');
});

test('the prompts carry the changes', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'staged line\n');
  box.git('add', '.');
  const textOf = async (name, args) => (await git.getPrompt({ name, arguments: args })).messages[0].content.text;
  expect(await textOf('git_commit_message', { repo_path: box.dir })).toContain('+staged line');
  expect(await textOf('git_summarize_changes', { target: 'HEAD' })).toContain('Diff with HEAD');
  await expect(textOf('git_commit_message', { repo_path: '/' })).rejects.toThrow(/Access denied/);
});

test('all git and file tools list in 30 KB', async ({ box }) => {
  const { tools } = await (await overStdio(box, ['--root', box.dir])).listTools();
  expect(JSON.stringify(tools).length).toBeLessThanOrEqual(30_000);
});

test('the hints say which tools only read', async ({ git }) => {
  const { tools } = await git.listTools();
  const reading = tools.filter(({ name, annotations }) => name.startsWith('git_') && annotations.readOnlyHint);
  expect(reading.map(({ name }) => name.slice(4)).join(' ')).toBe(
    'status diff_unstaged diff_staged diff log show blame reflog branch stash_list tag_list worktree_list remote',
  );
});
