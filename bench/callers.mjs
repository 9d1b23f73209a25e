// What a caller with its own login costs: 1,000 of them, at one remote server of 50 tools. It needs Linux.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { BIN, inProject } from '../test/support/box.js';
import { freePort } from '../test/support/processes.js';
import { followLink, linkIn, personalServer } from '../test/upstream/servers/personal.js';
import { HttpClient } from './http-client.mjs';
import { atMost, shown, under } from './measure.mjs';
import { costsOf, megabytes } from './relay.mjs';

const CALLERS = 1000;
const AT_ONCE = 16;
const tokenOf = (name) => `${name}-has-a-long-enough-token`;

const properties = Object.fromEntries(
  ['text', 'owner', 'project', 'state', 'label', 'cursor'].map((name) => [
    name,
    { type: 'string', description: `The ${name} to look for. Leave it out to match every one.` },
  ]),
);
const tools = Array.from({ length: 50 }, (_, at) => ({
  name: at === 0 ? 'echo' : `tool_${at}`,
  description: `Tool ${at} finds the tickets that match, and returns a page of them. `.repeat(4),
  inputSchema: { type: 'object', properties },
}));

/** Keeps a session and an open stream for each caller, as a server with notifications does. */
function answering(streams) {
  return (user, request, response, body) => {
    if (request.method === 'GET') {
      streams.add(response.on('close', () => streams.delete(response)));
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    }
    const { id, method, params } = JSON.parse(body || '{}');
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      initialize: () => {
        response.setHeader('mcp-session-id', randomUUID());
        const capabilities = { tools: { listChanged: true } };
        return { protocolVersion: '2025-11-25', capabilities, serverInfo: { name: 'bench', version: '1' } };
      },
      'tools/list': () => ({ tools }),
      'tools/call': () => ({ content: [params.arguments.text, user].map((text) => ({ type: 'text', text })) }),
    }[method]?.();
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  };
}

async function serve(box, url, names) {
  const clients = Object.fromEntries(names.map((name) => [name, { token: tokenOf(name) }]));
  const mcpServers = { up: { type: 'http', url, prefix: '', perCaller: true } };
  const config = box.write(`../${names.length}.json`, { clients, mcpServers });
  const port = String(await freePort());
  const probe = ['--expose-gc', '--import', inProject('bench/memory-probe.mjs')];
  const child = box.node([...probe, BIN, '--config', config, '--http', port]);
  while (!child.log.includes('serving')) {
    assert.equal(child.exitCode, null, child.log);
    await Promise.race([once(child.stderr, 'data'), child.exited]);
  }
  const callers = [];
  let turn = 0;

  async function logIn(name) {
    const client = await new HttpClient(`http://127.0.0.1:${port}`, false, {
      authorization: `Bearer ${tokenOf(name)}`,
    }).open();
    const { result } = await client.call('login', {});
    await followLink(linkIn(result.content[0].text), tokenOf(name), name);
    callers.push({ name, client });
    await callAs({ name, client }, 'echo', { text: 'first' });
  }

  const client = { call: (tool, args) => callAs(callers[turn++ % callers.length], tool, args) };
  return { child, client, logIn };
}

async function callAs({ name, client }, tool, args) {
  const reply = await client.call(tool, args);
  assert.equal(reply.result?.content[1]?.text, name, JSON.stringify(reply));
  return reply;
}

async function kilobytesOf({ child }) {
  child.kill('SIGUSR2');
  const [held] = await once(child.stdout, 'data');
  return { held: Number(held) / 1024, resident: megabytes(child, 'VmRSS') * 1024 };
}

export async function* callers(box) {
  const streams = new Set();
  const { url } = await personalServer(box, { answer: answering(streams) });
  const names = Array.from({ length: CALLERS }, (_, at) => `caller${at}`);
  const [many, one] = [await serve(box, url, names), await serve(box, url, ['alone'])];
  await one.logIn('alone');
  const waiting = [...names];
  async function logInAll() {
    while (waiting.length > 0) await many.logIn(waiting.pop());
  }
  await Promise.all(Array.from({ length: AT_ONCE }, logInAll));

  const costs = await costsOf([many, one]);
  assert.equal(streams.size, names.length + 1, 'not all callers are connected');
  const [all, alone] = [await kilobytesOf(many), await kilobytesOf(one)];
  const row = under('Memory held for each of 1,000 callers', 100, (all.held - alone.held) / (CALLERS - 1), 'KB');
  yield { ...row, figures: `${row.figures}; resident, ${shown((all.resident - alone.resident) / (CALLERS - 1))} KB` };
  yield atMost('CPU a call with 1,000 callers, against one', 1.2, costs, 'µs');
}
