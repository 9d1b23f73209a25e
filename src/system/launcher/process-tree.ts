// A program is started in a session of its own, and its tree is that session. A daemon leaves it on purpose.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sleepSync } from '../sleep-sync.js';

const POLL_MS = 20;

/** Sends SIGTERM to these process groups, and SIGKILL to what is left of them after `graceMs`. */
export async function endGroups(groups: readonly number[], graceMs: number): Promise<void> {
  const deadline = Date.now() + graceMs;
  let alive = signalGroups(groups, 'SIGTERM');
  while (alive.length > 0 && Date.now() < deadline) {
    await sleep(POLL_MS);
    alive = signalGroups(alive, 0);
  }
  signalGroups(alive, 'SIGKILL');
}

/** Blocks until a tree has ended by itself, or until the time `deadline`. */
export function awaitTreeSync(leader: number, deadline: number): void {
  while (Date.now() < deadline && signalGroups(groupsIn([leader]), 0).length > 0) sleepSync(POLL_MS);
}

/** Ends whole trees in a process that is about to exit. SIGTERM comes first, so that git removes its own locks. */
export function endTreesSync(leaders: readonly number[], graceMs: number): void {
  if (leaders.length === 0) return;
  const deadline = Date.now() + graceMs;
  let alive = signalGroups(groupsIn(leaders), 'SIGTERM');
  while (alive.length > 0 && Date.now() < deadline) {
    sleepSync(POLL_MS);
    alive = signalGroups(groupsIn(leaders), 0);
  }
  signalGroups(alive, 'SIGKILL');
}

/** Returns the groups that run in these programs' sessions. A program such as `timeout` makes a group of its own. */
export function groupsIn(leaders: readonly number[]): readonly number[] {
  const pids = listedProcesses();
  if (!pids.includes(String(process.pid))) return leaders;
  const groups = new Set<number>();
  for (const pid of pids) {
    const [state, , group, session] = statusFields(pid);
    if (state !== 'Z' && leaders.includes(Number(session))) groups.add(Number(group));
  }
  return [...groups];
}

/** Only Linux lists its processes as files. */
function listedProcesses(): string[] {
  try {
    return process.platform === 'linux' ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  } catch {
    return [];
  }
}

/** Returns the fields that follow a process's name, or none if it has ended. */
function statusFields(pid: string): string[] {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return status.slice(status.lastIndexOf(')') + 2).split(' ', 4);
  } catch {
    return [];
  }
}

/** Returns the groups of which something is left. */
function signalGroups(groups: readonly number[], signal: NodeJS.Signals | 0): number[] {
  return groups.filter((group) => {
    try {
      return process.kill(process.platform === 'win32' ? group : -group, signal);
    } catch {
      return false;
    }
  });
}
