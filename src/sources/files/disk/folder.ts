import type { Dirent } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../../../core/errors.js';
import { entryAt } from '../../../system/paths/real-path.js';
import { atEntry, inFolder } from './pin.js';

export interface SizedEntry {
  name: string;
  isFolder: boolean;
  size: number;
}

const LOOKUPS_PER_TURN = 500;

/** Lists a folder's entries in order of name. Links are not followed. */
export function entriesOf(folder: string): Promise<Dirent[]> {
  return inFolder(folder, (pinned) => readdir(pinned, { withFileTypes: true }));
}

export function sizedEntriesOf(folder: string, signal: AbortSignal): Promise<SizedEntry[]> {
  return inFolder(folder, async (pinned) => {
    const sized: SizedEntry[] = [];
    for (const entry of await readdir(pinned, { withFileTypes: true })) {
      const size = entryAt(join(pinned, entry.name))?.size ?? 0;
      sized.push({ name: entry.name, isFolder: entry.isDirectory(), size });
      if (sized.length % LOOKUPS_PER_TURN === 0) await nextTurn(undefined, { signal });
    }
    return sized;
  });
}

/** Makes a folder and its missing parents, each inside the pinned one above it. */
export async function makeFolder(path: string): Promise<void> {
  if (entryAt(path)?.isDirectory()) return;
  await makeParents(path);
  await atEntry(path, async (entry) => {
    try {
      await mkdir(entry);
    } catch (error) {
      // Another call may have made the folder meanwhile.
      if (codeOf(error) !== 'EEXIST' || !entryAt(entry)?.isDirectory()) throw error;
    }
  });
}

export async function makeParents(path: string): Promise<void> {
  if (!entryAt(dirname(path))) await makeFolder(dirname(path));
}

/** Quotes a name that has a line break, which a listing would otherwise show as two entries. */
export function printable(name: string): string {
  return /[\n\r]/.test(name) ? JSON.stringify(name) : name;
}
