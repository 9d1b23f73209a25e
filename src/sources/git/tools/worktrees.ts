import { basename } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { defineGitTool, revision, text } from '../define-git-tool.js';
import type { Repository } from '../repository.js';
import { refuseSkippedFilters } from '../trust/filters.js';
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
    await repository.roots.confine(folder, 'replace');
    // Git looks for changes there, under that worktree's own config.
    const { overrides } = await repository.openOther(folder, 'write', 'workTree');
    await repository.git(['worktree', 'remove', '--', folder], { settings: overrides.settings });
    return `Removed the worktree ${folder}. Its branch is kept`;
  },
});

export const worktreeList = defineGitTool({
  name: 'git_worktree_list',
  description: 'List the worktrees and their branches.',
  effect: 'read',
  scope: 'history',
  input: {},
  run: (_, repository) => repository.git(['worktree', 'list']),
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
  await repository.git(['worktree', 'add', '--quiet', ...what]);
  const onBranch = existing ? `branch '${branch}'` : `the new branch '${branch}', from '${start}'`;
  return joinLines(`Added the worktree ${folder} on ${onBranch}`, repository.skippedHooksNote('post-checkout'));
}
