import type { Dirent } from 'node:fs';
import { mkdir, readdir, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../../../core/errors.js';
import type { HiddenFiles } from '../../../core/roots.js';
import { statsOf } from '../../../system/disk/entry.js';
import { atEntry, inFolder } from '../../../system/disk/pin.js';
import { remoteMountOf } from '../../../system/paths/mounts.js';
import { inTurn } from './queue.js';
import { sweepBeside } from './remove.js';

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
      // Looking at a mount point would ask the mount, which may not answer.
      const isOtherMount = remoteMountOf(join(folder, entry.name)) !== remoteMountOf(folder);
      const size = isOtherMount ? 0 : ((await statsOf(join(pinned, entry.name)))?.size ?? 0);
      sized.push({ name: entry.name, isFolder: entry.isDirectory(), size });
      if (sized.length % LOOKUPS_PER_TURN === 0) await nextTurn(undefined, { signal });
    }
    return sized;
  });
}

export function withoutHidden<Entry extends { name: string }>(
  entries: Entry[],
  folder: string,
  hiddenFiles: HiddenFiles | undefined,
): Entry[] {
  if (!hiddenFiles) return entries;
  // The names in a git folder's stores are ids, with which Git LFS would hand out the content.
  const mayBeGitFolder = entries.some(({ name }) => name === 'HEAD');
  if (mayBeGitFolder) return entries.filter(({ name }) => !hiddenFiles.hides(join(folder, name)));
  const globs = hiddenFiles.globsAt(folder);
  return entries.filter(({ name }) => !globs.at(name).isMatch);
}

/** Makes a folder and its missing parents, all or none. */
export function makeFolder(path: string, signal: AbortSignal): Promise<void> {
  return inTurn([path], signal, () => withFolder(path, async () => {}));
}

/** Runs `task` with the pinned entry of a real path. Missing folders are made, and taken back if the task fails. */
export function atNewEntry<T>(path: string, task: (entry: string) => Promise<T>): Promise<T> {
  return withParent(path, async (entry) => {
    await sweepBeside(path, entry);
    return task(entry);
  });
}

async function withParent<T>(path: string, task: (entry: string) => Promise<T>): Promise<T> {
  const pinned = (): Promise<T> => atEntry(path, task);
  return (await statsOf(dirname(path))) ? pinned() : withFolder(dirname(path), pinned);
}

async function withFolder<T>(path: string, task: () => Promise<T>): Promise<T> {
  if ((await statsOf(path))?.isDirectory()) return task();
  return withParent(path, async (entry) => {
    try {
      await mkdir(entry);
    } catch (error) {
      // Another program may have made the folder meanwhile.
      if (codeOf(error) === 'EEXIST' && (await statsOf(entry))?.isDirectory()) return task();
      throw error;
    }
    try {
      return await task();
    } catch (error) {
      // This fails, as it should, if something has been put in the folder.
      await rmdir(entry).catch(() => {});
      throw error;
    }
  });
}

/** Quotes a name that has a line break, which a listing would otherwise show as two entries. */
export function printable(name: string): string {
  return /[\n\r]/.test(name) ? JSON.stringify(name) : name;
}
