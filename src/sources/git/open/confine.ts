import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import type { Root, Roots } from '../../../core/roots.js';
import { isWithin } from '../../../system/paths/real-path.js';
import { innermostRoot } from '../../../system/paths/roots.js';
import { lastValue } from './config.js';
import { pathFrom, readSmallFile, realPathOf } from './disk.js';
import { refuseHiddenStore } from './hidden-sources.js';
import { isRegisteredWorktree } from './locate.js';
import type { RepositoryInfo } from './repository-info.js';

// People link these files to shared copies. Whether their contents take effect depends on trust.
const MAY_BE_LINKED = new Set(['hooks', 'config']);

const REF_STORAGE_PATH = /^(?:files|reftable):\/\/(.+)$/s;
const SUBMODULE_GIT_FOLDER = /^submodule\..*\.gitdir$/s;

/** Refuses a repository through which git would reach outside the roots. */
export function confineRepository(info: RepositoryInfo, roots: Roots): void {
  const { top, gitDir, commonDir } = info.location;
  const outer = [gitDir, commonDir].filter((folder) => !rootOf(folder, roots));
  const allow = (what: string, path: string | undefined): void => {
    if (path !== undefined && (rootOf(path, roots) || outer.some((folder) => isWithin(path, folder)))) return;
    throw outsideRootsError(top, what, path);
  };
  if (info.workTree && !rootOf(info.workTree, roots)) throw outsideRootsError(top, 'work tree', info.workTree);
  if (outer.length > 0 && !isPointedBackAt(info)) throw outsideRootsError(top, 'git folder', outer[0]);
  // A main repository outside the roots is the user's own, since no tool can have changed it.
  if (outer.includes(commonDir)) return;

  const objects = join(commonDir, 'objects');
  const refStores = refStoresOf(info);
  for (const store of refStores) allow('ref storage', store);
  for (const folder of new Set([gitDir, commonDir, ...refStores.filter((store) => store !== undefined)])) {
    for (const link of linksIn(folder)) allow(`link ${link}`, realPathOf(link));
    const tables = readSmallFile(join(folder, 'reftable', 'tables.list'))?.split('\n') ?? [];
    for (const table of tables.filter((name) => name.includes('/'))) allow(`ref table ${table}`, undefined);
  }
  for (const { key, value } of info.config.own.filter((entry) => SUBMODULE_GIT_FOLDER.test(entry.key))) {
    const path = pathFrom(top, value);
    allow(`folder in ${key}`, realPathOf(path) ?? resolve(path));
  }
  const stores = new Set([realPathOf(objects) ?? objects]);
  for (const store of stores) {
    allow('objects', realPathOf(join(store, 'pack')) ?? store);
    for (const line of readSmallFile(join(store, 'info', 'alternates'))?.split('\n') ?? []) {
      if (line === '' || line.startsWith('#')) continue;
      // Versions of git differ on whether `..` comes before links. A quoted line is not followed, so is refused.
      for (const path of [pathFrom(store, line), resolve(store, line)]) {
        const real = line.startsWith('"') ? undefined : realPathOf(path);
        allow(`alternate object store ${line}`, real);
        if (real) refuseHiddenStore(real, roots);
        if (real) stores.add(real);
      }
    }
  }
}

/** Returns the first of the repository's folders that lies in a read-only root. */
export function readOnlyPart(info: RepositoryInfo, roots: Roots): string | undefined {
  const { top, gitDir, commonDir } = info.location;
  return [info.workTree ?? top, gitDir, commonDir, ...refStoresOf(info)].find(
    (path) => path && rootOf(path, roots)?.readOnly,
  );
}

export const rootOf = (path: string, { folders }: Roots): Root | undefined => innermostRoot(path, folders);

export function outsideRootsError(top: string, what: string, path: string | undefined): ToolError {
  const problem =
    path === undefined ? 'cannot be followed. Repair or remove it' : `is at ${path}. Add that folder as a root`;
  return new ToolError(
    `Access denied - path outside allowed directories: for the repository of ${top}, the ${what} ${problem}.`,
    'denied',
  );
}

/**
 * Returns the folders that `extensions.refStorage` names, with undefined for one that cannot be followed. Every value
 * counts, since git takes extensions from the main config file alone, whatever an included file says later.
 */
function refStoresOf({ config, location }: RepositoryInfo): (string | undefined)[] {
  return config.own
    .filter(({ key, value }) => key === 'extensions.refstorage' && value.includes(':'))
    .map(({ value }) => {
      const path = REF_STORAGE_PATH.exec(value)?.[1];
      return path && realPathOf(pathFrom(location.commonDir, path));
    });
}

function isPointedBackAt({ location, config, workTree }: RepositoryInfo): boolean {
  if (location.gitDir !== location.commonDir) return isRegisteredWorktree(location);
  // A submodule's git folder names its work tree.
  return lastValue(config.own, 'core.worktree') !== undefined && workTree === location.top;
}

function linksIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isSymbolicLink() && !MAY_BE_LINKED.has(entry.name))
    .map((entry) => join(folder, entry.name));
}
