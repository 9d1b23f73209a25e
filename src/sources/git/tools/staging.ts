import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { changeFiles, refreshIndex } from '../change/change-files.js';
import { bytesOf, type GitPath, listPaths, NAME_ONLY, pathsBetween } from '../change/changed-paths.js';
import { refuseOutside } from '../change/permission.js';
import { requireNoOperation } from '../conflicts.js';
import { defineGitTool, files, flag, revision } from '../define-git-tool.js';
import { hiddenNamesOf } from '../hidden-names.js';
import { baseOf, PATHSPECS_FROM_INPUT, pathspecsOf } from '../pathspecs.js';
import { splitPlainFiles } from '../plain-files.js';
import type { Repository } from '../repository.js';
import { selectShown } from '../shown-paths.js';
import { joinLines, listNames } from '../wording.js';

export const reset = defineGitTool({
  name: 'git_reset',
  description: 'Unstage everything, or move the branch to revision. Files in the work tree stay as they are.',
  // A staged version that differs from the file is lost.
  effect: 'destructive',
  idempotent: true,
  input: {
    revision: revision.optional(),
    mode: z.enum(['mixed', 'soft']).default('mixed').describe('soft keeps the index'),
  },
  async run({ revision, mode }, repository) {
    if (revision) return resetTo(repository, revision, mode);
    if (mode === 'soft')
      throw new ToolError('A soft reset only moves the branch. Give a revision, such as HEAD~1.', 'invalid');
    const operation = await repository.operation();
    await repository.writeOrThrow(['reset', '--quiet', '--', ...(await pathspecsOf(repository))]);
    return joinLines(
      repository.packages ? 'All staged changes inside the roots reset' : 'All staged changes reset',
      operation && !(await repository.operation()) && `This also ended the ${operation} that was in progress.`,
    );
  },
});

export const restore = defineGitTool({
  name: 'git_restore',
  description: "Discard files' unstaged changes for good, or unstage them (staged), or take them from source.",
  effect: 'destructive',
  idempotent: true,
  input: {
    files,
    staged: flag.describe('Restore the index'),
    worktree: z.boolean().optional().describe('Restore the files; default: unless staged'),
    source: revision.optional(),
  },
  async run({ files, staged, worktree = !staged, source }, repository) {
    if (!staged && !worktree) throw new ToolError('Nothing to restore. Set staged or worktree, or both.', 'invalid');
    let commit = source && (await repository.requireCommit(source));
    if (staged) commit ??= await baseOf(repository);
    if (worktree) await refreshIndex(repository);
    const plain = await splitPlainFiles(repository, files);
    const arePlain = plain.others.length + plain.untracked.length === 0;
    let note: string | undefined;
    if (arePlain && !commit) await discardChanges(repository, plain.modified);
    else if (arePlain && commit && !worktree)
      await restoreEntries(repository, commit, [...plain.modified, ...plain.unmodified]);
    else note = await restoreMatching(repository, files, { staged, worktree, commit });
    const where = [worktree && 'the work tree', staged && 'the index'].filter(Boolean).join(' and ');
    return joinLines(
      `Restored ${listNames(files)} in ${where}, from ${source ?? (staged ? 'HEAD' : 'the index')}`,
      note,
    );
  },
});

/** Returns a note if it left hidden files as they are. */
async function restoreMatching(
  repository: Repository,
  names: readonly string[],
  { staged, worktree, commit }: { staged: boolean; worktree: boolean; commit: string | undefined },
): Promise<string | undefined> {
  const cwd = repository.folder;
  const comparison = { command: ['diff'], revisions: commit ? [commit] : [] };
  const { pathspecs, note } =
    worktree && hiddenNamesOf(repository)
      ? await selectShown(repository, names, comparison)
      : { pathspecs: await pathspecsOf(repository, names), note: undefined };
  const command = ['restore', ...PATHSPECS_FROM_INPUT];
  if (staged) command.push('--staged');
  if (worktree) command.push('--worktree');
  if (commit) command.push(`--source=${commit}`);
  const options = { cwd, input: pathspecs.join('\0') };
  if (!worktree) {
    await repository.writeOrThrow(command, options);
    return undefined;
  }
  const list = ['diff', ...NAME_ONLY, ...(commit ? [commit] : []), '--', ...pathspecs];
  const paths = await listPaths(repository, list, { cwd });
  await changeFiles(repository, { command, options, paths, incoming: commit });
  return note;
}

function discardChanges(repository: Repository, paths: readonly GitPath[]): Promise<void> {
  const command = ['checkout-index', '--force', '--index', '-z', '--stdin'];
  return changeFiles(repository, { command, options: { input: bytesOf(paths) }, paths });
}

/** Gives paths in the index what they have in a commit. Git reads the mode 0 of a missing file as a removal. */
async function restoreEntries(repository: Repository, commit: string, paths: readonly GitPath[]): Promise<void> {
  const wanted = new Set(paths);
  const differences = await repository.bytes(['diff-index', '--cached', '--raw', '--no-renames', '-z', commit, '--']);
  const entries = [...differences.toString('latin1').matchAll(/:(\d+) \d+ (\w+) [^\0]*\0([^\0]*)\0/g)]
    .filter(([, , , path = '']) => wanted.has(path))
    .map(([, mode, id, path]) => `${mode} ${id}\t${path}`);
  await repository.writeOrThrow(['update-index', '-z', '--index-info'], { input: bytesOf(entries) });
  await refreshIndex(repository);
}

async function resetTo(repository: Repository, revision: string, mode: 'mixed' | 'soft'): Promise<string> {
  await requireNoOperation(repository);
  const before = await repository.requireCommit('HEAD');
  const target = await repository.requireCommit(revision);
  if (repository.packages) refuseOutside(repository, await pathsBetween(repository, before, target));
  // The branch moves first, since that can be taken back without losing what was staged.
  const moved = await repository.write(['reset', '--quiet', '--soft', target, '--']);
  if (!moved.ok && (await repository.commitOf('HEAD')) !== target)
    throw repository.failure(moved, 'Nothing was changed.');
  if (mode === 'mixed') {
    const result = await repository.write([
      'reset',
      '--quiet',
      'HEAD',
      '--',
      ...(repository.packages ? await pathspecsOf(repository) : [':/']),
    ]);
    if (!result.ok) {
      await repository.attempt(['update-ref', 'HEAD', before, target]);
      const isUndone = (await repository.commitOf('HEAD')) === before;
      throw repository.failure(
        result,
        isUndone ? 'Nothing was changed.' : `HEAD has moved from ${before} to ${target}, but nothing was unstaged.`,
      );
    }
  }
  const branch = await repository.currentBranch();
  return `${branch ? `'${branch}'` : 'HEAD'} is now at ${await repository.shortId()}, and was at ${await repository.shortId(before)}. The files are unchanged, and the differences are ${mode === 'soft' ? 'staged' : 'not staged'}.`;
}
