// This is the one place that decides which files' content git's tools may show or take in, from any revision.

import { relative, resolve } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { PathGlobs } from '../../core/path-globs.js';
import { HIDDEN_LEFT_OUT, hiddenError } from '../../core/roots.js';
import { isWithin } from '../../system/paths/real-path.js';
import { escapesGlobs, globPathspecs, hiddenNamesOf } from './hidden-names.js';
import { exclusionsOf, isInRoots, outsidePackageError, PADDING_PATHSPECS, pathspecsOf } from './pathspecs.js';
import { recordsOf } from './process/run-git.js';
import type { Repository } from './repository.js';

const PARENTS_SUFFIX = /\^([!@]|-\d*)$/;
/** A colon between braces, as in `main@{12:00}`, belongs to the revision. */
const FILE_AT_REVISION = /^((?:[^:{]|\{[^{}]*\})*):(.*)$/s;
const INDEX_STAGE = /^[0-3]:/;
const PATTERN = /^:|[*?[]/;
const RAW_STATUS = /:\d{6} .* ([A-Z]+)\d*$/;

interface Comparison {
  command: readonly string[];
  revisions: readonly string[];
}

/** What a command may be given, and what to tell the caller if that leaves out a file which has changes. */
export interface Selection {
  /** None are needed if all files may be shown. */
  pathspecs: string[];
  note: string | undefined;
}

/**
 * Selects those of `names`, or of all files, that may be shown. `comparison` lists the changes that are about to be
 * shown. By default they are those of the work tree and the index.
 */
export async function selectShown(
  repository: Repository,
  names?: readonly string[],
  comparison?: Comparison,
): Promise<Selection> {
  const { top, folder } = repository;
  const selected = await pathspecsOf(repository, names);
  const exclusions = ownStateIn(repository).flatMap((path) => exclusionsOf(relative(top, path)));
  const hidden = hiddenNamesOf(repository);
  let note: string | undefined;
  if (hidden) {
    const named = names?.find((name) => !PATTERN.test(name) && isHiddenName(repository, hidden, resolve(folder, name)));
    if (named !== undefined) throw hiddenError(`'${named}'`);
    // Both sides of a rename or a copy have the content of the hidden one.
    const changes = await changesIn(repository, comparison);
    const leftOut = changes.filter((sides) => sides.some((name) => hidden.at(name).isMatch)).flat();
    const missed = new Set(leftOut.filter((name) => escapesGlobs(name) || !hidden.at(name).isMatch));
    exclusions.push(...globPathspecs(hidden.globs, 'top,exclude'), ...[...missed].flatMap(exclusionsOf));
    const maySelect = (path: string): boolean =>
      names?.some((name) => PATTERN.test(name) || isWithin(path, resolve(folder, name))) ?? true;
    if (leftOut.some((name) => maySelect(resolve(top, name)))) note = HIDDEN_LEFT_OUT;
  }
  // Unless an exclusion comes first, git cuts the length of the others' common folder off every exclusion.
  return { pathspecs: [...exclusions, ...(selected.length === 0 && exclusions.length > 0 ? [':/'] : selected)], note };
}

/** Returns a test for absolute paths in the work tree. */
export function shownFiles(repository: Repository): (path: string) => boolean {
  const state = ownStateIn(repository);
  const hidden = hiddenNamesOf(repository);
  return (path) =>
    isInRoots(repository, path) &&
    !state.some((each) => isWithin(path, each)) &&
    !(hidden && isHiddenName(repository, hidden, path));
}

export function requireShownFile(repository: Repository, path: string, name = path, fix?: string): void {
  if (!isInRoots(repository, path)) throw outsidePackageError(repository, name, fix);
  // Git would follow links to find its way back in, and so arrive at another name than this one.
  if (!isWithin(path, repository.top) && hiddenNamesOf(repository))
    throw new ToolError(`'${name}' is not in ${repository.top}. Give a path from repo_path.`, 'invalid');
  if (!shownFiles(repository)(path)) throw new ToolError(`Access denied - '${name}' is hidden from tools.`, 'denied');
}

/** Pathspecs limit what git shows of a commit, but not of a file or folder that a revision names directly. */
export async function requireShownRevisions(
  repository: Repository,
  revisions: string,
  use: 'show' | 'compare',
): Promise<void> {
  const hidden = hiddenNamesOf(repository);
  if (!repository.packages && !hidden && ownStateIn(repository).length === 0) return;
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
    if (use === 'show' && revision === revisions) continue;
    // Git would compare all that is in a folder, under names that start there.
    const mayHold =
      hidden?.at(relative(repository.top, path)).isEmpty === false && (await typeOf(repository, revision)) !== 'blob';
    if (mayHold || ownStateIn(repository).some((state) => isWithin(state, path)))
      throw new ToolError(
        `Access denied - '${revision}' may hold hidden files. Compare commits, and give paths.`,
        'denied',
      );
  }
}

/** Returns git's word for the kind of object that a revision names, or '' if it names none. */
export async function typeOf(repository: Repository, revision: string): Promise<string> {
  const result = await repository.attempt(['cat-file', '-t', '--end-of-options', revision], { cwd: repository.folder });
  return String(result.stdout).trim();
}

function isHiddenName({ top }: Repository, hidden: PathGlobs, path: string): boolean {
  return isWithin(path, top) && hidden.at(relative(top, path)).isMatch;
}

/** Returns the names in each change: one, or two for a rename or a copy. */
async function changesIn(repository: Repository, comparison: Comparison | undefined): Promise<string[][]> {
  const options = { cwd: repository.folder };
  const inRoots = await pathspecsOf(repository);
  // With just two arguments after the options, git would compare them as files.
  const everything = ['--', ...(inRoots.length > 0 ? inRoots : [':/']), ...PADDING_PATHSPECS];
  if (!comparison) {
    const status = [
      'status',
      '--porcelain',
      '-z',
      '--untracked-files=all',
      '--no-renames',
      '--ignore-submodules=dirty',
    ];
    return recordsOf(await repository.git([...status, ...everything], options)).map((record) => [record.slice(3)]);
  }
  const { command, revisions } = comparison;
  const args = [...command, '--raw', '-z', '--find-copies', ...revisions, ...everything];
  const records = recordsOf(await repository.git(args, options));
  const changes: string[][] = [];
  for (let at = 0; at < records.length; at++) {
    const status = RAW_STATUS.exec(records[at] ?? '')?.[1];
    if (status === undefined) continue;
    const count = status === 'R' || status === 'C' ? 2 : 1;
    changes.push(records.slice(at + 1, at + 1 + count));
    at += count;
  }
  return changes;
}

function ownStateIn(repository: Repository): string[] {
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
