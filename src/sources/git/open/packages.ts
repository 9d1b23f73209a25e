// A root may be one package of a monorepo. The repository above it is then used, but only the root is shown and changed.

import { relative } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import type { Roots } from '../../../core/roots.js';
import { isWithin } from '../../../system/paths/real-path.js';
import type { Repository } from '../repository.js';
import { rootOf } from './confine.js';

/** Returns the roots below `top`, or undefined if `top` itself is inside a root. */
export function packagesIn(top: string, roots: Roots): string[] | undefined {
  if (rootOf(top, roots)) return undefined;
  return roots.folders.map((root) => root.path).filter((path) => isWithin(path, top));
}

export function withRoot(roots: Roots, path: string): Roots {
  return { ...roots, folders: [...roots.folders, { path, readOnly: false }] };
}

/** A folder that merely lies below a repository, such as one of dotfiles in the home folder, is no part of it. */
export async function requireTrackedPackage(repository: Repository): Promise<void> {
  const { top, folder, packages, location } = repository;
  if (!packages) return;
  if (repository.bare || top !== location.top || !packages.some((root) => isWithin(folder, root)))
    throw wholeRepositoryError(location.top);
  for (const name of packages.filter((root) => isWithin(folder, root)).map((root) => relative(top, root))) {
    if (await repository.tryGit(['rev-parse', '--quiet', '--verify', `HEAD:${name}`])) return;
    if (await repository.git(['ls-files', '--', `:(literal)${name}`])) return;
  }
  throw new ToolError(
    `Access denied - path outside allowed directories: the repository above ${folder} is at ${top}, and tracks nothing in this root. Add that folder as a root, or make a repository here with git_init.`,
    'denied',
  );
}

export function wholeRepositoryError(top: string): ToolError {
  return new ToolError(
    `Access denied - path outside allowed directories: this needs the whole repository, whose top is at ${top}. Add that folder as a root.`,
    'denied',
  );
}
