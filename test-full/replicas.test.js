// Needs Debian's redis-server and nginx.
import { expect } from 'vitest';
import { approvalIn, as, restCall } from '../test/policy/support.js';
import { UPSTREAM } from '../test/server/wire.js';
import { overHttp } from '../test/support/clients.js';
import { inProject, test } from '../test/support/scratch.js';
import { loggingCalls } from '../test/support/servers.js';
import { protectedServer } from '../test/upstream/servers/protected.js';
import { lists, logIn, stdioServer } from '../test/upstream/support.js';
import { cluster } from './cluster.js';

const ADA = as('ada');
const MODERN_ADA = as('ada', { kind: 'modern' });
const HELLO = { message: 'hello' };

const clientsOf = (box, replicas, options = MODERN_ADA) =>
  Promise.all(replicas.map(({ url }) => overHttp(box, url, options)));

async function callsServedBy({ url }) {
  const metrics = await (await fetch(`${url}/metrics`, ADA)).text();
  return Number(/^toolpier_calls_total\{.*outcome="ok"\} (\d+)/m.exec(metrics)?.[1] ?? 0);
}

test('a rate limit holds across both replicas, for each caller', async ({ box }) => {
  const { url, replicas } = await cluster(box, { profiles: { default: { rateLimit: { calls: 10, seconds: 600 } } } });
  const statuses = [];
  for (let count = 0; count < 14; count++) statuses.push((await restCall(url, 'echo', HELLO, ADA)).status);
  expect(statuses).toEqual([...Array(10).fill(200), ...Array(4).fill(429)]);
  expect(await Promise.all(replicas.map(callsServedBy))).toEqual([5, 5]);
  expect((await restCall(url, 'echo', HELLO, as('bo'))).status).toBe(200);
});

test('an approval given on one replica is honoured once on the other', async ({ box }) => {
  const { url, replicas } = await cluster(box, { profiles: { default: { ask: ['echo'] } } });
  const [first, second] = await clientsOf(box, replicas);
  const approve = async () =>
    expect(await replicas[0].run(['approve', approvalIn(await first.fails('echo', HELLO)), '--yes'])).toMatchObject({
      status: 0,
    });
  await approve();
  expect(await second.ok('echo', HELLO)).toBe('hello');
  await second.fails('echo', HELLO);

  await approve();
  const racing = await Promise.all(Array.from({ length: 12 }, () => restCall(url, 'echo', HELLO, ADA)));
  expect(racing.filter(({ ok }) => ok)).toHaveLength(1);
});

test('a rolling restart under load loses no call, and repeats none', async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const { url, replicas } = await cluster(box, { mcpServers: { up: entry } });
  const modern = await overHttp(box, url, MODERN_ADA);
  const overRest = async (name, args) => {
    const reply = await restCall(url, name, args, ADA);
    return reply.ok ? (await reply.json()).content[0].text : `${reply.status} ${await reply.text()}`;
  };
  const [sent, wrong] = [[], []];
  let isOver = false;
  async function keepCalling(call) {
    while (!isOver) {
      const tag = `call ${sent.length}`;
      const answer = await call('up_work', { tag, ms: (sent.push(tag) % 5) * 100 }).catch(String);
      if (answer !== tag) wrong.push(answer);
    }
  }
  const load = Array.from({ length: 16 }, (_, at) => keepCalling(at % 2 ? overRest : modern.ok));
  for (const replica of [...replicas, replicas[0]]) {
    await expect.poll(() => callsServedBy(replica)).toBeGreaterThan(20);
    replica.child.kill();
    expect(await replica.child.exited).toBe(0);
    const gap = sent.length;
    await expect.poll(() => sent.length).toBeGreaterThan(gap + 150);
    await replica.start();
    await expect.poll(() => callsServedBy(replica)).toBeGreaterThan(20);
  }
  isOver = true;
  await Promise.all(load);
  expect(wrong).toEqual([]);
  expect(ran().sort()).toEqual(sent.sort());
});

test('a call whose replica dies fails, and is not sent to the other', async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const { url, replicas } = await cluster(box, { mcpServers: { up: entry } });
  const calls = ['a', 'b'].map((tag) => restCall(url, 'up_work', { tag, ms: 3000 }, ADA));
  await expect.poll(ran).toHaveLength(2);
  replicas[0].child.kill('SIGKILL');
  expect((await Promise.all(calls)).map(({ status }) => status).sort()).toEqual([200, 502]);
  expect(ran()).toHaveLength(2);
});

test('a legacy client keeps its session through the balancer', async ({ box }) => {
  const { url, replicas } = await cluster(box, {});
  const client = await overHttp(box, url, ADA);
  for (let count = 0; count < 6; count++) await client.ok('echo', HELLO);
  expect((await Promise.all(replicas.map(callsServedBy))).sort()).toEqual([0, 6]);
});

test('without Redis, approvals are refused and /readyz says so, until it is back', async ({ box }) => {
  const profiles = { default: { ask: ['write_file'], rateLimit: { calls: 100, seconds: 600 } } };
  const { replicas, redis } = await cluster(box, { roots: [box.dir], profiles });
  const [client] = await clientsOf(box, replicas);
  const willing = await overHttp(box, replicas[0].url, {
    ...ADA,
    capabilities: { elicitation: { form: {} } },
    prepare: (one) => one.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} })),
  });
  const write = { path: 'x', content: 'x' };
  const readiness = () => fetch(`${replicas[0].url}/readyz`).then(async (reply) => [reply.status, await reply.text()]);

  await redis.stop();
  await expect.poll(readiness).toEqual([503, expect.stringContaining('Redis cannot be reached')]);
  for (const one of [client, willing]) expect(await one.fails('write_file', write)).toContain('Redis');
  expect(await client.ok('echo', HELLO)).toBe('hello');
  expect((await fetch(`${replicas[0].url}/healthz`)).status).toBe(200);

  await redis.start();
  await expect.poll(readiness).toEqual([200, 'ready\n']);
  expect(await client.fails('write_file', write)).toContain('toolpier approve');
  await willing.ok('write_file', write);
});

test('output that one replica cut is read on the other, by its caller alone', async ({ box }) => {
  const { replicas } = await cluster(box, { profiles: { default: { outputChars: 400_000 } } });
  const [first, second] = await clientsOf(box, replicas);
  const [, stranger] = await clientsOf(box, replicas, as('bo', { kind: 'modern' }));
  const start = await first.ok('echo', { message: `a${'😀'.repeat(300_000)}the end` });
  const rest = JSON.parse(/\{"id".*?\}/.exec(start.slice(-500))[0]);
  expect(await second.ok('read_output', rest)).toMatch(/^(😀)+the end/u);
  expect(await stranger.fails('read_output', rest)).toContain('No output is stored');
});

test('a tool that is trusted on one replica is served by the other', async ({ box }) => {
  const { replicas } = await cluster(box, { mcpServers: { up: { ...stdioServer('unruly'), pin: true } } });
  const [, second] = await clientsOf(box, replicas);
  await second.ok('up_grow');
  await expect.poll(() => replicas[1].child.log).toContain('added');
  expect(await second.names()).not.toContain('up_grown');
  expect((await replicas[0].run(['trust', 'up', '--yes'])).stdout).toContain('"grown"');
  await lists(second, 'up_grown');
});

test("a client of one replica hears of a change to the other's list", async ({ box }) => {
  const { replicas } = await cluster(box, { mcpServers: { up: UPSTREAM } });
  const [first, second] = await clientsOf(box, replicas);
  await Promise.all([first, second].map((client) => lists(client, 'up_grow')));
  let heard = 0;
  first.setNotificationHandler('notifications/tools/list_changed', () => heard++);
  await first.listen({ toolsListChanged: true });
  const before = heard;
  await second.ok('up_grow');
  await expect.poll(() => heard).toBeGreaterThan(before);
});

test('one login serves both replicas, and they refresh its token once', async ({ box }) => {
  const server = await protectedServer(box);
  const { replicas } = await cluster(box, { mcpServers: { up: { url: server.url } } });
  const clients = await clientsOf(box, replicas);
  await logIn(box, replicas[0].args, { env: replicas[0].env });
  for (const client of clients) await lists(client, 'up_run');
  server.access.clear();
  await Promise.all([...clients, ...clients].map((client) => client.ok('up_run')));
  expect([server.runs, server.grants]).toEqual([4, ['authorization_code', 'refresh_token']]);
});

test('an approval in Redis tells two large numbers apart', async ({ box }) => {
  const a = { command: process.execPath, args: [inProject('test/fixtures/exact-numbers.mjs')], pin: true };
  const { replicas } = await cluster(box, { mcpServers: { a }, profiles: { default: { ask: ['a_echo'] } } });
  const [first, second] = replicas;
  const [row, nextRow] = ['1234567890123456789', '1234567890123456790'];
  async function call({ url }, digits) {
    const headers = { ...ADA.headers, 'content-type': 'application/json' };
    const body = `{"name":"a_echo","arguments":{"row":${digits}}}`;
    return (await fetch(`${url}/tools/call`, { method: 'POST', headers, body })).text();
  }
  const { stdout, stderr } = await second.run(['approve', approvalIn(await call(first, row)), '--yes']);
  expect(stdout + stderr).toContain(row);
  expect(await call(second, nextRow)).toContain('toolpier approve');
  expect(await call(second, row)).toContain(`row\\":${row}`);
});
