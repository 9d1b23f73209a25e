// These functions tell beforehand which files of the work tree an operation would change.

import { join } from 'node:path';
import { readSmallFile } from '../open/disk.js';
import { recordsOf } from '../process/run-git.js';
import type { CommandOptions, Operation, Repository } from '../repository.js';

/** A path from the top of the work tree. It has one character for each byte, since a name need not be UTF-8. */
export type GitPath = string;

export const NAME_ONLY = ['--name-only', '--no-renames', '-z'];

const TODO_FILES = ['sequencer/todo', 'rebase-merge/git-rebase-todo'];
const TODO_COMMIT = /^(?:p|pick|revert|r|reword|e|edit|s|squash|f|fixup|m|merge)(?: -[cC])? ([0-9a-f]{4,})\b/gm;

export const nameOf = (path: GitPath): string => Buffer.from(path, 'latin1').toString();
export const gitPathOf = (name: string): GitPath => Buffer.from(name).toString('latin1');
export const bytesOf = (paths: readonly GitPath[]): Buffer =>
  Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
export const onDisk = (folder: string, path: GitPath): Buffer => Buffer.from(`${gitPathOf(folder)}/${path}`, 'latin1');

export async function listPaths(
  repository: Repository,
  args: readonly string[],
  options?: CommandOptions,
): Promise<GitPath[]> {
  return recordsOf((await repository.bytes(args, options)).toString('latin1')).filter(Boolean);
}

export function pathsBetween(
  repository: Repository,
  from: string,
  to: string,
  ...options: string[]
): Promise<GitPath[]> {
  return listPaths(repository, ['diff-tree', '-r', ...NAME_ONLY, ...options, from, to, '--']);
}

/** A merge changes what the other side has changed, unless this side has come to the same. */
export async function pathsOfMerge(repository: Repository, theirs: string): Promise<GitPath[]> {
  const differing = new Set(await pathsBetween(repository, 'HEAD', theirs));
  const bases = (await repository.tryGit(['merge-base', '--all', 'HEAD', theirs]))?.split('\n') ?? [];
  const changed = await Promise.all(bases.map((base) => pathsBetween(repository, base, theirs)));
  return changed.flat().filter((path) => differing.has(path));
}

/** Returns what commits or ranges change. For a merge, `mainline` is the parent to compare with. */
export async function pathsOfCommits(
  repository: Repository,
  revisions: readonly string[],
  mainline = 1,
): Promise<GitPath[]> {
  if (revisions.length === 0) return [];
  const list = ['rev-list', '--no-walk', '--parents', '--end-of-options', ...revisions, '--'];
  const pairs = (await repository.git(list))
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const ids = line.split(' ');
      return `${[ids[0], ids[mainline] ?? ids[1]].join(' ').trim()}\n`;
    });
  const compare = ['diff-tree', '--stdin', '--no-commit-id', '--root', '-r', ...NAME_ONLY];
  return listPaths(repository, compare, { input: pairs.join('') });
}

/** The operation may have begun in a terminal, so what is left of it has not been checked yet. */
export async function pathsOfResuming(
  repository: Repository,
  operation: Operation,
  action: 'continue' | 'skip' | 'abort',
): Promise<{ paths: GitPath[]; incoming: string | undefined }> {
  const read = (file: string): string | undefined => readSmallFile(join(repository.location.gitDir, file));
  const start = read('rebase-merge/orig-head') ?? read('rebase-apply/orig-head') ?? read('sequencer/head');
  const incoming = start === undefined ? undefined : await repository.commitOf(start);
  const lists = [await listPaths(repository, ['diff', '--cached', ...NAME_ONLY])];
  // Only a rebase discards the unstaged changes too.
  if (operation === 'rebase' && action !== 'continue')
    lists.push(await listPaths(repository, ['diff', ...NAME_ONLY], { settings: [['diff.autorefreshindex', 'true']] }));
  // The patches that git's older way of rebasing has yet to apply lead towards the branch as it was.
  if (incoming && (action === 'abort' || read('rebase-apply/orig-head')))
    lists.push(await pathsBetween(repository, 'HEAD', incoming));
  if (action !== 'abort') {
    const remaining = [...TODO_FILES.map(read).join('\n').matchAll(TODO_COMMIT)].map(([, id = '']) => id);
    lists.push(await pathsOfCommits(repository, remaining));
  }
  return { paths: lists.flat(), incoming };
}
