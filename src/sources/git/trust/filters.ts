import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { outputOf, recordsOf } from '../process/run-git.js';
import type { CommandOptions, Repository } from '../repository.js';
import { HOW_TO_TRUST, listNames } from '../wording.js';

/** Maps an attribute (`filter` or `merge`) to the names of its programs that are switched off. */
type Skipped = Record<string, ReadonlySet<string>>;

export interface FilterCheckOptions extends CommandOptions {
  /** A commit whose attributes the operation will bring in. */
  incoming?: string;
  /** Whether the operation merges, so that a skipped merge driver counts too. */
  merges?: boolean;
}

/** Refuses files that need a skipped filter. Give their NUL-ended paths from the top, or a command that prints them. */
export async function refuseSkippedFilters(
  repository: Repository,
  pathsOrCommand: Buffer | readonly string[],
  { incoming, merges, ...options }: FilterCheckOptions = {},
): Promise<void> {
  const { skippedFilters, skippedMergeDrivers } = repository.overrides;
  const skipped = { filter: skippedFilters, merge: merges ? skippedMergeDrivers : new Set<string>() };
  if (skipped.filter.size + skipped.merge.size === 0) return;
  const paths = Buffer.isBuffer(pathsOrCommand) ? pathsOrCommand : await repository.bytes(pathsOrCommand, options);
  const files = new Set([
    ...(await filteredFiles(repository, skipped, [], { input: paths })),
    ...(incoming === undefined ? [] : await filteredFilesInCommit(repository, skipped, incoming, paths)),
  ]);
  if (files.size === 0) return;
  throw new ToolError(
    `Nothing was done: ${listNames([...files])} must pass through a filter that this repository configures, and the repository is not trusted to run programs. ${HOW_TO_TRUST}`,
    'denied',
  );
}

/** Returns a warning for a result that stays useful without the filters. */
export function skippedFiltersNote({ overrides: { skippedFilters } }: Repository): string | undefined {
  if (skippedFilters.size === 0) return undefined;
  return `This repository is not trusted, so its filters (${listNames([...skippedFilters])}) did not run. Files that use them may wrongly show as modified.`;
}

// The commit is read into a temporary index, since `check-attr --source` needs git 2.40.
async function filteredFilesInCommit(
  repository: Repository,
  skipped: Skipped,
  commit: string,
  paths: Buffer,
): Promise<string[]> {
  const folder = await mkdtemp(join(tmpdir(), 'toolpier-'));
  try {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await repository.git(['-c', 'core.splitIndex=false', 'read-tree', '--end-of-options', commit], { env });
    return await filteredFiles(repository, skipped, ['--cached'], { env, input: paths });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function filteredFiles(
  repository: Repository,
  skipped: Skipped,
  flags: string[],
  options: CommandOptions,
): Promise<string[]> {
  const args = ['check-attr', ...flags, '-z', '--stdin', ...Object.keys(skipped)];
  const fields = recordsOf(outputOf(await repository.attempt(args, options)));
  // Each record is a path, the attribute's name and its value.
  const files: string[] = [];
  for (let at = 0; at < fields.length; at += 3) {
    const [path, attribute = '', name = ''] = fields.slice(at, at + 3);
    if (skipped[attribute]?.has(name)) files.push(`${path} (${attribute} "${name}")`);
  }
  return files;
}
