// A minute of stalling is out of an end-to-end test's reach, so the sockets are real and the clock is not.
import { once } from 'node:events';
import { get } from 'node:http';
import { afterEach, expect, vi } from 'vitest';
import { Outbox, STALLED_MS } from '../../src/server/http/outbox.js';
import { test } from '../support/scratch.js';

afterEach(() => vi.useRealTimers());

/** Returns both ends of a response that nobody reads yet. */
async function unreadResponse(box) {
  let sending;
  const url = await box.mockServer((_request, response) => {
    sending = response;
    response.flushHeaders();
  });
  const [reading] = await once(get(url), 'response');
  reading.on('error', () => {});
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  return { sending, reading, outbox: new Outbox(sending) };
}

const nextTurn = () => new Promise(setImmediate);

test('a client that takes nothing for a minute is cut off', async ({ box }) => {
  const { sending, outbox } = await unreadResponse(box);
  outbox.write('x'.repeat(60e6));
  await nextTurn();
  vi.advanceTimersByTime(STALLED_MS - 1);
  expect(sending.destroyed).toBe(false);
  vi.advanceTimersByTime(1);
  expect(sending.destroyed).toBe(true);
});

test('a slow client gets the whole of a reply that takes it minutes', async ({ box }) => {
  const { reading, outbox } = await unreadResponse(box);
  const reply = `a${'😀'.repeat(15e6)}`;
  outbox.write(reply);
  outbox.end();
  let received = '';
  let pauses = 0;
  for await (const chunk of reading.setEncoding('utf8')) {
    received += chunk;
    if (received.length < (pauses + 1) * 7e6) continue;
    pauses++;
    vi.advanceTimersByTime(STALLED_MS - 1);
  }
  expect([pauses, received === reply]).toEqual([4, true]);
});

test('a stream with nothing unread stays open', async ({ box }) => {
  const { sending, outbox } = await unreadResponse(box);
  await new Promise((taken) => outbox.write('event', taken));
  vi.advanceTimersByTime(10 * STALLED_MS);
  expect(sending.destroyed).toBe(false);
});
