import { expect } from 'vitest';
import { textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { inFrontOf, lists, PATIENTLY, stdioServer } from './support.js';

const unruly = (box, entry, options) =>
  inFrontOf(box, { up: { ...stdioServer('unruly'), ...entry } }, ['up_hang'], options);

const mirror = (client, reply) => client.raw('tools/call', { name: 'up_mirror', arguments: { reply } });

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('odd tools harm only themselves', async ({ box }) => {
  const client = await unruly(box);
  const { tools } = await client.raw('tools/list', {});
  expect(tools.filter((tool) => /sloppy|deep/.test(tool.name))).toMatchObject([{ name: 'up_sloppy', 'x-vendor': 1 }]);
  expect(client.log).toContain('left out 3 of its tools');
});

test('a changed list is followed', async ({ box }) => {
  const client = await unruly(box);
  await client.ok('up_grow');
  await lists(client, 'up_grown');
});

test('a result passes whole', async ({ box }) => {
  const client = await unruly(box);
  const result = { content: [{ type: 'hologram', depth: 3 }], structuredContent: { n: 1 }, _meta: { k: 1 }, extra: [] };
  expect(await mirror(client, { result })).toEqual(result);
});

test('null content becomes an empty list', async ({ box }) => {
  const client = await unruly(box);
  expect(await mirror(client, { result: { content: null } })).toEqual({ content: [] });
});

test('an error keeps its code, message and data', async ({ box }) => {
  const client = await unruly(box);
  const error = { code: -32050, message: 'no luck', data: { retry: false } };
  await expect(mirror(client, { error })).rejects.toMatchObject(error);
});

test('the _meta of a call reaches the server', async ({ box }) => {
  const client = await unruly(box);
  const seen = await client.raw('tools/call', { name: 'up_meta', _meta: { 'example.test/trace': 'a' } });
  expect(JSON.parse(textOf(seen))).toMatchObject({ 'example.test/trace': 'a' });
});

test('a reply past the limit fails that call alone', async ({ box }) => {
  const client = await unruly(box);
  expect(await client.fails('up_fill', { bytes: 65 << 20 })).toContain('64 MiB');
  expect((await client.ok('up_fill', { bytes: 2e6 })) === 'é'.repeat(1e6)).toBe(true);
});

test('progress finds its own call', async ({ box }) => {
  const client = await unruly(box, { timeoutMs: 2000 });
  const labelsSeen = async (label) => {
    const labels = new Set();
    const onprogress = ({ message }) => labels.add(message);
    await client.callTool({ name: 'up_count', arguments: { to: 3, label } }, { onprogress });
    return [...labels];
  };
  expect(await Promise.all([labelsSeen('a'), labelsSeen('b')])).toEqual([['a'], ['b']]);
});

test('a time-out cancels a silent call, but not one that reports progress', async ({ box }) => {
  const client = await unruly(box, { timeoutMs: 2000 });
  const [long, hung] = await Promise.all([client.ok('up_count', { to: 30, label: 'done' }), client.fails('up_hang')]);
  expect([long, hung]).toEqual(['done', expect.stringMatching(/"up".*timed out after 2000 ms/)]);
  expect(await client.ok('up_cancelled')).toBe('1');
});

test('a server gets its own variables, and no others', async ({ box }) => {
  const client = await unruly(box, { env: { API_KEY: 'key-of-its-own' } }, { env: { OTHER: 'not for it' } });
  const variables = JSON.parse(await client.ok('up_variables'));
  expect([variables.API_KEY, variables.OTHER]).toEqual(['key-of-its-own', undefined]);
});

test('a crash is explained without secrets, and leaves no process', async ({ box }) => {
  const client = await unruly(box, { env: { API_KEY: 'key-of-its-own' } });
  const orphan = Number(await client.ok('up_spawn'));
  expect(await client.fails('up_crash')).toMatch(/"up" is unavailable.*exit code 3.*\ncannot go on with \[hidden\]/);
  await expect.poll(() => isRunning(orphan), PATIENTLY).toBe(false);
  expect(client.log).not.toContain('key-of-its-own');

  await expect.poll(() => client.ok('up_cancelled'), PATIENTLY).toBe('0');
});

test('stopping leaves no process', async ({ box }) => {
  const client = await unruly(box);
  const grandchild = Number(await client.ok('up_spawn'));
  await client.close();
  await expect.poll(() => isRunning(grandchild), PATIENTLY).toBe(false);
});
