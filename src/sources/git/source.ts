import type { GitSettings } from '../../config/settings.js';
import type { Source, SourceStatus } from '../../core/source.js';
import { findProgram } from '../../system/launcher/find-program.js';
import { Repositories } from './open/repositories.js';
import { gitPrompts } from './prompts.js';
import { add } from './tools/add.js';
import { apply } from './tools/apply.js';
import { branch, checkout, createBranch, deleteBranch, renameBranch } from './tools/branches.js';
import { diff, diffStaged, diffUnstaged, status } from './tools/changes.js';
import { clone } from './tools/clone.js';
import { commit } from './tools/commit.js';
import { blame, log, reflog, show } from './tools/history.js';
import { init } from './tools/init.js';
import { merge } from './tools/merge.js';
import { remote, remoteAdd, remoteRemove } from './tools/remote-list.js';
import { fetch, pull, push } from './tools/remotes.js';
import { cherryPick, rebase, revert } from './tools/replay.js';
import { reset, restore } from './tools/staging.js';
import { stash, stashList } from './tools/stash.js';
import { submoduleUpdate } from './tools/submodules.js';
import { tag, tagList } from './tools/tags.js';
import { worktree, worktreeList } from './tools/worktrees.js';

const TOOLS = [
  ...[status, diffUnstaged, diffStaged, diff],
  ...[add, reset, restore, apply, commit],
  ...[log, show, blame, reflog],
  ...[createBranch, checkout, branch, renameBranch, deleteBranch],
  ...[merge, rebase, cherryPick, revert],
  ...[stash, stashList, tag, tagList, worktree, worktreeList],
  ...[init, clone, remote, fetch, pull, push],
  ...[remoteAdd, remoteRemove, submoduleUpdate],
];

export function gitSource(settings: GitSettings): Source {
  const repositories = new Repositories(settings.trusted);
  const tools = TOOLS.map((bind) => bind(repositories));
  const status = (): SourceStatus =>
    findProgram('git')
      ? { state: 'ready' }
      : { state: 'down', problem: 'git is not on PATH. Install it, or set "git": false.' };
  return { name: 'git', tools: () => tools, relay: gitPrompts, status };
}
