// The toolpier under test: what it holds, and the failures that can be injected. It reads /proc, so it needs Linux.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, inProject } from '../../test/support/box.js';
import { freePort } from '../../test/support/processes.js';
import { PERSONAL } from './callers.mjs';

const TIMEOUT_MS = 1500;
export const SERVERS = ['legacy', 'modern', 'lazy'];

export async function startPier(box, pick, callers) {
  const versions = Object.fromEntries(SERVERS.map((name) => [name, 0]));
  const entry = (name) => ({
    command: process.execPath,
    args: [inProject('bench/soak/upstream.mjs'), box.path('ledger'), name],
    env: { VERSION: String(versions[name]) },
    timeoutMs: TIMEOUT_MS,
    ...(name === 'lazy' && { lazy: true, idleMs: 1000 }),
  });
  const configure = () =>
    box.config({
      clients: callers.clients,
      mcpServers: { ...Object.fromEntries(SERVERS.map((name) => [name, entry(name)])), [PERSONAL]: callers.entry },
    });
  const port = await freePort();
  const probe = ['--expose-gc', '--import', inProject('bench/soak/heap-probe.mjs')];
  const child = box.node([...probe, BIN, ...configure(), '--http', String(port)]);
  while (!child.log.includes('/mcp')) {
    if (child.exitCode !== null) throw new Error(child.log);
    await sleep(50);
  }
  const children = () =>
    readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);

  function signal(pid, name) {
    if (children().includes(pid)) process.kill(pid, name);
  }

  return {
    child,
    url: `http://127.0.0.1:${port}`,
    async holdings() {
      child.kill('SIGUSR2');
      const [heap] = await once(child.stdout, 'data');
      const descriptors = readdirSync(`/proc/${child.pid}/fd`).length;
      return { processes: children().length, descriptors, heapMB: Math.round(Number(heap) / 1e5) / 10 };
    },
    failures: {
      kill: () => signal(pick(children()), 'SIGKILL'),
      async hang() {
        const pid = pick(children());
        signal(pid, 'SIGSTOP');
        await sleep(TIMEOUT_MS + 200);
        signal(pid, 'SIGCONT');
      },
      reload() {
        versions[pick(SERVERS)]++;
        configure();
      },
    },
  };
}
