import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { upstreamSource } from '../../src/sources/upstream/source.js';
import { lineReader } from '../../src/system/line-reader.js';
import { test } from '../support/scratch.js';
import { testServices } from '../support/services.js';
import { sendJson } from './support.js';

const HOST = { changed: () => {}, record: () => {}, soleClient: () => undefined };

async function sourceOf(box, transport, more) {
  vi.stubEnv('XDG_STATE_HOME', box.path('state'));
  const services = await testServices();
  const source = upstreamSource({ name: 'up', timeoutMs: 60_000, trustHints: false, transport, ...more }, services);
  box.afterwards(() => source.close().then(() => services.http.close()));
  return source;
}

async function started(...args) {
  const source = await sourceOf(...args);
  await source.start(HOST);
  return source;
}

const problemOf = async (box, transport) => (await started(box, transport)).status().problem;

const script = (code) => ({ type: 'stdio', command: process.execPath, args: ['-e', code], env: {} });

/** A server of 2026-07-28 that answers each method from `results`. */
function modernServer(box, results) {
  const all = { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: {} }), ...results };
  return box.mockServer((_, response, body) => {
    const { id, method, params } = JSON.parse(body);
    const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...all[method](params) };
    sendJson(response, { jsonrpc: '2.0', id, result });
  });
}

test('hints count only when they are trusted', async ({ box }) => {
  const tools = [{ name: 'look', annotations: { readOnlyHint: true } }, 7, { name: 'wipe' }];
  const url = await modernServer(box, { 'tools/list': () => ({ tools }) });
  const [wary, trusting] = await Promise.all(
    [false, true].map((trustHints) => started(box, { type: 'http', url, headers: {} }, { trustHints })),
  );
  expect(wary.tools().map((tool) => tool.effect)).toEqual(['destructive', 'destructive']);
  expect(trusting.tools().map((tool) => tool.effect)).toEqual(['read', 'destructive']);
});

test('under 2026-07-28 unknown content passes', async ({ box }) => {
  const content = [{ type: 'hologram' }];
  const url = await modernServer(box, {
    'tools/list': () => ({ tools: [{ name: 'look' }] }),
    'tools/call': () => ({ content }),
  });
  const source = await started(box, { type: 'http', url, headers: {} });
  expect(
    (await source.tools()[0].run({}, { caller: { name: 'local' }, signal: new AbortController().signal })).content,
  ).toEqual(content);
});

test('a source that replaces another keeps its connection, and presents it in its own way', async ({ box }) => {
  vi.stubEnv('XDG_STATE_HOME', box.path('state'));
  let lists = 0;
  const url = await modernServer(box, {
    'tools/list': () => ({ tools: [{ name: `kept${++lists}` }, { name: 'hidden' }] }),
  });
  const services = await testServices();
  const settings = { name: 'up', timeoutMs: 60_000, transport: { type: 'http', url, headers: {} } };
  const [old, fresh] = [settings, { ...settings, excludeTools: ['hidden'] }].map((one) =>
    upstreamSource(one, services),
  );
  box.afterwards(() => fresh.close());
  await old.start(HOST);
  await Promise.all([old.close(), fresh.start(HOST)]);
  expect(fresh.tools().map(({ name }) => name)).toEqual(['kept1']);
  expect(fresh.status().state).toBe('ready');
});

test('an endless list is cut off', async ({ box }) => {
  let page = 0;
  const url = await modernServer(box, {
    'tools/list': () => ({ tools: [{ name: `t${++page}` }], nextCursor: `${page}` }),
  });
  expect((await started(box, { type: 'http', url, headers: {} })).tools()).toHaveLength(1000);
});

test('the status quotes the stderr of a process that ended', async ({ box }) => {
  expect(await problemOf(box, script('console.error("needs a licence"); process.exit(4)'))).toMatch(
    /code 4.*\nneeds a licence/,
  );
});

test('the status names each transport that was tried', async ({ box }) => {
  const url = await box.mockServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
  );
  expect(await problemOf(box, { type: 'http-or-rest', url, headers: {} })).toMatch(
    /As Streamable HTTP: .*REST.*not a JSON/,
  );
});

test('the status names a header that HTTP does not allow', async ({ box }) => {
  const url = await box.mockServer((_, response) => response.end());
  expect(await problemOf(box, { type: 'http', url, headers: { 'X-Key': 'a\nb' } })).toMatch(/header "X-Key" holds/);
});

test('the status says that a URL is not valid', async ({ box }) => {
  expect(await problemOf(box, { type: 'http', url: 'example', headers: {} })).toMatch(/"url" is not valid/);
});

test('the status says when a login is missing', async ({ box }) => {
  const url = await box.mockServer((_, response) => response.writeHead(401).end());
  const source = await started(box, { type: 'http', url, headers: {} }, { oauth: { grant: 'authorization_code' } });
  expect(source.status()).toMatchObject({ state: 'down', needsLogin: true });
});

test.for(['http', 'sse', 'rest'])('closing ends a start that hangs, on %s', async (type, { box }) => {
  let request;
  const url = await box.mockServer((incoming) => {
    request = incoming;
  });
  const source = await sourceOf(box, { type, url, headers: {} });
  const starting = source.start(HOST);
  await expect.poll(() => request).toBeDefined();
  await Promise.all([source.close(), starting]);
  await expect.poll(() => request.socket.destroyed).toBe(true);
});

test('lines come out whole however the bytes are split', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme' }).filter((line) => !line.includes('\n')));
  const property = fc.property(lines, fc.integer({ min: 1, max: 40 }), (sent, step) => {
    const got = [];
    const read = lineReader(20, { line: (line) => got.push(line.toString()), overlong: () => got.push(null) });
    const bytes = Buffer.from(sent.map((line) => `${line}\n`).join(''));
    for (let at = 0; at < bytes.length; at += step) read(bytes.subarray(at, at + step));
    expect(got).toEqual(sent.map((line) => (Buffer.byteLength(line) > 20 ? null : line)));
  });
  fc.assert(property, { seed: 1 });
});
