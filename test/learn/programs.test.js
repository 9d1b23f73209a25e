import { chmodSync } from 'node:fs';
import { rgPath } from '@vscode/ripgrep';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { learned } from './support.js';

test('the learned git makes a commit', async ({ box }) => {
  const { tools, client, stderr } = await learned(box, 'git');
  expect(tools.every(({ effect }) => effect === 'destructive')).toBe(true);
  expect(stderr).toContain('--upload-pack');
  box.write('a.txt', 'a');
  await client.ok('git_init');
  await client.ok('git_add', { all: true });
  await client.ok('git_commit', { message: '-learned', author: 'Ada <ada@example.test>' });
  expect(box.git('log', '--format=%an %s')).toBe('Ada -learned');
  expect(await client.ok('git_status', { porcelain: true, branch: true })).toBe('## main\n');
  expect(await client.ok('git_status', { porcelain: 'v2', branch: true })).toContain('# branch.head main');

  // The main help leaves these out.
  await client.ok('git_checkout', { b: 'topic' });
  box.write('a.txt', 'b');
  await client.ok('git_stash_push', { message: 'later' });
  expect(await client.ok('git_stash_list')).toContain('On topic: later');
  expect(tools.map(({ name }) => name)).not.toContain('git_fast_import');
  expect(stderr).toContain('"git help -a" lists more subcommands');
});

test('ripgrep is one tool', async ({ box }) => {
  const { tools, client } = await learned(box, rgPath);
  expect(tools.map(({ name }) => name)).toEqual(['rg']);
  box.write('a.txt', 'Needle\n');
  expect(await client.ok('rg', { ignore_case: true, pattern: 'needle', path: ['a.txt'] })).toBe('Needle\n');
});

function script(box, body) {
  const path = box.write(
    '../bin/prog',
    `#!${process.execPath}\nconst args = process.argv.slice(2).join(' ');\n${body}`,
  );
  chmodSync(path, 0o755);
  return path;
}

const WITH_SUBCOMMANDS = `if (/(^| )(-h|help)( |$)/.test(args)) console.log('Usage: prog\\n  --asked-wrongly  x\\n  --a  x\\n  --b  x');
     else if (args === 'own --help') console.log('Usage: prog own NAME\\n  --deep  Go deep');
     else if (args === 'ghost --help') console.log('Unknown command "ghost"');
     else console.log('Usage: prog COMMAND\\n\\nCommands:\\n  own    Has help\\n  same   Has none\\n  ghost  Is gone\\n  help   Helps');`;

test("a subcommand is kept if --help gives its own help or its parent's", async ({ box }) => {
  const program = script(box, WITH_SUBCOMMANDS);
  const { tools, stderr } = await learned(box, program);
  expect(tools.map(({ name, parameters }) => [name, parameters.map((parameter) => parameter.name)])).toEqual([
    ['prog_own', ['deep', 'name']],
    ['prog_same', ['args']],
  ]);
  expect(stderr).toMatch(/gave no help: \S+ ghost/);
});

test('--only learns just the named subcommands', async ({ box }) => {
  const program = script(box, WITH_SUBCOMMANDS);
  expect((await learned(box, program, '--only', 'own')).tools).toHaveLength(1);
});

test('--depth 0 learns the command alone', async ({ box }) => {
  const program = script(box, WITH_SUBCOMMANDS);
  expect((await learned(box, program, '--depth', '0')).tools[0].name).toBe('prog');
});

test('a program without help is an error that quotes its output', async ({ box }) => {
  const silent = await box.run(['learn', script(box, "console.log('hello')")]);
  expect(silent).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('It said: hello') });
});

test('a missing program is a usage error', async ({ box }) => {
  expect((await box.run(['learn', 'no-such-program'])).status).toBe(2);
});

test('an existing file is replaced only with --force', async ({ box }) => {
  expect((await box.run(['learn', 'git', '-o', box.write('mine.json', 'edited')])).stderr).toContain('--force');
  expect(box.read('mine.json')).toBe('edited');
});

test.for([
  ['offered', '  ...    See all commands with --list', ['prog_build', 'prog_fmt']],
  ['not offered', '', ['prog_build']],
])('the full list of subcommands is asked for only if the help offers it: %s', async ([, offer, names], { box }) => {
  const program = script(
    box,
    `if (args === '--list') console.log('Commands:\\n  build  Build\\n  fmt  Format\\n  rare  Seldom\\n  tree  alias: run');
     else if (args === '--help') console.log('Usage: prog COMMAND\\n\\nCommands:\\n  build  Build\\n${offer}');
     else console.log('Usage: prog ' + process.argv[2] + '\\n  --check  Only check');`,
  );
  expect((await learned(box, program)).tools.map(({ name }) => name)).toEqual(names);
});

test.for([
  ['two spaces after it', 'Count the lines of each file, and\nof all of them together.  A line ends\nat a break.'],
  ['a short last line', 'Count the lines of each file, and of all of\nthem together.'],
])('a description is a whole sentence, with %s', async ([, prose], { box }) => {
  const help = `Usage: prog FILE\n${prose}\n\n  --all  Count all`;
  const { tools } = await learned(box, script(box, `console.log(${JSON.stringify(help)})`));
  expect(tools[0].description).toBe('Count the lines of each file, and of all of them together.');
});

test('--regexp takes the place of a pattern', async ({ box }) => {
  const help = 'Usage: prog [OPTION]... PATTERNS [FILE]...\n  -e, --regexp=PATTERNS  use PATTERNS for matching';
  const { client } = await learned(box, script(box, `console.log(args === '--help' ? ${JSON.stringify(help)} : args)`));
  expect(await client.ok('prog', { regexp: ['a', '-b'], file: ['c'] })).toBe('--regexp=a --regexp=-b c\n');
});
