import { dirname } from 'node:path';
import { statsOf } from '../../../system/disk/entry.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import { withPathsLocked } from '../../../system/path-lock.js';

// The queue guards files on disk, which all toolpier instances share, so it is deliberately process-wide.
const changes = new KeyedQueue();
// Changes to different paths can need one lock. They wait for it here, which costs less than asking again and again.
const lockTurns = new KeyedQueue();

/**
 * Runs a change to real paths after this process's earlier changes to them. Meanwhile no toolpier changes them, through
 * any hard link, nor what is in them or the folders above.
 */
export function inTurn<T>(paths: readonly string[], signal: AbortSignal, change: () => Promise<T>): Promise<T> {
  return queued(changes, paths, async () => {
    const locks = (await Promise.all(paths.map(locksFor))).flat();
    return queued(lockTurns, locks, () => {
      signal.throwIfAborted();
      return withPathsLocked(locks, signal, change);
    });
  });
}

/** The keys are queued in sorted order, so that two transfers in opposite directions cannot deadlock. */
function queued<T>(queue: KeyedQueue, keys: readonly string[], task: () => Promise<T>): Promise<T> {
  const [first, ...others] = [...new Set(keys)].sort();
  return first === undefined ? task() : queue.run(first, () => queued(queue, others, task));
}

async function locksFor(path: string): Promise<string[]> {
  const stats = await statsOf(path);
  if (stats) return stats.isFile() && stats.nlink > 1 ? [path, `/\0inode ${stats.dev} ${stats.ino}`] : [path];
  // A failed change takes back the folders that it made, so nobody may rely on those until it has ended.
  const parent = dirname(path);
  return parent === path || (await statsOf(parent)) ? [path] : locksFor(parent);
}
