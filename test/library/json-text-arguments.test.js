import { expect, test } from 'vitest';
import * as z from 'zod';
import { defineTool } from '../../dist/index.js';

const strings = z.array(z.string());
const point = z.object({ x: z.number(), tags: strings.optional() });
const tree = z.object({ children: z.lazy(() => z.array(tree)) });

const validated = async (schema, value) =>
  (await defineTool({ name: 't', description: 't', input: z.object({ value: schema }), run() {} }).validate({ value }))
    .value;

test.for([
  ['an array', strings, ' ["a"]\n', ['a']],
  ['an array that may be null', strings.nullish(), '[]', []],
  ['an object', point, '{"x":1}', { x: 1 }],
  ['an item', z.array(point), ['{"x":1}'], [{ x: 1 }]],
  ['a field of a parsed object', point, JSON.stringify({ x: 1, tags: '["a"]' }), { x: 1, tags: ['a'] }],
  ['a part of a recursive schema', tree, { children: [{ children: '[]' }] }, { children: [{ children: [] }] }],
])('%s is taken as a string of JSON', async ([, schema, given, meant]) => {
  expect(await validated(schema, given)).toEqual(meant);
});

test('where a string is allowed, it stays one, though another argument is parsed', async () => {
  const schema = z.object({ list: strings, either: z.union([z.string(), strings]), any: z.unknown() });
  const given = { list: '["[]"]', either: '["a"]', any: '{}' };
  expect(await validated(schema, given)).toEqual({ ...given, list: ['[]'] });
});

test.for([
  ['a boolean', z.boolean(), 'true'],
  ['a number', z.number(), '1'],
  ['null', strings.nullable(), 'null'],
  ['broken JSON', strings, '["a"'],
  ['an object for an array', strings, '{}'],
])('%s in a string is refused', async ([, schema, given]) => {
  await expect(validated(schema, given)).rejects.toThrow(/value: .*received string/);
});

test('a parsed array is still checked', async () => {
  await expect(validated(strings, '[1]')).rejects.toThrow('value.0: expected string');
});
