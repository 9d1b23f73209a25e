// Some built-in tools resolve a path argument themselves, so the gateway has no real path of it for a rule to judge.
import { absolutePath } from '../../system/paths/folders.js';
import { canReachNow } from '../../system/paths/reach.js';
import { entryAt, routeOf } from '../../system/paths/real-path.js';
import type { CatalogEntry } from '../catalog.js';

const PATH_ARGUMENTS = ['path', 'paths', 'files'];
const PATHSPEC_SYNTAX = /^:|[*?[\\]/;

export function isOwnPath(name: string, { source, tool }: CatalogEntry): boolean {
  const isBuiltIn = !tool.relayed && !source.prefix && (source.name === 'git' || source.name === 'files');
  return isBuiltIn && PATH_ARGUMENTS.includes(name) && !tool.paths?.[name];
}

export function realPathsOf(given: unknown, base: string, { source }: CatalogEntry): string[] {
  return [given].flat().map((typed) => {
    const path = absolutePath(String(typed), base);
    if (!canReachNow(path)) throw new Error(`The disk that holds ${typed} does not answer.`);
    if (source.name === 'git' && PATHSPEC_SYNTAX.test(String(typed)) && !entryAt(path))
      throw new Error(`${JSON.stringify(typed)} is a pattern. Name each file.`);
    return routeOf(path, 'follow').real;
  });
}
