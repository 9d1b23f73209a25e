// Keeps a sandboxed program off the protected paths inside its writable roots. A mount can only cover what exists, so
// a missing one gets an empty folder in its place for as long as the program runs.

import { type Dirent, readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import { clearAtEnd } from '../leftovers/watcher.js';
import { routeIfAny } from '../paths/protected-paths.js';
import { entryAt, namesIn } from '../paths/real-path.js';
import { innermostRoot } from '../paths/roots.js';
import { holdPlace, isVacant, newHold, releasePlace } from './placeholder.js';
import { refuseIfChanged, watchPath } from './watched-path.js';

const SEARCH_DEPTH = 3;
const MAX_FOLDERS_SEARCHED = 5000;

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
  const uncovered = new Set<string>();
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
      if (stats?.isDirectory() && step !== path && !isVacant(step)) {
        // A mount point cannot be renamed to make room for a new folder.
        pinned.add(step);
        continue;
      }
      // A link cannot be covered, and a placeholder without a dot would show in every listing.
      const isTopLevel = dirname(step) === writableRootOf(step);
      const wouldShow = !stats && !name.startsWith('.') && named.includes(step) && isTopLevel;
      if (stats?.isSymbolicLink() || wouldShow) uncovered.add(step);
      else covered.add(step);
      break;
    }
  }
  const releasePlaces = holdPlaces([...covered].filter(isVacant));
  const watched = [...uncovered].map(watchPath);
  const forgetWatched = watched.map((one) => clearAtEnd({ watched: one }));
  for (const path of nested.map((one) => routeIfAny(one).real)) if (writableRootOf(path)) covered.add(path);

  return {
    mounts: [
      ...[...pinned].flatMap((path) => ['--bind', path, path]),
      ...[...covered].flatMap((path) => ['--ro-bind-try', path, path]),
    ],
    release() {
      releasePlaces();
      for (const forget of forgetWatched) forget();
      return watched.filter(refuseIfChanged).map(({ path }) => path);
    },
  };
}

/** Holds every place, or none. The returned function releases them. */
function holdPlaces(places: readonly string[]): () => void {
  const holds = places.map(newHold).map((hold) => ({ hold, forget: clearAtEnd({ hold }) }));
  const release = (): void => {
    for (const { hold, forget } of holds) {
      succeeds(() => releasePlace(hold));
      forget();
    }
  };
  try {
    for (const { hold } of holds) holdPlace(hold);
  } catch (error) {
    release();
    const cause = `Nothing was run, because the sandbox cannot guard a protected path: ${messageOf(error)}.`;
    throw new ToolError(`${cause} Make room on that disk, or make the root read-only.`, 'unavailable');
  }
  return release;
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

function succeeds(task: () => void): boolean {
  try {
    task();
    return true;
  } catch {
    return false;
  }
}
