import { expect, vi } from 'vitest';
import { upstreamSource } from '../../src/sources/upstream/source.js';
import { test } from '../support/scratch.js';
import { testServices } from '../support/services.js';
import { PATIENTLY, sendJson, stdioServer } from './support.js';

const HOST = { changed: () => {}, record: () => {}, soleClient: () => undefined };

const uris = (count) => Array.from({ length: count }, (_, at) => `note://${at}`);

async function started(box, transport) {
  vi.stubEnv('XDG_STATE_HOME', box.path('state'));
  const services = await testServices();
  const source = upstreamSource({ name: 'up', timeoutMs: 60_000, transport }, services);
  box.afterwards(() => source.close().then(() => services.http.close()));
  await source.start(HOST);
  const subscribe = (uri, name = 'ada', listener = () => {}) =>
    source.relay.subscribe(uri, { caller: { name }, signal: new AbortController().signal }, listener);
  return { source, subscribe };
}

/** A server of 2026-07-28 that refuses `note://gone`. `streams` has the URIs of each open stream. */
async function listening(box) {
  const streams = new Map();
  const send = (response, method, params) =>
    response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', method, params })}\n\n`);
  const url = await box.mockServer((_, response, body) => {
    const { id, method, params } = JSON.parse(body);
    const result = { supportedVersions: ['2026-07-28'], capabilities: {} };
    if (method !== 'subscriptions/listen') return sendJson(response, { jsonrpc: '2.0', id, result });
    const wanted = params.notifications.resourceSubscriptions;
    if (wanted.includes('note://gone'))
      return sendJson(response, { jsonrpc: '2.0', id, error: { code: -32602, message: 'It is gone.' } });
    streams.set(response, wanted);
    response.on('close', () => streams.delete(response)).writeHead(200, { 'content-type': 'text/event-stream' });
    send(response, 'notifications/subscriptions/acknowledged', {
      _meta: { 'io.modelcontextprotocol/subscriptionId': id },
    });
  });
  return {
    ...(await started(box, { type: 'http', url, headers: {} })),
    streams,
    watches: (expected) =>
      expect.poll(() => [...streams.values()].flat().sort(), PATIENTLY).toEqual(expected.toSorted()),
    update: (uri) => send([...streams.keys()].at(-1), 'notifications/resources/updated', { uri }),
  };
}

test('many subscriptions are spread over streams of a bounded size', async ({ box }) => {
  const { subscribe, streams, watches } = await listening(box);
  await Promise.all(uris(600).map((uri) => subscribe(uri)));
  await watches(uris(600));
  expect([...streams.values()].map(({ length }) => length).sort()).toEqual([100, 250, 250]);
});

test('a URI is watched until its last subscriber leaves', async ({ box }) => {
  const { subscribe, watches } = await listening(box);
  const ends = await Promise.all([subscribe('note://a'), subscribe('note://b'), subscribe('note://a', 'bo')]);
  ends[0]();
  ends[1]();
  await watches(['note://a']);
  ends[2]();
  await watches([]);
});

test('a URI that is refused costs none that came with it', async ({ box }) => {
  const { subscribe, watches } = await listening(box);
  const outcomes = await Promise.allSettled(['note://a', 'note://gone', 'note://b'].map((uri) => subscribe(uri)));
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  await watches(['note://a', 'note://b']);
});

test('subscriptions are restored after a restart', async ({ box }) => {
  const { source, subscribe, streams, watches } = await listening(box);
  await Promise.all(uris(300).map((uri) => subscribe(uri)));
  streams.clear();
  source.restart();
  await watches(uris(300));
});

test('an update reaches the subscribers of its resource and of those that it is a part of', async ({ box }) => {
  const { subscribe, update } = await listening(box);
  const heard = [];
  for (const uri of ['note://a', 'note://a/', 'note://a/b', 'note://a/bc', 'note://a/bc#d', 'note://a/bc#d/e'])
    await subscribe(uri, 'ada', () => heard.push(uri));
  update('note://a/bc#d');
  await expect.poll(() => heard).toEqual(['note://a', 'note://a/', 'note://a/bc', 'note://a/bc#d']);
});

test('a caller at its limit of subscriptions leaves room for another', async ({ box }) => {
  const { subscribe } = await started(box, { type: 'stdio', ...stdioServer('lingering'), env: {}, cwd: box.dir });
  await Promise.all(uris(10_000).map((uri) => subscribe(uri)));
  await expect(subscribe('note://more')).rejects.toThrow('10000 subscriptions of yours');
  await expect(subscribe('note://more', 'bo')).resolves.toBeTypeOf('function');
});
