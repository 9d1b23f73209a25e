// Bounds what a call on a remote mount can cost when the mount stops answering part of the way through.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { ToolError } from '../../core/errors.js';
import { onExit } from '../exit-hook.js';
import { ANSWER_MS, type RemoteMount, remoteMountOf } from '../paths/mounts.js';

// A stuck call keeps one of the four threads that Node.js has for all files.
const CALLS_PER_MOUNT = 2;
export const REMOTE_CALL_MS = 120_000;
const WIND_DOWN_MS = 1000;

const turns = new WeakMap<RemoteMount, LimitFunction>();
let running = 0;

/** Tells whether all work in hand is on local disks, where a synchronous call is safe, and several times faster. */
export const isAllLocal = (): boolean => running === 0;

/** Runs `task`, which works on these real paths. If one is remote, the task is given up when its mount falls silent. */
export function watchingMounts<T>(
  paths: readonly string[],
  signal: AbortSignal,
  limitMs: number,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const mounts = [...new Set(paths.flatMap((path) => remoteMountOf(path) ?? []))];
  if (mounts.length === 0) return task(signal);
  return watched(
    mounts.sort((a, b) => (a.path < b.path ? -1 : 1)),
    signal,
    limitMs,
    task,
  );
}

async function watched<T>(
  mounts: readonly RemoteMount[],
  signal: AbortSignal,
  limitMs: number,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const stopped = AbortSignal.any([signal, stop.signal]);
  const ended = new AbortController();
  const outcome = inTurnOn(mounts, async () => {
    stopped.throwIfAborted();
    running++;
    // An exit waits for every thread, so only a kill gets past a stuck one. A hook added while hooks run comes last.
    const removeExitHook = onExit(() => {
      if (stopped.aborted) onExit(() => process.kill(process.pid, 'SIGKILL'));
    });
    try {
      return await task(stopped);
    } finally {
      running--;
      removeExitHook();
    }
  });
  const giveUp = async (): Promise<never> => {
    const reason = await trouble(mounts, limitMs, AbortSignal.any([signal, ended.signal]));
    stop.abort(reason);
    await sleep(WIND_DOWN_MS, undefined, { signal: ended.signal });
    throw reason;
  };
  try {
    return await Promise.race([outcome, giveUp()]);
  } finally {
    ended.abort();
  }
}

/** Resolves to the reason for giving up. */
async function trouble(mounts: readonly RemoteMount[], limitMs: number, signal: AbortSignal): Promise<unknown> {
  const deadline = performance.now() + limitMs;
  try {
    while (performance.now() < deadline) {
      await sleep(ANSWER_MS, undefined, { signal });
      await Promise.all(mounts.map((mount) => mount.ask()));
    }
  } catch {
    if (signal.aborted) return signal.reason;
  }
  const where = mounts.map(({ path }) => path).join(' and ');
  const advice = 'A change that was under way may still arrive, so look before you repeat it.';
  return new ToolError(`Timed out waiting for the mount at ${where}. ${advice}`, 'unavailable');
}

function inTurnOn<T>([mount, ...others]: readonly RemoteMount[], task: () => Promise<T>): Promise<T> {
  if (!mount) return task();
  const limit = turns.get(mount) ?? pLimit(CALLS_PER_MOUNT);
  turns.set(mount, limit);
  return limit(() => inTurnOn(others, task));
}
