import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { changeFiles, UndoneError } from '../change/change-files.js';
import { listPaths, NAME_ONLY, pathsBetween, pathsOfMerge } from '../change/changed-paths.js';
import { listConflicts, requireNoOperation, requireOperation } from '../conflicts.js';
import { defineGitTool, flag, requireArgument, revision, text } from '../define-git-tool.js';
import { baseOf } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { joinLines } from '../wording.js';

const MERGE_HOOKS = ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg'];

interface MergeOptions {
  fast_forward_only: boolean;
  keep_conflicts: boolean;
  skip_hooks: boolean;
  squash?: boolean;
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
    squash: flag.describe('Only stage the changes, for git_commit'),
    message: text.optional(),
    action: z.enum(['start', 'abort']).default('start'),
  },
  async run({ source_branch, action, ...options }, repository) {
    if (action === 'start') return mergeFrom(repository, requireArgument(source_branch, 'source_branch'), options);
    await requireOperation(repository, 'merge');
    const paths = await listPaths(repository, ['diff', '--cached', ...NAME_ONLY]);
    await changeFiles(repository, { command: ['merge', '--abort'], paths });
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
  if (options.squash && options.message) {
    throw new ToolError(
      'A squash makes no commit. Leave message out, and give it to git_commit afterwards.',
      'invalid',
    );
  }
  await requireNoOperation(repository);
  const theirs = await repository.requireCommit(source);
  const ours = await repository.commitOf('HEAD');
  const into = (await repository.currentBranch()) ?? 'HEAD';
  const contains = async (tip: string, commit: string) =>
    (await repository.attempt(['merge-base', '--is-ancestor', commit, tip])).ok;
  if (ours && (await contains(ours, theirs))) return `Already up to date: '${into}' already contains '${label}'`;
  const isFastForward = !ours || (await contains(theirs, ours));
  if (!isFastForward && options.fast_forward_only && !options.squash) {
    throw new ToolError(
      `Cannot fast-forward: '${into}' and '${label}' have diverged. Pass fast_forward_only: false for a merge commit, or rebase.`,
    );
  }
  const settings = repository.hookSettings(isFastForward || options.squash ? [] : MERGE_HOOKS, options.skip_hooks);
  const paths = isFastForward
    ? await pathsBetween(repository, await baseOf(repository), theirs)
    : await pathsOfMerge(repository, theirs);
  const fixed = ['--quiet', '--no-edit', '--no-autostash', '--no-overwrite-ignore'];
  const how = mergeArguments(isFastForward ? theirs : source, isFastForward, options);
  await changeFiles(repository, {
    command: ['merge', ...fixed, ...how],
    options: { settings },
    paths,
    incoming: theirs,
    merges: !isFastForward,
    mayStop: options.keep_conflicts,
  }).catch((error: unknown) => {
    if (!(error instanceof UndoneError) || error.conflicts.length === 0 || options.keep_conflicts) throw error;
    throw new ToolError(
      `Merging '${label}' causes conflicts in: ${listConflicts(error.conflicts)}\nThe merge was aborted, and nothing was changed. To resolve them, call again with keep_conflicts: true.`,
    );
  });
  if (options.squash) {
    const staged = `Staged the changes of '${label}' on '${into}'. Nothing is committed yet: do that with git_commit.`;
    return joinLines(staged, repository.skippedHooksNote('post-merge'));
  }
  const id = await repository.shortId();
  return joinLines(
    isFastForward
      ? `Fast-forwarded '${into}' to '${label}' (${id})`
      : `Merged '${label}' into '${into}' with merge commit ${id}`,
    repository.skippedHooksNote('post-merge'),
  );
}

function mergeArguments(source: string, isFastForward: boolean, { squash, message }: MergeOptions): string[] {
  const named = ['--end-of-options', source];
  if (squash) return ['--squash', '--ff', ...named];
  const kind = isFastForward ? ['--ff-only'] : ['--no-ff', ...(message ? ['-m', message] : [])];
  return ['--no-squash', '--commit', ...kind, ...named];
}
