import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { as, clientsWith, restCall } from '../policy/support.js';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { loggingCalls } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';
import { call, hello, http, openSession } from './wire.js';

const [ADA, BO] = [as('ada'), as('bo')];
const HELLO = { message: 'hello' };

function openCall(box, url, headers) {
  const outgoing = request(`${url}/tools/call`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...ADA.headers, ...headers },
  });
  box.afterwards(() => outgoing.destroy());
  return outgoing.on('error', () => {});
}

test('a caller with 2,000 calls in flight gets no more, and another is still served', async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const { url } = await serveHttp(box, box.config({ echo: true, clients: clientsWith(), mcpServers: { up: entry } }));
  const opened = await http(`${url}/mcp`, { body: hello(), ...ADA });
  const headers = { ...ADA.headers, 'mcp-session-id': opened.headers['mcp-session-id'] };
  const batch = Array.from({ length: 2000 }, (_, id) => call(id, 'up_work', { tag: 'x', ms: 600_000 }));
  const flood = http(`${url}/mcp`, { body: batch, headers });
  await expect.poll(() => ran().length).toBe(2000);

  const refused = await restCall(url, 'echo', HELLO, ADA);
  expect([refused.status, await refused.text()]).toEqual([429, expect.stringContaining('2000 of your calls')]);
  expect((await restCall(url, 'up_work', { tag: 'y' }, BO)).status).toBe(200);

  await http(`${url}/mcp`, { method: 'DELETE', headers });
  expect((await flood).json).toHaveLength(2000);
  expect((await restCall(url, 'echo', HELLO, ADA)).status).toBe(200);
});

test('replies that a caller does not read are bounded, at no cost to another', async ({ box }) => {
  box.write('big', `${'x'.repeat(999)}\n`.repeat(30_000));
  const { url } = await serveHttp(box, box.config({ roots: [box.dir], clients: clientsWith() }));
  const read = { name: 'read_text_file', arguments: { path: 'big' } };
  const unread = [];
  for (let count = 0; count < 10; count++)
    unread.push((await once(openCall(box, url).end(JSON.stringify(read)), 'response'))[0]);
  expect(unread.map(({ statusCode }) => statusCode)).toEqual([...Array(8).fill(200), 507, 507]);

  const statusFor = async (caller) => {
    const reply = await restCall(url, read.name, read.arguments, caller);
    await reply.body.cancel();
    return reply.status;
  };
  expect(await statusFor(BO)).toBe(200);
  unread[0].destroy();
  await expect.poll(() => statusFor(ADA)).toBe(200);
});

test('a client that stops reading loses progress, but not its result', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: loggingCalls(box).entry } }));
  const post = await openSession(url);
  const headers = {
    ...post.headers,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const steps = 5000;
  const chatty = JSON.stringify(call(1, 'up_work', { tag: 'done', steps }, { progressToken: 1 }));
  const [unread] = await once(request(`${url}/mcp`, { method: 'POST', headers }).end(chatty), 'response');
  // The upstream answers in order, so by this reply the first call's messages have all been handled.
  await post(call(2, 'up_work', { tag: 'later' }));

  const messages = (await text(unread)).match(/(?<=^data: ).+/gm).map((line) => JSON.parse(line));
  expect(messages[0].method).toBe('notifications/progress');
  expect(messages.length).toBeLessThan(steps / 2);
  expect(messages.at(-1).result.content[0].text).toBe('done');
});

test('bodies that a caller never finishes are bounded, at no cost to another', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ echo: true, clients: clientsWith() }));
  const part = Buffer.alloc(60 << 20, ' ');
  const unfinished = Array.from({ length: 5 }, () => openCall(box, url));
  for (const outgoing of unfinished) outgoing.write(part);
  const [refusal] = await Promise.race(unfinished.map((outgoing) => once(outgoing, 'response')));
  expect(refusal.statusCode).toBe(429);
  expect((await restCall(url, 'echo', { message: 'x'.repeat(30e6) }, BO)).status).toBe(200);
});

describe('a request body', () => {
  const test = sharedSetup(async (box) => {
    const { url } = await serveHttp(box, []);
    return { url };
  });

  test('is refused as soon as it announces a size over the limit', async ({ box, url }) => {
    const announced = openCall(box, url, { 'content-length': 65 << 20 });
    announced.write('{');
    expect((await once(announced, 'response'))[0].statusCode).toBe(413);
  });

  test('is refused with the limit when it is nested too deeply', async ({ url }) => {
    for (const route of ['/mcp', '/tools/call'])
      expect(await http(url + route, { body: '['.repeat(100_000) })).toMatchObject({
        status: 400,
        text: expect.stringContaining('256 levels'),
      });
  });
});
