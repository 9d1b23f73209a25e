import { devNull } from 'node:os';
import { join } from 'node:path';
import { absolutePath } from '../../../system/paths/folders.js';
import { lastValue } from '../open/config.js';
import { statOf } from '../open/disk.js';
import type { Survey } from '../open/survey.js';
import type { Setting } from '../process/environment.js';

const HOOKS_PATH = 'core.hookspath';
const CONFIGURED_HOOK = /^hook\.(.*)\.event$/s;
const EXECUTABLE = 0o111;

/** The hooks that the repository itself has for these events: files, and those that newer git takes from config. */
export function ownHooks(survey: Survey, events: readonly string[]): string[] {
  const folder = ownHooksFolder(survey);
  const files = events.filter((event) => {
    const stats = folder === undefined ? undefined : statOf(join(folder, event));
    return stats?.isFile() && stats.mode & EXECUTABLE;
  });
  const configured = survey.config.own.flatMap(({ key, value }) => {
    const name = CONFIGURED_HOOK.exec(key)?.[1];
    return name !== undefined && events.includes(value) ? [`${value} (hook.${name})`] : [];
  });
  return [...files, ...configured];
}

/** Switches the repository's hooks off, and leaves the user's on. */
export function withoutOwnHooks(survey: Survey): Setting[] {
  const { user, own, conditional } = survey.config;
  const configured = [...own, ...conditional]
    .filter(({ key }) => CONFIGURED_HOOK.test(key) && lastValue(user, key) === undefined)
    .map(({ key }): Setting => [key, '']);
  return [[HOOKS_PATH, usersHooksFolder(survey) ?? devNull], ...configured];
}

function ownHooksFolder(survey: Survey): string | undefined {
  const { config, location, workTree } = survey;
  const path = lastValue([...config.user, ...config.own], HOOKS_PATH);
  if (path === undefined) return join(location.commonDir, 'hooks');
  return path === usersHooksFolder(survey) ? undefined : absolutePath(path, workTree ?? location.gitDir);
}

/** A relative folder lies in the repository, whoever configured it. */
function usersHooksFolder({ config }: Survey): string | undefined {
  const path = lastValue(config.user, HOOKS_PATH);
  return path !== undefined && /^~?\//.test(path) ? path : undefined;
}
