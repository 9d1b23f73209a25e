import { expect } from 'vitest';
import { postModern, rpc } from '../server/wire.js';
import { serveHttp } from '../support/clients.js';
import { inProject, test } from '../support/scratch.js';
import { plainServer } from './plain-server.js';
import { clientOf } from './support.js';

const AWKWARD = { command: process.execPath, args: [inProject('test/relay/awkward-server.js')] };
const PATIENTLY = { timeout: 10_000 };
const tool = (name, properties = {}) => ({ name, inputSchema: { type: 'object', properties } });
const said = (text) => ({ content: [{ type: 'text', text }] });
const inFrontOf = (box, s) => clientOf(box, 'stdio', { mcpServers: { s } }, { kind: 'modern' });

test('a list that has expired is fetched again, and one that has not is not', async ({ box }) => {
  let name = 'first';
  const client = await inFrontOf(
    box,
    await plainServer(
      box,
      { tools: {}, prompts: {} },
      {
        'tools/list': () => ({ tools: [tool(name)], ttlMs: 1 }),
        'prompts/list': () => ({ prompts: [{ name }], ttlMs: 3_600_000 }),
        'tools/call': (params) => said(params.name),
      },
    ),
  );
  const prompts = async () => (await client.listPrompts()).prompts.map((prompt) => prompt.name);
  await expect.poll(prompts, PATIENTLY).toEqual(['s_first']);
  name = 'second';
  await expect.poll(client.names, PATIENTLY).toEqual(['s_second']);
  name = 'third';
  await expect.poll(() => client.ok('s_third'), PATIENTLY).toBe('third');
  expect(await prompts()).toEqual(['s_first']);
});

test('after a header mismatch the tools are listed again, and the call is repeated once', async ({ box }) => {
  let region = { type: 'string' };
  const seen = [];
  const client = await inFrontOf(
    box,
    await plainServer(
      box,
      { tools: {} },
      {
        'tools/list': () => ({ tools: [tool('ship', { region })] }),
        'tools/call'(_, { 'mcp-param-region': header }) {
          seen.push(header);
          return header === 'eu' ? said('shipped') : { error: { code: -32020, message: 'Header mismatch' } };
        },
      },
    ),
  );
  await client.names();
  region = { type: 'string', 'x-mcp-header': 'Region' };
  expect(await client.ok('s_ship', { region: 'eu' })).toBe('shipped');
  expect(await client.fails('s_ship', { region: 'us' })).toMatch(/refused the call's headers/);
  expect(seen).toEqual([undefined, 'eu', 'us', 'us']);
});

test('a result of an unknown kind does not pass for a finished one', async ({ box }) => {
  const client = await inFrontOf(
    box,
    await plainServer(
      box,
      { tools: {}, prompts: {} },
      {
        'tools/list': () => ({ tools: [tool('pay')] }),
        'prompts/list': () => ({ prompts: [{ name: 'plan' }] }),
        'tools/call': () => ({ ...said('paid'), resultType: 'deferred' }),
        'prompts/get': () => ({ messages: [], resultType: 'task' }),
      },
    ),
  );
  expect(await client.fails('s_pay')).toMatch(/resultType "deferred"/);
  await expect(client.getPrompt({ name: 's_plan' })).rejects.toThrow(/resultType "task"/);
});

test('no cache may share what a caller with a token was given', async ({ box }) => {
  const shareable = { ttlMs: 60_000, cacheScope: 'public' };
  const s = await plainServer(
    box,
    { resources: {} },
    {
      'resources/list': () => ({ resources: [{ uri: 'a://b', name: 'b' }], ...shareable }),
      'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'c' }], ...shareable }),
    },
  );
  const token = 'a-token-that-is-long-enough-for-ana';
  const { url } = await serveHttp(box, box.config({ mcpServers: { s }, clients: { ana: { token } } }));
  const headers = { authorization: `Bearer ${token}`, 'mcp-name': 's+a://b' };
  for (const method of ['server/discover', 'tools/list', 'resources/list', 'skills/list', 'resources/read']) {
    const { json } = await postModern(url, rpc(1, method, { uri: 's+a://b' }), headers);
    expect(json.result.cacheScope, method).toBe('private');
  }
});

test('batches are read, and progress extends a call only up to its total limit', async ({ box }) => {
  const client = await inFrontOf(box, { ...AWKWARD, timeoutMs: 1500, totalTimeoutMs: 2000 });
  expect(await client.fails('s_endless')).toMatch(/not ended after 2000 ms.*"totalTimeoutMs"/);
  expect(await client.ok('s_state')).toBe('idle');
});

test('"repairSchemas": false lists a schema as its server wrote it', async ({ box }) => {
  const inputSchema = { type: 'object', anyOf: [{ required: ['a'] }, { required: ['b'] }] };
  const s = await plainServer(box, { tools: {} }, { 'tools/list': () => ({ tools: [{ name: 't', inputSchema }] }) });
  const client = await clientOf(box, 'stdio', { mcpServers: { kept: { ...s, repairSchemas: false }, repaired: s } });
  const schemas = Object.fromEntries((await client.listTools()).tools.map((one) => [one.name, one.inputSchema]));
  expect(schemas).toEqual({ kept_t: inputSchema, repaired_t: { type: 'object', properties: {} } });
});

test('a server is told only of the extensions that are relayed', async ({ box }) => {
  const s = await plainServer(
    box,
    { tools: {} },
    {
      'tools/list': () => ({ tools: [tool('told')] }),
      'tools/call': ({ _meta }) =>
        said(Object.keys(_meta['io.modelcontextprotocol/clientCapabilities'].extensions).join()),
    },
  );
  const capabilities = { extensions: { 'com.example/unknown': {}, 'io.modelcontextprotocol/skills': {} } };
  const told = await (await clientOf(box, 'stdio', { mcpServers: { s } }, { kind: 'modern', capabilities })).ok(
    's_told',
  );
  expect(told).toContain('io.modelcontextprotocol/skills');
  expect(told).not.toContain('com.example/unknown');
});
