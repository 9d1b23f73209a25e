import { existsSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { commitAll, makeRepository, program, serveGit, test } from './support.js';

const staged = (box) => box.git('-c', 'core.quotepath=off', 'diff', '--cached', '--name-only');

test('the status and the unstaged diff are those of git itself', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  expect(await git.ok('git_status')).toBe(`Repository status:\n${box.git('status')}\n`);
  expect(await git.ok('git_diff_unstaged', { context_lines: 0 })).toBe(
    `Unstaged changes:\n${box.git('diff', '-U0')}\n`,
  );
});

test('a commit with nothing staged is refused', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  expect(await git.fails('git_commit', { message: 'm' })).toMatch(/^Nothing is staged/);
});

test('git_add says whether it staged anything', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  expect(await git.ok('git_add', { files: ['a.txt'] })).toBe('Files staged successfully');
  expect(await git.ok('git_add', { files: ['a.txt'] })).toMatch(/^No changes were staged: /);
});

test('git_reset unstages everything', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  box.git('add', '.');
  expect(await git.ok('git_reset')).toBe('All staged changes reset');
  expect(await git.ok('git_diff_staged')).toBe('Staged changes:\n');
});

test('a commit keeps its message exactly, and returns its hash', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  await git.ok('git_add', { files: ['.'] });
  const message = '-second\n\n# not a comment';
  expect(await git.ok('git_commit', { message })).toBe(
    `Changes committed successfully with hash ${box.git('rev-parse', 'HEAD')}`,
  );
  expect(box.git('log', '-1', '--format=%B')).toBe(message);
});

test('git_diff compares revisions, ranges and blobs', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  commitAll(box, 'second');
  for (const target of ['HEAD~1', 'HEAD~1..HEAD', 'HEAD~1...HEAD', 'HEAD~1:a.txt..HEAD:a.txt']) {
    expect(await git.ok('git_diff', { target })).toBe(`Diff with ${target}:\n${box.git('diff', 'HEAD~1')}\n`);
  }
});

test('git_show shows a commit, or a file at a revision', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', 'one\nmore\n');
  commitAll(box, 'second');
  expect(await git.ok('git_show', { revision: 'HEAD' })).toBe(`${box.git('show')}\n`);
  expect(await git.ok('git_show', { revision: 'HEAD~1:a.txt' })).toBe('one\n');
});

test('the log is in UTC, and a bare date covers the whole local day', async ({ box }) => {
  box.git('init', '-q');
  for (const [message, date] of [
    ['before', '2021-03-03T23:59:00+09:00'],
    ['early', '2021-03-04T00:00:05+09:00'],
    ['late\n\nbody', '2021-03-04T23:59:50+09:00'],
  ]) {
    Object.assign(box.env, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    commitAll(box, message);
  }
  const git = await serveGit(box, [], { env: { TZ: 'JST-9' } });
  const [late, early] = box.git('rev-list', 'HEAD').split('\n');
  const day = `Commit history:\nCommit: ${late}\nAuthor: Tester\nDate: 2021-03-04 14:59:50+00:00\nMessage: late\n\nbody\n\nCommit: ${early}\nAuthor: Tester\nDate: 2021-03-03 15:00:05+00:00\nMessage: early\n`;
  expect(await git.ok('git_log', { max_count: 2 })).toBe(day);
  for (const date of ['2021-03-04', 'Mar 4 2021', '2021/03/04']) {
    expect(await git.ok('git_log', { start_timestamp: date, end_timestamp: date })).toBe(day);
  }
  expect(await git.ok('git_log', { start_timestamp: '2021-03-03T15:00:00Z', end_timestamp: 'now' })).toBe(day);
  expect(await git.ok('git_log', { start_timestamp: '2 weeks ago' })).toBe('Commit history:\n');
  const always = { start_timestamp: '1900-01-01', end_timestamp: '2100-01-01', max_count: 2 };
  expect(await git.ok('git_log', always)).toBe(day);
});

test('text that is not a date is refused', async ({ box, git }) => {
  makeRepository(box);
  for (const date of ['whenever', '2021-02-30']) {
    expect(await git.fails('git_log', { start_timestamp: date })).toMatch(/is not a date/);
  }
});

function withTagAndRemoteBranch(box) {
  makeRepository(box);
  box.git('remote', 'add', 'origin', './none');
  box.git('update-ref', 'refs/remotes/origin/far', 'HEAD');
  box.git('tag', 'v1');
}

test('a branch can be created only once', async ({ box, git }) => {
  withTagAndRemoteBranch(box);
  expect(await git.ok('git_create_branch', { branch_name: 'topic' })).toBe("Created branch 'topic' from 'main'");
  expect(await git.fails('git_create_branch', { branch_name: 'topic' })).toMatch(/already exists/);
});

test('git_branch lists local or remote branches', async ({ box, git }) => {
  withTagAndRemoteBranch(box);
  box.git('branch', 'topic');
  expect(await git.ok('git_branch')).toBe('* main\n  topic\n');
  expect(await git.ok('git_branch', { branch_type: 'remote', contains: 'v1' })).toBe('  origin/far\n');
});

test("checking out a remote's branch makes a local one that tracks it", async ({ box, git }) => {
  withTagAndRemoteBranch(box);
  expect(await git.ok('git_checkout', { branch_name: 'far' })).toBe("Switched to branch 'far'");
  expect(box.git('rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/far');
});

test('checking out a tag detaches HEAD', async ({ box, git }) => {
  withTagAndRemoteBranch(box);
  expect(await git.ok('git_checkout', { branch_name: 'v1' })).toBe(
    `HEAD is now detached at ${box.git('rev-parse', '--short', 'v1')}`,
  );
});

test('a checkout names the commits that it leaves on no branch', async ({ box, git }) => {
  makeRepository(box);
  box.git('switch', '-q', '--detach');
  commitAll(box, 'loose');
  const loose = box.git('rev-parse', '--short', 'HEAD');
  expect(await git.ok('git_checkout', { branch_name: 'main' })).toContain(
    `Switched to branch 'main'\nLeft behind on no branch: ${loose}.`,
  );
});

test('a checkout prefers a branch to a tag of the same name', async ({ box, git }) => {
  makeRepository(box);
  box.git('branch', 'topic');
  commitAll(box, 'second');
  box.git('tag', 'topic');
  expect(await git.ok('git_checkout', { branch_name: 'topic' })).toBe("Switched to branch 'topic'");
});

test('a checkout discards nothing: no edit, and no ignored file', async ({ box, git }) => {
  makeRepository(box);
  box.git('branch', 'old');
  box.write('local.env', 'tracked');
  commitAll(box, 'second');
  box.git('switch', '-q', 'old');
  box.write('.git/info/exclude', 'local.env\n');
  box.write('local.env', 'mine');
  box.write('a.txt', 'edited');
  expect(await git.fails('git_checkout', { branch_name: 'a.txt' })).toMatch(/not a branch/);
  expect(await git.fails('git_checkout', { branch_name: 'main' })).toMatch(/local\.env[\s\S]*HEAD is on 'old'/);
  expect([box.read('a.txt'), box.read('local.env')]).toEqual(['edited', 'mine']);
});

test('a name that exists or is tracked is not a pattern', async ({ box, git }) => {
  makeRepository(box);
  for (const name of ['[id].tsx', 'i.tsx', '*.md', 'x.md']) box.write(name, '');
  commitAll(box, 'names');
  for (const name of ['[id].tsx', 'i.tsx', 'x.md', ':odd', '-n', 'a\nb', '日本語.txt', 'sub/c.js'])
    box.write(name, 'new');
  rmSync(box.path('*.md'));
  await git.ok('git_add', { files: ['[id].tsx', '*.md', ':odd', '-n', 'a\nb', box.path('日本語.txt')] });
  await git.ok('git_add', { repo_path: 'sub', files: ['*.js'] });
  expect(staged(box)).toBe('*.md\n-n\n:odd\n[id].tsx\n"a\\nb"\nsub/c.js\n日本語.txt');
  expect(await git.ok('git_status')).toContain('日本語.txt');
});

test('a failed add says whether the rest was staged', async ({ box, git }) => {
  makeRepository(box);
  for (const name of ['ignored', 'kept']) box.write(name, '');
  box.write('.git/info/exclude', 'ignored\n');
  expect(await git.fails('git_add', { files: ['kept', 'absent'] })).toMatch(/absent[\s\S]*Nothing was staged\.$/);
  expect(await git.fails('git_add', { files: ['kept', 'ignored'] })).toMatch(/The other files were staged\.$/);
  expect(staged(box)).toBe('kept');
});

test('concurrent adds are all staged', async ({ box, git }) => {
  makeRepository(box);
  const names = Array.from({ length: 8 }, (_, i) => `f${i}`);
  for (const name of names) box.write(name, '');
  await Promise.all(names.map((name) => git.ok('git_add', { files: [name] })));
  expect(staged(box).split('\n')).toEqual(names);
});

test('a revision is never an option or a file', async ({ box, git }) => {
  makeRepository(box);
  box.write('--', '');
  const outside = box.write('../outside.txt', 'private\n');
  const option = `--output=${box.path('../written')}`;
  for (const [tool, args] of [
    ['git_diff', { target: option }],
    ['git_diff', { target: outside }],
    ['git_diff', { target: '../outside.txt' }],
    ['git_show', { revision: option }],
    ['git_show', { revision: 'a.txt' }],
    ['git_checkout', { branch_name: '--orphan=x' }],
    ['git_create_branch', { branch_name: '-D', base_branch: 'main' }],
    ['git_branch', { contains: option }],
  ]) {
    expect(await git.fails(tool, args)).not.toContain('private');
  }
  expect(existsSync(box.path('../written'))).toBe(false);
});

test('bytes that do not decode are pointed out, and only they', async ({ box, git }) => {
  makeRepository(box);
  box.write('a.txt', Buffer.from('caf\xe9\n', 'latin1'));
  expect(await git.ok('git_diff_unstaged')).toMatch(/\+caf\uFFFD\n\nSome bytes are not valid UTF-8/);
  box.write('a.txt', `${'é'.repeat(100_000)}\uFFFD\n`);
  expect(await git.ok('git_diff_unstaged')).toMatch(/é\uFFFD\n$/);
});

test("the user's display settings and stray variables change nothing", async ({ box }) => {
  makeRepository(box);
  makeRepository(box, '../other');
  box.write('a.txt', 'changed\n');
  const calls = [
    ['git_status'],
    ['git_diff_unstaged'],
    ['git_log'],
    ['git_branch'],
    ['git_show', { revision: 'HEAD' }],
  ];
  const answers = (git) => Promise.all(calls.map((call) => git.ok(...call)));
  const plain = await answers(await serveGit(box));
  const external = program(box, '../external');
  box.write(
    '../home/.config/git/config',
    `[color]\nui=always\ndiff=always\n[column]\nui=always\n[status]\nshort=true\n[format]\npretty=oneline
    [log]\nshowSignature=true\ndate=relative\ndecorate=full\nabbrevCommit=true\n[core]\npager=${external.path}
    [diff]\nexternal=${external.path}\nnoprefix=true\nmnemonicPrefix=true\n`,
  );
  const env = { GIT_DIR: box.path('../other/.git'), GIT_INDEX_FILE: box.path('../index'), GIT_DIFF_OPTS: '-u0' };
  expect(await answers(await serveGit(box, [], { env }))).toEqual(plain);
  expect(external.ran()).toBe(false);
});

test('a folder outside any repository gets an error that suggests git_init', async ({ git }) => {
  expect(await git.fails('git_status')).toMatch(/not in a git repository.*git_init/);
});

test('git_init creates a repository and its folders, only once', async ({ box, git }) => {
  const fresh = { repo_path: 'deep/fresh' };
  expect(await git.ok('git_init', fresh)).toBe(`Initialized empty Git repository in ${box.path('deep/fresh/.git')}`);
  expect(await git.ok('git_init', fresh)).toMatch(/already holds/);
});

test('a repository without commits says so', async ({ box, git }) => {
  box.git('init', '-q', 'fresh');
  const fresh = { repo_path: 'fresh' };
  expect(await git.ok('git_log', fresh)).toBe('Commit history:\nNo commits yet');
  expect(await git.fails('git_create_branch', { ...fresh, branch_name: 'x' })).toMatch(/no commits yet/);
});

test('files can be staged and unstaged before the first commit', async ({ box, git }) => {
  box.git('init', '-q', 'deep/fresh');
  const fresh = { repo_path: 'deep/fresh' };
  box.write('deep/fresh/a', '');
  await git.ok('git_add', { ...fresh, files: ['?'] });
  await git.ok('git_reset', fresh);
  expect(box.git('-C', 'deep/fresh', 'ls-files')).toBe('');
});

test('a bare SHA-256 repository has history but no work tree', async ({ box, git }) => {
  makeRepository(box, 'sha', '--object-format=sha256');
  box.git('clone', '-q', '--bare', 'sha', 'bare.git');
  const bare = { repo_path: 'bare.git' };
  expect(await git.ok('git_log', bare)).toMatch(/Commit: \w{64}\n/);
  await git.ok('git_create_branch', { ...bare, branch_name: 'x' });
  expect(await git.ok('git_diff', { ...bare, target: 'main..x' })).toBe('Diff with main..x:\n');
  expect(await git.fails('git_status', bare)).toMatch(/bare repository/);
});

test('git_init is refused inside a bare repository', async ({ box, git }) => {
  box.git('init', '-q', '--bare', 'bare.git');
  expect(await git.fails('git_init', { repo_path: 'bare.git/refs/x' })).toMatch(/is protected/);
});

test('a sparse checkout is clean', async ({ box, git }) => {
  makeRepository(box, 'sha', '--object-format=sha256');
  box.git('clone', '-q', '--sparse', 'sha', 'sparse');
  expect(await git.ok('git_status', { repo_path: 'sparse' })).toMatch(/sparse checkout[\s\S]*working tree clean/);
});

test('a missing git is a plain message', async ({ box }) => {
  makeRepository(box);
  const git = await serveGit(box, [], { env: { PATH: box.home } });
  expect(await git.fails('git_status')).toMatch(/need git 2\.31 or later.*Install git/);
});
