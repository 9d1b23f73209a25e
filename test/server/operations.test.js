import { describe, expect } from 'vitest';
import { as, clientsWith, restCall } from '../policy/support.js';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { loggingCalls } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';
import { http } from './wire.js';

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const PARENT = 'b7ad6b7169203331';
const traceparent = `00-${TRACE}-${PARENT}-01`;

test('SIGTERM lets calls finish, runs no new one, and aborts what outlasts drainMs', async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const { url, child } = await serveHttp(box, box.config({ drainMs: 3000, mcpServers: { up: entry } }));
  const [short, long] = [1500, 600_000].map((ms) => restCall(url, 'up_work', { tag: 'early', ms }));
  await expect.poll(ran).toHaveLength(2);
  child.kill();
  await expect.poll(async () => (await http(`${url}/readyz`)).status).toBe(503);
  const late = await restCall(url, 'up_work', { tag: 'late' });
  expect([late.status, await late.text()]).toEqual([503, expect.stringContaining('Nothing was run')]);
  expect([(await short).status, (await long).status, await child.exited]).toEqual([200, 502, 0]);
  expect(ran()).toEqual(['early', 'early']);
});

test('during drainDelayMs toolpier is not ready, but still serves', async ({ box }) => {
  const { url, child } = await serveHttp(box, box.config({ echo: true, http: { drainDelayMs: 600_000 } }));
  child.kill();
  await expect.poll(async () => (await http(`${url}/readyz`)).status).toBe(503);
  expect((await restCall(url, 'echo', { message: 'hello' })).status).toBe(200);
});

test('on stdio too, SIGTERM lets a call finish', async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const client = await overStdio(box, box.config({ mcpServers: { up: entry } }));
  const answer = client.ok('up_work', { tag: 'finished', ms: 700 });
  await expect.poll(ran).toHaveLength(1);
  process.kill(client.transport.pid);
  expect(await answer).toBe('finished');
});

describe('with clients that have tokens', () => {
  const test = sharedSetup(async (box) => {
    const mcpServers = { gone: { command: 'no-such-program' } };
    const { url } = await serveHttp(box, box.config({ echo: true, clients: clientsWith(), mcpServers }));
    for (const name of ['echo', 'echo', 'made-up']) await restCall(url, name, { message: 'hello' }, as('ada'));
    return { url };
  });

  test('the health probes need no token', async ({ url }) => {
    for (const route of ['healthz', 'readyz']) expect((await http(`${url}/${route}`)).status).toBe(200);
  });

  test('/metrics needs a token', async ({ url }) => {
    expect((await http(`${url}/metrics`)).status).toBe(401);
  });

  test('/metrics counts calls and shows which sources are up', async ({ url }) => {
    const { text } = await http(`${url}/metrics`, as('ada'));
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'toolpier_calls_total{source="echo",tool="echo",outcome="ok"} 2',
        'toolpier_call_seconds_count{source="echo"} 2',
        'toolpier_source_up{source="gone"} 0',
        'toolpier_calls_in_flight 0',
      ]),
    );
  });

  test('/metrics leaves out the names of unknown tools', async ({ url }) => {
    expect((await http(`${url}/metrics`, as('ada'))).text).not.toContain('made-up');
  });
});

test("a call's span is below the caller's and above the upstream's, and holds no argument", async ({ box }) => {
  const exports = [];
  const collector = await box.mockServer((request, response, body) => {
    exports.push({ key: request.headers['x-key'], body });
    response.end('{}');
  });
  const tracing = { endpoint: `${collector}/v1/traces`, headers: { 'x-key': 'collector-key' } };
  const { url, child } = await serveHttp(box, box.config({ tracing, mcpServers: { up: loggingCalls(box).entry } }));
  const reply = await restCall(url, 'up_work', { tag: 'private words' }, { headers: { traceparent } });
  const { received } = await reply.json();
  child.kill();
  await child.exited;
  const [{ key, body }] = exports;
  const [span] = JSON.parse(body).resourceSpans[0].scopeSpans[0].spans;
  expect(span).toMatchObject({ name: 'tools/call up_work', traceId: TRACE, parentSpanId: PARENT });
  expect([key, received.traceparent]).toEqual(['collector-key', `00-${TRACE}-${span.spanId}-01`]);
  expect(body).not.toContain('private words');
});

for (const kind of ['legacy', 'modern']) {
  test(`with tracing off, a traceparent (${kind}) goes upstream as it came`, async ({ box }) => {
    const { url } = await serveHttp(box, box.config({ mcpServers: { up: loggingCalls(box).entry } }));
    const client = await overHttp(box, url, { kind, headers: { traceparent } });
    const { received } = await client.callTool({ name: 'up_work', arguments: { tag: 'x' } });
    expect(received.traceparent).toBe(traceparent);
  });
}

test('with logFormat json, each line of stderr is an object', async ({ box }) => {
  const mcpServers = { gone: { command: 'no-such-program' }, unset: { command: '${NOT_SET}' } };
  const { child } = await serveHttp(box, box.config({ logFormat: 'json', mcpServers }));
  await expect.poll(() => child.log).toContain('no-such-program');
  const lines = child.log.trimEnd().split('\n').map(JSON.parse);
  for (const part of ['no-such-program', 'NOT_SET'])
    expect(lines).toContainEqual({ time: expect.any(String), level: 'warn', message: expect.stringContaining(part) });
});

test('a Redis URL that could be misread is refused, without its password', async ({ box }) => {
  for (const rest of [
    ':hunter%zz@',
    ':hunter%ff@',
    ':hunter/2@',
    'me:12#hunter@',
    'me:12?hunter@',
    '127.0.0.1/staging/',
  ]) {
    const { status, stderr } = await box.run(['tools', ...box.config({ redis: `redis://${rest}127.0.0.1` })]);
    expect([status, stderr], rest).toEqual([2, expect.stringMatching(/redis.*%25/)]);
    expect(stderr).not.toContain('hunter');
  }
});
