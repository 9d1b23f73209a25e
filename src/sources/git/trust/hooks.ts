import { devNull } from 'node:os';
import { join } from 'node:path';
import { absolutePath } from '../../../system/paths/folders.js';
import { lastValue } from '../open/config.js';
import { readSmallFile, statOf } from '../open/disk.js';
import type { RepositoryInfo } from '../open/repository-info.js';
import type { Setting } from '../process/environment.js';
import { isStockLfsHook } from './lfs-settings.js';

const HOOKS_PATH = 'core.hookspath';
const CONFIGURED_HOOK = /^hook\.(.*)\.event$/s;
const LONGEST_LFS_HOOK = 1000;
const EXECUTABLE = 0o111;

/** Returns the repository's own hooks for these events, from files and (for newer git) from its config. */
export function ownHooks(info: RepositoryInfo, events: readonly string[]): string[] {
  const folder = ownHooksFolder(info);
  const files = events.filter((event) => {
    if (folder === undefined) return false;
    const stats = statOf(join(folder, event));
    if (!stats?.isFile() || !(stats.mode & EXECUTABLE)) return false;
    return stats.size > LONGEST_LFS_HOOK || !isStockLfsHook(readSmallFile(join(folder, event)) ?? '');
  });
  const configured = info.config.own.flatMap(({ key, value }) => {
    const name = CONFIGURED_HOOK.exec(key)?.[1];
    return name !== undefined && events.includes(value) ? [`${value} (hook.${name})`] : [];
  });
  return [...files, ...configured];
}

/** Switches the repository's hooks off, and leaves the user's on. */
export function withoutOwnHooks(info: RepositoryInfo): Setting[] {
  const { user, own, conditional } = info.config;
  const configured = [...own, ...conditional]
    .filter(({ key }) => CONFIGURED_HOOK.test(key) && lastValue(user, key) === undefined)
    .map(({ key }): Setting => [key, '']);
  return [[HOOKS_PATH, usersHooksFolder(info) ?? devNull], ...configured];
}

export function ownHooksFolder(info: RepositoryInfo): string | undefined {
  const { config, location, workTree } = info;
  const path = lastValue([...config.user, ...config.own], HOOKS_PATH);
  if (path === undefined) return join(location.commonDir, 'hooks');
  return path === usersHooksFolder(info) ? undefined : absolutePath(path, workTree ?? location.gitDir);
}

/** A relative folder lies in the repository, whoever configured it. */
function usersHooksFolder({ config }: RepositoryInfo): string | undefined {
  const path = lastValue(config.user, HOOKS_PATH);
  return path !== undefined && /^~?\//.test(path) ? path : undefined;
}
