import { expect } from 'vitest';
import { overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { inFrontOf, lists, PATIENTLY, sendJson } from './support.js';

const TOOLS = { tools: [{ name: 'act', inputSchema: { type: 'object' } }] };
const text = (value) => ({ content: [{ type: 'text', text: value }] });

/** What the mocks' one tool does: it fails as it is told, or shows the credential that came. */
function act(request, response, { status, bytes, hang }, answer) {
  if (status) response.writeHead(status).end('it went wrong\n');
  else if (!hang) answer(text(bytes ? 'x'.repeat(bytes) : (request.headers.authorization ?? 'nobody')));
}

function restServer(request, response, body) {
  const answer = (result) => sendJson(response, result);
  const route = `${request.method} ${request.url}`;
  if (route === 'GET /base/initialize') answer({ protocolVersion: '2024-11-05', capabilities: { tools: true } });
  else if (route === 'GET /base/tools/list') answer(TOOLS);
  else if (route === 'POST /base/tools/call') act(request, response, JSON.parse(body).arguments, answer);
  else response.writeHead(404).end('404 page not found');
}

/** Streamable HTTP of a legacy protocol version, which fails with 500 on a method that it does not know. */
function legacyServer(state = { session: 'a' }) {
  return (request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(body);
    const answer = (result) => sendJson(response, { jsonrpc: '2.0', id, result });
    if (method === 'server/discover') return response.writeHead(500).end();
    if (method === 'initialize') {
      response.setHeader('mcp-session-id', state.session);
      return answer({ protocolVersion: '2025-03-26', capabilities: {}, serverInfo: { name: 'legacy', version: '1' } });
    }
    if (request.headers['mcp-session-id'] !== state.session) return response.writeHead(404).end();
    if (id === undefined) return response.writeHead(202).end();
    return method === 'tools/list' ? answer(TOOLS) : act(request, response, params.arguments, answer);
  };
}

const MOCKS = {
  rest: async (box) => `${await box.mockServer(restServer)}/base/`,
  http: (box) => box.mockServer(legacyServer()),
};

async function inFrontOfMock(box, type, entry) {
  return inFrontOf(box, { up: { type, url: await MOCKS[type](box), ...entry } }, ['up_act']);
}

test.for(['rest', 'http'])('%s: headers are sent with each of many calls at once', async (type, { box }) => {
  const client = await inFrontOfMock(box, type, { headers: { Authorization: 'Bearer abc' } });
  const many = await Promise.all(Array.from({ length: 30 }, () => client.ok('up_act')));
  expect(new Set(many)).toEqual(new Set(['Bearer abc']));
  expect(client.log).not.toMatch(/warning/i);
});

test.for(['rest', 'http'])('%s: a failed call leaves the server usable', async (type, { box }) => {
  const client = await inFrontOfMock(box, type, { timeoutMs: 3000 });
  expect(await client.fails('up_act', { status: 503 })).toMatch(/"up".*HTTP 503/);
  expect(await client.fails('up_act', { hang: true })).toContain('timed out');
  expect(await client.ok('up_act')).toBe('nobody');
  expect(client.log).not.toMatch(/warning/i);
});

test('HTTP 400 from a REST server is the error of the tool', async ({ box }) => {
  const client = await inFrontOfMock(box, 'rest');
  expect(await client.fails('up_act', { status: 400 })).toBe('it went wrong');
});

test('a reply past the limit fails that call alone', async ({ box }) => {
  const client = await inFrontOfMock(box, 'http');
  expect(await client.fails('up_act', { bytes: 65 << 20 })).toContain('64 MiB');
  expect(await client.ok('up_act')).toBe('nobody');
});

test('a password in the URL is sent', async ({ box }) => {
  const url = (await box.mockServer(legacyServer())).replace('//', '//ada:pw@');
  const client = await inFrontOf(box, { up: { url } }, ['up_act']);
  expect(await client.ok('up_act')).toBe(`Basic ${btoa('ada:pw')}`);
});

test('an error hides a secret header, but not a plain header or query value', async ({ box }) => {
  const quoting = await box.mockServer((request, response, body) => {
    if (request.method === 'POST') response.writeHead(400).end('application/json default key-of-its-own');
    else restServer({ method: 'GET', url: request.url.split('?')[0] }, response, body);
  });
  const url = `${quoting}/base?mode=default`;
  const headers = { 'Content-Type': 'application/json', 'X-Key': 'key-of-its-own' };
  const client = await inFrontOf(box, { up: { type: 'rest', url, headers } }, ['up_act']);
  expect(await client.fails('up_act')).toBe('application/json default [hidden]');
});

test('a redirect within the origin is followed', async ({ box }) => {
  const serve = legacyServer();
  const url = await box.mockServer((request, response, body) =>
    request.url === '/mcp/' ? serve(request, response, body) : response.writeHead(307, { location: '/mcp/' }).end(),
  );
  const client = await inFrontOf(box, { up: { type: 'http', url } }, ['up_act']);
  expect(await client.ok('up_act')).toBe('nobody');
});

/** A legacy server that answers a call with the events that `start(id)` writes, and a resumption with `resume`. */
async function inFrontOfEvents(box, start, resume) {
  const serve = legacyServer();
  const url = await box.mockServer((request, response, body) => {
    const events = (text) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(text);
    if (request.headers['last-event-id']) events(resume(request.headers['last-event-id']));
    else if (body.includes('"tools/call"')) events(start(JSON.parse(body).id));
    else serve(request, response, body);
  });
  return inFrontOf(box, { up: { type: 'http', url } }, ['up_act']);
}

const replyEvent = (id, value) => `data: ${JSON.stringify({ jsonrpc: '2.0', id, result: text(value) })}\r\n\r\n`;

test('a stream that ends twice before its reply is resumed from its last event', async ({ box }) => {
  let resumptions = 0;
  const client = await inFrontOfEvents(
    box,
    (id) => `id: ${id}\nretry: 10\ndata:\n\n`,
    (lastEventId) => (++resumptions === 1 ? ': nothing yet\n\n' : replyEvent(Number(lastEventId), 'resumed')),
  );
  expect(await client.ok('up_act')).toBe('resumed');
});

test('a stream with no event ids that ends before its reply fails the call', async ({ box }) => {
  const client = await inFrontOfEvents(box, () => ': goodbye\n\n');
  expect(await client.fails('up_act')).toContain('may have run');
});

test('an event past the limit fails its call', async ({ box }) => {
  const client = await inFrontOfEvents(box, (id) => replyEvent(id, 'x'.repeat(65 << 20)));
  expect(await client.fails('up_act')).toContain('64 MiB');
});

test('"http" in mcp-config.json reaches a REST base, another toolpier and an MCP endpoint', async ({ box }) => {
  const urls = {
    base: `${await box.mockServer(restServer)}/base`,
    pier: (await serveHttp(box, box.config({ echo: true }))).url,
    mcp: await box.mockServer(legacyServer()),
  };
  const servers = Object.entries(urls).map(([name, url]) => ({
    name,
    url,
    transport: 'http',
    enabled: true,
    prefix: `${name}:`,
  }));
  const client = await overStdio(box, ['--config', box.write('mcp-config.json', { servers })]);
  await lists(client, 'base_act', 'pier_echo', 'mcp_act');
  expect(await client.ok('pier_echo', { message: 'twice relayed' })).toBe('twice relayed');
  expect(await client.ok('base_act')).toBe('nobody');
});

test('a server that comes up late is announced', async ({ box }) => {
  const state = { session: 'a', refusals: 0, isUp: false, announced: false };
  const serve = legacyServer(state);
  const url = await box.mockServer((request, response, body) => {
    if (state.isUp) return serve(request, response, body);
    state.refusals++;
    response.writeHead(503).end();
  });
  const client = await inFrontOf(box, { late: { type: 'http', url } }, []);
  client.setNotificationHandler('notifications/tools/list_changed', () => {
    state.announced = true;
  });
  await expect.poll(() => state.refusals, PATIENTLY).toBeGreaterThan(4);
  state.isUp = true;
  await expect.poll(() => state.announced, PATIENTLY).toBe(true);
  expect(await client.ok('late_act')).toBe('nobody');
  expect(client.log.match(/"late" is unavailable/g)).toHaveLength(1);
});

test('a forgotten session is replaced', async ({ box }) => {
  const state = { session: 'a' };
  const client = await inFrontOf(box, { late: { type: 'http', url: await box.mockServer(legacyServer(state)) } }, [
    'late_act',
  ]);
  state.session = 'b';
  await expect.poll(() => client.ok('late_act'), PATIENTLY).toBe('nobody');
});

test('secrets reach neither the log nor the target of a redirect', async ({ box }) => {
  const strayed = [];
  const elsewhere = await box.mockServer((request, response) => response.end(String(strayed.push(request.url))));
  const bases = {
    moved: await box.mockServer((request, response) =>
      response.writeHead(307, { location: elsewhere + request.url }).end(),
    ),
    chatty: await box.mockServer(({ url, headers }, response) => sendJson(response, { url, headers }, 401)),
  };
  const servers = {};
  for (const [name, base] of Object.entries(bases)) {
    for (const type of ['http', 'sse', 'rest']) {
      servers[`${name}-${type}`] = { type, url: `${base}/hush1/mcp?key=hush2`, headers: { 'X-Key': 'hush3' } };
    }
  }
  const client = await inFrontOf(box, servers, []);
  await expect.poll(() => client.log.match(/"moved-\w+" is unavailable.*redirect/gi), PATIENTLY).toHaveLength(3);
  await expect.poll(() => client.log.match(/"chatty-\w+" is unavailable.*401/g), PATIENTLY).toHaveLength(3);
  expect(client.log).not.toContain('hush');
  expect(strayed).toEqual([]);
});

test('an HTTP upstream that stops in good order leaves the gateway serving', async ({ box }) => {
  const far = await serveHttp(box, ['fs', box.dir]);
  const mcpServers = { one: { url: `${far.url}/mcp` }, two: { url: `${far.url}/mcp` } };
  const client = await overStdio(box, box.config({ echo: true, mcpServers }));
  await Promise.all([client.ok('one_list_allowed_directories'), client.ok('two_list_allowed_directories')]);
  far.child.kill();
  await far.child.exited;
  expect(await client.fails('one_list_allowed_directories')).toContain('unavailable');
  expect(await client.ok('echo', { message: 'alive' })).toBe('alive');
});
