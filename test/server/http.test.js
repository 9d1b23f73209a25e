import { describe, expect, vi } from 'vitest';
import { serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { call, enveloped, hello, http, openSession, PROBES, postModern, rpc, UPSTREAM } from './wire.js';

const statusesOf = async (requests) => (await Promise.all(requests)).map(({ status }) => status);

test('unknown fields survive in both protocol versions, in a plain JSON reply', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: UPSTREAM } }));
  for (const post of [await openSession(url), (message) => postModern(url, message)]) {
    await vi.waitFor(async () => {
      const { tools } = (await post(rpc(1, 'tools/list'))).json.result;
      expect(tools).toContainEqual(expect.objectContaining({ name: 'up_rich', 'x-tool': 1 }));
    }, 20_000);
    expect((await post(call(2, 'up_rich'))).json.result).toMatchObject({
      content: [{ type: 'hologram', 'x-block': 1 }],
      'x-result': 2,
      _meta: { 'x/meta': 3 },
    });
  }
});

describe('in a legacy session', () => {
  const test = sharedSetup(async (box) => {
    const { url } = await serveHttp(box, [], PROBES);
    const post = await openSession(url);
    return { url, post };
  });

  test('two running requests may share an id', async ({ post }) => {
    const first = post(call(5, 'wait', { name: 'shared id' }));
    const second = post(call(5, 'open', { name: 'shared id' }));
    expect(textOf((await first).json.result)).toBe('passed shared id');
    expect(textOf((await second).json.result)).toBe('opened shared id');
  });

  test('a notification is accepted with 202', async ({ post }) => {
    expect((await post(rpc(undefined, 'notifications/initialized'))).status).toBe(202);
  });

  test('a request without the session id gets 400', async ({ post }) => {
    expect((await post(rpc(1, 'ping'), { 'mcp-session-id': undefined })).status).toBe(400);
  });

  test('an unknown session id gets 404', async ({ post }) => {
    expect((await post(rpc(1, 'ping'), { 'mcp-session-id': 'stale' })).status).toBe(404);
  });

  test('an unknown protocol version gets 400', async ({ post }) => {
    expect((await post(rpc(1, 'ping'), { 'mcp-protocol-version': '1999-01-01' })).status).toBe(400);
  });

  test('a body that is not JSON gets 400', async ({ post }) => {
    expect((await post('{bad')).status).toBe(400);
  });

  test('a body over the size limit gets 413, whether or not it is chunked', async ({ post }) => {
    const tooLarge = call(1, 'size', { text: 'x'.repeat(2 ** 26) });
    expect(await statusesOf([post(tooLarge), post(tooLarge, { 'transfer-encoding': 'chunked' })])).toEqual([413, 413]);
  });

  test('a GET without the session id gets 405', async ({ url }) => {
    expect((await http(`${url}/mcp`)).status).toBe(405);
  });

  test('a batch gets a reply for each request', async ({ post }) => {
    expect((await post([rpc(1, 'ping'), rpc(2, 'ping')])).json.map(({ id }) => id)).toEqual([1, 2]);
  });

  test('progress and then the result arrive as an event stream', async ({ post }) => {
    await post(call(1, 'open', { name: 'steps' }));
    const streamed = await post(call(1, 'steps', {}, { progressToken: 0 }));
    expect(streamed.text).toMatch(/^event: message\ndata: .*"progressToken":0.*\n\nevent: message\ndata: .*"done"/);
  });

  test('DELETE ends the session and its running calls', async ({ url }) => {
    const post = await openSession(url);
    const started = post(call(5, 'wait', { name: 'started a' }));
    const running = post(call(5, 'hang', { name: 'a' }));
    expect(textOf((await started).json.result)).toBe('passed started a');
    expect((await http(`${url}/mcp`, { method: 'DELETE', headers: post.headers })).status).toBe(200);
    expect(textOf((await running).json.result)).toMatch(/session ended/);
    expect((await post(rpc(1, 'ping'))).status).toBe(404);
  });
});

describe('in protocol version 2026-07-28', () => {
  const test = sharedSetup(async (box) => {
    const { url } = await serveHttp(box, [], PROBES);
    const routed = (headers) => postModern(url, call(1, 'routed', { region: 'é' }), headers);
    const agreeing = { 'mcp-param-region': '=?base64?w6k=?=' };
    return { url, routed, agreeing };
  });

  test('a call whose headers agree with its body is served', async ({ routed, agreeing }) => {
    expect((await routed(agreeing)).json.result).toMatchObject({ resultType: 'complete', content: [{ text: 'é' }] });
  });

  test('a header that is missing or disagrees with the body is refused', async ({ routed, agreeing }) => {
    for (const header of ['mcp-protocol-version', 'mcp-method', 'mcp-name', 'mcp-param-region']) {
      for (const wrong of [undefined, '2025-11-25', '=?base64?w6k?=']) {
        const { status, json } = await routed({ ...agreeing, [header]: wrong });
        expect([status, json.error.code, json.id], `${header}: ${wrong}`).toEqual([400, -32020, 1]);
      }
    }
  });

  test('an unknown protocol version is refused with the supported ones', async ({ url }) => {
    const future = await http(`${url}/mcp`, { body: enveloped(rpc(1, 'tools/list'), '2099-01-01') });
    expect(future.json.error).toMatchObject({ code: -32022, data: { supported: ['2026-07-28'] } });
  });

  test('ping is an unknown method', async ({ url }) => {
    expect((await postModern(url, rpc(1, 'ping'))).status).toBe(404);
  });

  test('the tool list is marked private and not to be cached', async ({ url }) => {
    expect((await postModern(url, rpc(1, 'tools/list'))).json.result).toMatchObject({
      ttlMs: 0,
      cacheScope: 'private',
    });
  });

  test("a tool sees the caller's _meta without the protocol's own keys", async ({ url }) => {
    const meta = await postModern(url, call(1, 'meta', {}, { progressToken: 1, traceparent: 't' }));
    expect(textOf(meta.json.result)).toBe('{"traceparent":"t"}');
  });
});

describe('on every route', () => {
  const test = sharedSetup(async (box) => {
    const { url } = await serveHttp(box, box.config({ echo: true, http: { allowedOrigins: ['https://App.test/'] } }));
    const { port } = new URL(url);
    const everyRoute = (headers) =>
      statusesOf([
        http(`${url}/mcp`, { body: hello(), headers }),
        http(`${url}/tools/call`, { body: { name: 'echo', arguments: { message: 'x' } }, headers }),
        http(`${url}/tools/list`, { headers }),
        http(`${url}/mcp`, { method: 'OPTIONS', headers }),
        http(`${url}/nothing`, { headers }),
      ]);
    return { url, port, everyRoute };
  });

  test('a foreign Host or Origin gets 403', async ({ port, everyRoute }) => {
    const foreignOrigins = [
      'null',
      'http://app.test',
      'https://app.test:8443',
      'http://localhost:1',
      `https://localhost:${port}`,
    ];
    for (const headers of [{ host: `other.test:${port}` }, ...foreignOrigins.map((origin) => ({ origin }))]) {
      expect(await everyRoute(headers), JSON.stringify(headers)).toEqual([403, 403, 403, 403, 403]);
    }
  });

  test('a local Host, an allowed Origin and JSON in any spelling are accepted', async ({ url, port, everyRoute }) => {
    for (const headers of [
      { host: `LocalHost:${port}` },
      { origin: url },
      { origin: 'https://app.test' },
      { 'content-type': 'Application/JSON; charset=utf-8' },
    ]) {
      expect(await everyRoute(headers), JSON.stringify(headers)).toEqual([200, 200, 200, 204, 404]);
    }
  });

  test('a POST whose content type is not JSON gets 415', async ({ everyRoute }) => {
    for (const type of [undefined, 'text/plain; application/json']) {
      expect(await everyRoute({ 'content-type': type })).toEqual([415, 415, 200, 204, 404]);
    }
  });

  test('a preflight from an allowed origin gets the CORS headers', async ({ url }) => {
    const headers = { origin: 'https://app.test', 'access-control-request-headers': 'content-type,mcp-param-x' };
    expect((await http(`${url}/mcp`, { method: 'OPTIONS', headers })).headers).toMatchObject({
      'access-control-allow-origin': 'https://app.test',
      'access-control-allow-headers': 'content-type,mcp-param-x',
      'access-control-allow-methods': 'POST, GET, DELETE',
      'access-control-expose-headers': 'mcp-session-id, www-authenticate',
    });
  });
});

test('toolpier refuses to start on a port that is in use', async ({ box }) => {
  const { port } = new URL(await box.mockServer(() => {}));
  const taken = await box.run(['serve', '--http', port]);
  expect(taken.status).toBe(1);
  expect(taken.stderr).toMatch(new RegExp(`^toolpier: .*Port ${port} .* already in use.*\n$`));
});

test('toolpier refuses to start with settings that would open it to anyone', async ({ box }) => {
  for (const [settings, reason] of [
    [{ host: '0.0.0.0' }, /"clients" or "oauth"/],
    [{ allowedHosts: ['tools.test'] }, /"clients" or "oauth"/],
    [{ allowedOrigins: ['*'] }, /allowedOrigins/],
  ]) {
    const { status, stderr } = await box.run(['serve', ...box.config({ http: { port: 0, ...settings } }), '--http']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  }
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} ends open streams and exits with 0`, async ({ box }) => {
    const { url, child } = await serveHttp(box, ['serve']);
    const stream = await fetch(`${url}/mcp`, { headers: (await openSession(url)).headers });
    child.kill(signal);
    expect([stream.status, await stream.text(), await child.exited]).toEqual([200, '', 0]);
  });
}

test('calls that are running when toolpier stops get an error that says so', async ({ box }) => {
  const { url, child } = await serveHttp(box, [], PROBES);
  const post = await openSession(url);
  const calls = [
    post(call(1, 'hang', { name: 'legacy' })),
    postModern(url, call(1, 'hang', { name: 'modern' })),
    http(`${url}/tools/call`, { body: { name: 'hang', arguments: { name: 'rest' } } }),
  ];
  for (const name of ['legacy', 'modern', 'rest']) await post(call(2, 'wait', { name: `started ${name}` }));
  child.kill();
  for (const { text } of await Promise.all(calls)) expect(text).toMatch(/stopped before the call ended/);
  expect([await statusesOf(calls), await child.exited]).toEqual([[200, 200, 502], 0]);
});
