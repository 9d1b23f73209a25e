import { expect } from 'vitest';
import { toolsFileSchema } from '../../src/config/tools-file.ts';
import { sharingOneServer } from '../files/server.js';
import { overStdio } from '../support/clients.js';
import { argumentPrinter, argvFrom } from './programs.js';

const UP = [
  { name: 'context', flag: '--context', beforeWord: 'compose' },
  { name: 'file', flag: '-f', beforeWord: 'up', oneOrMany: true },
  { name: 'port', type: 'integer', flag: '--port', oneOrMany: true },
  { name: 'env', type: 'array', flag: '-e', oneOrMany: true },
];
const RUN = [{ name: 'image' }, { name: 'command', type: 'array', passedAfter: 'image' }];
const EXEC = [
  { name: 'pod' },
  { name: 'command', passedAfter: '--' },
  { name: 'args', type: 'array', passedAfter: '--' },
];
const LOG = [
  { name: 'oneline', type: 'boolean', flag: '--oneline' },
  {
    name: 'max_count',
    type: 'integer',
    flag: '--max-count',
    aliases: ['-n'],
    description: 'Limit the commits.',
    unlisted: true,
  },
  { name: 'author', flag: '--author', oneOrMany: true, unlisted: true },
  { name: 'order', flag: '-O', path: true, oneOrMany: true, unlisted: true },
  { name: 'color', flag: '--color', unlisted: true },
];

const test = sharingOneServer('client', (box) => {
  const tools = [
    { name: 'up', subcommand: 'compose up', parameters: UP },
    { name: 'run', parameters: RUN },
    { name: 'exec', parameters: EXEC },
    { name: 'log', effect: 'read', parameters: LOG },
    { name: 'plain', effect: 'read', parameters: LOG },
  ];
  const app = { command: argumentPrinter(box), tools, overrides: { plain: { arguments: { color: 'never' } } } };
  const deny = [
    { tool: 'log', when: { author: 'root' } },
    { tool: 'log', when: { order: 'private.txt' } },
  ];
  const config = { roots: [box.dir], git: false, files: false, commands: { app }, profiles: { default: { deny } } };
  return overStdio(box, ['serve', ...box.config(config)]);
});

test.for([
  ['up', { file: 'a', context: 'c', port: 1, env: 'A=1' }, '--context c compose -f a up --port 1 -e A=1'],
  ['up', { file: ['a', 'b'], port: [1, 2], env: '["A","B"]' }, 'compose -f a -f b up --port 1 --port 2 -e A -e B'],
  ['run', { image: 'node', command: ['node', '--version'] }, 'node node --version'],
  ['exec', { pod: 'web', command: 'ls', args: ['-l'] }, 'web -- ls -l'],
  ['exec', { args: ['--bail'] }, '-- --bail'],
  ['exec', { pod: 'web', args: [] }, 'web'],
  ['log', { max_count: 2, author: ['a', 'b'], find_options: '' }, '--max-count 2 --author a --author b'],
  ['plain', {}, '--color never'],
])('%s %j runs %s', async ([tool, args, line], { client }) => {
  expect(await argvFrom(client)(tool, args)).toEqual(line.split(' '));
});

test.for([
  ['run', { command: ['--privileged'] }, /goes after "image"/],
  ['run', { image: '', command: ['--privileged'] }, /goes after "image"/],
  ['run', { image: '--privileged' }, /must not start with "-"/],
  ['log', { max_count: 'x' }, /max_count: expected number.*It takes: \{oneline\?: boolean, cwd/s],
  ['log', { count: 1 }, /nearest are:\s+max_count: integer - Limit the commits/],
  ['log', { n: 1 }, /nearest are:\s+max_count/],
  ['log', { author: 'root' }, /not allowed/],
  ['log', { author: ['a', 'root'] }, /not allowed/],
  ['log', { order: ['a.txt', './private.txt'] }, /not allowed/],
  ['log', { order: ['a.txt', '../outside'] }, /outside/],
  ['plain', { color: 'always' }, /is fixed/],
])('%s %j is refused', async ([tool, args, reason], { client }) => {
  expect(await client.fails(tool, args)).toMatch(reason);
});

test('unlisted options stay out of the list, and are described on request', async ({ client }) => {
  const { tools } = await client.listTools();
  for (const { inputSchema } of tools.filter(({ name }) => name === 'log' || name === 'plain')) {
    expect(Object.keys(inputSchema.properties)).toEqual(['oneline', 'cwd', 'find_options']);
    expect(inputSchema.additionalProperties).toBe(true);
  }
  expect(await client.ok('log', { find_options: 'limit' })).toMatch(
    /^Nothing was run.*\nmax_count: integer - Limit[^\n]*$/,
  );
  expect(await client.ok('plain', { find_options: '*' })).toMatch(/: max_count, author, order$/);
});

test.for([
  [[{ name: 'a', flag: '-a', beforeWord: 'other' }], /not a word of/],
  [[{ name: 'a', passedAfter: 'b' }, { name: 'b' }], /earlier positional/],
  [
    [
      { name: 'b', allowDash: true },
      { name: 'a', passedAfter: 'b' },
    ],
    /earlier positional/,
  ],
  [
    [
      { name: 'a', passedAfter: '--' },
      { name: 'b', flag: '-b' },
    ],
    /would go to the other program/,
  ],
  [[{ name: 'a', unlisted: true, required: true }], /must be listed/],
  [[{ name: 'find_options', unlisted: true }], /Choose another name/],
])('the parameters %j are refused', ([parameters, reason]) => {
  const { error } = toolsFileSchema.safeParse({ tools: [{ name: 't', subcommand: 'log', parameters }] });
  expect(error.issues[0].message).toMatch(reason);
});

test('an argument error names a renamed tool with unlisted options by its new name', async ({ box }) => {
  const tools = [{ name: 'log', parameters: LOG }];
  const app = { command: argumentPrinter(box), tools, overrides: { log: { name: 'history' } } };
  const config = box.write('../renamed.json', { roots: [box.dir], git: false, files: false, commands: { app } });
  const client = await overStdio(box, ['serve', '--config', config]);
  expect(await client.fails('history', { max_count: 'x' })).toContain('Invalid arguments for history:');
});
