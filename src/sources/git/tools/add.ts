import { bytesOf, type GitPath, nameOf } from '../change/changed-paths.js';
import { acceptStagedMarkers, refuseUnresolved } from '../conflict-markers.js';
import { defineGitTool, files, flag } from '../define-git-tool.js';
import { PATHSPECS_FROM_INPUT } from '../pathspecs.js';
import { splitPlainFiles } from '../plain-files.js';
import type { Repository } from '../repository.js';
import { selectShown } from '../shown-paths.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { joinLines, listNames } from '../wording.js';

export const add = defineGitTool({
  name: 'git_add',
  description: 'Stage files, folders or patterns, relative to repo_path.',
  effect: 'write',
  idempotent: true,
  input: { files, allow_conflict_markers: flag },
  async run({ files, allow_conflict_markers }, repository) {
    const cwd = repository.folder;
    const { modified, untracked, others } = await splitPlainFiles(repository, files);
    const changed = [...modified, ...untracked].sort();
    await refuseSkippedFilters(repository, bytesOf(changed));
    let isStaged = false;
    let warnings = '';
    let leftOutNote: string | undefined;
    if (others.length > 0) {
      const { pathspecs, note } = await selectShown(repository, others);
      leftOutNote = note;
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
    if (isStaged || changed.length > 0) return joinLines('Files staged successfully', warnings, leftOutNote);
    return joinLines(`No changes were staged: nothing new or changed in ${listNames(files)}`, leftOutNote);
  },
});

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
