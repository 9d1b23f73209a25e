// Rebase, cherry-pick and revert make commits out of other commits, one by one.

import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { changeFiles, UndoneError } from '../change/change-files.js';
import { listPaths, NAME_ONLY, pathsBetween, pathsOfCommits, pathsOfResuming } from '../change/changed-paths.js';
import { refuseStagedMarkers } from '../conflict-markers.js';
import { requireNoOperation, requireOperation, requireResolved } from '../conflicts.js';
import { defineGitTool, flag, type GitTool, requireArgument, revision } from '../define-git-tool.js';
import type { Operation, Repository } from '../repository.js';
import { joinLines } from '../wording.js';

const REPLAY_HOOKS = ['prepare-commit-msg', 'post-commit'];
/** The commit that concludes a conflict is an ordinary commit, so `continue` runs more hooks. */
const RESUME_HOOKS = { continue: ['pre-commit', 'commit-msg', ...REPLAY_HOOKS], skip: REPLAY_HOOKS, abort: [] };
const COMMITS_LISTED = 20;

const action = z.enum(['start', 'continue', 'skip', 'abort']).default('start');

export const rebase = defineGitTool({
  name: 'git_rebase',
  description: "Replay the current branch's commits on upstream. After a conflict: continue, skip or abort.",
  effect: 'destructive',
  input: { upstream: revision.optional(), onto: revision.optional(), action, skip_hooks: flag },
  async run({ upstream, onto, action, skip_hooks }, repository) {
    if (action === 'start') return rebaseOn(repository, requireArgument(upstream, 'upstream'), { onto, skip_hooks });
    await resume(repository, 'rebase', action, skip_hooks);
    return `Rebase ${action === 'abort' ? 'aborted' : 'finished'}: ${await describeHead(repository)}`;
  },
});

export async function rebaseOn(
  repository: Repository,
  upstream: string,
  { onto, skip_hooks, label = onto ?? upstream }: { onto?: string | undefined; skip_hooks: boolean; label?: string },
): Promise<string> {
  await requireNoOperation(repository);
  const before = await repository.requireCommit('HEAD');
  const since = await repository.requireCommit(upstream);
  const base = onto ? await repository.requireCommit(onto) : since;
  const settings = repository.hookSettings(['pre-rebase', ...REPLAY_HOOKS], skip_hooks);
  const isOnBase = base === since && (await repository.tryGit(['merge-base', base, before])) === base;
  const isLinear = (await repository.git(['rev-list', '--merges', '-1', `${since}..HEAD`, '--'])) === '';
  // Git checks out the base first, and so also rewrites the files of the branch's own commits.
  const replayed = ['log', '--format=', ...NAME_ONLY, `${since}..HEAD`, '--'];
  const paths =
    isOnBase && isLinear
      ? []
      : [...(await pathsBetween(repository, before, base)), ...(await listPaths(repository, replayed))];
  const command = ['rebase', '--quiet', '--no-autostash', '--onto', base, since];
  await changeFiles(repository, { command, options: { settings }, paths, incoming: base, merges: true, mayStop: true });
  if ((await repository.commitOf('HEAD')) === before) return `Already up to date: ${await describeHead(repository)}`;
  return joinLines(
    `Rebased onto '${label}': ${await describeHead(repository)}, and was at ${await repository.shortId(before)}`,
    repository.skippedHooksNote('post-rewrite'),
  );
}

export const cherryPick = definePickTool('cherry-pick', 'Copy a commit, or a range a..b, onto the current branch.');
export const revert = definePickTool('revert', 'Undo a commit, or a range a..b, with a new commit.');

function definePickTool(operation: 'cherry-pick' | 'revert', description: string): GitTool {
  return defineGitTool({
    name: `git_${operation.replace('-', '_')}`,
    description: `${description} After a conflict: continue, skip or abort.`,
    effect: 'destructive',
    input: {
      revision: revision.optional(),
      mainline: z.int().min(1).optional().describe('For a merge: which parent, from 1'),
      action,
      skip_hooks: flag,
    },
    async run({ revision, mainline, action, skip_hooks }, repository) {
      const before = await repository.requireCommit('HEAD');
      if (action === 'start')
        await pick(repository, operation, requireArgument(revision, 'revision'), mainline, skip_hooks);
      else await resume(repository, operation, action, skip_hooks);
      if (action === 'abort') return `The ${operation} was aborted: ${await describeHead(repository)}`;
      const made = await repository.git(['log', `-${COMMITS_LISTED}`, '--format=%h %s', `${before}..HEAD`, '--']);
      return joinLines(
        `The ${operation} is finished: ${await describeHead(repository)}`,
        made ? `New commits:\n${made}` : 'No commit was made.',
      );
    },
  });
}

async function pick(
  repository: Repository,
  operation: Operation,
  commits: string,
  mainline: number | undefined,
  skipHooks: boolean,
): Promise<void> {
  await requireNoOperation(repository);
  const settings = repository.hookSettings(REPLAY_HOOKS, skipHooks);
  const named = ['--end-of-options', commits];
  const incoming = await repository.requireCommit(commits.split(/\.{2,3}/).at(-1) || 'HEAD');
  const paths = await pathsOfCommits(repository, [commits], mainline);
  const command = [operation, '--no-edit', ...(mainline ? [`--mainline=${mainline}`] : []), ...named];
  const change = { command, options: { settings }, paths, incoming, merges: true, mayStop: true };
  await changeFiles(repository, change).catch((error: unknown) => {
    const isEmpty = error instanceof UndoneError && error.result.exit.code === 1 && error.result.stderr === '';
    throw isEmpty ? new ToolError(`'${commits}' changes nothing here. No commit was made.`) : error;
  });
}

type Resumption = keyof typeof RESUME_HOOKS;

async function resume(repository: Repository, operation: Operation, action: Resumption, skipHooks: boolean) {
  await requireOperation(repository, operation);
  const settings = repository.hookSettings(RESUME_HOOKS[action], skipHooks);
  if (action === 'continue') {
    await requireResolved(repository, operation);
    await refuseStagedMarkers(repository);
  }
  await changeFiles(repository, {
    command: [operation, `--${action}`],
    options: { settings },
    ...(await pathsOfResuming(repository, operation, action)),
    merges: action !== 'abort',
    mayStop: action !== 'abort',
  });
}

async function describeHead(repository: Repository): Promise<string> {
  const branch = await repository.currentBranch();
  return `${branch ? `'${branch}'` : 'HEAD'} is at ${await repository.shortId()}`;
}
