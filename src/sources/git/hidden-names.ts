// Says which names are hidden in a repository, whose history has files that are not on disk.

import { basename, dirname, join } from 'node:path';
import type { PathGlobs } from '../../core/path-globs.js';
import { hiddenError } from '../../core/roots.js';
import { type GitPath, listPaths, NAME_ONLY, nameOf } from './change/changed-paths.js';
import { findTop } from './open/locate.js';
import type { Repository } from './repository.js';

const NOT_ASCII = /\P{ASCII}/u;

/** Returns the globs of the hidden files, from the top of the repository, or undefined if there are none. */
export function hiddenNamesOf({ roots, top, location }: Repository): PathGlobs | undefined {
  const { hiddenFiles, folders } = roots;
  if (!hiddenFiles) return undefined;
  const { commonDir, gitDir } = location;
  // Any repository may be a copy of one that a root is in, and a bare one may be a copy of any other.
  const originals = folders.flatMap((root) => findTop(root.path) ?? []);
  const isSubmodule = gitDir === commonDir && gitDir !== location.top;
  if (basename(commonDir) === '.git') originals.push(dirname(commonDir));
  else if (!isSubmodule) originals.push(...hiddenFiles.workTrees);
  const names = originals
    .map((original) => hiddenFiles.globsAt(original))
    .filter(({ isMatch }) => !isMatch)
    .reduce((all, more) => all.with(more), hiddenFiles.globsAt(top));
  return names.isEmpty ? undefined : names;
}

export function hiddenAmong(repository: Repository, paths: readonly GitPath[]): GitPath[] {
  const names = hiddenNamesOf(repository);
  return names ? paths.filter((path) => names.at(nameOf(path)).isMatch) : [];
}

/** Returns the hidden files that would lose their hidden name in a work tree at `folder`. */
export function exposedAt(repository: Repository, paths: readonly GitPath[], folder: string): GitPath[] {
  const { hiddenFiles } = repository.roots;
  return hiddenAmong(repository, paths).filter((path) => !hiddenFiles?.globsAt(join(folder, nameOf(path))).isMatch);
}

/** Refuses to hand a repository's history to one where only `hiddenThere` is hidden, if that would show a file. */
export async function refuseExposingHistory(source: Repository, hiddenThere: PathGlobs | undefined): Promise<void> {
  const lost = hiddenThere && hiddenNamesOf(source)?.without(hiddenThere);
  if (!lost || lost.isEmpty) return;
  // Git knows no other spellings of a name that is not ASCII, so it lists all names in that place.
  const widened = [...lost.globs].map((glob) => glob.replace(/[^/]*(\P{ASCII}|\?)[^/]*/gu, '*'));
  const log = ['log', '--all', '--reflog', '--full-history', '--root', '-m', '--format=', ...NAME_ONLY];
  const paths = await listPaths(source, [...log, '--', ...globPathspecs(widened, 'top')]);
  if (paths.some((path) => lost.at(nameOf(path)).isMatch)) throw exposureError(source);
}

export const exposureError = ({ top }: Repository): Error =>
  hiddenError(`the repository at ${top}`, 'has a file that the new place would show, though it is');

/** The first character is escaped for the reason that `exclusionsOf` gives. */
export function globPathspecs(globs: Iterable<string>, magic: 'top' | 'top,exclude'): string[] {
  const patterns = [...globs].map((glob) => (glob || '**').replace(/^[^*?[\\]/u, '\\$&'));
  return patterns.flatMap((pattern) => [pattern, `${pattern}/**`]).map((pattern) => `:(${magic},glob,icase)${pattern}`);
}

/** Git compares bytes, so its globs miss other spellings of such a name. */
export const escapesGlobs = (name: string): boolean => NOT_ASCII.test(name);
