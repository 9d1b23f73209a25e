import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { type GitPath, listPaths, NAME_ONLY, nameOf } from '../change/changed-paths.js';
import { refuseOutside } from '../change/permission.js';
import { refuseStagedMarkers } from '../conflict-markers.js';
import { conflictedFiles, listConflicts } from '../conflicts.js';
import { defineGitTool, flag, requireArgument, text } from '../define-git-tool.js';
import { baseOf, isInRoots, pathspecsOf } from '../pathspecs.js';
import type { GitResult } from '../process/run-git.js';
import type { CommandOptions, Repository } from '../repository.js';
import { joinLines } from '../wording.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'reference-transaction'];

export const commit = defineGitTool({
  name: 'git_commit',
  description: 'Commit the staged changes, or with amend replace the last commit.',
  // The commit that is amended stays in the reflog.
  effect: 'write',
  input: { message: text.optional().describe('Required, unless amending'), amend: flag, skip_hooks: flag },
  async run({ message, amend, skip_hooks }, repository) {
    if (!amend) requireArgument(message, 'message');
    const before = amend ? await repository.requireCommit('HEAD') : await repository.commitOf('HEAD');
    const staged = await listPaths(repository, ['diff', '--cached', '--ignore-submodules=none', ...NAME_ONLY]);
    const outside = staged.filter((path) => !isInRoots(repository, join(repository.top, nameOf(path))));
    if (staged.length === outside.length && !amend && (await repository.operation()) !== 'merge') {
      const where = outside.length > 0 ? ' inside the roots' : '';
      throw new ToolError(
        `Nothing is staged${where}, so there is nothing to commit. Stage changes with git_add first.`,
      );
    }
    await refuseStagedMarkers(repository);
    const options = { input: message, settings: repository.hookSettings(COMMIT_HOOKS, skip_hooks) };
    const args = ['commit', '--quiet', '--cleanup=whitespace', message ? '--file=-' : '--no-edit'];
    if (amend) args.push('--amend');
    const result =
      outside.length > 0
        ? await commitInside(repository, outside, args, options)
        : await repository.write(args, options);

    const [id, branch] = await Promise.all([repository.commitOf('HEAD'), repository.currentBranch()]);
    if (!result.ok) {
      // Git can be stopped in a hook that runs after the commit.
      const outcome = id === before ? 'No commit was made.' : `HEAD has moved to ${id} all the same. See git_log.`;
      throw repository.failure(result, joinLines(result.stdout.toString().trim(), outcome));
    }
    return joinLines(
      `Changes committed successfully with hash ${id}`,
      amend && `It replaces ${before}.`,
      outside.length > 0 && 'What is staged outside the roots was left out, and is still staged.',
      branch === undefined && !(await repository.operation()) && 'HEAD is detached, so this commit is on no branch.',
    );
  },
});

/** Commits from an index of its own, which has only what is staged inside the roots. */
async function commitInside(
  repository: Repository,
  outside: readonly GitPath[],
  args: readonly string[],
  options: CommandOptions,
): Promise<GitResult> {
  // The commit that concludes a merge or a pick claims to hold all of it.
  if (await repository.operation()) refuseOutside(repository, outside);
  const conflicts = await conflictedFiles(repository);
  if (conflicts.length > 0)
    throw new ToolError(`No commit was made: there are conflicts in ${listConflicts(conflicts)}. Resolve them first.`);
  const inside = await pathspecsOf(repository);
  const env = { GIT_INDEX_FILE: join(repository.location.gitDir, 'toolpier-index') };
  const base = await baseOf(repository);
  const tree = await repository.git(['write-tree']);
  try {
    // Starting from the real index keeps what it knows of each file, such as that a sparse checkout leaves it out.
    await repository.git(['read-tree', '-m', '-i', `--index-output=${env.GIT_INDEX_FILE}`, base]);
    await repository.git(['reset', '--quiet', tree, '--', ...inside], { env });
    const planned = await repository.git(['write-tree'], { env });
    const result = await repository.write(args, { ...options, env });
    // A hook, such as a formatter, may have staged more for this commit.
    if (result.ok && (await repository.git(['rev-parse', 'HEAD^{tree}'])) !== planned)
      await repository.attempt(['reset', '--quiet', 'HEAD', '--', ...inside]);
    return result;
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}
