// What a user gains by moving six real servers behind toolpier with `import`.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, inProject } from '../test/support/box.js';
import { atMost, median, OFFICIAL_FILES, start } from './measure.mjs';

const ROUNDS = 7;
const IDLE_MS = 2000;
const execPath = process.env.TESTED_NODE ?? process.execPath;
const installed = (path) => inProject(`test-full/node_modules/${path}`);

/** None of them uses the network to start or to list its tools. They are run by path, which spares them `npx`. */
const serversFor = (box) => ({
  filesystem: [OFFICIAL_FILES, box.dir],
  memory: [installed('@modelcontextprotocol/server-memory/dist/index.js')],
  thinking: [installed('@modelcontextprotocol/server-sequential-thinking/dist/index.js')],
  everything: [installed('@modelcontextprotocol/server-everything/dist/index.js')],
  playwright: [installed('@playwright/mcp/cli.js')],
  context7: [installed('@upstash/context7-mcp/dist/index.js')],
});

export async function* move(box) {
  const servers = Object.entries(serversFor(box));
  const mcpServers = Object.fromEntries(servers.map(([name, args]) => [name, { command: execPath, args }]));
  box.write('../home/.cursor/mcp.json', { mcpServers });
  const imported = await box.run(['import', 'cursor', '--yes'], { execPath });
  assert.equal(imported.status, 0, imported.stderr);

  const commands = servers.map(([, args]) => args);
  const [moved, direct] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    moved.push(await startAndIdle(box, [[BIN]]));
    direct.push(await startAndIdle(box, commands));
  }
  const expected = servers.flatMap(([name], at) => direct[0].lists[at].map((tool) => `${name}_${tool}`));
  for (const { lists } of moved) {
    const missing = expected.filter((name) => !lists[0].includes(name));
    assert.deepEqual(missing, [], "toolpier's first list is not whole");
  }
  const both = (figure) => [moved, direct].map((rounds) => median(rounds.map((round) => round[figure])));
  const subject = `six real servers (${expected.length} tools) after import, against starting them directly`;
  yield atMost(`Time to the first full list of ${subject}`, 0.25, both('ms'));
  yield atMost('Their idle memory, with every process counted', 0.25, both('megabytes'), 'MB');
}

/** Starts the programs side by side, as a client does. */
async function startAndIdle(box, commands) {
  const began = performance.now();
  const started = await Promise.all(
    commands.map(async (args) => {
      const { child, request } = await start(box, args, { execPath });
      return { child, names: (await request('tools/list')).tools.map(({ name }) => name) };
    }),
  );
  const ms = performance.now() - began;
  await sleep(IDLE_MS);
  const megabytes = residentMegabytes(started.map(({ child }) => child.pid));
  for (const { child } of started) child.kill();
  await Promise.all(started.map(({ child }) => child.exited));
  return { ms, megabytes, lists: started.map(({ names }) => names) };
}

/** Of these processes and all their descendants. */
function residentMegabytes(pids) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const rows = table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set(pids);
  for (const member of tree) for (const [pid, parent] of rows) if (parent === member) tree.add(pid);
  return rows.reduce((sum, [pid, , kilobytes]) => sum + (tree.has(pid) ? kilobytes : 0), 0) / 1024;
}
