import { expect } from 'vitest';
import { toolsFileSchema } from '../../src/config/tools-file.ts';
import { test } from '../support/scratch.js';

const errorsOf = (...tools) =>
  toolsFileSchema.safeParse({ tools }).error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`) ?? [];

test.for([
  [{ type: 'boolean' }, /flag: a boolean needs the flag/],
  [{ name: 'constructor' }, /name: "constructor" is reserved/],
  [{ pattern: '(' }, /pattern: Invalid regular expression/],
  [{ type: 'number', pattern: 'a' }, /pattern: does not go with the type number/],
  [{ minimum: 0 }, /minimum: does not go with the type string/],
  [{ type: 'integer', minimum: 2, maximum: 1 }, /minimum: is above the maximum/],
  [{ enum: ['a', 1] }, /enum: 1 is not a value of this parameter/],
  [{ enum: ['-a'] }, /enum: "-a" .*must not start with "-"/],
  [{ enum: ['a', 'b'], default: 'c' }, /default: "c" is not a value of this parameter: .*"a"/],
  [{ type: 'integer', default: 1.5 }, /default: 1.5 is not a value/],
  [{ pattern: '^a', default: 'b' }, /default: "b" .*pattern/],
  [{ default: '-x' }, /default: "-x" .*must not start with "-"/],
  [{ default: 'x', required: true }, /default: would never be used/],
  [{ join: true }, /join: needs a "flag"/],
  [{ flag: '-a', arity: 2 }, /arity: does not go with the type string/],
  [{ type: 'array', flag: '--a', arity: 2, join: true }, /join: only one value/],
  [{ stdin: true, flag: '-i' }, /stdin: .*or after a "flag"/],
  [{ stdin: true, path: true }, /stdin: .*cannot be a "path"/],
])('the parameter %j is refused', ([parameter, reason]) => {
  const errors = errorsOf({ name: 't', parameters: [{ name: 'p', ...parameter }] });
  expect(errors).toEqual([expect.stringMatching(reason)]);
});

test('two tools cannot share a name', () => {
  expect(errorsOf({ name: 't' }, { name: 't' })).toEqual(['tools.1.name: "t" is used twice. Rename one.']);
});

test('two parameters cannot share a name', () => {
  expect(errorsOf({ name: 't', parameters: [{ name: 'p' }, { name: 'p' }] })[0]).toMatch(/1\.name: "p" is used twice/);
});

test('only one parameter can go to standard input', () => {
  const parameters = ['a', 'b'].map((name) => ({ name, stdin: true }));
  expect(errorsOf({ name: 't', parameters })[0]).toMatch(/1\.stdin: "a" already goes to standard input/);
});

test('only names are needed, and an empty flag or a false switch counts as left out', () => {
  const parameters = [{ name: 'a' }, { name: 'b', flag: '' }, { name: 'c', type: 'number', flag: null, path: false }];
  expect(errorsOf({ name: 't' }, { name: 'u', parameters })).toEqual([]);
});

test('a contradictory file stops the program, which names the file and the key', async ({ box }) => {
  const file = box.write('bad.json', { tools: [{ name: 't', parameters: [{ name: 'all', type: 'boolean' }] }] });
  const { status, stderr } = await box.run(['wrap', 'node', file]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/bad\.json[\s\S]*flag.*a boolean needs the flag/);
});

test('nulls and foreign keys load, in a file and inline', async ({ box }) => {
  const parameters = [{ name: 'p', type: null, description: null, required: null, example: 'x', min: 1 }];
  const tool = { description: null, subcommand: null, comment: 'mine', parameters };
  const file = box.write('../t.json', { version: 1, tools: [{ name: 'filed', ...tool }] });
  const commands = {
    a: { command: 'node', tools: file },
    b: { command: 'node', tools: [{ name: 'inline', ...tool }] },
  };
  const { status, stdout, stderr } = await box.run(['tools', ...box.config({ commands })]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/filed[\s\S]*inline/);
  expect(stderr).toMatch(/t\.json: ignoring .*: version, tools\[0\]\.parameters\[0\]\.example/);
  expect(stderr).toMatch(/commands\.b\.tools\[0\]\.parameters\[0\]\.example/);
  expect(stderr).not.toMatch(/comment/);
});

test('a near miss of a key, or a safeguard, is not ignored', async ({ box }) => {
  const file = box.write('t.json', {
    tools: [{ name: 't', sandbox: true, parameters: [{ name: 'p', requird: true }] }],
  });
  const { status, stderr } = await box.run(['wrap', 'node', file]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/sandbox: unknown key[\s\S]*requird: unknown key\. Did you mean "required"/);
});
