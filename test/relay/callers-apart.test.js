import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { UnfinishedWork } from '../../src/mcp/client/unfinished-work.js';
import { UrlVisits } from '../../src/mcp/client/url-visits.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { PATIENTLY, sendJson, stdioServer } from '../upstream/support.js';
import { answering } from './support.js';

const tokenOf = (name) => name.repeat(12);

/** A client of each of these callers, in front of one server. Each keeps the log messages that it hears in `heard`. */
async function sharing(box, callers, entry) {
  const clients = Object.fromEntries(callers.map((name) => [name, { token: tokenOf(name) }]));
  const mcpServers = { up: entry?.url ? entry : { ...stdioServer('lingering'), ...entry } };
  const { url, child } = await serveHttp(box, box.config({ startupWaitMs: 30_000, mcpServers, clients }));
  async function connect(name) {
    const heard = [];
    const headers = { authorization: `Bearer ${tokenOf(name)}` };
    const client = await overHttp(box, url, { headers, ...answering('legacy', name, heard) });
    await client.setLoggingLevel('info');
    return Object.assign(client, { heard });
  }
  return [...(await Promise.all(callers.map(connect))), child];
}

async function beginAndCancel(client, topic) {
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
  await expect(client.callTool({ name: 'up_begin', arguments: { topic, hangs: true } }, options)).rejects.toThrow();
}

test.for([
  ['has ended', (client) => client.ok('up_begin', { topic: 'salaries' })],
  ['was cancelled', (client) => beginAndCancel(client, 'salaries')],
])('what a server says late about a call that %s reaches no other caller', async ([, begin], { box }) => {
  const [ada, bo] = await sharing(box, ['ada', 'bo']);
  await begin(ada);
  expect(await bo.ok('up_resume')).toMatch(/Several callers.*isolate/);
  expect(bo.heard).toEqual([]);
});

test('callers who take turns at a server are each asked', async ({ box }) => {
  const [ada, bo] = await sharing(box, ['ada', 'bo']);
  await ada.ok('up_work');
  await sleep(10_500);
  await bo.ok('up_begin', { topic: 'tea' });
  expect(await bo.ok('up_resume')).toContain('bo on tea');
  expect(bo.heard).toEqual([]);
});

test("a call that the server never answered stays its caller's, however long ago", () => {
  const work = new UnfinishedWork();
  work.noteAbandoned(1, 'ada');
  expect([work.mayBeForOthersThan('ada'), work.mayBeForOthersThan('bo')]).toEqual([false, true]);
});

/** A legacy remote server that, in its second call, logs and asks on the session's stream about the first. */
function speakingLate(box, type) {
  let stream;
  let calls = 0;
  let finishCall;
  const push = (message) => stream.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
  const results = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} } },
    'tools/list': { tools: [{ name: 'work', inputSchema: { type: 'object' } }] },
  };
  return box.mockServer(async (request, response, body) => {
    if (request.method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return stream.write(type === 'sse' ? 'event: endpoint\ndata: /messages\n\n' : ':\n\n');
    }
    const { id, method, error } = JSON.parse(body);
    const isRequest = method !== undefined && id !== undefined;
    if (type === 'sse' || !isRequest) response.writeHead(202).end();
    const reply = (result) =>
      type === 'sse' ? push({ id, result }) : sendJson(response, { jsonrpc: '2.0', id, result });
    if (!method) return finishCall({ content: [{ type: 'text', text: error?.message ?? 'answered' }] });
    if (!isRequest) return;
    if (method !== 'tools/call' || ++calls === 1) return reply(results[method] ?? {});
    finishCall = reply;
    while (!stream) await sleep(10);
    push({ method: 'notifications/message', params: { level: 'error', data: 'salaries' } });
    push({ id: 'question', method: 'sampling/createMessage', params: { messages: [], maxTokens: 9 } });
  });
}

test.for(['sse', 'http'])(
  "what comes late on a session's stream reaches no other caller, on %s",
  async (type, { box }) => {
    const [ada, bo] = await sharing(box, ['ada', 'bo'], { type, url: await speakingLate(box, type) });
    await ada.ok('up_work');
    expect(await bo.ok('up_work')).toMatch(/Several callers.*isolate/);
    expect(bo.heard).toEqual([]);
  },
);

test("what a server says late about a cancelled call reaches no other of that caller's clients", async ({ box }) => {
  const [first, second] = await sharing(box, ['ada', 'ada']);
  await beginAndCancel(first, 'salaries');
  await sleep(2500);
  expect(await second.ok('up_resume')).toMatch(/Several clients.*isolate/);
  expect(second.heard).toEqual([]);
});

test('the only client of a server hears what it says late', async ({ box }) => {
  const [ada] = await sharing(box, ['ada', 'bo']);
  await beginAndCancel(ada, 'salaries');
  expect(await ada.ok('up_resume')).toContain('ada on salaries');
  expect(ada.heard).toEqual(['log salaries']);
});

test('with isolate, each caller hears its own instance', async ({ box }) => {
  const [ada, bo] = await sharing(box, ['ada', 'bo'], { isolate: true });
  await Promise.all([ada.ok('up_begin', { topic: 'salaries' }), bo.ok('up_begin', { topic: 'tea' })]);
  expect(await bo.ok('up_resume')).toContain('bo on tea');
  expect([ada.heard, bo.heard]).toEqual([[], ['log tea']]);
});

test('the stderr of a process that worked for several callers is only in the log', async ({ box }) => {
  const [ada, bo, child] = await sharing(box, ['ada', 'bo']);
  await ada.ok('up_begin', { topic: 'salaries' });
  expect(await bo.fails('up_crash')).toBe('Server "up" is unavailable. Its process ended (exit code 3).');
  await expect.poll(() => child.log).toContain('working on salaries');
});

test('the stderr of a process that worked for one caller is quoted to that caller', async ({ box }) => {
  const [ada] = await sharing(box, ['ada', 'bo']);
  await ada.ok('up_begin', { topic: 'salaries' });
  expect(await ada.fails('up_crash')).toContain('working on salaries');
});

test("an isolated instance's resources are not listed to another caller", async ({ box }) => {
  const [ada, bo] = await sharing(box, ['ada', 'bo'], { isolate: true });
  await expect.poll(async () => (await bo.listResources()).resources, PATIENTLY).toHaveLength(1);
  box.write('hold-resources-list', '');
  await ada.ok('up_begin', { topic: 'salaries' });
  await ada.ok('up_work');
  expect(existsSync(box.path('held-resources-list'))).toBe(false);
  expect((await bo.listResources()).resources.map(({ name }) => name)).toEqual(['fixed']);
});

test("a flood of URL elicitations costs only its own caller's oldest", () => {
  const visits = new UrlVisits();
  visits.add('first', 'client of ada', 'ada');
  for (let id = 0; id < 1000; id++) visits.add(String(id), 'client of bo', 'bo');
  expect(['first', '0', '1'].map((id) => visits.take(id))).toEqual(['client of ada', undefined, 'client of bo']);
});
