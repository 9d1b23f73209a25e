import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { PATIENTLY, stdioServer } from '../upstream/support.js';

const lingering = stdioServer('lingering');

/** Holds up the server's requests of one method. */
function hold(box, name) {
  const file = box.write(`hold-${name}`, '');
  return {
    reached: () => expect.poll(() => existsSync(box.path(`held-${name}`)), PATIENTLY).toBe(true),
    release: () => rmSync(file),
  };
}

test('a reply that came while toolpier was paused past the time-out is delivered', async ({ box }) => {
  const calls = hold(box, 'tools-call');
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...lingering, timeoutMs: 1000 } } }));
  const reply = client.ok('up_work');
  await calls.reached();
  process.kill(client.transport.pid, 'SIGSTOP');
  calls.release();
  await sleep(1500);
  process.kill(client.transport.pid, 'SIGCONT');
  expect(await reply).toBe('done');
});

test('a server that was paused with toolpier still has the rest of its time', async ({ box }) => {
  const calls = hold(box, 'tools-call');
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...lingering, timeoutMs: 2900 } } }));
  const reply = client.ok('up_work');
  await calls.reached();
  process.kill(client.transport.pid, 'SIGSTOP');
  await sleep(3000);
  process.kill(client.transport.pid, 'SIGCONT');
  await client.ping();
  calls.release();
  expect(await reply).toBe('done');
});
