import { lstatSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { bytesOf, type GitPath, gitPathOf, listPaths, nameOf, onDisk } from '../change/changed-paths.js';
import { acceptStagedMarkers, refuseUnresolved } from '../conflict-markers.js';
import { defineGitTool, files, flag } from '../define-git-tool.js';
import { PATHSPECS_FROM_INPUT } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { shownFiles, shownPathspecs } from '../shown-paths.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { joinLines, listNames } from '../wording.js';

/** Git compares every file with every pathspec. Past this many names, plain files are looked up here instead. */
const MANY_NAMES = 100;

export const add = defineGitTool({
  name: 'git_add',
  description: 'Stage files, folders or patterns, relative to repo_path.',
  effect: 'write',
  idempotent: true,
  input: { files, allow_conflict_markers: flag },
  async run({ files, allow_conflict_markers }, repository) {
    const cwd = repository.folder;
    const { changed, others } = await splitPlainFiles(repository, files);
    await refuseSkippedFilters(repository, bytesOf(changed));
    let isStaged = false;
    let warnings = '';
    if (others.length > 0) {
      const pathspecs = await shownPathspecs(repository, others);
      const list = ['ls-files', '-z', '--full-name', '--modified', '--others', '--exclude-standard'];
      await refuseSkippedFilters(repository, [...list, '--', ...pathspecs], { cwd });
      if (!allow_conflict_markers) await refuseUnresolved(repository, pathspecs);
      const args = ['add', '--verbose', '--no-ignore-errors', ...PATHSPECS_FROM_INPUT];
      const result = await repository.write(args, { cwd, input: pathspecs.join('\0') });
      isStaged = result.stdout.length > 0;
      warnings = result.stderr;
      // With status 1, git has skipped ignored or sparse paths and staged the rest.
      if (result.exit.code === 1 && changed.length > 0) await stagePlainFiles(repository, changed, isStaged);
      const isPartial = result.exit.code === 1 && (isStaged || changed.length > 0);
      if (!result.ok)
        throw repository.failure(result, isPartial ? 'The other files were staged.' : 'Nothing was staged.');
    }
    if (changed.length > 0) await stagePlainFiles(repository, changed, isStaged);
    if (allow_conflict_markers) await acceptStagedMarkers(repository);
    if (isStaged || changed.length > 0) return joinLines('Files staged successfully', warnings);
    return `No changes were staged: nothing new or changed in ${listNames(files)}`;
  },
});

/** Among many names, finds the changed ones that are plain files, and the others, which git must match by itself. */
async function splitPlainFiles(
  repository: Repository,
  names: readonly string[],
): Promise<{ changed: GitPath[]; others: readonly string[] }> {
  const { top, folder } = repository;
  // A pathspec that excludes files applies to all the others.
  if (names.length <= MANY_NAMES || names.some((name) => name.startsWith(':'))) return { changed: [], others: names };
  const list = ['ls-files', '-z', '-t', '--cached', '--modified', '--others', '--exclude-standard'];
  const tags = new Map<GitPath, string>();
  for (const record of await listPaths(repository, list))
    tags.set(record.slice(2), `${tags.get(record.slice(2)) ?? ''}${record[0]}`);
  const isShown = shownFiles(repository);
  const isSparse = (await repository.tryGit(['config', '--type=bool', 'core.sparseCheckout'])) === 'true';
  const changed = new Set<GitPath>();
  const others: string[] = [];
  for (const name of names) {
    const path = gitPathOf(relative(top, resolve(folder, name)));
    // Git tags a tracked file with H, a changed one with C as well, and a new one with a question mark.
    const tag = tags.get(path);
    const isKnown = tag === 'H' || tag === 'HC' || (tag === '?' && !isSparse);
    if (!isKnown || !isShown(resolve(top, nameOf(path))) || !isFileOrGone(onDisk(top, path))) others.push(name);
    else if (tag !== 'H') changed.add(path);
  }
  return { changed: [...changed].sort(), others };
}

function isFileOrGone(path: Buffer): boolean {
  try {
    return !lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  } catch {
    return false;
  }
}

async function stagePlainFiles(
  repository: Repository,
  paths: readonly GitPath[],
  areOthersStaged: boolean,
): Promise<void> {
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  const result = await repository.write(args, { input: bytesOf(paths) });
  if (result.ok) return;
  const unstaged = `These were not staged, though the other files were: ${listNames(paths.map(nameOf))}.`;
  throw repository.failure(result, areOthersStaged ? unstaged : 'Nothing was staged.');
}
