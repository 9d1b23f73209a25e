import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, ToolError } from '../../../core/errors.js';
import { withLock } from '../../../system/lock.js';
import { hasEntry } from './disk.js';
import type { Location } from './locate.js';

const INDEX_WAIT_MS = 2000;
const POLL_MS = 20;

export const indexLockOf = ({ gitDir }: Location): string => join(gitDir, 'index.lock');

/** Runs `task` while no other toolpier process writes to the repository or to one of its worktrees. */
export async function inTurn<T>(location: Location, signal: AbortSignal, task: () => Promise<T>): Promise<T> {
  let hasBegun = false;
  try {
    return await withLock(join(location.commonDir, 'toolpier'), async () => {
      // An editor locks the index for a moment whenever it looks for changes, and git would fail at once.
      const deadline = Date.now() + INDEX_WAIT_MS;
      while (hasEntry(indexLockOf(location)) && Date.now() < deadline) await sleep(POLL_MS);
      signal.throwIfAborted();
      hasBegun = true;
      return task();
    });
  } catch (error) {
    if (hasBegun || signal.aborted) throw error;
    const fix = codeOf(error) ? ' Check that the folder is writable and that its disk has room.' : '';
    throw new ToolError(`Nothing was changed: cannot lock ${location.commonDir} (${messageOf(error)}).${fix}`);
  }
}
