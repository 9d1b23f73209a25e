import Ajv from 'ajv';
import fc from 'fast-check';
import { expect } from 'vitest';
import { stringifyExact } from '../../src/core/exact-json.js';
import { BUDGET } from '../../src/sources/openapi/spec/schema/input-schema.js';
import { test } from '../support/scratch.js';
import { bodySchema, compile, described, jsonBody, openapi, ref } from './spec-support.js';

const text = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, at) => make(at)));

test.for([
  ['nullable', { ...text, nullable: true, enum: ['a'] }, { type: ['string', 'null'], enum: ['a', null] }],
  ['a nullable union', { nullable: true, oneOf: [text] }, { anyOf: [text, { type: 'null' }] }],
  [
    'boolean bounds',
    { type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false },
    { type: 'number', exclusiveMinimum: 0, maximum: 9 },
  ],
  ['a pattern of another language', { ...text, pattern: '(?i)\\Aabc' }, text],
  ['a pattern between slashes', { ...text, pattern: '/^a$/' }, text],
  ['a good pattern', { ...text, pattern: '^\\p{L}+$' }, { ...text, pattern: '^\\p{L}+$' }],
  ['keys for other readers', { ...text, example: 'a', examples: ['a'], 'x-go': 1, xml: {}, format: 'uri' }, text],
  ['wrong values', { type: 'int', minimum: '1', maxLength: -1, enum: [], required: true, multipleOf: 0 }, {}],
  ['a default of the wrong type', { type: 'integer', default: 'ten' }, { type: 'integer' }],
  ['numbers in a string enum', { ...text, enum: [1, '1', true] }, { ...text, enum: ['1', 'true'] }],
  ['an enum that was meant for the items', { type: 'array', enum: ['a'] }, { type: 'array', items: {} }],
  ['base64', { ...text, format: 'byte' }, { ...text, description: 'In base64.' }],
  ['a missing type', { properties: { a: text } }, object({ a: text })],
  ['properties named like keywords', object({ example: text, $ref: text, 'x-a': text, nullable: text })],
  [
    'allOf and readOnly',
    {
      allOf: [
        object({ id: { ...text, readOnly: true }, a: text }, { required: ['id'], additionalProperties: false }),
        object({ a: { maxLength: 3 }, b: text }, { required: ['a'] }),
      ],
    },
    object({ a: { ...text, maxLength: 3 }, b: text }, { required: ['a'] }),
  ],
  [
    'a required name that only a branch makes readOnly',
    { required: ['id'], oneOf: [object({ id: { readOnly: true }, a: text })] },
    { anyOf: [object({ a: text })] },
  ],
])('%s', async ([, given, expected = given], { box }) => {
  const schema = await bodySchema(box, given);
  expect(schema).toEqual(expected);
  compile(schema);
});

test('a circular schema points to its first place, and takes a value of any depth', async ({ box }) => {
  const schema = await bodySchema(box, ref('Node'), {
    Node: object({ name: text, children: { type: 'array', items: ref('Node') } }),
  });
  expect(schema.properties.children.items).toEqual({ type: 'object', description: 'It has the same form as body.' });
  expect(compile(schema)({ children: [{ children: [{ name: 'c' }] }] })).toBe(true);
  expect(await bodySchema(box, ref('A'), { A: { allOf: [ref('B')] }, B: ref('A') })).toEqual({});
});

test('a subtype does not list its siblings again', async ({ box }) => {
  const schema = await bodySchema(box, ref('Cat'), {
    Pet: object({ kind: text }, { oneOf: [ref('Cat'), ref('Dog')] }),
    Cat: { allOf: [ref('Pet'), object({ lives: text })] },
    Dog: { allOf: [ref('Pet'), object({ bark: text })] },
  });
  expect(schema).toEqual(object({ kind: text, lives: text }));
});

test('a small shared schema is written out each time', async ({ box }) => {
  const Address = object({ street: text, town: text });
  const schema = await bodySchema(box, object({ from: ref('Address'), to: ref('Address') }), { Address });
  expect(schema).toEqual(object({ from: Address, to: Address }));
});

test.for([
  [
    '$refs that double 60 times',
    { ...many(60, (at) => [`S${at}`, object({ a: ref(`S${at + 1}`), b: ref(`S${at + 1}`) })]), S60: text },
    { a: { b: { a: { a: {} } } } },
  ],
  [
    'unions that double 60 times',
    { ...many(60, (at) => [`S${at}`, { oneOf: [ref(`S${at + 1}`), ref(`S${at + 1}`)] }]), S60: text },
    'a',
  ],
  ['a chain of 20,000', many(20_000, (at) => [`S${at}`, object({ a: ref(`S${(at + 1) % 20_000}`) })]), { a: {} }],
  [
    '3,000 properties',
    {
      S0: object(
        many(3000, (at) => [`field${at}`, text]),
        { additionalProperties: false },
      ),
    },
    { field2999: 'a' },
  ],
  ['5,000 choices', { S0: { enum: Array.from({ length: 5000 }, (_, at) => `zone${at}`) } }, 'zone4999'],
])('%s fit the budget, and a valid value stays valid', async ([, schemas, value], { box }) => {
  const schema = await bodySchema(box, ref('S0'), schemas);
  expect(JSON.stringify(schema).length).toBeLessThan(BUDGET);
  expect(compile(schema)(value)).toBe(true);
});

test('prose is given up before names are', async ({ box }) => {
  const properties = many(100, (at) => [`field${at}`, { ...text, description: 'A long sentence. '.repeat(30) }]);
  expect(Object.keys((await bodySchema(box, object(properties))).properties)).toHaveLength(100);
});

test('big integers keep their digits, from JSON, from YAML and from the stored copy', async ({ box }) => {
  const schema = { type: 'integer', enum: ['BIG'], maximum: 'BIG' };
  const json = JSON.stringify(openapi({ '/a': { post: jsonBody(schema) } })).replaceAll('"BIG"', '9223372036854775807');
  for (const document of [json, json, `# YAML\n${json}`]) {
    const [{ inputSchema }] = (await described(box, document)).operations;
    expect(stringifyExact(inputSchema)).toContain('"enum":[9223372036854775807],"maximum":9223372036854775807');
  }
});

test('whatever a schema allows, the tool allows too', async ({ box }) => {
  const key = fc.constantFrom('a', 'b', 'c');
  const { schema, value } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 3 }, tie('leaf'), tie('compound'), tie('compound'));
    const list = fc.array(inner, { minLength: 1, maxLength: 3 });
    const objectKeywords = {
      type: fc.constant('object'),
      properties: fc.dictionary(key, fc.oneof(inner, fc.constant(ref('S0')))),
      required: fc.uniqueArray(key, { maxLength: 1 }),
      additionalProperties: fc.oneof(fc.boolean(), inner),
      patternProperties: fc.constant({ '^c': {} }),
      oneOf: list,
    };
    const arrayKeywords = { type: fc.constant('array'), items: fc.oneof(inner, list) };
    return {
      schema: inner,
      leaf: fc.constantFrom({}, text, { type: ['integer', 'null'] }, { type: 'number', minimum: 1 }, { const: 'x' }),
      compound: fc.oneof(
        fc.record(objectKeywords, { requiredKeys: ['type'] }),
        fc.record(arrayKeywords, { requiredKeys: ['type'] }),
        fc.record({ allOf: list, oneOf: list, anyOf: list, not: inner }, { requiredKeys: [] }),
      ),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 0, 1.5, 'x', 'y'),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(key, tie('value'), { noNullPrototype: true }),
      ),
    };
  });
  const values = fc.sample(value, { numRuns: 300, seed: 1 });
  const ajv = new Ajv({ strict: false, validateSchema: false, code: { optimize: false } });
  const allowsNoLess = async (S0) => {
    const original = ajv.compile({ ...ref('S0'), components: { schemas: { S0 } } });
    const made = compile(await bodySchema(box, ref('S0'), { S0 }));
    expect(values.filter((one) => original(one) && !made(one))).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(schema, allowsNoLess), { numRuns: 60, seed: 1 });
});
