import { relative, resolve } from 'node:path';
import { ToolError } from '../../core/errors.js';
import { isWithin } from '../../system/paths/real-path.js';
import { hasEntry, pathFrom } from './open/disk.js';
import { recordsOf } from './process/run-git.js';
import type { Repository } from './repository.js';

export const PATHSPECS_FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];
/** These pathspecs exclude nothing. They only raise the number of arguments above two. */
export const PADDING_PATHSPECS = [':(top,exclude).git', ':(top,exclude).git'];

const PATHSPEC_SYNTAX = /^:|[*?[\\]/;
const EXCLUSION = /^:([!^]|\(exclude\))/;

/**
 * Returns pathspecs, relative to `repository.folder`, that select nothing outside the roots. A name that exists or is
 * tracked is never a pattern. Without names they select all that is inside, for which a whole repository needs none.
 */
export async function pathspecsOf(repository: Repository, names: readonly string[] = []): Promise<string[]> {
  const { top, folder, packages } = repository;
  const literals = await literalsAmong(repository, names);
  const spell = (name: string): string => (literals.has(name) ? `:(literal)${name}` : name);
  if (!packages) return names.map(spell);

  const isExclusion = (name: string): boolean => EXCLUSION.test(name) && !literals.has(name);
  const selecting = names.filter((name) => !isExclusion(name));
  const selected = selecting.map((name) => {
    const path = resolve(folder, name);
    const isMagic = name.startsWith(':') && !literals.has(name);
    if (isMagic || !isInRoots(repository, path)) throw outsidePackageError(repository, name);
    // On the way to another folder, a pattern could match the name of a root's neighbour.
    const isPattern = PATHSPEC_SYNTAX.test(name) && !literals.has(name) && isWithin(path, folder);
    return isPattern ? `./${relative(folder, path)}` : `:(literal)${relative(folder, path) || '.'}`;
  });
  const everything = packages.map((root) => `:(top,literal)${relative(top, root)}`);
  return [...(selected.length > 0 ? selected : everything), ...names.filter(isExclusion)];
}

/**
 * Returns pathspecs that leave out a file or folder, given from the top. They are patterns from their first character,
 * because `git add` fails on a literal pathspec inside an ignored folder, even one that excludes.
 */
export function exclusionsOf(path: string): string[] {
  const escaped = path.replace(/^.|[*?[\\]/gsu, '\\$&');
  // Bytes that are not UTF-8 cannot be put in an argument.
  const pattern = `:(top,exclude)${escaped.replace(/\\?\uFFFD/g, '?*')}`;
  return [pattern, `${pattern}/*`];
}

/** Tests a path in the work tree. */
export function isInRoots({ packages }: Repository, path: string): boolean {
  return packages?.some((root) => isWithin(path, root)) ?? true;
}

export function outsidePackageError({ top, packages = [] }: Repository, name: string, fix = ''): ToolError {
  const inside = packages.map((root) => relative(top, root)).join(', ');
  return new ToolError(
    `Access denied - path outside allowed directories: of the repository at ${top}, only ${inside} is in the roots, and '${name}' reaches beyond that.${fix}`,
    'denied',
  );
}

/** Returns the commit at HEAD, or the empty tree if there are no commits yet. */
export async function baseOf(repository: Repository): Promise<string> {
  return (await repository.commitOf('HEAD')) ?? repository.git(['hash-object', '-t', 'tree', '--stdin']);
}

/** Returns the names that look like patterns but name a file or folder. One listing serves for them all. */
async function literalsAmong(repository: Repository, names: readonly string[]): Promise<Set<string>> {
  const { top, folder } = repository;
  const doubtful = names.filter((name) => PATHSPEC_SYNTAX.test(name));
  const existing = new Set(doubtful.filter((name) => hasEntry(pathFrom(folder, name))));
  if (doubtful.every((name) => existing.has(name))) return existing;
  const files = recordsOf(await repository.git(['ls-files', '-z', '--with-tree', await baseOf(repository)]));
  const tracked = new Set(files.filter((file) => PATHSPEC_SYNTAX.test(file) || file.includes('/:')));
  // The loop also visits the folders that it adds.
  for (const path of tracked) if (path.includes('/')) tracked.add(path.slice(0, path.lastIndexOf('/')));
  return new Set(doubtful.filter((name) => existing.has(name) || tracked.has(relative(top, resolve(folder, name)))));
}
