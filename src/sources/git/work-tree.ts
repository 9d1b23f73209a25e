import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import { isWithin } from '../../system/paths/real-path.js';
import { rootOf } from './open/confine.js';
import { statOf } from './open/disk.js';
import { baseOf } from './pathspecs.js';
import { recordsOf } from './process/run-git.js';
import type { Repository } from './repository.js';
import { type FilterCheckOptions, refuseSkippedFilters } from './trust/filters.js';
import { listNames } from './wording.js';

export const NAME_ONLY = ['--name-only', '--no-renames', '-z'];

/** Refuses to check out a commit whose changed files need a skipped filter or lie in a read-only root. */
export async function checkIncoming(repository: Repository, commit: string, merges = false): Promise<void> {
  if (!needsChecking(repository)) return;
  const listCommand = ['diff-tree', '-r', ...NAME_ONLY, await baseOf(repository), commit];
  await checkChanges(repository, listCommand, { incoming: commit, merges });
}

/** Makes the same check for the files that `listCommand` prints, relative to the top folder. */
export async function checkChanges(
  repository: Repository,
  listCommand: readonly string[],
  options: FilterCheckOptions = {},
): Promise<void> {
  if (!needsChecking(repository)) return;
  const { top, roots } = repository;
  const names = await repository.bytes(listCommand, { cwd: options.cwd ?? top });
  await refuseSkippedFilters(repository, names, options);
  const readOnly = recordsOf(String(names)).filter((name) => rootOf(join(top, name), roots)?.readOnly);
  if (readOnly.length > 0) {
    throw new ToolError(
      `Access denied - this would change files in a read-only root: ${listNames(readOnly)}.`,
      'denied',
    );
  }
}

/** Git may put any files in a new clone or worktree, so no protected path may lie inside its folder. */
export async function requireEmptyFolder(folder: string, roots: Roots): Promise<void> {
  await roots.confine(folder, 'clear');
  const stats = statOf(folder);
  if (stats && !(stats.isDirectory() && readdirSync(folder).length === 0))
    throw new ToolError(`${folder} already exists, and is not an empty folder. Choose another folder.`);
}

function needsChecking({ top, roots, overrides: { skippedFilters, skippedMergeDrivers } }: Repository): boolean {
  const holdsReadOnlyRoot = roots.folders.some((root) => root.readOnly && isWithin(root.path, top));
  return holdsReadOnlyRoot || skippedFilters.size + skippedMergeDrivers.size > 0;
}
