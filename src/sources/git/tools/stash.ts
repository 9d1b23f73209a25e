import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { conflictedFiles, listConflicts, requireNoOperation } from '../conflicts.js';
import { defineGitTool, files, flag, text } from '../define-git-tool.js';
import { pathspecsOf, withoutHidden } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { joinLines } from '../wording.js';
import { checkChanges, NAME_ONLY } from '../work-tree.js';

const PAST_TENSE = { pop: 'Applied and dropped', apply: 'Applied', drop: 'Dropped' };

export const stash = defineGitTool({
  name: 'git_stash',
  description: 'Set the uncommitted changes aside (push), bring some back (pop, apply), or drop them.',
  effect: 'destructive',
  input: {
    action: z.enum(['push', 'pop', 'apply', 'drop']).default('push'),
    message: text.optional(),
    include_untracked: flag,
    paths: files.optional(),
    index: z.int().min(0).default(0).describe('Which stash, from git_stash_list'),
  },
  async run({ action, index, ...options }, repository) {
    if (action === 'push') return pushStash(repository, options);
    const name = `stash@{${index}}`;
    const id = await repository.commitOf(name);
    if (!id) throw new ToolError(`There is no ${name}. List the stashes with git_stash_list.`);
    if (action !== 'drop') await applyStash(repository, name, id);
    if (action !== 'apply') await repository.git(['stash', 'drop', '--quiet', name]);
    return `${PAST_TENSE[action]} ${name} (${id})`;
  },
});

export const stashList = defineGitTool({
  name: 'git_stash_list',
  description: 'List the stashes, newest first.',
  effect: 'read',
  input: {},
  run: async (_, repository) => (await repository.git(['stash', 'list', '--format=%gd: %gs'])) || 'No stashes',
});

async function pushStash(
  repository: Repository,
  { message, include_untracked, paths }: { message?: string; include_untracked: boolean; paths?: string[] },
): Promise<string> {
  await requireNoOperation(repository);
  await repository.requireCommit('HEAD');
  const cwd = repository.folder;
  const pathspecs = [...(await pathspecsOf(repository, paths ?? [])), ...withoutHidden(repository)];
  await checkChanges(repository, ['diff', ...NAME_ONLY, 'HEAD', '--', ...pathspecs], { cwd });
  const listUntracked = ['ls-files', '-z', '--full-name', '--others', '--exclude-standard', '--'];
  if (include_untracked) await checkChanges(repository, [...listUntracked, ...(paths ? pathspecs : [':/'])], { cwd });
  const options = [...(include_untracked ? ['--include-untracked'] : []), ...(message ? [`--message=${message}`] : [])];
  const output = await repository.git(['stash', 'push', ...options, '--', ...pathspecs], { cwd });
  if (!output.startsWith('No local changes'))
    return `Stashed as ${await repository.git(['stash', 'list', '-1', '--format=%gd: %gs'])}`;
  return joinLines(
    'Nothing was stashed: there are no changes.',
    !include_untracked && 'New files need include_untracked: true.',
  );
}

async function applyStash(repository: Repository, name: string, id: string): Promise<void> {
  await requireNoOperation(repository);
  await checkChanges(repository, ['diff-tree', '-r', ...NAME_ONLY, `${id}^`, id], { incoming: id, merges: true });
  if (await repository.commitOf(`${id}^3`))
    await checkChanges(repository, ['ls-tree', '-r', '--name-only', '-z', `${id}^3`]);
  const result = await repository.attempt(['stash', 'apply', '--quiet', id]);
  if (result.ok) return;
  const conflicts = await conflictedFiles(repository);
  if (conflicts.length === 0) throw repository.failure(result, `${name} is kept.`);
  throw new ToolError(
    `Applying ${name} caused conflicts in: ${listConflicts(conflicts)}\nEdit those files, and stage them with git_add. The stash is kept until you drop it.`,
  );
}
