import { request } from 'node:http';
import { expect } from 'vitest';
import { overHttp, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { everything } from '../support/servers.js';
import { call, http, openSession } from './wire.js';

const SLOW = { name: 's_trigger-long-running-operation', arguments: { duration: 0.6, steps: 3 } };
const serve = async (box) => (await serveHttp(box, box.config({ mcpServers: { s: everything } }))).url;
const idsIn = (text) => [...text.matchAll(/^id: (.*)$/gm)].map(([, id]) => id);

/** Passes requests on, and cuts each POST's stream once its first event has gone through. */
function cuttingProxy(box, url, cuts) {
  return box.mockServer(({ method, headers }, response, body) => {
    const onward = request(`${url}/mcp`, { method, headers: { ...headers, host: new URL(url).host } }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      if (method !== 'POST' || reply.headers['content-type'] !== 'text/event-stream') return reply.pipe(response);
      reply.once('data', (chunk) => {
        cuts.push(method);
        response.end(`${String(chunk).split('\n\n')[0]}\n\n`);
        reply.destroy();
      });
    });
    onward.on('error', () => response.destroy()).end(body);
  });
}

test.for(['sdk1', 'legacy'])(
  'a %s client gets its question and its reply though a proxy cuts the stream',
  async (kind, { box }) => {
    const cuts = [];
    const client = await overHttp(box, await cuttingProxy(box, await serve(box), cuts), {
      kind,
      capabilities: { sampling: {} },
      prepare(client) {
        client.fallbackRequestHandler = async () => ({
          role: 'assistant',
          model: 'm',
          content: { type: 'text', text: 'answered' },
        });
      },
    });
    expect(await client.ok('s_trigger-sampling-request', { prompt: 'hello' })).toContain('answered');
    const options = [{ onprogress() {} }];
    expect(textOf(await client.callTool(SLOW, ...(kind === 'sdk1' ? [undefined, ...options] : options)))).toMatch(
      /completed/,
    );
    expect(cuts).toHaveLength(2);
  },
);

test('only its own session can resume a stream, and an older client gets no event ids', async ({ box }) => {
  const url = await serve(box);
  const [post, other] = [await openSession(url), await openSession(url)];
  const slowCall = call(1, SLOW.name, SLOW.arguments, { progressToken: 1 });
  const ids = idsIn((await post(slowCall, { 'mcp-protocol-version': '2025-11-25' })).text);
  expect(new Set(ids).size).toBe(5);
  const resume = ({ headers }, id) => http(`${url}/mcp`, { headers: { ...headers, 'last-event-id': id } });
  expect((await resume(post, ids[1])).text).toMatch(/"result".*completed/);
  expect((await resume(post, ids.at(-1))).status).toBe(204);
  expect((await resume(other, ids[1])).status).toBe(410);
  expect((await post(slowCall, { 'mcp-protocol-version': '2025-06-18' })).text).toMatch(/^event: message\ndata: \{/);
});
