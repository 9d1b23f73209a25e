import { basename, dirname, join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { isGitFolder } from '../../../system/paths/git-folder.js';
import { hasEntry, pathFrom, readSmallFile, realPathOf, statOf } from './disk.js';

/** The folders of a repository, as real paths. */
export interface Location {
  /** The folder that holds `.git`, or a bare repository itself. */
  readonly top: string;
  readonly gitDir: string;
  /** The folder that linked worktrees share, with objects, refs, config and hooks. */
  readonly commonDir: string;
}

/** Returns the nearest folder, from `folder` upwards, that holds `.git` or is a git folder itself. */
export function findTop(folder: string): string | undefined {
  for (let top = folder; ; top = dirname(top)) {
    if (hasEntry(join(top, '.git')) || (basename(top) !== '.git' && isGitFolder(top))) return top;
    if (top === dirname(top)) return undefined;
  }
}

export function locate(top: string): Location {
  const dotGit = join(top, '.git');
  const gitDir = hasEntry(dotGit)
    ? follow(dotGit, top, readSmallFile(dotGit)?.replace(/^gitdir: /, '') ?? '.git')
    : top;
  const pointer = join(gitDir, 'commondir');
  const common = readSmallFile(pointer);
  return { top, gitDir, commonDir: common === undefined ? gitDir : follow(pointer, gitDir, common) };
}

/** Returns true for a linked worktree that its main repository points back at. */
export function isRegisteredWorktree({ top, gitDir, commonDir }: Location): boolean {
  if (dirname(gitDir) !== join(commonDir, 'worktrees')) return false;
  const back = readSmallFile(join(gitDir, 'gitdir'));
  return back !== undefined && realPathOf(dirname(pathFrom(gitDir, back))) === top;
}

export function isInGitFolder(path: string): boolean {
  if (basename(path).toLowerCase() === '.git' || isGitFolder(path)) return true;
  return path !== dirname(path) && isInGitFolder(dirname(path));
}

function follow(pointer: string, base: string, target: string): string {
  const path = realPathOf(pathFrom(base, target));
  if (path !== undefined && statOf(path)?.isDirectory()) return path;
  throw new ToolError(`${pointer} does not lead to a git folder. If a worktree was moved, run git worktree repair.`);
}
