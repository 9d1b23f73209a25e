// The data that built-in tools give a script.
import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { commitAll, makeRepository } from '../git/support.js';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { typeErrors } from './type-check.js';

const ODD = ['new\nline.txt', ' a -> b ', '"quoted"', 'é:1:ü', '? x'].sort();
const DATE = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);

async function serve(box, profile = {}, config = {}) {
  const profiles = { default: { code: true, outputChars: 1_000_000, ...profile } };
  const client = await overStdio(box, ['serve', ...box.config({ roots: [box.dir], profiles, ...config })]);
  const seen = [];
  const data = async (name, args = {}) => {
    const value = JSON.parse(await client.ok('run_code', { code: `return tools.${name}(${JSON.stringify(args)})` }));
    seen.push([name, value]);
    return value;
  };
  /** Has the compiler compare all the data so far with the declared types. */
  const expectDeclaredTypes = async () => {
    const signatures = await client.ok('get_signatures', { names: [...new Set(seen.map(([name]) => name))] });
    expect(signatures).not.toContain('Promise<unknown>');
    const uses = seen.map(
      ([name, value], at) => `const v${at}: Awaited<ReturnType<typeof tools.${name}>> = ${JSON.stringify(value)};`,
    );
    expect(typeErrors(box, [[signatures, ...uses].join('\n')])).toBe('');
  };
  return { client, data, expectDeclaredTypes };
}

test('git_status gives each kind of change, under names that the other tools take', async ({ box }) => {
  makeRepository(box);
  const { data, expectDeclaredTypes } = await serve(box);
  for (const name of ODD) box.write(`fresh/${name}`, name);
  box.git('mv', 'a.txt', 'moved\n here');
  box.write('moved\n here', 'one\nmore\n');
  rmSync(box.path('sub/b.txt'));
  expect(await data('git_status')).toEqual({
    branch: 'main',
    hash: box.git('rev-parse', 'HEAD'),
    staged: [{ path: 'moved\n here', change: 'renamed', from: 'a.txt' }],
    unstaged: [
      { path: 'moved\n here', change: 'modified' },
      { path: 'sub/b.txt', change: 'deleted' },
    ],
    untracked: ODD.map((name) => `fresh/${name}`),
    conflicted: [],
  });
  const { untracked, staged } = await data('git_status', { repo_path: 'fresh' });
  expect([untracked, staged[0].from]).toEqual([ODD, '../a.txt']);
  await expectDeclaredTypes();
});

test('git_status knows of conflicts, an upstream and a detached HEAD', async ({ box }) => {
  makeRepository(box);
  for (const branch of ['theirs', 'ours']) {
    box.git('switch', '-qc', branch, '--track', 'main');
    box.write('a.txt', branch);
    commitAll(box, branch);
  }
  expect(() => box.git('merge', 'theirs')).toThrow();
  const { data } = await serve(box);
  expect(await data('git_status')).toMatchObject({ upstream: 'main', ahead: 1, behind: 0, conflicted: ['a.txt'] });
  box.git('merge', '--abort');
  box.git('switch', '-q', '--detach');
  expect((await data('git_status')).branch).toBe(null);
  expect((await data('git_branch')).branches.map(({ name }) => name)).toEqual(['main', 'ours', 'theirs']);
});

test('a repository without commits gives empty lists', async ({ box }) => {
  box.git('init', '-q');
  const { data } = await serve(box);
  const lists = {
    git_log: 'commits',
    git_branch: 'branches',
    git_tag_list: 'tags',
    git_stash_list: 'stashes',
    git_remote: 'remotes',
  };
  for (const [name, list] of Object.entries(lists)) expect(await data(name)).toEqual({ [list]: [] });
  expect(await data('git_status')).toMatchObject({ branch: 'main', hash: null });
  expect((await data('git_worktree_list')).worktrees).toMatchObject([{ branch: 'main', hash: null }]);
});

test("git's history and refs come as records", async ({ box }) => {
  makeRepository(box);
  const first = box.git('rev-parse', 'HEAD');
  const message = 'Second\n\nCommit: fake\nAuthor: Nobody';
  box.write('a.txt', 'one\n\tauthor x\r\n');
  box.git('commit', '-qam', message, '--date=2026-01-15T12:00:00+02:00');
  const hash = box.git('rev-parse', 'HEAD');
  box.git('tag', '-am', 'Release', 'v1', first);
  box.git('tag', 'light');
  box.git('remote', 'add', 'origin', 'https://ana:hunter2@example.test/a b.git');
  box.git('update-ref', 'refs/remotes/origin/main', first);
  box.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  box.git('branch', '-u', 'origin/main');
  box.git('worktree', 'add', '-q', '--lock', '--detach', '../other\n\nworktree tree');
  box.write('a.txt', 'stashed');
  box.git('stash', '-m', 'for later');
  box.write('a.txt', 'one\n\tauthor x\r\nnew\n');
  const { client, data, expectDeclaredTypes } = await serve(box);

  const second = { hash, author: 'Tester', date: '2026-01-15T10:00:00Z', subject: 'Second' };
  expect((await data('git_log')).commits).toEqual([
    { ...second, parents: [first], email: 'tester@example.test', message },
    expect.objectContaining({ hash: first, parents: [] }),
  ]);
  expect((await data('git_log', { text: 'first', summary: true })).commits).toMatchObject([{ hash: first }]);
  expect((await data('git_blame', { path: 'a.txt' })).lines).toMatchObject([
    { line: 1, text: 'one', hash: first, subject: 'first' },
    { line: 2, text: '\tauthor x', ...second },
    { line: 3, text: 'new', hash: null },
  ]);
  expect((await data('git_branch', { branch_type: 'all' })).branches).toEqual([
    { name: 'main', isCurrent: true, isRemote: false, upstream: 'origin/main', hash, date: DATE, subject: 'Second' },
    { name: 'origin/main', isCurrent: false, isRemote: true, hash: first, date: DATE, subject: 'first' },
  ]);
  const { tags } = await data('git_tag_list');
  expect(tags).toContainEqual({ name: 'v1', hash: first, date: DATE, subject: 'Release' });
  expect(tags).toContainEqual({ name: 'light', hash, date: DATE, subject: 'Second' });
  expect((await data('git_stash_list')).stashes).toEqual([
    { index: 0, hash: box.git('rev-parse', 'stash'), date: DATE, message: 'On main: for later' },
  ]);
  expect((await data('git_reflog', { ref: 'main' })).entries[0]).toEqual({
    ref: 'main@{0}',
    hash,
    message: 'commit: Second',
  });
  const url = 'https://ana:***@example.test/a b.git';
  expect((await data('git_remote')).remotes).toEqual([{ name: 'origin', url, pushUrls: [url] }]);
  expect((await data('git_worktree_list')).worktrees).toMatchObject([
    { path: box.dir, branch: 'main', hash, isLocked: false },
    { path: box.path('../other\n\nworktree tree'), branch: null, isLocked: true },
  ]);
  await expectDeclaredTypes();
  expect(await client.callTool({ name: 'git_branch' })).toEqual({ content: [{ type: 'text', text: '* main\n' }] });
});

test('listings and searches keep odd names and long lines whole', async ({ box }) => {
  const long = `${'x'.repeat(5000)} needle`;
  for (const name of ODD) box.write(`odd/${name}`, `before\n${long}\r\n`);
  box.write('z/deep/data.json', '{"a": 1}');
  const { data, expectDeclaredTypes } = await serve(box);
  const files = ODD.map((name) => ({ name, type: 'file' }));

  expect(await data('list_directory', { path: 'odd' })).toEqual({ entries: files });
  expect(await data('list_directory_with_sizes', { path: 'z/deep' })).toEqual({
    entries: [{ name: 'data.json', type: 'file', size: 8 }],
  });
  expect((await data('directory_tree', { path: '.', depth: 2 })).entries).toEqual([
    { name: 'odd', type: 'directory', children: files },
    { name: 'z', type: 'directory', children: [{ name: 'deep', type: 'directory' }] },
  ]);
  expect(await data('search_files', { path: 'odd', pattern: '*' })).toEqual({
    paths: ODD.map((name) => box.path(`odd/${name}`)),
  });
  expect(await data('search_files', { path: '.', pattern: '*.json' })).toEqual({
    paths: [],
    notes: [expect.stringContaining('**/*.json')],
  });
  const grep = { path: 'odd', pattern: 'needle', relativePaths: true };
  expect(await data('grep_files', { ...grep, context: 1 })).toEqual({
    files: ODD,
    matches: ODD.flatMap((path) => [
      { path, line: 1, text: 'before', isContext: true },
      { path, line: 2, text: long },
    ]),
  });
  expect(await data('grep_files', { ...grep, namesOnly: true })).toEqual({ files: ODD, matches: [] });
  expect(await data('get_file_info', { path: 'z/deep/data.json' })).toMatchObject({
    size: 8,
    isFile: true,
    modified: DATE,
  });
  expect((await data('read_multiple_files', { paths: ['z/deep/data.json', 'none'] })).files).toEqual([
    { path: 'z/deep/data.json', text: '{"a": 1}' },
    { path: 'none', error: expect.stringContaining('none') },
  ]);
  expect(await data('list_allowed_directories')).toEqual({ directories: [{ path: box.dir, isReadOnly: false }] });
  await expectDeclaredTypes();
  expect(await data('read_text_file', { path: 'z/deep/data.json' })).toEqual({ a: 1 });
});

test('hidden files stay hidden, and a note says so', async ({ box }) => {
  box.write('key.pem', 'needle SECRET\n');
  makeRepository(box);
  box.write('key.pem', 'needle SECRET 2\n');
  box.write('sub/é.pem', 'needle SECRET\n');
  const { client, data } = await serve(box, { hidePaths: ['**/*.pem'] });
  const here = { path: '.' };
  const calls = {
    git_status: {},
    list_directory: here,
    list_directory_with_sizes: here,
    directory_tree: here,
    search_files: { ...here, pattern: '**/*' },
    grep_files: { ...here, pattern: 'needle' },
  };
  for (const [name, args] of Object.entries(calls)) {
    const value = await data(name, args);
    expect(JSON.stringify(value), name).not.toMatch(/\.pem|SECRET/);
    expect(value.notes, name).toEqual([expect.stringMatching(/^Files that are hidden .*\.$/)]);
  }
  expect((await data('read_multiple_files', { paths: ['key.pem'] })).files).toEqual([
    { path: 'key.pem', error: expect.stringContaining('hidden') },
  ]);
  expect(await client.fails('run_code', { code: 'return tools.git_blame({ path: "key.pem" })' })).toContain('hidden');
});

test('data is never cut, and too much of it is refused', async ({ box }) => {
  box.write('some.txt', 'needle\n'.repeat(5000));
  box.write('big.txt', `${'x'.repeat(1 << 20)}\n`);
  const { client } = await serve(box, { outputChars: 1000 });
  const code = 'return (await tools.grep_files({ path: ".", pattern: "needle" })).matches.length';
  expect(await client.ok('run_code', { code })).toBe('5000');
  const tooMuch = 'await tools.read_multiple_files({ paths: Array(70).fill("big.txt") })';
  expect(await client.fails('run_code', { code: tooMuch })).toContain('64 MiB');
});

test('web_search gives its results with their ranks', async ({ box }) => {
  const results = [{ title: 'A page', url: 'https://example.test/1', content: 'Text' }];
  const url = await box.mockServer((_, response) => response.end(JSON.stringify({ results })));
  const { data, expectDeclaredTypes } = await serve(box, {}, { search: { provider: 'searxng', url } });
  expect(await data('web_search', { query: 'a', num: 1 })).toEqual({
    results: [{ rank: 1, title: 'A page', url: 'https://example.test/1', snippet: 'Text' }],
    total: 1,
  });
  await expectDeclaredTypes();
});

test('job_list gives the state of each job', async ({ box }) => {
  const tools = [{ name: 'start', parameters: [{ name: 'code', flag: '-e' }], background: true }];
  const { client, data, expectDeclaredTypes } = await serve(
    box,
    {},
    { commands: { node: { command: process.execPath, tools } } },
  );
  const [, id] = /job (\w+)/.exec(await client.ok('start', { code: 'process.exit(3)' }));
  await client.fails('job_wait', { id });
  expect((await data('job_list')).jobs).toEqual([
    { id, tool: 'start', state: 'exit code 3', isRunning: false, hasFailed: true },
  ]);
  await expectDeclaredTypes();
});
