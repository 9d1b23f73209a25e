import { setTimeout as sleep } from 'node:timers/promises';
import { onExit } from '../exit-hook.js';

const POLL_MS = 20;

/** Keeps a process group from outliving toolpier. The returned function ends the group. */
export function trackTree(pid: number): (graceMs: number) => Promise<void> {
  const removeExitHook = onExit(() => signalTree(pid, 'SIGKILL'));
  return (graceMs) => endTree(pid, graceMs).finally(removeExitHook);
}

async function endTree(pid: number, graceMs: number): Promise<void> {
  const deadline = Date.now() + graceMs;
  let alive = signalTree(pid, 'SIGTERM');
  while (alive && Date.now() < deadline) {
    await sleep(POLL_MS);
    alive = signalTree(pid, 0);
  }
  if (alive) signalTree(pid, 'SIGKILL');
}

/** Returns false when nothing is left of the tree. */
function signalTree(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(process.platform === 'win32' ? pid : -pid, signal);
  } catch {
    return false;
  }
}
