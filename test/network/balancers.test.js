import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, createGzip, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { inFrontOf } from '../upstream/support.js';
import { JSON_TYPE, mcpServer } from './support.js';

const inFrontOfMock = async (box, onCall) =>
  inFrontOf(box, { up: { url: await box.mockServer(mcpServer(onCall)) } }, ['up_act']);

test('compressed replies are expanded, up to the limit', async ({ box }) => {
  const replies = {
    gzip: (json) => ['gzip', gzipSync(json)],
    br: (json) => ['br', brotliCompressSync(json)],
    deflate: (json) => ['deflate', deflateSync(json)],
    raw: (json) => ['deflate', deflateRawSync(json)],
    mislabelled: (json) => ['UTF-8', json],
    damaged: (json) => ['gzip', gzipSync(json).subarray(0, 30)],
    huge: () => ['gzip', Buffer.concat(Array(4000).fill(gzipSync(Buffer.alloc(1 << 20))))],
  };
  const client = await inFrontOfMock(box, ({ response, reply, args }) => {
    if (args.kind === 'stream') {
      const stream = createGzip();
      stream.pipe(response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' }));
      return stream.write(`data: ${reply('done')}\n\n`, () => stream.flush());
    }
    const [encoding, body] = replies[args.kind](reply('done'));
    response.writeHead(200, { ...JSON_TYPE, 'content-encoding': encoding }).end(body);
  });
  expect(await client.fails('up_act', { kind: 'huge' })).toMatch(/limit of \d+ MiB/);
  expect(await client.fails('up_act', { kind: 'damaged' })).toContain('damaged');
  for (const kind of ['gzip', 'br', 'deflate', 'raw', 'mislabelled', 'stream'])
    expect(await client.ok('up_act', { kind })).toBe('done');
});

test('each connection has its own cookies', async ({ box }) => {
  const url = await box.mockServer(
    mcpServer(({ request, response, reply, args }) =>
      response.writeHead(200, { ...JSON_TYPE, 'set-cookie': args.set ?? [] }).end(reply(`${request.headers.cookie}`)),
    ),
  );
  const servers = { one: { url }, two: { url, headers: { Cookie: 'own=1' } } };
  const client = await inFrontOf(box, servers, ['one_act', 'two_act']);
  const set = ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=x=y; Path=/', 'elsewhere=1; Path=/other'];
  await client.ok('one_act', { set });
  expect(await client.ok('two_act', { set: ['own=2', 'c=3'] })).toBe('own=1');
  expect(await client.ok('one_act', { set: ['a=; Max-Age=0'] })).toBe('a=1; b=x=y');
  expect([await client.ok('one_act'), await client.ok('two_act')]).toEqual(['b=x=y', 'own=1; c=3']);
});

test('Retry-After is obeyed, and a call that may have run is not repeated', async ({ box }) => {
  const refusals = [];
  let calls = 0;
  const client = await inFrontOfMock(box, ({ response, reply }) => {
    calls++;
    const [status, wait] = refusals.shift() ?? [];
    if (status) response.writeHead(status, { 'retry-after': wait }).end();
    else response.writeHead(200, JSON_TYPE).end(reply('done'));
  });
  refusals.push([429, '1']);
  expect([await client.ok('up_act'), calls]).toEqual(['done', 2]);
  refusals.push([503, '0']);
  expect([await client.fails('up_act'), calls]).toEqual([expect.stringContaining('HTTP 503'), 3]);
  refusals.push([429, new Date(Date.now() + 600_000).toUTCString()]);
  for (let tries = 0; tries < 2; tries++) expect(await client.fails('up_act')).toMatch(/429.*Try again in [56]\d\d s/);
  expect(calls).toBe(4);
});

test('a quiet call is kept alive, as a stream or as JSON', { timeout: 60_000 }, async ({ box }) => {
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const up = await box.mockServer(
    mcpServer(({ response, reply }) => finished.then(() => response.writeHead(200, JSON_TYPE).end(reply('done')))),
  );
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: { url: up } } }));
  const [legacy, modern] = await Promise.all(['legacy', 'modern'].map((kind) => overHttp(box, url, { kind })));
  const calls = [legacy.ok('up_act'), modern.ok('up_act')];
  await sleep(500);
  const post = (accept) =>
    fetch(`${url}/mcp`, {
      method: 'POST',
      headers: { ...JSON_TYPE, accept, 'mcp-session-id': legacy.transport.sessionId },
      body: JSON.stringify({ jsonrpc: '2.0', id: accept, method: 'tools/call', params: { name: 'up_act' } }),
    });
  const [stream, json] = await Promise.all([post('application/json, text/event-stream'), post('application/json')]);
  finish();
  expect(await stream.text()).toMatch(/^:\n\n.*data: .*done/s);
  expect((await json.json()).result.content[0].text).toBe('done');
  expect(await Promise.all(calls)).toEqual(['done', 'done']);
});
