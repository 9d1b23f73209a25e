import { KeyedQueue } from '../../../system/keyed-queue.js';
import { entryAt } from '../../../system/paths/real-path.js';

// One queue for the process, so that it also holds across a reload of the config.
const changes = new KeyedQueue();

/** Runs a change to the file at a real path after those asked for earlier, under any of its names. */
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
