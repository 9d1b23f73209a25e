import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { conflictedFiles, listConflicts, requireNoOperation, requireOperation, stoppedError } from '../conflicts.js';
import { defineGitTool, flag, requireArgument, revision, text } from '../define-git-tool.js';
import type { GitResult } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import { joinLines } from '../wording.js';
import { checkChanges, checkIncoming, NAME_ONLY } from '../work-tree.js';

const MERGE_HOOKS = ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg'];

interface MergeOptions {
  fast_forward_only: boolean;
  keep_conflicts: boolean;
  skip_hooks: boolean;
  message?: string | undefined;
}

export const mergeInput = {
  fast_forward_only: z.boolean().default(true),
  keep_conflicts: flag.describe('Leave a conflicted merge to be resolved, and do not abort it'),
  skip_hooks: flag,
};

export const merge = defineGitTool({
  name: 'git_merge',
  description: 'Merge source_branch into the current branch, or abort a merge.',
  // Aborting loses the conflicts that were resolved.
  effect: 'destructive',
  input: {
    source_branch: revision.optional(),
    ...mergeInput,
    message: text.optional(),
    action: z.enum(['start', 'abort']).default('start'),
  },
  async run({ source_branch, action, ...options }, repository) {
    if (action === 'start') return mergeFrom(repository, requireArgument(source_branch, 'source_branch'), options);
    requireOperation(repository, 'merge');
    await checkChanges(repository, ['diff', '--cached', ...NAME_ONLY]);
    await repository.git(['merge', '--abort']);
    return 'Merge aborted';
  },
});

/** `label` is what the result calls the source. */
export async function mergeFrom(
  repository: Repository,
  source: string,
  options: MergeOptions,
  label = source,
): Promise<string> {
  await requireNoOperation(repository);
  const theirs = await repository.requireCommit(source);
  const ours = await repository.commitOf('HEAD');
  const into = (await repository.currentBranch()) ?? 'HEAD';
  const contains = async (tip: string, commit: string) =>
    (await repository.attempt(['merge-base', '--is-ancestor', commit, tip])).ok;
  if (ours && (await contains(ours, theirs))) return `Already up to date: '${into}' already contains '${label}'`;
  const isFastForward = !ours || (await contains(theirs, ours));
  if (!isFastForward && options.fast_forward_only) {
    throw new ToolError(
      `Cannot fast-forward: '${into}' and '${label}' have diverged. Pass fast_forward_only: false for a merge commit, or rebase.`,
    );
  }
  const settings = repository.hookSettings(isFastForward ? [] : MERGE_HOOKS, options.skip_hooks);
  await checkIncoming(repository, theirs, !isFastForward);
  const how = isFastForward
    ? ['--ff-only', theirs]
    : ['--no-ff', ...(options.message ? ['-m', options.message] : []), '--end-of-options', source];
  const fixed = ['--quiet', '--no-edit', '--no-squash', '--commit', '--no-autostash', '--no-overwrite-ignore'];
  const result = await repository.attempt(['merge', ...fixed, ...how], { settings });
  if (!result.ok)
    throw options.keep_conflicts
      ? await stoppedError(repository, result)
      : await abortFailedMerge(repository, result, label);
  const id = await repository.shortId();
  return joinLines(
    isFastForward
      ? `Fast-forwarded '${into}' to '${label}' (${id})`
      : `Merged '${label}' into '${into}' with merge commit ${id}`,
    repository.skippedHooksNote('post-merge'),
  );
}

async function abortFailedMerge(repository: Repository, result: GitResult, source: string): Promise<ToolError> {
  if (repository.operation !== 'merge') return stoppedError(repository, result);
  const files = await conflictedFiles(repository);
  await repository.git(['merge', '--abort']);
  if (files.length === 0) return repository.failure(result, 'The merge was aborted, and nothing was changed.');
  return new ToolError(
    `Merging '${source}' causes conflicts in: ${listConflicts(files)}\nThe merge was aborted, and nothing was changed. To resolve them, call again with keep_conflicts: true.`,
  );
}
