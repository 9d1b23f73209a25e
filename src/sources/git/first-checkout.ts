// Fills a new clone, worktree or submodule with its files.

import { join } from 'node:path';
import { bytesOf, type GitPath, listPaths, nameOf } from './change/changed-paths.js';
import { exposedAt, exposureError } from './hidden-names.js';
import type { Setting } from './process/environment.js';
import type { Repository } from './repository.js';
import { listNames } from './wording.js';

const filesOf = (repository: Repository, commit: string): Promise<GitPath[]> =>
  listPaths(repository, ['ls-tree', '-r', '--full-tree', '--name-only', '-z', commit]);

/**
 * Returns the files of `commit` that would be protected paths in a work tree at `folder`.
 * Throws if that would show a hidden one.
 */
export async function protectedFilesOf(repository: Repository, commit: string, folder: string): Promise<GitPath[]> {
  const files = await filesOf(repository, commit);
  if (exposedAt(repository, files, folder).length > 0) throw exposureError(repository);
  const placeOf = (path: GitPath): string => join(folder, nameOf(path));
  const entries = repository.roots.protectedAmong(files.map(placeOf));
  return files.filter((path) => entries.has(placeOf(path)));
}

/** Writes the files of `commit` to an empty work tree. Those `leftOut` are marked, so that no commit deletes them. */
export async function checkOutFirst(
  repository: Repository,
  commit: string,
  leftOut: readonly GitPath[],
  settings: readonly Setting[] = [],
): Promise<void> {
  if (leftOut.length === 0) {
    await repository.git(['read-tree', '--reset', '-u', commit], { settings });
    return;
  }
  const unwanted = new Set(leftOut);
  const wanted = (await filesOf(repository, commit)).filter((path) => !unwanted.has(path));
  await repository.git(['read-tree', commit], { settings });
  await repository.git(['update-index', '--skip-worktree', '-z', '--stdin'], { settings, input: bytesOf(leftOut) });
  await repository.git(['checkout-index', '-u', '-z', '--stdin'], { settings, input: bytesOf(wanted) });
}

export function leftOutNote(leftOut: readonly GitPath[]): string | undefined {
  if (leftOut.length === 0) return undefined;
  return `These files are protected, since they could make a program run later, and were not written: ${listNames(leftOut.map(nameOf))}. The user can get one with git update-index --no-skip-worktree FILE, then git restore FILE.`;
}
