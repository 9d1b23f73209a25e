import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { scriptedServer } from './scripted.js';

const roots = { method: 'roots/list' };

async function imported(box, server) {
  box.write('../home/.cursor/mcp.json', { mcpServers: { up: server.entry } });
  const args = box.config({});
  const { stdout, stderr } = await box.run(['import', 'cursor', '--yes', ...args]);
  return { args, said: stdout + stderr, entry: JSON.parse(box.read('../config.json')).mcpServers.up };
}

test.for([
  ['a plain server', {}],
  ['a server that asks for roots', { asks: roots }],
])('import makes %s lazy, and the first list does not start it', async ([, script], { box }) => {
  const server = scriptedServer(box);
  server.behave(script);
  const { args, entry } = await imported(box, server);
  expect(entry).toMatchObject({ lazy: true, idleMs: false });
  expect(await (await overStdio(box, args, { cwd: box.home })).names()).toContain('up_work');
  expect(server.log()).toEqual(['start']);
});

test.for([
  ["depend on the client's roots", { asks: roots, toolForRoots: 'build' }],
  ['depend on the folder', { quotesFolder: true }],
  ['lists files', { resource: 'file:///notes/today.txt' }],
  ['lists no tool', { tools: [] }],
  ['asks its client a question', { asks: { method: 'sampling/createMessage', params: {} } }],
])('import makes no server lazy of which it says: %s', async ([reason, script], { box }) => {
  const server = scriptedServer(box);
  server.behave(script);
  const { entry, said } = await imported(box, server);
  expect(entry.lazy).toBeUndefined();
  expect(said).toContain(reason);
});
