import { appendFileSync, existsSync } from 'node:fs';
import { expect } from 'vitest';
import { addSubmodule, commitAll, makeRepository, program, serveGit, test } from './support.js';

const TRUST = ['--trust-repository'];

test("a repository's own config runs no program", async ({ box, git }) => {
  makeRepository(box);
  const own = program(box, '../own', 'exit 1');
  const keys =
    'core.fsmonitor core.pager core.editor diff.external diff.d.textconv diff.d.command pager.log hook.h.command';
  for (const key of keys.split(' ')) box.git('config', key, own.path);
  box.git('config', '--add', 'hook.h.event', 'post-index-change');
  box.git('config', '--add', 'hook.h.event', 'reference-transaction');
  box.git('config', 'some.other.tool', 'value');
  box.write('.gitattributes', '*.txt diff=d\n');
  box.write('a.txt', 'changed\n');
  await git.ok('git_status');
  expect(await git.ok('git_diff_unstaged')).toContain('+changed');
  await git.ok('git_add', { files: ['.'] });
  await git.ok('git_diff_staged');
  expect(await git.fails('git_commit', { message: 'm' })).toContain('(hook.h)');
  await git.ok('git_commit', { message: 'm', skip_hooks: true });
  await git.ok('git_show', { revision: 'HEAD' });
  await git.ok('git_create_branch', { branch_name: 'x' });
  await git.ok('git_checkout', { branch_name: 'x' });
  expect(own.ran()).toBe(false);
});

test('a filter is noticed wherever and whenever it is configured', async ({ box, git }) => {
  const filter = program(box, '../filter', 'cat');
  const config = `[filter "a=b.c"]\nclean = ${filter.path}\n`;
  for (const [index, file] of ['.git/config', '.git/config.worktree', 'included', 'conditional'].entries()) {
    const repo_path = `r${index}`;
    makeRepository(box, repo_path);
    appendFileSync(
      box.path(`${repo_path}/.git/config`),
      '[extensions]\nworktreeConfig\n[include]\npath = ../included\n[includeIf "onbranch:main"]\npath = ../conditional\n',
    );
    box.write(`${repo_path}/.gitattributes`, 'a.txt filter=a=b.c\n');
    box.write(`${repo_path}/a.txt`, 'eno\n');
    await git.ok('git_diff_unstaged', { repo_path });
    appendFileSync(box.path(`${repo_path}/${file}`), config);
    expect(await git.ok('git_status', { repo_path }), file).toMatch(/filters \(a=b\.c\) did not run/);
  }
  expect(filter.ran()).toBe(false);
});

function configureUpperFilter(box) {
  const filter = program(box, '../filter', 'tr a-z A-Z');
  for (const part of ['clean', 'smudge']) box.git('config', `filter.upper.${part}`, filter.path);
  box.git('config', 'filter.upper.required', 'true');
  return filter;
}

test('a checkout that needs a skipped filter is refused', async ({ box, git }) => {
  makeRepository(box);
  box.git('switch', '-qc', 'filtered');
  box.write('.gitattributes', '*.up filter=upper\n');
  box.write('x.up', 'X\n');
  commitAll(box, 'filtered');
  box.git('switch', '-q', 'main');
  const filter = configureUpperFilter(box);
  expect(await git.fails('git_checkout', { branch_name: 'filtered' })).toMatch(/x\.up.*--trust-repository/);
  expect([box.git('branch', '--show-current'), existsSync(box.path('x.up'))]).toEqual(['main', false]);
  expect(filter.ran()).toBe(false);
});

test('only the files that need a skipped filter cannot be diffed or staged', async ({ box, git }) => {
  makeRepository(box);
  const filter = configureUpperFilter(box);
  box.write('.git/info/attributes', 'b.txt filter=upper\n');
  box.write('sub/b.txt', 'lower\n');
  box.write('a.txt', 'plain\n');
  expect(await git.fails('git_diff_unstaged')).toContain('sub/b.txt (filter "upper")');
  await git.fails('git_add', { repo_path: 'sub', files: ['.'] });
  await git.ok('git_add', { files: ['a.txt'] });
  await git.ok('git_commit', { message: 'm' });
  expect([filter.ran(), box.git('show', ':sub/b.txt')]).toEqual([false, 'two']);
});

test('a trusted filter runs', async ({ box }) => {
  makeRepository(box);
  configureUpperFilter(box);
  box.write('.git/info/attributes', 'b.txt filter=upper\n');
  box.write('sub/b.txt', 'lower\n');
  await (await serveGit(box, TRUST)).ok('git_add', { files: ['.'] });
  expect(box.git('show', ':sub/b.txt')).toBe('LOWER');
});

test('an untrusted hook refuses a commit unless it is skipped', async ({ box, git }) => {
  makeRepository(box);
  const hook = program(box, '.git/hooks/pre-commit', 'echo lint failed; exit 1');
  box.write('a.txt', '2');
  box.git('add', '.');
  expect(await git.fails('git_commit', { message: 'm' })).toMatch(/pre-commit.*--trust-repository.*skip_hooks/);
  await git.ok('git_commit', { message: 'm', skip_hooks: true });
  expect(hook.ran()).toBe(false);
});

test('a trusted hook runs, and its failure stops the commit', async ({ box }) => {
  makeRepository(box);
  program(box, '.git/hooks/pre-commit', 'echo lint failed; exit 1');
  const trusting = await serveGit(box, TRUST);
  box.write('a.txt', '3');
  box.git('add', '.');
  expect(await trusting.fails('git_commit', { message: 'm' })).toBe('lint failed\nNo commit was made.');
});

test("the user's relative hooksPath counts as the repository's own hooks", async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', '3');
  box.git('add', '.');
  program(box, '.hooks/commit-msg');
  box.git('config', '--global', 'core.hooksPath', '.hooks');
  expect(await git.fails('git_commit', { message: 'm' })).toContain('(commit-msg)');
});

test("the user's own filters, hooks and signing program are followed", async ({ box, git }) => {
  makeRepository(box);
  const filter = program(box, '../filter', 'tr a-z A-Z');
  const hook = program(box, '../home/hooks/pre-commit');
  const signer = program(box, '../signer', 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature');
  const own = program(box, '../own');
  box.git('config', '--global', 'filter.upper.clean', filter.path);
  box.git('config', '--global', 'core.hooksPath', '~/hooks');
  box.git('config', '--global', 'gpg.program', signer.path);
  box.git('config', 'filter.upper.clean', filter.path);
  box.git('config', 'gpg.program', own.path);
  box.git('config', 'commit.gpgSign', 'true');
  box.git('config', 'user.name', 'Local');
  box.write('.gitattributes', 'a.txt filter=upper\n');
  box.write('a.txt', 'lower\n');
  await git.ok('git_add', { files: ['.'] });
  await git.ok('git_commit', { message: 'm' });
  expect(box.git('show', 'HEAD:a.txt')).toBe('LOWER');
  expect(box.git('cat-file', 'commit', 'HEAD')).toMatch(/author Local[\s\S]*gpgsig signature/);
  expect([hook.ran(), own.ran()]).toEqual([true, false]);
});

test("a submodule's changes show, and it does not inherit trust", async ({ box }) => {
  makeRepository(box, '../library');
  makeRepository(box);
  const git = await serveGit(box, TRUST);
  await git.ok('git_status');
  addSubmodule(box, '../library', 'part');
  const own = program(box, '../own', 'cat');
  const hook = program(box, '.git/hooks/pre-commit');
  for (const key of ['filter.f.clean', 'core.fsmonitor', 'core.hooksPath'])
    box.git('-C', 'part', 'config', key, own.path);
  box.write('part/.gitattributes', 'a.txt filter=f\n');
  box.write('part/a.txt', 'eno\n');
  box.write('a.txt', 'changed\n');
  expect(await git.ok('git_status')).toMatch(/part \(modified content/);
  await git.ok('git_diff_unstaged');
  await git.ok('git_add', { files: ['.'] });
  await git.ok('git_commit', { message: 'm' });
  await git.ok('git_status', { repo_path: 'part' });
  expect([own.ran(), hook.ran()]).toEqual([false, true]);
});

test('a read that has been made before starts one process', async ({ box }) => {
  makeRepository(box);
  const real = `${box.git('--exec-path')}/git`;
  program(box, '../bin/git', `echo >>'${box.path('../starts')}'; exec '${real}' "$@"`);
  const git = await serveGit(box, [], { env: { PATH: `${box.path('../bin')}:${box.env.PATH}` } });
  await git.ok('git_status');
  box.write('../starts', '');
  for (const tool of ['git_status', 'git_diff_unstaged', 'git_log']) await git.ok(tool);
  expect(box.read('../starts')).toBe('\n\n\n');
});
