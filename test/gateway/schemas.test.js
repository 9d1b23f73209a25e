import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const object = (properties, rest) => ({ type: 'object', properties, ...rest });
const text = { type: 'string' };
const valid = object(
  { at: { $ref: '#/$defs/a~1b' }, format: text },
  { $defs: { 'a/b': text }, additionalProperties: false, 'x-own': 1 },
);

const REPAIRS = {
  valid: [valid, valid],
  empty: [{}, object({})],
  no_items: [object({ list: { type: 'array' } }), object({ list: { type: 'array', items: {} } })],
  uri: [object({ link: { ...text, format: 'uri' } }), object({ link: text })],
  dangling: [object({ a: { $ref: '#/$defs/gone' }, b: { $ref: 'https://example.test/s' } }), object({ a: {}, b: {} })],
  root_reference: [
    { $ref: '#/$defs/in', $defs: { in: object({ a: text }) } },
    object({ a: text }, { $defs: { in: object({ a: text }) } }),
  ],
  root_alternatives: [
    {
      oneOf: [
        object({ by: { const: 'id' }, id: text }, { required: ['by', 'id'] }),
        object({ by: { const: 'all' } }, { required: ['by'] }),
      ],
    },
    object({ by: { anyOf: [{ const: 'id' }, { const: 'all' }] }, id: text }, { required: ['by'] }),
  ],
};

test("an upstream's schema is repaired only where it would break a client", async ({ box }) => {
  const tools = Object.entries(REPAIRS).map(([name, [inputSchema]]) => ({ name, inputSchema }));
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...listing(...tools), prefix: '' } } }), {
    kind: 'sdk1',
  });
  await expect.poll(() => client.names()).toHaveLength(tools.length);
  for (const { name, inputSchema } of (await client.listTools()).tools)
    expect(inputSchema, name).toEqual(REPAIRS[name][1]);
});

describe('every built-in tool', () => {
  const test = sharedSetup(async (box) => {
    const search = { provider: 'searxng', url: 'http://127.0.0.1:1' };
    const client = await overStdio(box, box.config({ roots: [box.dir], echo: true, search }));
    const { tools } = await client.listTools();
    expect(tools.length).toBeGreaterThan(20);
    return { tools };
  });

  test('has a short name', async ({ tools }) => {
    for (const { name } of tools) expect(name).toMatch(/^[a-z_]{1,39}$/);
  });

  test('has a description', async ({ tools }) => {
    for (const { name, description } of tools) expect(description, name).toMatch(/^[A-Z].{10,500}$/s);
  });

  test('has hints', async ({ tools }) => {
    const hints = ['readOnlyHint', 'destructiveHint', 'idempotentHint'];
    for (const { name, annotations } of tools)
      expect(Object.keys(annotations), name).toEqual(expect.arrayContaining(hints));
  });

  test('has a schema that all clients accept', async ({ tools }) => {
    for (const { name, inputSchema } of tools) {
      expect(JSON.stringify(inputSchema), name).not.toMatch(/"\$ref"|"\$schema"|"format":"uri"/);
      expect(inputSchema, name).toMatchObject({ type: 'object', properties: {} });
    }
  });
});
