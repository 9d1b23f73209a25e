import { constants } from 'node:fs';
import { renameIntoPlace } from '../../../system/atomic-write.js';
import { entryAt } from '../../../system/paths/real-path.js';
import { encode, encodingOf } from '../text/encoding.js';
import { makeParents } from './folder.js';
import { withFile } from './open-file.js';
import { atEntry } from './pin.js';
import { inTurn } from './queue.js';
import { replaceContent } from './replace.js';

const { O_APPEND, O_CREAT, O_RDWR } = constants;

/** Makes `content` the whole of the file at a real path, which need not exist. */
export function writeContent(path: string, content: Uint8Array, signal: AbortSignal): Promise<void> {
  return changeEntry(path, signal, (entry) => {
    if (!entryAt(entry)) return renameIntoPlace(entry, content);
    // Opening the file for writing honours its read-only mode, which a rename alone would ignore.
    return withFile(entry, O_RDWR, (file) => replaceContent(entry, file, content));
  });
}

/** Adds all of `text` to the file at a real path, or none of it. */
export function appendText(path: string, text: string, signal: AbortSignal): Promise<void> {
  return changeEntry(path, signal, (entry) =>
    withFile(entry, O_RDWR | O_APPEND | O_CREAT, async ({ handle, stats }) => {
      const bytes = encode(text, await encodingOf(handle));
      try {
        await handle.appendFile(bytes);
      } catch (error) {
        await handle.truncate(stats.size);
        throw error;
      }
    }),
  );
}

function changeEntry(path: string, signal: AbortSignal, change: (entry: string) => Promise<void>): Promise<void> {
  return inTurn(path, signal, async () => {
    await makeParents(path);
    await atEntry(path, change);
  });
}
