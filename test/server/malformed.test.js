import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect } from 'vitest';
import { overStdio, serveHttp } from '../support/clients.js';
import { BIN, test } from '../support/scratch.js';
import { call, enveloped, hello, http, MODERN, openSession, rpc, UPSTREAM } from './wire.js';

const CONFIG = { echo: true, mcpServers: { up: UPSTREAM } };
const INTERNAL_ERROR = -32603;
const junk = fc.jsonValue({ maxDepth: 2 });

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

function withValueAt(value, [key, ...rest], replacement) {
  const changed = rest.length > 0 ? withValueAt(value[key], rest, replacement) : replacement;
  return Array.isArray(value) ? value.with(key, changed) : { ...value, [key]: changed };
}

/** One of `samples`, with a value replaced or left out at any depth. */
const damaged = (samples) =>
  fc
    .constantFrom(...samples.flatMap((sample) => pathsIn(sample).map((path) => [sample, path])))
    .chain(([sample, path]) => fc.option(junk, { nil: undefined }).map((value) => withValueAt(sample, path, value)));

const retry = { inputResponses: { a: { action: 'accept' } }, requestState: 'x' };
const VALID = [
  hello({ roots: {}, elicitation: { form: {} } }),
  call(1, 'echo', { message: 'hi' }, { progressToken: 1, traceparent: 'x' }),
  rpc(2, 'tools/call', { name: 'up_rich', arguments: {}, ...retry }),
  rpc(3, 'tools/list', { cursor: 'x' }),
  rpc(4, 'prompts/get', { name: 'p', arguments: { a: 'b' } }),
  rpc(5, 'resources/read', { uri: 'file:///x' }),
  rpc(6, 'resources/subscribe', { uri: 'file:///x' }),
  rpc(7, 'completion/complete', { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'a', value: '' } }),
  rpc(8, 'logging/setLevel', { level: 'info' }),
  rpc(9, 'subscriptions/listen', { notifications: { resourceSubscriptions: ['file:///x'] } }),
  rpc(undefined, 'notifications/cancelled', { requestId: 1 }),
  { jsonrpc: '2.0', id: 1, result: { roots: [] } },
  { jsonrpc: '2.0', id: 1, error: { code: 1, message: 'no' } },
];
const message = damaged([...VALID, ...VALID.map((valid) => enveloped(valid))]);
const whole = fc
  .oneof({ arbitrary: message, weight: 8 }, fc.array(message, { maxLength: 3 }), junk)
  .map(JSON.stringify);
const cutShort = fc.tuple(whole, fc.nat(80)).map(([json, length]) => json.slice(0, length));
const texts = fc.oneof({ arbitrary: whole, weight: 8 }, cutShort, fc.string());

test('on stdio, the call after any malformed message works', async ({ box }) => {
  const child = box.node([BIN, ...box.config(CONFIG)]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function survives(text) {
    child.stdin.write(`${text}\n${JSON.stringify(call('next', 'echo', { message: text }))}\n`);
    for (;;) {
      const reply = JSON.parse((await lines.next()).value);
      for (const one of [reply].flat()) expect(one.error?.code, one.error?.message).not.toBe(INTERNAL_ERROR);
      if (reply.id === 'next') return void expect(reply.result.content[0].text).toBe(text);
    }
  }
  await fc.assert(fc.asyncProperty(texts, survives), { seed: 1, numRuns: 3000 });
  expect(child.log).toBe('');
});

test('on HTTP, the call after any malformed body works', async ({ box }) => {
  const { url, child } = await serveHttp(box, box.config(CONFIG));
  const post = await openSession(url);
  const senders = {
    session: post,
    rest: (body) => http(`${url}/tools/call`, { body }),
    modern(body) {
      const [method, name] = [/"method":"([\w/]*)"/, /"(?:name|uri)":"([\w:/]*)"/].map((form) => form.exec(body)?.[1]);
      const headers = { 'mcp-protocol-version': MODERN, 'mcp-method': method, 'mcp-name': name };
      return http(`${url}/mcp`, { body, headers });
    },
  };
  async function survives(sender, text) {
    const { status, json } = await senders[sender](text);
    expect(status).toBeLessThan(500);
    expect(json?.error?.code).not.toBe(INTERNAL_ERROR);
    expect((await post(call(1, 'echo', { message: text }))).json.result.content[0].text).toBe(text);
  }
  await fc.assert(fc.asyncProperty(fc.constantFrom(...Object.keys(senders)), texts, survives), {
    seed: 1,
    numRuns: 1500,
  });
  expect(child.log).not.toContain('warning');
});

test('the call after a reload of any damaged config works', async ({ box }) => {
  const rest = {
    roots: [{ path: box.dir, readOnly: true }],
    commands: { git: { timeoutMs: 1000 } },
    mcpServers: { up: { ...UPSTREAM, enabled: false, env: { A: 'b' } } },
    profiles: { other: { allow: ['git_*'], rateLimit: { calls: 1, seconds: 1 }, roots: ['.'] } },
    clients: { ci: { token: 'a-token-that-is-long-enough', profile: 'other' } },
    http: { port: 1, console: false, allowedOrigins: ['http://localhost:1'] },
    audit: { maxBytes: 1e6, keep: 1 },
    drainMs: 1,
  };
  const client = await overStdio(box, box.config({ echo: true }));
  async function survives(config, isCut) {
    const logged = client.log.length;
    box.config(JSON.stringify({ ...config, echo: true }).slice(0, isCut ? -9 : undefined));
    process.kill(client.transport.pid, 'SIGHUP');
    await expect.poll(() => client.log.slice(logged), { interval: 2 }).toMatch(/reloaded/i);
    expect(client.log.slice(logged)).not.toMatch(/TypeError|Cannot read|is not a function/);
    expect(await client.ok('echo', { message: 'still here' })).toBe('still here');
  }
  await fc.assert(fc.asyncProperty(damaged([rest]), fc.boolean(), survives), { seed: 1, numRuns: 200 });
});
