import { KeyedQueue } from '../../../system/keyed-queue.js';
import { entryAt } from '../../../system/paths/real-path.js';

// The queue guards files on disk, which all toolpier instances share, so it is deliberately process-wide.
const changes = new KeyedQueue();

/** Runs a change to the file at a real path after the earlier changes to it, through any of its hard links. */
export function inTurn<T>(path: string, signal: AbortSignal, change: () => Promise<T>): Promise<T> {
  const start = (): Promise<T> => {
    signal.throwIfAborted();
    return change();
  };
  return changes.run(path, () => {
    const stats = entryAt(path);
    return stats?.isFile() && stats.nlink > 1 ? changes.run(`inode ${stats.dev} ${stats.ino}`, start) : start();
  });
}
