import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { changeFiles, refreshIndex } from '../change/change-files.js';
import { type GitPath, listPaths, NAME_ONLY, nameOf, pathsBetween } from '../change/changed-paths.js';
import { refuseOutside, unchangeable } from '../change/permission.js';
import { conflictedFiles, listConflicts, requireNoOperation } from '../conflicts.js';
import { readStashes, stashData } from '../data/history.js';
import { defineGitTool, files, flag, text } from '../define-git-tool.js';
import { exclusionsOf } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { selectShown } from '../shown-paths.js';
import { joinLines, listNames } from '../wording.js';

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
    if (action === 'drop') refuseOutside(repository, await pathsOfStash(repository, id));
    else await applyStash(repository, name, id);
    if (action !== 'apply') {
      const result = await repository.write(['stash', 'drop', '--quiet', name]);
      if (!result.ok)
        throw repository.failure(result, action === 'pop' ? `${name} was applied, but is kept.` : undefined);
    }
    return `${PAST_TENSE[action]} ${name} (${id})`;
  },
});

export const stashList = defineGitTool({
  name: 'git_stash_list',
  description: 'List the stashes, newest first.',
  effect: 'read',
  input: {},
  dataSchema: stashData.schema,
  async run(_, repository, { wantsData }) {
    if (wantsData) return stashData.output(await readStashes(repository));
    return (await repository.git(['stash', 'list', '--format=%gd: %gs'])) || 'No stashes';
  },
});

async function pushStash(
  repository: Repository,
  { message, include_untracked, paths }: { message?: string; include_untracked: boolean; paths?: string[] },
): Promise<string> {
  await requireNoOperation(repository);
  await repository.requireCommit('HEAD');
  const cwd = repository.folder;
  const { pathspecs, note } = await selectShown(repository, paths);
  const selected = ['--', ...(pathspecs.length > 0 ? pathspecs : [':/'])];
  const listUntracked = ['ls-files', '-z', '--full-name', '--others', '--exclude-standard'];
  await refreshIndex(repository);
  const changed = new Set([
    ...(await listPaths(repository, ['diff', ...NAME_ONLY, ...selected], { cwd })),
    ...(await listPaths(repository, ['diff', '--cached', ...NAME_ONLY, ...selected], { cwd })),
    ...(include_untracked ? await listPaths(repository, [...listUntracked, ...selected], { cwd }) : []),
  ]);
  // A client's own settings often lie untracked in a project, and must not stand in the way of every stash.
  const left = unchangeable(repository, [...changed]);
  for (const path of left) changed.delete(path);
  if (left.length > 0 && pathspecs.length === 0) pathspecs.push(':/');
  pathspecs.unshift(...left.map(nameOf).flatMap(exclusionsOf));

  const before = await repository.commitOf('refs/stash');
  const options = [...(include_untracked ? ['--include-untracked'] : []), ...(message ? [`--message=${message}`] : [])];
  const command = ['stash', 'push', ...options, '--', ...pathspecs];
  // Without changes, git still tells a misspelled path from an unchanged one.
  if (changed.size > 0 || (paths && left.length === 0))
    await changeFiles(repository, { command, options: { cwd }, paths: [...changed] });
  const leftNote = left.length > 0 && `Left as they are, being protected or read-only: ${listNames(left.map(nameOf))}.`;
  if ((await repository.commitOf('refs/stash')) !== before)
    return joinLines(
      `Stashed as ${await repository.git(['stash', 'list', '-1', '--format=%gd: %gs'])}`,
      leftNote,
      note,
    );
  return joinLines(
    `Nothing was stashed: there are no ${leftNote || note ? 'other ' : ''}changes.`,
    leftNote,
    note,
    !include_untracked && 'New files need include_untracked: true.',
  );
}

async function applyStash(repository: Repository, name: string, id: string): Promise<void> {
  await requireNoOperation(repository);
  await changeFiles(repository, {
    command: ['stash', 'apply', '--quiet', id],
    paths: await pathsOfStash(repository, id),
    incoming: id,
    merges: true,
    mayStop: true,
    advice: `${name} is kept.`,
    async explainStop() {
      const conflicts = listConflicts(await conflictedFiles(repository));
      return new ToolError(
        `Applying ${name} caused conflicts in: ${conflicts}\nEdit those files, and stage them with git_add. The stash is kept until you drop it.`,
      );
    },
  });
}

/** A stash of some paths also records whatever else was staged. What is still staged so, it would not change. */
async function pathsOfStash(repository: Repository, id: string): Promise<GitPath[]> {
  const differing = new Set(await listPaths(repository, ['diff', '--cached', ...NAME_ONLY, id, '--']));
  const tracked = (await pathsBetween(repository, `${id}^`, id)).filter((path) => differing.has(path));
  if (!(await repository.commitOf(`${id}^3`))) return tracked;
  return [...tracked, ...(await listPaths(repository, ['ls-tree', '-r', '--name-only', '-z', `${id}^3`]))];
}
