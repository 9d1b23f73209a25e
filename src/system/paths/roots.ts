import { ToolError } from '../../core/errors.js';
import { type Root, type Roots, removes } from '../../core/roots.js';
import { absolutePath } from './folders.js';
import { hasRemoteMounts } from './mounts.js';
import type { ProtectedPaths } from './protected-paths.js';
import { reach, reachAny } from './reach.js';
import { foldPath, isWithin, routeOf } from './real-path.js';

const MAX_PATH_CHARS = 4096;

/** `folders` are real paths of folders that exist. */
export function createRoots(folders: readonly Root[], protection: ProtectedPaths): Roots {
  const paths = folders.map((root) => root.path);
  const readOnlyPaths = folders.filter((root) => root.readOnly).map((root) => root.path);
  const innermostFirst = folders.toSorted(byInnermost);
  return {
    folders,
    get hidden() {
      return protection.secretPaths();
    },
    protectedIn: (holders) => protection.pathsIn(holders),
    protectedAmong: (replaced) => protection.entriesAmong(replaced, paths),
    async confine(path, access, base = paths[0]) {
      checkSpelling(path);
      if (base === undefined) throw outside(path, paths);
      const absolute = absolutePath(path, base);
      const lastLink = removes(access) ? 'keep' : 'follow';
      if (hasRemoteMounts())
        await Promise.all([reach(absolute, lastLink), reachAny(protection.consulted(access, paths))]);
      const route = routeOf(absolute, lastLink);
      if (!paths.some((root) => isWithin(route.real, root))) throw outside(path, paths);
      if (access !== 'read') checkWritable(path, route.real, innermostFirst);
      if (access === 'replace') checkHoldsNoRoot(path, route.real, paths);
      if (access === 'clear') checkHoldsNoRoot(path, route.real, readOnlyPaths);
      protection.check({ typed: path, absolute, route, access }, paths);
      return route.real;
    },
  };
}

function checkSpelling(path: string): void {
  if (path.length > MAX_PATH_CHARS) {
    throw denied(`a path may have ${MAX_PATH_CHARS} characters, and this one has ${path.length}.`);
  }
  if (path.includes('\0')) throw denied(`the path ${JSON.stringify(path)} holds a NUL character. Remove it.`);
}

function checkWritable(path: string, real: string, innermostFirst: readonly Root[]): void {
  // A disk that ignores letter case must not open a read-only folder to another spelling of its name.
  const root = innermostFirst.find((root) =>
    root.readOnly ? isWithin(foldPath(real), foldPath(root.path)) : isWithin(real, root.path),
  );
  if (root?.readOnly) throw denied(`${path} is in the read-only directory ${root.path}.`);
}

function checkHoldsNoRoot(path: string, real: string, roots: readonly string[]): void {
  const root = roots.find((root) => isWithin(foldPath(root), foldPath(real)));
  if (root === undefined) return;
  throw denied(
    `${path} ${root === real ? 'is' : 'holds'} the allowed directory ${root}, which cannot be moved, replaced or deleted. Name what is inside it.`,
  );
}

function outside(path: string, roots: readonly string[]): ToolError {
  const fix = roots.length > 0 ? `not in ${roots.join(', ')}` : '(there are none: start toolpier with --root DIR)';
  return denied(`path outside allowed directories: ${path} ${fix}`);
}

function denied(reason: string): ToolError {
  return new ToolError(`Access denied - ${reason}`, 'denied');
}

export function innermostRoot(path: string, folders: readonly Root[]): Root | undefined {
  return folders.toSorted(byInnermost).find((root) => isWithin(path, root.path));
}

/** If a folder is given twice, the read-only root comes first. */
const byInnermost = (a: Root, b: Root): number =>
  b.path.length - a.path.length || Number(b.readOnly) - Number(a.readOnly);
