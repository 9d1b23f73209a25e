import { lstat, readdir, rmdir, unlink } from 'node:fs/promises';
import { sep } from 'node:path';
import { atEntry, inSubfolder } from './pin.js';
import { inTurn } from './queue.js';

type EntryKind = 'file' | 'directory';

/** Deletes the entry at a real path, never following a link, and returns what kind it was. */
export function remove(path: string, recursive: boolean, signal: AbortSignal): Promise<EntryKind> {
  return inTurn(path, signal, () => atEntry(path, (entry) => removeEntry(entry, recursive, signal)));
}

export async function removeEntry(entry: string, recursive: boolean, signal?: AbortSignal): Promise<EntryKind> {
  if (!(await lstat(entry)).isDirectory()) {
    await unlink(entry);
    return 'file';
  }
  if (recursive) await removeTree(Buffer.from(entry), signal);
  else await rmdir(entry);
  return 'directory';
}

// `fs.rm` will not do: it follows a folder that is swapped for a link on the way down, and cannot be cancelled.
async function removeTree(folder: Buffer, signal: AbortSignal | undefined): Promise<void> {
  await inSubfolder(folder, async (pinned) => {
    for (const child of await readdir(pinned, { withFileTypes: true, encoding: 'buffer' })) {
      signal?.throwIfAborted();
      const entry = Buffer.concat([pinned, Buffer.from(sep), child.name]);
      if (child.isDirectory()) await removeTree(entry, signal);
      else await unlink(entry);
    }
  });
  await rmdir(folder);
}
