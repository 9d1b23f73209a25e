// Git's own writing is bound by the same rules as that of the file tools.

import { accessSync, constants, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, ToolError } from '../../../core/errors.js';
import { hiddenError } from '../../../core/roots.js';
import { hiddenAmong } from '../hidden-names.js';
import { rootOf } from '../open/confine.js';
import { hasEntry } from '../open/disk.js';
import { isInRoots } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { listNames } from '../wording.js';
import { type GitPath, nameOf } from './changed-paths.js';

const MISSING = new Set<unknown>(['ENOENT', 'ENOTDIR']);

/** Refuses to change files that are outside the roots, in a read-only root, hidden or protected. */
export function refuseForbidden(repository: Repository, paths: readonly GitPath[]): void {
  refuseOutside(repository, paths);
  refuseReadOnly(repository, paths);
  refuseHidden(repository, paths);
  const entries = protectedAmong(repository, paths);
  if (entries.size === 0) return;
  const names = [...new Set(entries.values())].map((entry) => JSON.stringify(entry)).join(', ');
  throw denied(
    `this would change ${listed([...entries.keys()])}, which is protected: changing it could make a program run later. Nothing was changed. The user can run this git command by hand, or add ${names} to files.unprotect in toolpier's config.`,
  );
}

export function refuseHidden(repository: Repository, paths: readonly GitPath[]): void {
  const { top, roots } = repository;
  if (!roots.hiddenFiles) return;
  // To put a file in a folder's place, git removes the ignored files in it. It leaves a submodule's alone.
  const holders = paths.filter((path) => {
    const place = join(top, nameOf(path));
    return roots.hiddenFiles?.wereSeenIn(place) && !hasEntry(join(place, '.git'));
  });
  const hidden = [...hiddenAmong(repository, paths), ...holders];
  if (hidden.length === 0) return;
  const fix = 'Nothing was changed. The user can run this git command by hand.';
  throw hiddenError(`this would change ${listed(hidden)},`, 'which is', fix);
}

export function refuseOutside(repository: Repository, paths: readonly GitPath[]): void {
  const outside = paths.filter((path) => !isInRoots(repository, join(repository.top, nameOf(path))));
  if (outside.length === 0) return;
  throw denied(
    `path outside allowed directories: this would change files outside the roots: ${listed(outside)}. Nothing was changed. The user can run this git command by hand, or add ${repository.top} as a root.`,
  );
}

/** Returns the paths that are protected or in a read-only root. */
export function unchangeable(repository: Repository, paths: readonly GitPath[]): GitPath[] {
  return [...new Set([...readOnlyAmong(repository, paths), ...protectedAmong(repository, paths).keys()])];
}

/** Git only warns about a file that it cannot remove, and goes on with the rest. */
export function refuseUnwritable({ top }: Repository, paths: readonly GitPath[]): void {
  const folders = new Set(paths.map((path) => dirname(join(top, nameOf(path)))));
  for (const folder of folders) {
    try {
      // Git replaces a link or a file that is in a folder's place.
      if (lstatSync(folder).isDirectory()) accessSync(folder, constants.W_OK);
      else folders.add(dirname(folder));
    } catch (error) {
      if (!MISSING.has(codeOf(error))) {
        throw new ToolError(
          `Nothing was changed: this would change files in ${folder}, which cannot be written (${codeOf(error)}). The user can make it writable.`,
        );
      }
      folders.add(dirname(folder));
    }
  }
}

function refuseReadOnly(repository: Repository, paths: readonly GitPath[]): void {
  const readOnly = readOnlyAmong(repository, paths);
  if (readOnly.length === 0) return;
  throw denied(
    `this would change files in a read-only root: ${listed(readOnly)}. Nothing was changed. The user can run this git command by hand.`,
  );
}

function readOnlyAmong({ top, roots }: Repository, paths: readonly GitPath[]): GitPath[] {
  if (!roots.folders.some((root) => root.readOnly)) return [];
  return paths.filter((path) => rootOf(join(top, nameOf(path)), roots)?.readOnly);
}

function protectedAmong({ top, roots }: Repository, paths: readonly GitPath[]): Map<GitPath, string> {
  const absolute = (path: GitPath): string => join(top, nameOf(path));
  const entries = roots.protectedAmong(paths.map(absolute));
  const found = new Map<GitPath, string>();
  for (const path of entries.size > 0 ? paths : []) {
    const entry = entries.get(absolute(path));
    if (entry !== undefined) found.set(path, entry);
  }
  return found;
}

const listed = (paths: readonly GitPath[]): string => listNames([...new Set(paths)].map(nameOf));
const denied = (reason: string): ToolError => new ToolError(`Access denied - ${reason}`, 'denied');
