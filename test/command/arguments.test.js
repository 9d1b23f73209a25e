import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { sharingOneServer } from '../files/server.js';
import { overStdio } from '../support/clients.js';
import { argumentPrinter, argvFrom, serveCommands } from './programs.js';

const ORDERED = [
  { name: 'verbose', type: 'boolean', flag: '-v' },
  { name: 'first' },
  { name: 'count', type: 'number', flag: '-n' },
  { name: 'color', flag: '--color', join: true, enum: ['always', 'never'], default: 'never' },
  { name: 'env', type: 'array', flag: '-e' },
  { name: 'pairs', type: 'array', flag: '--arg', arity: 2 },
  { name: 'tags', type: 'array', flag: '--tag', join: true },
  { name: 'rest', type: 'array' },
];
const CHECKED = [
  { name: 'color', flag: '--color', enum: ['always', 'never'] },
  { name: 'depth', type: 'integer', flag: '-d', minimum: 1, maximum: 5 },
  { name: 'ids', type: 'array', flag: '--id', pattern: '^\\p{L}+$' },
  { name: 'pairs', type: 'array', flag: '--arg', arity: 2 },
  { name: 'all', type: 'boolean', flag: '-a' },
  { name: 'ref' },
  { name: 'offset', type: 'number' },
  { name: 'files', type: 'array' },
  { name: 'free', allowDash: true },
];
const PATHS = [
  { name: 'file', path: true },
  { name: 'more', type: 'array', flag: '-f', path: true },
];
const DESCRIBED = [
  { name: 'n', type: 'integer', flag: '--count', aliases: ['-n'], minimum: 1, default: 3, description: 'How many.' },
  { name: 'mode', enum: ['a', 'b'], required: true },
];

const test = sharingOneServer('cli', (box) => {
  const command = argumentPrinter(box);
  const tools = [
    { name: 'ordered', subcommand: ' remote  add', parameters: ORDERED },
    { name: 'checked', parameters: CHECKED },
    { name: 'needs', parameters: [{ name: 'files', type: 'array', required: true }] },
    ...['read', 'write'].map((effect) => ({ name: effect, effect, parameters: PATHS })),
    { name: 'unstated', parameters: PATHS },
    { name: 'defaulted', effect: 'read', parameters: [{ name: 'folder', path: true, default: '.' }] },
    { name: 'look', effect: 'read', parameters: DESCRIBED },
  ];
  return serveCommands(box, {
    plain: { command, tools },
    raw: { command },
    mounted: { command, prefix: 'm_', tools: [{ name: 'one', subcommand: 'go' }, { name: 'm_two' }] },
  });
});

test('false, null and an empty array add no argument, and a default does', async ({ cli }) => {
  expect(await argvFrom(cli)('ordered', { verbose: false, first: null, env: [] })).toEqual([
    'remote',
    'add',
    '--color=never',
  ]);
});

test('values become arguments in declared order, unchanged', async ({ cli }) => {
  expect(
    await argvFrom(cli)('ordered', {
      rest: ['a b', '', '*'],
      tags: ['x', 'y'],
      pairs: ['k', '-1', 'l', '2'],
      env: ['A=1', '-B'],
      color: 'always',
      count: 0,
      first: '$HOME; "é"\n',
      verbose: true,
    }),
  ).toEqual([
    ...['remote', 'add', '-v', '$HOME; "é"\n', '-n', '0', '--color=always', '-e', 'A=1', '-e', '-B'],
    ...['--arg', 'k', '-1', '--arg', 'l', '2', '--tag=x', '--tag=y', 'a b', '', '*'],
  ]);
});

test.for([
  [{ colour: 'never' }, /colour: there is no such argument. Did you mean "color"/],
  [{ color: 'red' }, /color: .*"always"/],
  [{ depth: 1.5 }, /depth: .*int/],
  [{ depth: 0 }, /depth: .*>=1/],
  [{ depth: 6 }, /depth: .*<=5/],
  [{ ids: ['é', '1'] }, /ids\.1: .*pattern/],
  [{ pairs: ['k'] }, /pairs: .*groups of 2/],
  [{ all: '--other' }, /all: expected boolean/],
  [{ ref: '--output=x' }, /ref: must not start with "-"/],
  [{ offset: -1 }, /offset: must not start with "-"/],
  [{ files: ['a', '-rf'] }, /files\.1: must not start with "-"/],
  [{ ref: 'a\0b' }, /NUL/],
  [{ ref: 'x'.repeat(3 << 20) }, /too long/],
])('bad argument %# is refused with its name and the fix', async ([args, reason], { cli }) => {
  expect(await cli.fails('checked', args)).toMatch(reason);
});

test('a required array must be given, with at least one item', async ({ cli }) => {
  expect(await cli.fails('needs')).toMatch(/files: is required/);
  expect(await cli.fails('needs', { files: [] })).toMatch(/files: .*>=1/);
});

test('allowDash lets a positional value start with a dash', async ({ cli }) => {
  expect(await argvFrom(cli)('checked', { free: '-x' })).toEqual(['-x']);
});

function makeLinks(box) {
  symlinkSync(box.write('a.txt', ''), box.path('near'));
  symlinkSync(box.write('../outside.txt', ''), box.path('far'));
}

test('a tool that reads gets real, absolute paths', async ({ box, cli }) => {
  makeLinks(box);
  expect(await argvFrom(cli)('read', { file: 'near', more: ['./-x'] })).toEqual([
    box.path('a.txt'),
    '-f',
    box.path('-x'),
  ]);
});

test('a destructive tool gets a link itself', async ({ box, cli }) => {
  makeLinks(box);
  expect(await argvFrom(cli)('unstated', { file: 'near' })).toEqual([box.path('near')]);
});

test('a path that is left out adds no argument', async ({ cli }) => {
  expect(await argvFrom(cli)('write')).toEqual([]);
});

test("a path's default is resolved too", async ({ box, cli }) => {
  expect(await argvFrom(cli)('defaulted')).toEqual([box.dir]);
});

test('no tool gets a path outside the roots', async ({ box, cli }) => {
  makeLinks(box);
  for (const tool of ['read', 'write', 'unstated']) {
    for (const args of [{ file: '../outside.txt' }, { file: 'far' }, { more: ['a.txt', 'far'] }]) {
      expect(await cli.fails(tool, args)).toMatch(/outside allowed/);
    }
  }
});

test('only a tool that reads gets a protected path', async ({ box, cli }) => {
  expect(await argvFrom(cli)('read', { file: '.git/config' })).toEqual([box.path('.git/config')]);
  expect(await cli.fails('write', { file: '.git/config' })).toMatch(/protected/);
});

test('a destructive tool gets a repository, but not its .git', async ({ box, cli }) => {
  box.write('.git/config', '');
  expect(await argvFrom(cli)('unstated', { file: '.' })).toEqual([box.dir]);
  expect(await cli.fails('unstated', { file: '.git' })).toMatch(/protected/);
});

test('a destructive tool is not handed a root that holds its tools file or a read-only root', async ({ box }) => {
  const parameters = [{ name: 'folder', path: true }];
  const tools = box.write('conf/t.json', {
    tools: [
      { name: 'any', parameters },
      { name: 'look', effect: 'read', parameters },
    ],
  });
  box.write('../second/docs/a.txt', '');
  const roots = [box.dir, box.path('../second'), { path: box.path('../second/docs'), readOnly: true }];
  const commands = { argv: { command: argumentPrinter(box), tools } };
  const cli = await overStdio(box, ['serve', '--config', box.write('../second.json', { roots, commands })]);

  expect(await cli.fails('any', { folder: '.' })).toMatch(/holds the protected .*t\.json.*"effect": "read"/);
  expect(await cli.fails('any', { folder: 'conf' })).toMatch(/protected/);
  expect(await cli.fails('any', { folder: '../second' })).toMatch(/holds the allowed directory .*docs/);
  expect(await argvFrom(cli)('look', { folder: '.' })).toEqual([box.dir]);
});

const listedBy = async (cli) => Object.fromEntries((await cli.listTools()).tools.map((tool) => [tool.name, tool]));

test('a tool is named with its prefix, and a raw tool after its entry', async ({ cli }) => {
  const tools = await listedBy(cli);
  expect(Object.keys(tools)).toEqual(expect.arrayContaining(['raw_run', 'look', 'm_one', 'm_two']));
});

test('the hints follow the effect, which is destructive by default', async ({ cli }) => {
  const tools = await listedBy(cli);
  expect(tools.look.annotations.readOnlyHint).toBe(true);
  expect(tools.raw_run.annotations.destructiveHint).toBe(true);
  expect(tools.m_one.annotations.destructiveHint).toBe(true);
});

test('the default description is the command line', async ({ cli }) => {
  const tools = await listedBy(cli);
  expect(tools.m_one.description).toBe('Run `argv.cjs go`.');
});

test('the input schema describes the parameters', async ({ cli }) => {
  const tools = await listedBy(cli);
  expect(tools.look.inputSchema).toMatchObject({
    properties: {
      n: { type: 'integer', minimum: 1, default: 3, description: 'How many. (--count, -n)' },
      mode: { type: 'string', enum: ['a', 'b'] },
    },
    required: ['mode'],
  });
});

test('a raw tool passes any arguments', async ({ cli }) => {
  expect(await argvFrom(cli)('raw_run', { args: ['--any', 'x y'] })).toEqual(['--any', 'x y']);
});
