import { relative } from 'node:path';
import { isWithin } from '../../system/paths/real-path.js';
import { hasEntry, pathFrom } from './open/disk.js';
import type { Repository } from './repository.js';

const PATHSPEC_SYNTAX = /^:|[*?[\\]/;

/** Returns pathspecs relative to `repository.folder`. A name that exists or is tracked is never a pattern. */
export async function pathspecsOf(repository: Repository, names: readonly string[]): Promise<string[]> {
  const pathspecs: string[] = [];
  for (const name of names) {
    const literal = `:(literal)${name}`;
    const isLiteral =
      PATHSPEC_SYNTAX.test(name) &&
      (hasEntry(pathFrom(repository.folder, name)) || (await isTracked(repository, literal)));
    pathspecs.push(isLiteral ? literal : name);
  }
  return pathspecs;
}

/** Returns pathspecs that keep toolpier's state out of a command that includes untracked files. */
export function withoutHidden({ top, roots }: Repository): string[] {
  return roots.hidden
    .filter((path) => isWithin(path, top))
    .map((path) => `:(top,literal,exclude)${relative(top, path)}`);
}

/** Returns the commit at HEAD, or the empty tree if there are no commits yet. */
export async function baseOf(repository: Repository): Promise<string> {
  return (await repository.commitOf('HEAD')) ?? repository.git(['hash-object', '-t', 'tree', '--stdin']);
}

async function isTracked(repository: Repository, pathspec: string): Promise<boolean> {
  const args = ['ls-files', '--with-tree', await baseOf(repository), '--', pathspec];
  return (await repository.git(args, { cwd: repository.folder })) !== '';
}
