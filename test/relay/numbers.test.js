import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import * as z from 'zod';
import { createToolpier, defineTool, ExactNumber, parseExact, stringifyExact } from '../../dist/index.js';
import { overHttp, serveHttp, textOf } from '../support/clients.js';
import { BIN, inProject, test } from '../support/scratch.js';

const ID = '1234567890123456789';
const NEXT_ID = '1234567890123456790';
const NUMBERS = `[${ID},0.1234567890123456789012,-1e400]`;
const mcpServers = { a: { command: process.execPath, args: [inProject('test/fixtures/exact-numbers.mjs')] } };
const exact = (text) => new ExactNumber(text);
const request = (method, params) => `{"jsonrpc":"2.0","id":${NEXT_ID},"method":"${method}","params":${params}}`;
const ECHO = `{"name":"a_echo","arguments":{"all":${NUMBERS}},"_meta":{"progressToken":${ID},"mine":1e999}}`;

async function libraryWith(box, config, tools) {
  const toolpier = await createToolpier({ config: box.config(stringifyExact(config))[1], tools });
  box.afterwards(() => toolpier.close());
  return toolpier;
}

test('any JSON keeps its numbers and its strings', () => {
  let seed = 14;
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const pick = (...choices) => choices[below(choices.length)];
  const some = (most, make) => Array.from({ length: below(most) }, make);
  const digits = () => `${some(25, () => below(10)).join('')}${1 + below(9)}`;
  const long = () => `${pick('', '-')}${1 + below(9)}${'0'.repeat(17)}${digits()}${pick('', `.${digits()}`)}`;
  const string = () => JSON.stringify(some(5, () => pick('"', '\\', ':', ',', '$1', 'é', long())).join(''));
  const leaf = () =>
    pick(long(), `${1 + below(9)}e${pick('', '-')}${400 + below(999)}`, below(1e9) / 7, string(), 'null');
  const value = (depth) => {
    if (depth === 0 || below(4) === 0) return String(leaf());
    if (below(2) === 0) return `[${some(4, () => value(depth - 1))}]`;
    return `{${some(4, (_, at) => `"${at === 0 ? '__proto__' : `k${at}`}":${value(depth - 1)}`)}}`;
  };
  for (let round = 0; round < 2000; round++) {
    const text = value(4);
    expect(stringifyExact(parseExact(text))).toBe(text);
    expect(stringifyExact(parseExact(stringifyExact(parseExact(text), null, 2)))).toBe(text);
  }
  expect(parseExact('[9007199254740991,0.30000000000000004,1.50000000000000000000,1e300]')).toEqual([
    9007199254740991, 0.30000000000000004, 1.5, 1e300,
  ]);
  expect(() => parseExact(`{${ID}:1}`)).toThrow(SyntaxError);
  expect(() => exact('1,"admin":true')).toThrow(TypeError);
});

test('numbers cross stdio in ids, tokens, arguments, results, errors and schemas', async ({ box }) => {
  const child = box.node([BIN, ...box.config({ mcpServers })]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function exchange(method, params) {
    child.stdin.write(`${request(method, params)}\n`);
    let seen = '';
    while (!seen.includes('"id":')) seen += (await lines.next()).value;
    expect(seen).toContain(`"id":${NEXT_ID},`);
    return seen;
  }
  await exchange(
    'initialize',
    '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}',
  );
  expect(await exchange('tools/list', '{}')).toContain('"maximum":18446744073709551615');
  const seen = await exchange('tools/call', ECHO);
  for (const part of [
    `all\\":${NUMBERS}`,
    'mine\\":1e999',
    `"n":${NUMBERS}`,
    `"progressToken":${ID}`,
    ':9007199254740993',
  ])
    expect(seen).toContain(part);
  expect(await exchange('tools/call', '{"name":"a_fail"}')).toContain(`"data":${NUMBERS}`);
});

test('numbers cross REST, and HTTP to a second toolpier', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers }));
  const headers = { 'content-type': 'application/json' };
  const overRest = await (await fetch(`${url}/tools/call`, { method: 'POST', headers, body: ECHO })).text();
  const outer = ['--config', box.write('../outer.json', { mcpServers: { b: { url: `${url}/mcp` } } })];
  const { stdout } = await box.run(['call', 'b_a_echo', `{"all":${NUMBERS}}`, '--json', ...outer]);
  for (const text of [overRest, stdout.replace(/\s/g, '')]) {
    expect(text).toContain(`all\\":${NUMBERS}`);
    expect(text).toContain(`"n":${NUMBERS}`);
  }
});

test('an approval is for one id, and the audit log has its digits', async ({ box }) => {
  const config = box.config({ mcpServers, audit: true, profiles: { default: { ask: ['a_echo'] } } });
  const call = (id) => box.run(['call', 'a_echo', `{"row":${id}}`, ...config]);
  const { url } = await serveHttp(box, config);
  const ask = async (id) => {
    const body = `{"name":"a_echo","arguments":{"row":${id}}}`;
    const headers = { 'content-type': 'application/json' };
    const text = await (await fetch(`${url}/tools/call`, { method: 'POST', headers, body })).text();
    return /toolpier approve (\w+)/.exec(text)[1];
  };
  const first = await ask(ID);
  expect(await ask(ID)).toBe(first);
  expect(await ask(NEXT_ID)).not.toBe(first);
  await call('1e400');
  expect((await box.run(['audit', '--json', ...config])).stdout).toContain('{"row":1e400}');
});

test.for([
  ['when', exact(ID), [ID, `${ID}.0`, '1.234567890123456789e18'], [NEXT_ID]],
  ['unless', { enum: [exact(ID)] }, [NEXT_ID], [ID]],
  ['when', { exclusiveMinimum: exact(ID) }, [NEXT_ID], [ID, '-1e400']],
  ['when', 5, ['5.00000000000000000001'], ['5.1']],
  ['unless', { maximum: 100 }, ['100.00000000000000000001'], ['99.99999999999999999999']],
  ['unless', { exclusiveMinimum: 0 }, ['1e-400'], [ID]],
  ['unless', { type: 'integer', multipleOf: 2 }, [ID, '2.00000000000000000001'], [NEXT_ID]],
])('rule %# is neither dodged nor met by rounding', async ([key, row, denied, allowed], { box }) => {
  const deny = [{ tool: 'a_echo', [key]: { row } }];
  const toolpier = await libraryWith(box, { mcpServers, profiles: { default: { deny } } });
  const answer = async (text) => (await toolpier.call('a_echo', { row: parseExact(text) })).content[0].text;
  for (const text of denied) expect(await answer(text)).toContain('its arguments fall under');
  for (const text of allowed) expect(await answer(text)).toContain(`"row":${text}`);
});

test('a tool that takes JavaScript numbers gets a fraction rounded, and never another id', async ({ box }) => {
  const tool = defineTool({ name: 'n', description: 'n', input: z.object({ n: z.number() }), run: ({ n }) => `${n}` });
  const toolpier = await libraryWith(box, {}, [tool]);
  const answer = async (text) => (await toolpier.call('n', { n: exact(text) })).content[0].text;
  expect(await answer('0.10000000000000001')).toBe('0.1');
  expect(await answer(ID)).toContain('n: is too large for this tool to read exactly.');
});

test('a program gets the digits of a typed parameter', async ({ box }) => {
  const parameters = [{ name: 'row', type: 'integer', minimum: 1 }];
  const tools = box.write('../tools.json', { command: 'echo', tools: [{ name: 'show', parameters }] });
  const config = box.config({ commands: { echo: { command: 'echo', tools } } });
  const [{ name }] = JSON.parse((await box.run(['tools', '--json', ...config])).stdout).filter((tool) =>
    /show/.test(tool.name),
  );
  const call = async (row) => {
    const { stdout, stderr } = await box.run(['call', name, `{"row":${row}}`, ...config]);
    return stdout + stderr;
  };
  expect(await call(ID)).toMatch(new RegExp(`^${ID}$`, 'm'));
  expect(await call(`${ID}.5`)).toContain('must be a whole number');
  expect(await call(`-${ID}`)).toContain('must be at least 1');
});

test('call_tool passes numbers on, also from arguments that come as text', async ({ box }) => {
  const config = box.config({ mcpServers, profiles: { default: { discovery: 'search' } } });
  const inner = `{"all":${NUMBERS}}`;
  for (const given of [inner, JSON.stringify(inner)]) {
    const { stdout, stderr } = await box.run([
      'call',
      'call_tool',
      `{"name":"a_echo","arguments":${given}}`,
      ...config,
    ]);
    expect(stdout + stderr).toContain(inner);
  }
});

test('a pin that an earlier version made of rounded numbers still holds', async ({ box }) => {
  const server = box.write('../server.mjs', readFileSync(mcpServers.a.args[0], 'utf8').replace('551615', '552000'));
  const config = box.config({ mcpServers: { a: { command: process.execPath, args: [server], pin: true } } });
  const call = () => box.run(['call', 'a_echo', ...config]);
  expect((await call()).status).toBe(0);
  box.write('../server.mjs', readFileSync(mcpServers.a.args[0]));
  expect((await call()).status).toBe(0);
  box.write('../server.mjs', readFileSync(mcpServers.a.args[0], 'utf8').replace('551615', '551614'));
  expect((await call()).stderr).toContain('is pinned');
});

test('a 2026-07-28 request may have a large id, and its parameter header must have the same digits', async ({
  box,
}) => {
  const marked = readFileSync(mcpServers.a.args[0], 'utf8').replace('"number"', '"integer","x-mcp-header":"Row"');
  const servers = { a: { command: process.execPath, args: [box.write('../server.mjs', marked)] } };
  const { url } = await serveHttp(box, box.config({ mcpServers: servers }));
  const envelope =
    '"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}';
  const body = request('tools/call', `{"name":"a_echo","arguments":{"row":${ID}},"_meta":{${envelope}}}`);
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': 'a_echo',
  };
  const post = async (row) =>
    (await fetch(`${url}/mcp`, { method: 'POST', headers: { ...headers, 'mcp-param-row': row }, body })).text();
  expect(await post(ID)).toMatch(new RegExp(`"id":${NEXT_ID},.*row\\\\":${ID}`));
  expect(await post(NEXT_ID)).toContain('differs from the body');
});

test('structured content that is too long keeps its numbers as text', async ({ box }) => {
  const run = () => ({ content: [], structuredContent: { id: exact(ID), rest: 'x'.repeat(500) } });
  const config = { profiles: { default: { outputChars: 100 } } };
  const toolpier = await libraryWith(box, config, [defineTool({ name: 'long', description: 'long', run })]);
  const { url } = await toolpier.serveHttp({ host: '127.0.0.1', port: 0 });
  const client = await overHttp(box, url);
  expect(textOf(await client.callTool({ name: 'long', arguments: {} }))).toMatch(
    new RegExp(`"id":${ID},.*Cut at`, 's'),
  );
});

test("a parameter's own list, bounds and default keep their digits", async ({ box }) => {
  const parameters = [
    { name: 'listed', type: 'integer', enum: [exact(ID), 7], default: exact(ID) },
    { name: 'bounded', type: 'integer', flag: '--row', optionalValue: true, minimum: 2, maximum: exact(ID) },
  ];
  const tools = box.write('../tools.json', stringifyExact({ tools: [{ name: 'show', parameters }] }));
  const config = box.config({ commands: { echo: { command: 'echo', tools } } });
  const listed = parseExact((await box.run(['tools', '--json', ...config])).stdout);
  const { name, inputSchema } = listed.find((tool) => /show/.test(tool.name));
  expect(inputSchema.properties).toEqual({
    listed: { type: 'integer', enum: [exact(ID), 7], default: exact(ID) },
    bounded: { anyOf: [{ type: 'integer', minimum: 2, maximum: exact(ID) }, { type: 'boolean' }] },
  });
  expect(inputSchema.required).toBeUndefined();
  const toolpier = await libraryWith(box, { commands: { echo: { command: 'echo', tools } } });
  const answer = async (args) => textOf(await toolpier.call(name, args));
  expect(await answer({ bounded: true })).toContain(`${ID} --row`);
  expect(await answer({ listed: 7, bounded: exact(ID) })).toContain(`7 --row=${ID}`);
  expect(await answer({ listed: exact(NEXT_ID) })).toContain(`must be one of ${ID}, 7`);
  expect(await answer({ bounded: exact(NEXT_ID) })).toContain(`must be at most ${ID}`);
  expect(await answer({ bounded: 1 })).toContain('must be at least 2');
});

test('a stored list keeps its digits', async ({ box }) => {
  const server = box.write('../server.mjs', readFileSync(mcpServers.a.args[0]));
  const config = box.config({ mcpServers: { a: { command: process.execPath, args: [server], lazy: true } } });
  await box.run(['call', 'a_echo', ...config]);
  box.write('../server.mjs', 'process.exit(1)');
  expect((await box.run(['tools', '--json', ...config])).stdout).toContain('18446744073709551615');
});

test('read_output gives the digits of a result that was cut', async ({ box }) => {
  const run = () => ({ content: [], structuredContent: { rest: 'x'.repeat(500), id: exact(ID) } });
  const config = { profiles: { default: { outputChars: 100 } } };
  const toolpier = await libraryWith(box, config, [defineTool({ name: 'long', description: 'long', run })]);
  const client = await overHttp(box, (await toolpier.serveHttp({ host: '127.0.0.1', port: 0 })).url);
  const [, id] = /"id": "(\w+)"/.exec(await client.ok('long'));
  expect(await client.ok('read_output', { id, offset: 480 })).toContain(`"id":${ID}`);
});

async function askingSession(box) {
  const a = { command: process.execPath, args: [inProject('test/fixtures/exact-questions.mjs')] };
  const child = box.node([BIN, ...box.config({ mcpServers: { a } })]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (fields) => child.stdin.write(`{"jsonrpc":"2.0",${fields}}\n`);
  async function lineWith(part) {
    for (;;) {
      const { value } = await lines.next();
      if (value.includes(part)) return value;
    }
  }
  const hello = {
    protocolVersion: '2025-11-25',
    capabilities: { elicitation: {} },
    clientInfo: { name: 't', version: '1' },
  };
  send(`"id":0,"method":"initialize","params":${JSON.stringify(hello)}`);
  await lineWith('"id":0');
  send('"method":"notifications/initialized"');
  return { send, lineWith, call: (id, name) => send(`"id":${id},"method":"tools/call","params":{"name":"${name}"}`) };
}

test('numbers cross an input request and its answer', async ({ box }) => {
  const { send, lineWith, call } = await askingSession(box);
  call(1, 'a_ask');
  const question = await lineWith('elicitation/create');
  expect(question).toContain(`"maximum":${NEXT_ID}`);
  send(`"id":${stringifyExact(parseExact(question).id)},"result":{"action":"accept","content":{"row":${ID}}}`);
  const answered = textOf(JSON.parse(await lineWith('"result"')).result);
  expect(answered).toContain(`"id":${ID},`);
  expect(answered).toContain(`"row":${ID}`);
});

test('cancelling a large id leaves its neighbour running', async ({ box }) => {
  const { send, lineWith } = await askingSession(box);
  for (const id of [ID, NEXT_ID]) {
    send(`"id":${id},"method":"tools/call","params":{"name":"a_wait","_meta":{"progressToken":${id}}}`);
    await lineWith(`"progressToken":${id}`);
  }
  send(`"method":"notifications/cancelled","params":{"requestId":${ID}}`);
  const survivor = await lineWith('"result"');
  expect(survivor).toContain(`"id":${NEXT_ID},`);
});
