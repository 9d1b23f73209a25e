// Keeps a sandboxed program off the protected paths inside its writable roots. A mount can only cover what exists, so
// a missing one gets an empty folder in its place for as long as the program runs.

import { randomBytes } from 'node:crypto';
import { type Dirent, mkdirSync, readdirSync, readlinkSync, renameSync, rmdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Roots } from '../../core/roots.js';
import { routeIfAny } from '../paths/protected-paths.js';
import { entryAt, namesIn } from '../paths/real-path.js';
import { innermostRoot } from '../paths/roots.js';

const SEARCH_DEPTH = 3;
const MAX_FOLDERS_SEARCHED = 5000;

/** Counts the running programs that rely on each placeholder folder. Removing one would undo its mounts. */
const placeholders = new Map<string, number>();

export interface Guard {
  mounts: string[];
  /** Removes the placeholders. Renames any protected path that the program still created, and returns those paths. */
  release(): string[];
}

export function guardProtected(roots: Roots): Guard {
  const writable = roots.folders.filter(({ readOnly }) => !readOnly).map(({ path }) => path);
  const { fixed, named } = roots.protectedIn(writable);
  const firstNames = new Set(roots.protectedIn(['/']).named.map((path) => namesIn(path)[0]));
  const holders = foldersBelow(writable, (name) => firstNames.has(name));
  const nested = roots.protectedIn(holders).named.filter((path) => entryAt(path));
  const pinned = new Set<string>();
  const covered = new Set<string>();
  const watched = new Map<string, string | undefined>();
  const writableRootOf = (path: string): string | undefined => {
    const root = innermostRoot(path, roots.folders);
    return root?.readOnly ? undefined : root?.path;
  };

  const paths = new Set([...fixed, ...named]);
  for (const path of paths) {
    let step = writableRootOf(path);
    paths.add(routeIfAny(path).real);
    if (step === undefined) continue;
    for (const name of relative(step, path).split(sep)) {
      step = join(step, name);
      const stats = entryAt(step);
      if (stats?.isDirectory() && step !== path && !placeholders.has(step)) {
        // A mount point cannot be renamed to make room for a new folder.
        pinned.add(step);
        continue;
      }
      // A link cannot be covered, and a placeholder without a dot would show in every listing.
      const isTopLevel = dirname(step) === writableRootOf(step);
      const wouldShow = !stats && !name.startsWith('.') && named.includes(step) && isTopLevel;
      if (stats?.isSymbolicLink() || wouldShow) watched.set(step, identityOf(step));
      else covered.add(step);
      break;
    }
  }
  const held = [...covered].filter(holdPlace);
  for (const path of nested.map((one) => routeIfAny(one).real)) if (writableRootOf(path)) covered.add(path);

  return {
    mounts: [
      ...[...pinned].flatMap((path) => ['--bind', path, path]),
      ...[...covered].flatMap((path) => ['--ro-bind-try', path, path]),
    ],
    release() {
      for (const path of held) releasePlace(path);
      const made = [...watched.keys()].filter((path) => entryAt(path) && identityOf(path) !== watched.get(path));
      for (const path of made) renameSync(path, `${path}.refused-${randomBytes(3).toString('hex')}`);
      return made;
    },
  };
}

function holdPlace(path: string): boolean {
  const users = placeholders.get(path) ?? 0;
  if (users === 0 && (entryAt(path) || !succeeds(() => mkdirSync(path)))) return false;
  placeholders.set(path, users + 1);
  return true;
}

function releasePlace(path: string): void {
  const users = (placeholders.get(path) ?? 1) - 1;
  if (users > 0) return void placeholders.set(path, users);
  placeholders.delete(path);
  // This fails if the user has put something in the folder meanwhile.
  succeeds(() => rmdirSync(path));
}

/** Returns the folders, up to a few levels below the roots, that hold an entry with a sought name. */
function foldersBelow(tops: readonly string[], isSought: (name: string) => boolean): string[] {
  const queue = tops.map((folder) => ({ folder, depth: 0 }));
  const found: string[] = [];
  for (const { folder, depth } of queue) {
    let entries: Dirent[] = [];
    succeeds(() => {
      entries = readdirSync(folder, { withFileTypes: true });
    });
    if (depth > 0 && entries.some(({ name }) => isSought(name))) found.push(folder);
    if (depth === SEARCH_DEPTH) continue;
    for (const entry of entries) {
      const isSearched = entry.isDirectory() && entry.name !== 'node_modules' && !isSought(entry.name);
      if (isSearched && queue.length < MAX_FOLDERS_SEARCHED)
        queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
    }
  }
  return found;
}

function identityOf(path: string): string | undefined {
  const stats = entryAt(path);
  return stats && (stats.isSymbolicLink() ? `link ${readlinkSync(path)}` : 'entry');
}

function succeeds(task: () => void): boolean {
  try {
    task();
    return true;
  } catch {
    return false;
  }
}
