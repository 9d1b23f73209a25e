import fc from 'fast-check';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { everything, listing } from '../support/servers.js';
import { typeErrors } from './type-check.js';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const string = { type: 'string' };
const ref = (name) => ({ $ref: `#/$defs/${name}` });

function serve(box, tools, profile = {}, config = {}) {
  const profiles = { default: { code: true, ...profile } };
  return overStdio(box, ['serve', ...box.config({ mcpServers: { up: listing(...tools) }, profiles, ...config })]);
}

/** The compiler must accept the `right` lines after the tool's signature, and refuse each of the `wrong`. */
async function expectTypes(box, tool, right, wrong) {
  const client = await serve(box, [{ name: 't', ...tool }]);
  const signature = await client.ok('get_signatures', { names: ['up_t'] });
  const lines = [...right, ...wrong.map((line) => `// @ts-expect-error\n${line}`)];
  expect(typeErrors(box, [[signature, ...lines].join(';\n')]), signature).toBe('');
  return signature;
}

test('a signature has the description, the arguments and the result', async ({ box }) => {
  const inputSchema = object(
    { to: { ...string, description: 'An\naddress' }, copies: { type: 'integer', default: 1, maximum: 9 } },
    { required: ['to'] },
  );
  const outputSchema = object({ id: string }, { required: ['id'] });
  const client = await serve(box, [{ name: 'send-mail', description: 'Sends.', inputSchema, outputSchema }, 'plain']);
  expect((await client.ok('get_signatures', { names: ['up_send-mail', 'up_plain'] })).split('\n')).toEqual(
    expect.arrayContaining([
      '/** Sends. */',
      '"up_send-mail"(args: {/** An address */ to: string; /** default 1, max 9 */ copies?: number}): Promise<{id: string}>;',
      expect.stringMatching(/^up_plain\(args\?: .*\): Promise<unknown>;$/),
    ]),
  );
});

test('unions, enums, tuples, maps and odd names have their types', async ({ box }) => {
  const inputSchema = object(
    {
      'a-b': { enum: ['x', 'say "hi"', 1, null] },
      list: { type: 'array', items: { anyOf: [string, { type: 'boolean' }] } },
      pair: { type: 'array', prefixItems: [string, { type: ['number', 'null'] }], minItems: 1, items: false },
      map: { type: 'object', additionalProperties: { type: 'number' } },
      both: { allOf: [object({ a: string }, { required: ['a'] }), object({ b: string })] },
      either: object({ a: string, b: string }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
      old: { ...string, nullable: true },
    },
    { required: ['a-b'] },
  );
  const call = (more) => `tools.up_t({ 'a-b': null, ${more} })`;
  await expectTypes(
    box,
    { inputSchema },
    [
      'list: ["a", true]',
      'pair: ["a"]',
      'pair: ["a", null]',
      'map: { k: 1 }',
      'both: { a: "", b: "" }',
      'either: { b: "" }',
      'old: null',
    ].map(call),
    [
      'tools.up_t()',
      'tools.up_t({ "a-b": "y" })',
      ...[
        'list: [1]',
        'pair: []',
        'pair: ["a", 1, 2]',
        'map: { k: "" }',
        'both: { b: "" }',
        'either: {}',
        'other: 1',
      ].map(call),
    ],
  );
});

test('references are followed, in circles too', async ({ box }) => {
  const $defs = {
    Promise: object({ name: string, children: { type: 'array', items: ref('Promise') } }, { required: ['name'] }),
    json: {
      anyOf: [string, { type: 'array', items: ref('json') }, { type: 'object', additionalProperties: ref('json') }],
    },
    loop: { anyOf: [ref('loop'), ref('back')] },
    back: ref('loop'),
    'a/b c': { enum: ['deep'] },
  };
  const properties = {
    tree: ref('Promise'),
    json: ref('json'),
    loop: ref('loop'),
    odd: ref('a~1b%20c'),
    self: { $ref: '#' },
    lost: ref('none'),
  };
  const schema = object(properties, { $defs });
  await expectTypes(
    box,
    { inputSchema: schema, outputSchema: schema },
    [
      'tools.up_t({ json: { a: [{ b: "" }] }, loop: 1, lost: 1, self: { self: { odd: "deep" } } })',
      'const name: string | undefined = (await tools.up_t({})).tree?.children?.[0]?.children?.[0]?.name',
    ],
    [
      'tools.up_t({ tree: { name: "", children: [{}] } })',
      'tools.up_t({ json: [[1]] })',
      'tools.up_t({ self: { odd: "" } })',
    ],
  );
});

test('tools share a named type only if it is the same', async ({ box }) => {
  const tool = (name, id) => ({
    name,
    inputSchema: object({ a: ref('User'), b: ref('User') }, { $defs: { User: object({ id }) } }),
  });
  const client = await serve(box, [tool('a', string), tool('b', string), tool('c', { type: 'number' })]);
  const signatures = await client.ok('get_signatures', { names: ['up_a', 'up_b', 'up_c'] });
  expect(signatures.match(/^type .*/gm)).toEqual(['type $User = {id?: string};', 'type $User2 = {id?: number};']);
  expect(signatures).toContain('up_c(args?: {a?: $User2; b?: $User2})');
});

test("a server's text cannot leave its comment or string", async ({ box }) => {
  const hostile = '*/ }; const injected = 1; /* **// *\u200b/ \u2028 \u202e \n// `"\\';
  const inputSchema = object({
    [hostile]: { description: hostile, default: hostile, format: hostile, const: hostile },
  });
  const text = JSON.stringify(hostile).replaceAll('\u2028', '\\u2028');
  const signature = await expectTypes(
    box,
    { description: hostile, inputSchema },
    [`tools.up_t({ ${text}: ${text} })`],
    ['injected'],
  );
  expect(signature.split('\n')).toHaveLength(4);
  expect(signature).not.toMatch(/[\u200b\u2028\u202e]/);
});

test('a huge schema is shortened, and keeps what is required', async ({ box }) => {
  const many = Object.fromEntries(Array.from({ length: 1500 }, (_, at) => [`property_${at}`, string]));
  const doubling = Object.fromEntries(
    Array.from({ length: 60 }, (_, at) => [at, { anyOf: [ref(at + 1), { allOf: [ref(at + 1), string] }] }]),
  );
  const tool = {
    description: 'word '.repeat(5000),
    inputSchema: object(many, { required: ['property_1499'] }),
    outputSchema: object({ a: ref(0) }, { $defs: doubling }),
  };
  const signature = await expectTypes(
    box,
    tool,
    ['tools.up_t({ property_1499: "", property_900: "" })'],
    ['tools.up_t({})'],
  );
  expect(signature).toContain('Shortened');
  expect(signature.length).toBeLessThan(8000);
});

test('the compiler accepts the signature of any schema', async ({ box }) => {
  const names = fc.oneof(
    fc.constantFrom('a', 'new', 'constructor', '1', ''),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(string, true, false, ref('a'), ref('b'), { $ref: '#' }),
      tie('schema'),
    );
    const list = fc.array(inner, { maxLength: 2 });
    const keywords = {
      type: fc.subarray(['object', 'array', 'string', 'null']),
      enum: fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 2 }),
      properties: fc.dictionary(names, inner, { maxKeys: 2 }),
      required: fc.array(names, { maxLength: 2 }),
      additionalProperties: inner,
      items: inner,
      prefixItems: list,
      anyOf: list,
      allOf: list,
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  const tools = fc.sample(fc.tuple(schema, schema, schema), { seed: 1, numRuns: 40 }).map(([value, a, b], at) => ({
    name: `t${at}`,
    inputSchema: object({ value, other: ref('a') }, { $defs: { a, b } }),
  }));
  const halves = [tools.slice(0, 20), tools.slice(20)];
  const texts = [];
  for (const half of halves) {
    const client = await serve(box, half);
    texts.push(await client.ok('get_signatures', { names: half.map(({ name }) => `up_${name}`) }));
  }
  expect(typeErrors(box, texts)).toBe('');
});

test("the compiler accepts the signatures of a real server's tools, and of the built-in ones", async ({ box }) => {
  const client = await serve(box, [], {}, { roots: [box.dir], mcpServers: { everything } });
  const names = (await client.names()).filter((name) => !['run_code', 'get_signatures', 'read_output'].includes(name));
  const texts = await Promise.all(names.map((name) => client.ok('get_signatures', { names: [name] })));
  expect(texts.length).toBeGreaterThan(50);
  expect(texts.join()).toMatch(/structured-content"\(.*Promise<\{.*temperature: number/);
  expect(typeErrors(box, texts)).toBe('');
  const { tools } = await client.listTools();
  expect(tools.filter(({ name, outputSchema }) => outputSchema && !name.startsWith('everything'))).toEqual([]);
});

test.for(['all', 'search'])(
  'a denied tool is like one that does not exist, with discovery %s',
  async (kind, { box }) => {
    const client = await serve(box, ['read_page', 'drop_table'], {
      deny: ['up_drop*'],
      ...(kind === 'search' && { discovery: kind }),
    });
    expect(await client.names()).toContain('get_signatures');
    expect(await client.fails('get_signatures', { names: ['up_drop_table', 'up_drop_tablf'] })).toBe(
      'There is no tool "up_drop_table".\nThere is no tool "up_drop_tablf".',
    );
    expect(await client.ok('get_signatures', { names: ['up_read_page', 'up_read_pgae'] })).toMatch(
      /^up_read_page\(.*\/\/ There is no tool "up_read_pgae". Did you mean "up_read_page"\?$/ms,
    );
  },
);

test('a profile without code has no get_signatures', async ({ box }) => {
  const profiles = { default: {}, coder: { code: true } };
  const client = await serve(box, ['a'], {}, { profiles });
  expect(await client.names()).not.toContain('get_signatures');
  const outcome = await client
    .callTool({ name: 'get_signatures', arguments: { names: ['up_a'] } })
    .catch(() => ({ isError: true }));
  expect(outcome.isError).toBe(true);
});
