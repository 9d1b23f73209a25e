// Git never writes into a file: it removes it and makes a new one. So a second name for the old file keeps its content,
// mode, owner and times, takes no room, and can be put back on a full disk.

import {
  chmodSync,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { posix } from 'node:path';
import { codeOf } from '../../../core/errors.js';
import { type GitPath, onDisk } from './changed-paths.js';

const CANNOT_LINK = new Set<unknown>(['EXDEV', 'EPERM', 'EMLINK', 'ENOTSUP', 'ENOSYS']);

/** Some entries of a work tree as they were, kept in `store` under the same paths. */
export class SavedFiles {
  /** It also has the folders above each path, outermost first. An entry that did not exist is undefined. */
  readonly #before: Map<GitPath, Stats | undefined>;

  constructor(
    private readonly top: string,
    private readonly store: string,
    paths: readonly GitPath[],
  ) {
    this.#before = entriesAt(top, paths);
    mkdirSync(store, { recursive: true });
    for (const [path, stats] of this.#before) {
      if (stats?.isDirectory()) mkdirSync(onDisk(store, path));
      else if (stats?.isFile() || stats?.isSymbolicLink()) duplicate(onDisk(top, path), onDisk(store, path), stats);
    }
  }

  /** Returns the entries that are no longer what they were, outermost first, with what is there now. */
  changes(): Map<GitPath, Stats | undefined> {
    const now = entriesAt(this.top, [...this.#before.keys()]);
    return new Map([...now].filter(([path, stats]) => !isSame(this.#before.get(path), stats)));
  }

  /** Puts back every entry, and returns the ones that could not be put back. */
  restore(): GitPath[] {
    const changes = [...this.changes()];
    const failed = new Set<GitPath>();
    const attempt = (path: GitPath, step: (place: Buffer) => void): void => {
      try {
        if (failed.has(path) || failed.has(posix.dirname(path))) failed.add(path);
        else step(onDisk(this.top, path));
      } catch (error) {
        if (codeOf(error) === undefined) throw error;
        failed.add(path);
      }
    };
    for (const [path, now] of changes.toReversed()) if (now) attempt(path, now.isDirectory() ? rmdirSync : unlinkSync);
    for (const [path] of changes) {
      const before = this.#before.get(path);
      if (before) attempt(path, (place) => putBack(onDisk(this.store, path), place, before));
    }
    return [...failed];
  }
}

/** Looks at each path and at the folders above it. What lies behind a link is not part of the work tree. */
export function entriesAt(top: string, paths: readonly GitPath[]): Map<GitPath, Stats | undefined> {
  const entries = new Map<GitPath, Stats | undefined>();
  const look = (path: GitPath): Stats | undefined => {
    if (entries.has(path)) return entries.get(path);
    const parent = posix.dirname(path);
    const isReachable = parent === '.' || look(parent)?.isDirectory();
    entries.set(path, isReachable ? lstatSync(onDisk(top, path), { throwIfNoEntry: false }) : undefined);
    return entries.get(path);
  };
  for (const path of paths) look(path.replace(/\/$/, ''));
  return entries;
}

/** Gives a file a second name, or copies it where the system allows none. */
export function duplicate(from: Buffer | string, to: Buffer | string, stats: Stats): void {
  if (stats.isSymbolicLink()) {
    symlinkSync(readlinkSync(from, 'buffer'), to);
    return;
  }
  try {
    linkSync(from, to);
  } catch (error) {
    // A disk that ignores letter case gives one file two paths.
    if (codeOf(error) === 'EEXIST') return;
    if (!CANNOT_LINK.has(codeOf(error))) throw error;
    copyFileSync(from, to);
    utimesSync(to, stats.atime, stats.mtime);
  }
}

function putBack(saved: Buffer, place: Buffer, before: Stats): void {
  if (before.isDirectory()) {
    mkdirSync(place);
    chmodSync(place, before.mode);
    return;
  }
  try {
    renameSync(saved, place);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    duplicate(saved, place, before);
  }
}

function isSame(before: Stats | undefined, now: Stats | undefined): boolean {
  if (!before || !now) return before === now;
  if (before.isDirectory() || now.isDirectory()) return before.isDirectory() === now.isDirectory();
  return (
    before.ino === now.ino &&
    before.birthtimeMs === now.birthtimeMs &&
    (now.nlink > 1 || before.mtimeMs === now.mtimeMs)
  );
}
