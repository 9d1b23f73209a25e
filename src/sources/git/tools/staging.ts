import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { defineGitTool, files, flag, requireArgument, revision, text } from '../define-git-tool.js';
import { baseOf, pathspecsOf, withoutHidden } from '../pathspecs.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { joinLines, listNames } from '../wording.js';
import { checkChanges, NAME_ONLY } from '../work-tree.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'reference-transaction'];

export const add = defineGitTool({
  name: 'git_add',
  description: 'Stage files, folders or patterns, relative to repo_path.',
  effect: 'write',
  idempotent: true,
  input: { files },
  async run({ files }, repository) {
    const cwd = repository.folder;
    const pathspecs = [...(await pathspecsOf(repository, files)), ...withoutHidden(repository)];
    const changed = ['ls-files', '-z', '--full-name', '--modified', '--others', '--exclude-standard'];
    await refuseSkippedFilters(repository, [...changed, '--', ...pathspecs], { cwd });

    const args = ['add', '--verbose', '--no-ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
    const result = await repository.attempt(args, { cwd, input: pathspecs.join('\0') });
    const staged = result.stdout.length > 0;
    // With status 1, git has skipped ignored or sparse paths and staged the rest.
    const outcome = staged && result.exit.code === 1 ? 'The other files were staged.' : 'Nothing was staged.';
    if (!result.ok) throw repository.failure(result, outcome);
    if (!staged) return `No changes were staged: nothing new or changed in ${listNames(files)}`;
    return joinLines('Files staged successfully', result.stderr);
  },
});

export const reset = defineGitTool({
  name: 'git_reset',
  description: 'Unstage everything. Files in the work tree stay as they are.',
  // A staged version that differs from the file is lost.
  effect: 'destructive',
  idempotent: true,
  input: {},
  async run(_, repository) {
    const { operation } = repository;
    await repository.git(['reset', '--quiet']);
    return joinLines(
      'All staged changes reset',
      operation && !repository.operation && `This also ended the ${operation} that was in progress.`,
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
    const cwd = repository.folder;
    const pathspecs = await pathspecsOf(repository, files);
    let commit = source && (await repository.requireCommit(source));
    if (staged) commit ??= await baseOf(repository);
    const listCommand = ['diff', ...NAME_ONLY, ...(commit ? [commit] : []), '--', ...pathspecs];
    if (worktree) await checkChanges(repository, listCommand, { cwd, incoming: commit });
    const args = ['restore', '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (staged) args.push('--staged');
    if (worktree) args.push('--worktree');
    if (commit) args.push(`--source=${commit}`);
    await repository.git(args, { cwd, input: pathspecs.join('\0') });
    const where = [worktree && 'the work tree', staged && 'the index'].filter(Boolean).join(' and ');
    return `Restored ${listNames(files)} in ${where}, from ${source ?? (staged ? 'HEAD' : 'the index')}`;
  },
});

export const commit = defineGitTool({
  name: 'git_commit',
  description: 'Commit the staged changes, or with amend replace the last commit.',
  // The commit that is amended stays in the reflog.
  effect: 'write',
  input: { message: text.optional().describe('Required, unless amending'), amend: flag, skip_hooks: flag },
  async run({ message, amend, skip_hooks }, repository) {
    if (!amend) requireArgument(message, 'message');
    const replaced = amend ? await repository.requireCommit('HEAD') : undefined;
    const diffArgs = ['diff', '--cached', '--quiet', '--ignore-submodules=none', ...repository.patchOptions];
    const unchanged = await repository.attempt(diffArgs);
    if (unchanged.ok && !amend && repository.operation !== 'merge') {
      throw new ToolError('Nothing is staged, so there is nothing to commit. Stage changes with git_add first.');
    }
    const settings = repository.hookSettings(COMMIT_HOOKS, skip_hooks);
    const args = ['commit', '--quiet', '--cleanup=whitespace', message ? '--file=-' : '--no-edit'];
    if (amend) args.push('--amend');
    const result = await repository.attempt(args, { input: message, settings });
    if (!result.ok) throw repository.failure(result, joinLines(result.stdout.toString().trim(), 'No commit was made.'));

    const [id, branch] = await Promise.all([repository.git(['rev-parse', 'HEAD']), repository.currentBranch()]);
    return joinLines(
      `Changes committed successfully with hash ${id}`,
      replaced && `It replaces ${replaced}.`,
      branch === undefined && !repository.operation && 'HEAD is detached, so this commit is on no branch.',
    );
  },
});
