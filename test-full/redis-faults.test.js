// Needs Debian's redis-server.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { openSharedState } from '../src/system/state/shared-state.js';
import { serveHttp } from '../test/support/clients.js';
import { test } from '../test/support/scratch.js';
import { redisServer } from './cluster.js';

async function serving(box, redis) {
  const { url, child } = await serveHttp(box, box.config({ redis }));
  return { log: () => child.log, readiness: async () => (await fetch(`${url}/readyz`)).status };
}

test('a database number that Redis lacks is an outage until Redis has it', async ({ box }) => {
  const redis = await redisServer(box);
  const { log, readiness } = await serving(box, `${redis.url}/99`);
  for (let count = 0; count < 50; count++) expect(await readiness()).toBe(503);
  expect(log().match(/Redis can.*/g)).toEqual([expect.stringContaining('DB index is out of range')]);
  await redis.stop();
  await redis.start('--databases', 100);
  await expect.poll(readiness).toBe(200);
});

test('a Redis that hangs is logged and dropped, and used again when it answers', async ({ box }) => {
  const redis = await redisServer(box);
  const { log, readiness } = await serving(box, redis.url);
  redis.child.kill('SIGSTOP');
  try {
    await expect.poll(log).toContain('Redis cannot be reached: Command timed out');
  } finally {
    redis.child.kill('SIGCONT');
  }
  await expect.poll(log).toContain('Redis can be reached again');
  await expect.poll(readiness).toBe(200);
});

test('a new cause of an outage is logged', async ({ box }) => {
  const redis = await redisServer(box);
  const { log } = await serving(box, redis.url);
  await redis.stop();
  await expect.poll(log).toContain('ECONNREFUSED');
  await redis.start('--requirepass', 'changed');
  await expect.poll(log).toContain('NOAUTH');
});

test('closing a state ends its connections, and no other', async ({ box }) => {
  const { url } = await redisServer(box);
  const otherClients = () =>
    execFileSync('redis-cli', ['-u', url, 'client', 'list']).toString().trim().split('\n').length - 1;
  const [closed, kept] = await Promise.all([openSharedState(url, console), openSharedState(url, console)]);
  box.afterwards(kept.close);
  closed.cluster.subscribe(() => {});
  await expect.poll(otherClients).toBe(3);
  await closed.close();
  await expect.poll(otherClients).toBe(1);
  expect(await kept.cluster.problem()).toBeUndefined();
});

test('a ticket is taken once', async ({ box }) => {
  const { cluster, close } = await openSharedState((await redisServer(box)).url, console);
  box.afterwards(close);
  await cluster.putTicket('call', { n: 1 }, 60_000);
  expect([await cluster.takeTicket('call'), await cluster.takeTicket('call')]).toEqual([{ n: 1 }, undefined]);
});
