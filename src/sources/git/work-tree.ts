import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import { isWithin } from '../../system/paths/real-path.js';
import { rootOf } from './open/confine.js';
import { statOf } from './open/disk.js';
import { baseOf } from './pathspecs.js';
import { recordsOf } from './process/run-git.js';
import type { CommandOptions, Repository } from './repository.js';
import { refuseSkippedFilters } from './trust/filters.js';
import { someOf } from './wording.js';

export const NAMES = ['--name-only', '--no-renames', '-z'];

/** Refuses, before anything is written, to bring in a commit's files wrongly or into a read-only root. */
export async function checkIncoming(repository: Repository, commit: string, merges = false): Promise<void> {
  if (!mayRefuse(repository)) return;
  await checkChanges(repository, ['diff-tree', '-r', ...NAMES, await baseOf(repository), commit], {
    incoming: commit,
    merges,
  });
}

/** The same for the files that `listing` names, from the top. */
export async function checkChanges(
  repository: Repository,
  listing: readonly string[],
  options: CommandOptions & { incoming?: string; merges?: boolean } = {},
): Promise<void> {
  if (!mayRefuse(repository)) return;
  const { top, roots } = repository;
  const names = await repository.bytes(listing, { cwd: options.cwd ?? top });
  await refuseSkippedFilters(repository, names, options);
  const readOnly = recordsOf(String(names)).filter((name) => rootOf(join(top, name), roots)?.readOnly);
  if (readOnly.length > 0) {
    throw new ToolError(`Access denied - this would change files in a read-only root: ${someOf(readOnly)}.`, 'denied');
  }
}

/** For a folder that git is about to fill with any files: it must not be able to put one on a protected path. */
export async function requireFreshFolder(folder: string, roots: Roots): Promise<void> {
  await roots.confine(folder, 'clear');
  const stats = statOf(folder);
  if (stats && !(stats.isDirectory() && readdirSync(folder).length === 0))
    throw new ToolError(`${folder} already exists, and is not an empty folder. Choose another.`);
}

function mayRefuse({ top, roots, skippedFilters, skippedMergeDrivers }: Repository): boolean {
  const holdsReadOnlyRoot = roots.folders.some((root) => root.readOnly && isWithin(root.path, top));
  return holdsReadOnlyRoot || skippedFilters.size + skippedMergeDrivers.size > 0;
}
