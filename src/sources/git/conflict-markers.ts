// Git stages and commits a conflicted file whether or not anyone resolved it.

import { ToolError } from '../../core/errors.js';
import { NAME_ONLY } from './change/changed-paths.js';
import { listConflicts } from './conflicts.js';
import { recordsOf } from './process/run-git.js';
import type { Repository } from './repository.js';

const MARKER = '^(<{7,}|>{7,})([[:space:]]|$)';
const MARKER_LINES = /^(<{7,}|>{7,})(\s|$)/gm;
const STAGE_RECORD = /^\d+ (\w+) (\d)\t(.*)$/s;

/** Refuses to stage those unmerged files among `pathspecs` that still hold markers. */
export async function refuseUnresolved(repository: Repository, pathspecs: readonly string[]): Promise<void> {
  // Matching many pathspecs takes long, and most calls meet no conflict.
  if ((await repository.git(['ls-files', '--unmerged'])) === '') return;
  const args = ['ls-files', '-z', '--full-name', '--unmerged', '--', ...pathspecs];
  const marked = await withMarkers(repository, await repository.git(args, { cwd: repository.folder }), []);
  if (marked.length > 0) throw markersError('staged', marked);
}

/** Refuses to commit files that were unmerged and were staged with their markers in some other way than git_add. */
export async function refuseStagedMarkers(repository: Repository): Promise<void> {
  const resolved = await repository.git(['ls-files', '-z', '--resolve-undo']);
  const marked = await withMarkers(repository, resolved, ['--cached']);
  if (marked.length === 0) return;
  const staged = new Set(recordsOf(await repository.git(['diff', '--cached', ...NAME_ONLY])));
  const committed = marked.filter((file) => staged.has(file));
  if (committed.length > 0) throw markersError('committed', committed);
}

/** Makes git forget which files were unmerged, so that insisting once also holds for the commit. */
export async function acceptStagedMarkers(repository: Repository): Promise<void> {
  await repository.writeOrThrow(['update-index', '--clear-resolve-undo', '--force-write-index']);
}

/** Returns the listed files that have more markers than either side had, since a text about conflicts has its own. */
async function withMarkers(repository: Repository, stageListing: string, where: string[]): Promise<string[]> {
  const sides = new Map<string, string[]>();
  for (const record of recordsOf(stageListing)) {
    const [, blob = '', stage, file = ''] = STAGE_RECORD.exec(record) ?? [];
    if (stage !== '1') sides.set(file, [...(sides.get(file) ?? []), blob]);
  }
  if (sides.size === 0) return [];
  const files = [...sides.keys()].map((file) => `:(literal)${file}`);
  const result = await repository.attempt([
    'grep',
    ...where,
    '--no-color',
    '--count',
    '-z',
    '-E',
    MARKER,
    '--',
    ...files,
  ]);
  if (!result.ok && result.exit.code !== 1) throw repository.failure(result);
  const marked = new Set<string>();
  for (const [, file = '', count] of String(result.stdout).matchAll(/([^\0]+)\0(\d+)\n/g)) {
    let own = 0;
    for (const blob of sides.get(file) ?? []) {
      own = Math.max(own, (await repository.tryGit(['cat-file', 'blob', blob]))?.match(MARKER_LINES)?.length ?? 0);
    }
    if (Number(count) > own) marked.add(file);
  }
  return [...marked];
}

function markersError(action: string, files: readonly string[]): ToolError {
  return new ToolError(
    `Nothing was ${action}: there are still conflict markers (<<<<<<<, >>>>>>>) in: ${listConflicts(files)}\nEdit those files, and stage them with git_add. If the markers belong there, pass allow_conflict_markers: true to git_add.`,
  );
}
