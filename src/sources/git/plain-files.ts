// Git compares every file with every pathspec, which takes quadratic time. When a call names many files, they are
// looked up here instead, and go to commands that take plain paths.

import { lstatSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { type GitPath, gitPathOf, listPaths, onDisk } from './change/changed-paths.js';
import type { Repository } from './repository.js';
import { shownFiles } from './shown-paths.js';

const MANY_NAMES = 100;

export interface PlainFiles {
  /** These differ from the index, or have been deleted. */
  modified: GitPath[];
  unmodified: GitPath[];
  untracked: GitPath[];
  /** Git must match these names by itself: folders, patterns, and files that are ignored, unmerged or unknown. */
  others: string[];
}

export async function splitPlainFiles(repository: Repository, names: readonly string[]): Promise<PlainFiles> {
  const { top, folder } = repository;
  const files: PlainFiles = { modified: [], unmodified: [], untracked: [], others: [] };
  // A pathspec that excludes files applies to all the others.
  if (names.length <= MANY_NAMES || names.some((name) => name.startsWith(':'))) return { ...files, others: [...names] };
  const tags = new Map<GitPath, string>();
  const list = ['ls-files', '-z', '-t', '--cached', '--modified', '--others', '--exclude-standard'];
  for (const record of await listPaths(repository, list)) {
    const path = record.slice(2);
    tags.set(path, `${tags.get(path) ?? ''}${record[0]}`);
  }
  // Git tags a tracked file with H, a changed one with C as well, and a new one with a question mark.
  const groups = new Map([
    ['H', files.unmodified],
    ['HC', files.modified],
  ]);
  const isSparse = (await repository.tryGit(['config', '--type=bool', 'core.sparseCheckout'])) === 'true';
  if (!isSparse) groups.set('?', files.untracked);
  const isShown = shownFiles(repository);
  for (const name of new Set(names)) {
    const absolute = resolve(folder, name);
    const path = gitPathOf(relative(top, absolute));
    const group = groups.get(tags.get(path) ?? '');
    if (group && isShown(absolute) && isFileOrGone(onDisk(top, path))) group.push(path);
    else files.others.push(name);
  }
  return files;
}

function isFileOrGone(path: Buffer): boolean {
  try {
    return !lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  } catch {
    return false;
  }
}
