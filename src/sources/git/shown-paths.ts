// This is the one place that decides which files' content git's tools may show or take in, from any revision.

import { relative, resolve } from 'node:path';
import { ToolError } from '../../core/errors.js';
import { isWithin } from '../../system/paths/real-path.js';
import { exclusionsOf, isInRoots, outsidePackageError, pathspecsOf } from './pathspecs.js';
import type { Repository } from './repository.js';

const PARENTS_SUFFIX = /\^([!@]|-\d*)$/;
/** A colon between braces, as in `main@{12:00}`, belongs to the revision. */
const FILE_AT_REVISION = /^((?:[^:{]|\{[^}]*\})*):(.*)$/s;
const INDEX_STAGE = /^[0-3]:/;

/** Returns pathspecs for those of `names`, or of all files, that may be shown. None are needed if all may be. */
export async function shownPathspecs(repository: Repository, names?: readonly string[]): Promise<string[]> {
  const selected = await pathspecsOf(repository, names);
  const exclusions = hiddenIn(repository).flatMap((path) => exclusionsOf(relative(repository.top, path)));
  return [...(selected.length === 0 && exclusions.length > 0 ? [':/'] : selected), ...exclusions];
}

/** Returns a test for absolute paths in the work tree. */
export function shownFiles(repository: Repository): (path: string) => boolean {
  const hidden = hiddenIn(repository);
  return (path) => isInRoots(repository, path) && !hidden.some((each) => isWithin(path, each));
}

export function requireShownFile(repository: Repository, path: string, name = path, fix?: string): void {
  if (!isInRoots(repository, path)) throw outsidePackageError(repository, name, fix);
  if (!shownFiles(repository)(path)) throw new ToolError(`Access denied - '${name}' is hidden from tools.`, 'denied');
}

/** Pathspecs limit what git shows of a commit, but not of a file or folder that a revision names directly. */
export async function requireShownRevisions(repository: Repository, revisions: string): Promise<void> {
  if (!repository.packages && hiddenIn(repository).length === 0) return;
  for (const revision of await sidesOf(repository, revisions)) {
    if (await repository.commitOf(revision.replace(PARENTS_SUFFIX, ''))) continue;
    const path = await pathNamedBy(repository, revision);
    if (path === undefined) {
      throw new ToolError(
        `'${revision}' is not a commit, nor a file in one. Only a part of this repository may be shown, so name a file as COMMIT:PATH.`,
        'denied',
      );
    }
    requireShownFile(
      repository,
      path,
      revision,
      ' After the colon, a path starts at the top, or with ./ at repo_path.',
    );
    // Git would compare all that is in a folder.
    if (hiddenIn(repository).some((hidden) => isWithin(hidden, path)) && revision !== revisions)
      throw new ToolError(
        `Access denied - '${revision}' holds hidden files. Compare commits, and give paths.`,
        'denied',
      );
  }
}

function hiddenIn(repository: Repository): string[] {
  return repository.roots.hidden.filter((path) => isWithin(path, repository.top) && isInRoots(repository, path));
}

/** As git does, this takes the text for a range only if both of its sides name something. */
async function sidesOf(repository: Repository, revisions: string): Promise<string[]> {
  const range = /^(.*?)\.{2,3}(.*)$/s.exec(revisions);
  if (!range) return [revisions];
  const sides = range.slice(1).map((side) => side || 'HEAD');
  for (const side of sides) {
    if (
      !(
        await repository.attempt(['rev-parse', '--quiet', '--verify', '--end-of-options', side], {
          cwd: repository.folder,
        })
      ).ok
    )
      return [revisions];
  }
  return sides;
}

/** Returns the absolute path that `COMMIT:PATH`, or `:PATH` for the index, stands for. */
async function pathNamedBy(repository: Repository, revision: string): Promise<string | undefined> {
  const [, commit, rest] = FILE_AT_REVISION.exec(revision) ?? [];
  if (commit === undefined || rest === undefined) return undefined;
  // In a tree that is given by its id, a path does not say where the file is.
  if (commit !== '' && !(await repository.commitOf(commit))) return undefined;
  const path = commit === '' ? rest.replace(INDEX_STAGE, '') : rest;
  if (/^\.\.?\//.test(path)) return resolve(repository.folder, path);
  return path.split('/').includes('..') ? undefined : resolve(repository.top, path);
}
