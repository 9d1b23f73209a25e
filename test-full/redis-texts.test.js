// Needs Debian's redis-server.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { Spool } from '../src/system/spool.js';
import { openSharedState } from '../src/system/state/shared-state.js';
import { test } from '../test/support/scratch.js';
import { redisServer } from './cluster.js';

const LIMITS = { ttlMs: 600_000, ofOneCaller: { entries: 2, size: 10 }, inAll: { entries: 4, size: 15 } };

async function texts(box) {
  const { url } = await redisServer(box);
  const { cluster, close } = await openSharedState(url, console);
  box.afterwards(close);
  const cli = (args, input) => execFileSync('redis-cli', ['-u', url, ...args], { input, encoding: 'utf8' }).trim();
  function keep(owner, key, content = 'x', limits = LIMITS) {
    const text = new Spool();
    text.write(content);
    return cluster.keepText(key, owner, text, limits);
  }
  async function fetch(owner, key) {
    const sink = new Spool();
    return (await cluster.fetchText(key, owner, sink)) ? sink.read(0, sink.length) : undefined;
  }
  const keys = () => cli(['keys', 'toolpier:output:*']).replaceAll('toolpier:output:', '').split('\n').sort();
  return { cluster, cli, keep, fetch, keys };
}

test("a caller's least recently read text goes first, and never another's", async ({ box }) => {
  const { cluster, keep, fetch, keys } = await texts(box);
  await keep('ada', 'a', 'hers');
  for (const key of ['b1', 'b2']) await keep('bo', key);
  await cluster.renewText('b1', 'bo', { length: 1 }, LIMITS.ttlMs);
  await keep('bo', 'b3');
  expect([keys(), await fetch('ada', 'a'), await fetch('bo', 'a')]).toEqual([['a', 'b1', 'b3'], 'hers', undefined]);
});

test("the length of one caller's texts, and of all, is bounded", async ({ box }) => {
  const { keep, keys } = await texts(box);
  for (const key of ['a1', 'a2']) await keep('ada', key, 'x'.repeat(9));
  await keep('bo', 'too-long', 'x'.repeat(7));
  await keep('bo', 'fits', 'x'.repeat(6));
  expect(keys()).toEqual(['a2', 'fits']);
});

test('texts that have expired leave their room to others', async ({ box }) => {
  const { keep, keys } = await texts(box);
  await keep('ada', 'brief', 'x'.repeat(10), { ...LIMITS, ttlMs: 500 });
  await keep('cy', 'lasting');
  await expect.poll(keys).toEqual(['lasting']);
  await keep('bo', 'later', 'x'.repeat(10));
  expect(keys()).toEqual(['lasting', 'later']);
});

test('a text in the form of the release a1235a7 opens, and reading it renews it', async ({ box }) => {
  const { cluster, cli, fetch } = await texts(box);
  const name = 'toolpier:output:old';
  cli(['-x', 'hset', name, '0'], Buffer.from('old 😀', 'utf16le'));
  cli(['hset', name, 'about', JSON.stringify({ owner: 'ada', length: 6, overflowed: false })]);
  cli(['expire', name, '100']);
  await cluster.renewText('old', 'ada', { length: 6 }, LIMITS.ttlMs);
  expect(await fetch('ada', 'old')).toBe('old 😀');
  expect(Number(cli(['ttl', name]))).toBeGreaterThan(100);
});
