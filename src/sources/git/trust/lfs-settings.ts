// Git LFS is the user's own program, but it takes orders from the repository: its config, and a file in its commits.

import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Roots } from '../../../core/roots.js';
import { type ConfigEntry, lastValue } from '../open/config.js';
import { rootOf } from '../open/confine.js';
import { pathFrom, readSmallFile, realPathOf } from '../open/disk.js';
import { findTop, locate } from '../open/locate.js';
import type { RepositoryInfo } from '../open/repository-info.js';
import type { Setting } from '../process/environment.js';

const STOCK_FILTER = /^git-lfs (filter-process( --skip)?|(clean|smudge( --skip)?)( --)? %f)$/;
const STOCK_HOOK = /^#!\/bin\/sh\n(command -v git-lfs [^\n]*exit 2; \}\n)?git lfs [a-z-]+ "\$@"\s*$/;
const DOWNLOADING_FILTERS = ['filter.lfs.process', 'filter.lfs.smudge'];
/** An empty value for these would store a file in another form or place than the user's own git expects. */
const STORAGE_KEY = /^lfs\.(extension\..*|storage)$/s;
/** Git LFS reads the config as lines of `key=value`, so a line break or an equals sign can spell another key. */
const SMUGGLED_LINE = /\n(lfs|core|credential|http|remote|ssh|url)\.[^\n]*=/i;
const SMUGGLED_KEY = /^(lfs|credential|remote)\..*=|customtransfer.*\.path./is;

/** Git LFS lets some keys through from `.lfsconfig` that it then takes for the path of a transfer program. */
export const TRANSFER_PROGRAM = /customtransfer/i;
export const LFSCONFIG_SOURCES = ['--file=.lfsconfig', '--blob=:.lfsconfig', '--blob=HEAD:.lfsconfig'];
/** The check is part of the filter's command, because the checkout that starts the filter may itself bring the file. */
const LFSCONFIG_CHECK = `if { ${LFSCONFIG_SOURCES.map((source) => `git config --includes --list ${source};`).join(' ')} } </dev/null 2>/dev/null | grep -qi ${TRANSFER_PROGRAM.source}; then echo '.lfsconfig names a transfer program, and the repository is not trusted.' >&2; exit 1; fi;`;

/** Tells the filter that `git lfs install --local` writes from one that the repository made up. */
export const isStockLfsFilter = ({ key, value }: ConfigEntry): boolean =>
  key.startsWith('filter.lfs.') && STOCK_FILTER.test(value);

/** The tools upload by themselves, so the hooks that `git lfs install` writes are no check that could be missed. */
export const isStockLfsHook = (text: string): boolean => STOCK_HOOK.test(text);

/** Whether Git LFS would act on this entry, or go wrong, whatever overrides it. */
export const misleadsLfs = ({ key, value }: ConfigEntry): boolean =>
  STORAGE_KEY.test(key) || SMUGGLED_KEY.test(key) || SMUGGLED_LINE.test(value);

/** Whether a checkout downloads the contents of LFS files, which a user can switch off. */
export function downloadsLfsFiles(followed: readonly ConfigEntry[]): boolean {
  const command = DOWNLOADING_FILTERS.map((key) => lastValue(followed, key)).find(Boolean);
  const isSkipped = /^(1|true|yes|on)$/i.test(process.env.GIT_LFS_SKIP_SMUDGE ?? '');
  return command !== undefined && !command.includes('--skip') && !isSkipped;
}

/** Returns the settings for the LFS filter of an untrusted repository. */
export function checkedLfsFilter(followed: readonly ConfigEntry[]): Setting[] {
  const commands = DOWNLOADING_FILTERS.flatMap((key): Setting[] => {
    const command = lastValue(followed, key);
    return command ? [[key, `${LFSCONFIG_CHECK} ${command}`]] : [];
  });
  if (commands.length === 0) return [];
  // The second would leave a pointer in place of a file, in silence.
  return [...commands, keptValue('lfs.storage', followed), keptValue('lfs.skipdownloaderrors', followed)];
}

/** Ties Git LFS to one repository on this machine, or with no `folder` keeps it from all of them. */
export function lfsEndpoint(folder: string | undefined, user: readonly ConfigEntry[]): Setting[] {
  if (folder === undefined) return [keptValue('lfs.standalonetransferagent', user)];
  // Git LFS decodes the path, but takes most other characters as they are.
  const url = `file://${folder.replace(/[%?#]/g, encodeURIComponent)}`;
  return [
    ['lfs.url', url],
    ['lfs.pushurl', url],
  ];
}

/** Returns the repository inside the roots that a checkout gets LFS files from, if they come from one. */
export function localLfsSource({ config, location }: RepositoryInfo, roots: Roots): string | undefined {
  const entries = [...config.user, ...config.own];
  const remotes = entries.filter(({ key }) => /^remote\..*\.url$/s.test(key));
  const origin = remotes.length === 1 ? remotes[0] : remotes.find(({ key }) => key === 'remote.origin.url');
  const configured =
    lastValue(entries, 'lfs.url') ?? (origin && lastValue(entries, origin.key.replace(/url$/, 'lfsurl')));
  if (!configured && /url\s*=/i.test(readSmallFile(join(location.top, '.lfsconfig')) ?? '')) return undefined;
  const url = configured ?? origin?.value;
  if (!url) return undefined;
  try {
    const path = realPathOf(pathFrom(location.top, url.startsWith('file://') ? fileURLToPath(url) : url));
    const folder = path?.replace(/\/\.git$/, '');
    if (!folder || !rootOf(folder, roots) || findTop(folder) !== folder) return undefined;
    const store = realPathOf(join(locate(folder).commonDir, 'lfs'));
    return store && rootOf(store, roots) ? folder : undefined;
  } catch {
    // A remote that is damaged must not stop the tools that never use it.
    return undefined;
  }
}

const keptValue = (key: string, followed: readonly ConfigEntry[]): Setting => [key, lastValue(followed, key) ?? ''];
