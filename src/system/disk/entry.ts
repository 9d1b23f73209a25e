import { lstatSync, type PathLike, type Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { sep } from 'node:path';
import { isUnreachable } from '../paths/real-path.js';
import { isAllLocal } from './remote.js';

/** Returns what is at `path` without following a link, or undefined if nothing there can be reached. */
export async function statsOf(path: PathLike): Promise<Stats | undefined> {
  try {
    return isAllLocal() ? lstatSync(path, { throwIfNoEntry: false }) : await lstat(path);
  } catch (error) {
    if (isUnreachable(error)) return undefined;
    throw error;
  }
}

/** Joins paths as bytes, since a name need not be valid UTF-8. */
export function within(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from(sep), name]);
}

/** Returns a text that differs once the entry has been replaced or written to. */
export function versionOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
}
