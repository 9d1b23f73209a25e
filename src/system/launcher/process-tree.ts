import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 20;

const liveTrees = new Set<number>();

/** Notes the leader of a process group, so that its tree does not outlive toolpier. */
export function trackTree(pid: number): void {
  if (!process.listeners('exit').includes(killLiveTrees)) process.on('exit', killLiveTrees);
  liveTrees.add(pid);
}

export async function endTree(pid: number, graceMs: number): Promise<void> {
  const deadline = Date.now() + graceMs;
  let alive = signalTree(pid, 'SIGTERM');
  while (alive && Date.now() < deadline) {
    await sleep(POLL_MS);
    alive = signalTree(pid, 0);
  }
  if (alive) signalTree(pid, 'SIGKILL');
  liveTrees.delete(pid);
}

function killLiveTrees(): void {
  for (const pid of liveTrees) signalTree(pid, 'SIGKILL');
}

/** Gives false when nothing is left of the tree. */
function signalTree(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(process.platform === 'win32' ? pid : -pid, signal);
  } catch {
    return false;
  }
}
