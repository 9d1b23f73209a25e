// What a relayed call costs: HTTP in, one upstream, 16 calls in flight. It reads /proc, so it needs Linux.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, inProject } from '../test/support/box.js';
import { freePort } from '../test/support/processes.js';
import { HttpClient } from './http-client.mjs';
import { atMost, median, shown, upstream } from './measure.mjs';

const IN_FLIGHT = 16;
const ROUNDS = 5;
const PEER = inProject('test-full/node_modules/.bin/mcp-proxy');

export const megabytes = ({ pid }, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

export function cpuMicroseconds({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) * 10_000;
}

export async function serve(box, argsFor, isModern) {
  const port = await freePort();
  const child = box.node(argsFor(String(port)));
  child.stdout.resume();
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 200; tries++) {
    const client = await new HttpClient(url, isModern).open().catch(() => undefined);
    if ((await client?.call('echo', { text: 'up' }).catch(() => undefined))?.result) return { child, client, url };
    await sleep(100);
  }
  throw new Error(`${argsFor(port)} did not answer: ${child.log}`);
}

function toolpier(box, tools, isModern) {
  const config = box.write(`../${tools}.json`, { mcpServers: { up: { ...upstream(tools), prefix: '' } } });
  return serve(box, (port) => [BIN, '--config', config, '--http', port], isModern);
}

async function cpuPerCall({ child, client }, ms) {
  const [before, end] = [cpuMicroseconds(child), performance.now() + ms];
  let calls = 0;
  async function keepCalling() {
    while (performance.now() < end) {
      const text = `call ${calls++}`;
      assert.equal((await client.call('echo', { text })).result.content[0].text, text);
    }
  }
  await Promise.all(Array.from({ length: IN_FLIGHT }, keepCalling));
  return (cpuMicroseconds(child) - before) / calls;
}

export async function costsOf(servers) {
  for (const server of servers) await cpuPerCall(server, 4000);
  const rounds = servers.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, server] of servers.entries()) rounds[at].push(await cpuPerCall(server, 1500));
  return rounds.map(median);
}

export function stop(servers) {
  for (const { client } of servers) client.vanish();
  return Promise.all(servers.map(({ child }) => child.kill() && child.exited));
}

export async function* relay(box) {
  const { command, args } = upstream(10);
  for (const [version, isModern] of [
    ['legacy', false],
    ['2026-07-28', true],
  ]) {
    const servers = [
      await toolpier(box, 10, isModern),
      await serve(box, (port) => [inProject('bench/bare-relay.mjs'), port, command, ...args], isModern),
      await serve(box, (port) => [PEER, '--host', '127.0.0.1', '--port', port, '--', command, ...args], isModern),
    ];
    const [ours, bare, peer] = await costsOf(servers);
    const row = atMost(`CPU a call (${version}), against a bare relay`, 2.2, [ours, bare], 'µs');
    yield { ...row, figures: `${row.figures}; mcp-proxy ${shown(peer / bare)} times` };
    yield atMost(
      `Peak memory (${version}), against mcp-proxy`,
      0.6,
      [servers[0], servers[2]].map(({ child }) => megabytes(child, 'VmHWM')),
      'MB',
    );
    await stop(servers);
  }
}

export async function* remote(box) {
  const far = await serve(box, (port) => [inProject('bench/http-upstream.mjs'), port], false);
  const url = `${far.url}/mcp`;
  const config = box.write('../remote.json', { mcpServers: { up: { type: 'http', url, prefix: '' } } });
  const servers = [
    await serve(box, (port) => [BIN, '--config', config, '--http', port], false),
    await serve(box, (port) => [inProject('bench/bare-http-relay.mjs'), port, url], false),
  ];
  yield atMost('CPU a call to an upstream on HTTP, against a bare relay', 2.2, await costsOf(servers), 'µs');
  const peak = megabytes(servers[0].child, 'VmHWM');
  yield {
    measure: 'Peak memory with an upstream on HTTP',
    figures: `${shown(peak)} MB`,
    target: 'at most 140 MB',
    met: peak <= 140,
  };
  await stop([...servers, far]);
}

export async function* scale(box) {
  const servers = [await toolpier(box, 5000, true), await toolpier(box, 10, true)];
  yield atMost('CPU a call with 5,000 tools, against 10', 1.2, await costsOf(servers), 'µs');
  await stop(servers);

  async function passResult(size) {
    const server = await toolpier(box, 10, true);
    const [before, began] = [megabytes(server.child, 'VmRSS'), performance.now()];
    const { result } = await server.client.call('echo', { text: 'x'.repeat(1000), limit: size * 1000 });
    const cost = { ms: performance.now() - began, grown: megabytes(server.child, 'VmHWM') - before };
    assert.equal(result.content[0].text.length, size * 1e6);
    await stop([server]);
    return cost;
  }
  const runs = [[], []];
  for (let round = 0; round < 3; round++)
    for (const [at, size] of [50, 5].entries()) runs[at].push(await passResult(size));
  const of = (key) => runs.map((costs) => median(costs.map((cost) => cost[key])));
  yield atMost('Time for a 50 MB result, against 5 MB', 12, of('ms'));
  yield atMost('Memory that it adds', 12, of('grown'), 'MB');
}
