import { mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { type GitPath, listPaths, nameOf, pathsBetween } from '../change/changed-paths.js';
import { refuseUnwritable } from '../change/permission.js';
import { readWorktrees, worktreeData } from '../data/places.js';
import { defineGitTool, revision, text } from '../define-git-tool.js';
import { checkOutFirst, leftOutNote, protectedFilesOf } from '../first-checkout.js';
import { hasEntry } from '../open/disk.js';
import { locate } from '../open/locate.js';
import { baseOf } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { removeEmptyFolders } from '../whole-folder.js';
import { joinLines } from '../wording.js';
import { requireEmptyFolder } from '../work-tree.js';
import { remoteBranchNamed } from './branches.js';

export const worktree = defineGitTool({
  name: 'git_worktree',
  description: 'Add a worktree at path, on a branch that is made if need be, or remove one that has no changes.',
  effect: 'destructive',
  scope: 'either',
  needsWholeRepository: true,
  input: {
    action: z.enum(['add', 'remove']).default('add'),
    path: text,
    branch_name: revision.optional().describe("Default: the folder's name"),
    base_branch: revision.optional().describe('For a new branch; default HEAD'),
  },
  async run({ action, path, branch_name, base_branch }, repository) {
    const folder = await repository.roots.confine(path, 'write', repository.folder);
    if (action === 'add') return addWorktree(repository, folder, branch_name ?? basename(folder), base_branch);
    return removeWorktree(repository, folder);
  },
});

export const worktreeList = defineGitTool({
  name: 'git_worktree_list',
  description: 'List the worktrees and their branches.',
  effect: 'read',
  scope: 'history',
  input: {},
  dataSchema: worktreeData.schema,
  run: async (_, repository, { wantsData }) =>
    wantsData ? worktreeData.output(await readWorktrees(repository)) : repository.git(['worktree', 'list']),
});

async function addWorktree(
  repository: Repository,
  folder: string,
  branch: string,
  base: string | undefined,
): Promise<string> {
  await requireEmptyFolder(folder, repository.roots);
  const existing = await repository.commitOf(`refs/heads/${branch}`);
  if (existing && base)
    throw new ToolError(`The branch '${branch}' exists already. Leave base_branch out, or choose another name.`);
  const start = base ?? (existing ? undefined : await remoteBranchNamed(repository, branch)) ?? 'HEAD';
  const incoming = existing ?? (await repository.requireCommit(start));
  await refuseSkippedFilters(repository, ['ls-tree', '-r', '--name-only', '-z', incoming], { incoming });
  const what = existing ? ['--', folder, branch] : ['-b', branch, '--', folder, start];
  const leftOut = await unfamiliarProtectedFiles(repository, incoming, folder);
  const added = `Added the worktree ${folder} on ${existing ? `branch '${branch}'` : `the new branch '${branch}', from '${start}'`}`;

  const hadFolder = hasEntry(folder);
  const firstMade = await mkdir(dirname(folder), { recursive: true });
  let isWhole = false;
  try {
    const result = await repository.write([
      'worktree',
      'add',
      '--quiet',
      ...(leftOut.length > 0 ? ['--no-checkout'] : []),
      ...what,
    ]);
    // Git keeps a new worktree locked until its files are written, and runs the post-checkout hook after that.
    isWhole =
      leftOut.length === 0 && hasEntry(join(folder, '.git')) && !hasEntry(join(locate(folder).gitDir, 'locked'));
    if (!result.ok) throw repository.failure(result, isWhole ? `${added} before this.` : undefined);
    if (leftOut.length > 0)
      await checkOutFirst(await repository.openOther(folder, 'write', 'workTree'), incoming, leftOut);
  } catch (error) {
    if (isWhole) throw error;
    await repository.attempt(['worktree', 'remove', '--force', '--force', '--', folder]);
    // Git makes the branch first, and leaves it behind.
    if (!existing && (await repository.commitOf(`refs/heads/${branch}`)) === incoming)
      await repository.attempt(['branch', '-D', '--end-of-options', branch]);
    if (hadFolder) await mkdir(folder, { recursive: true });
    await removeEmptyFolders(dirname(folder), firstMade);
    throw error;
  }
  return joinLines(added, leftOutNote(leftOut), repository.skippedHooksNote('post-checkout'));
}

/** A protected file that the user already has in this work tree may be in the new one too. */
async function unfamiliarProtectedFiles(repository: Repository, commit: string, folder: string): Promise<GitPath[]> {
  const files = await protectedFilesOf(repository, commit, folder);
  if (files.length === 0 || repository.bare) return files;
  const differing = new Set(await pathsBetween(repository, await baseOf(repository), commit));
  return files.filter((path) => differing.has(path) || !hasEntry(join(repository.top, nameOf(path))));
}

async function removeWorktree(repository: Repository, folder: string): Promise<string> {
  await repository.roots.confine(folder, 'replace');
  const other = await repository.openOther(folder, 'write', 'workTree');
  const files = await listPaths(other, ['ls-files', '-z']);
  refuseUnwritable(other, files);
  const countFiles = (): number => ['.git', ...files].filter((path) => hasEntry(join(folder, nameOf(path)))).length;
  const countBefore = countFiles();
  // Git looks for changes there, under that worktree's own config.
  const result = await repository.write(['worktree', 'remove', '--', folder], { settings: other.overrides.settings });
  if (result.ok || !hasEntry(folder)) return `Removed the worktree ${folder}. Its branch is kept`;
  const inPart = `The worktree had no changes, and was removed in part. Its commits are kept. The user can delete ${folder}, and run git worktree prune.`;
  throw repository.failure(result, countFiles() < countBefore ? inPart : undefined);
}
