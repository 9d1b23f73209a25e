import { constants, type Stats } from 'node:fs';
import { codeOf } from '../../../core/errors.js';
import { renameIntoPlace, replaceContent, writeAll } from '../../../system/atomic-write.js';
import { statsOf, versionOf } from '../../../system/disk/entry.js';
import { withFile } from '../../../system/disk/open-file.js';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { encode, encodingOf } from '../text/encoding.js';
import { atNewEntry } from './folder.js';
import { inTurn } from './queue.js';

const { O_APPEND, O_RDWR } = constants;

/** Makes `content` the whole of the file at a real path, which need not exist. */
export function writeContent(path: string, content: Uint8Array, signal: AbortSignal): Promise<void> {
  const isStillWanted = (): void => signal.throwIfAborted();
  return changeEntry(path, signal, async (entry) => {
    if (!(await statsOf(entry))) return renameIntoPlace(entry, content, undefined, isStillWanted);
    // Opening the file for writing honours its read-only mode, which a rename alone would ignore.
    return withFile(entry, O_RDWR, (file) => replaceContent(entry, file, content, isStillWanted));
  });
}

/** Adds all of `text` to the file at a real path, or none of it. */
export function appendText(path: string, text: string, signal: AbortSignal): Promise<void> {
  return changeEntry(path, signal, async (entry) => {
    if (!(await statsOf(entry))) {
      return renameIntoPlace(entry, Buffer.from(text), undefined, () => checkUnchanged(entry, undefined, signal));
    }
    return withFile(entry, O_RDWR | O_APPEND, async ({ handle, stats }) => {
      const bytes = encode(text, await encodingOf(handle));
      signal.throwIfAborted();
      try {
        await writeAll(handle, bytes);
      } catch (error) {
        await handle.truncate(stats.size).catch(() => {
          throw new PathProblem(`may end in a part of the text (${codeOf(error)}). It had ${stats.size} bytes before.`);
        });
        throw error;
      }
    });
  });
}

/** Other programs know nothing of toolpier's locks, so a change that builds on what it read looks again at the end. */
export async function checkUnchanged(entry: string, seen: Stats | undefined, signal: AbortSignal): Promise<void> {
  const isSame = versionOf(await statsOf(entry)) === versionOf(seen);
  signal.throwIfAborted();
  if (!isSame)
    throw new PathProblem('was changed by another program meanwhile, so this call changed nothing. Try again.');
}

function changeEntry(path: string, signal: AbortSignal, change: (entry: string) => Promise<void>): Promise<void> {
  return inTurn([path], signal, () => atNewEntry(path, change));
}
