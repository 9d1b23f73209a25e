import { devNull } from 'node:os';
import { join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import type { Roots } from '../../../core/roots.js';
import { type ConfigEntry, lastValue } from '../open/config.js';
import { hasEntry, requireUtf8 } from '../open/disk.js';
import type { RepositoryInfo } from '../open/repository-info.js';
import { FIXED_SETTINGS, type Setting } from '../process/environment.js';
import { HOW_TO_TRUST, listNames } from '../wording.js';
import { isHarmless } from './harmless-keys.js';
import { withoutOwnHooks } from './hooks.js';
import {
  checkedLfsFilter,
  downloadsLfsFiles,
  isStockLfsFilter,
  lfsEndpoint,
  localLfsSource,
  misleadsLfs,
} from './lfs-settings.js';

// Git cannot be told to forget a key, only to prefer another value. For most, the empty one means "none".
const DEFAULTS: Record<string, string> = {
  'gpg.program': 'gpg',
  'gpg.openpgp.program': 'gpg',
  'gpg.x509.program': 'gpgsm',
  'gpg.ssh.program': 'ssh-keygen',
  'core.sshcommand': 'ssh',
  'core.protecthfs': 'true',
  'core.protectntfs': 'true',
  'diff.orderfile': devNull,
  'format.pretty': 'medium',
  'log.diffmerges': 'separate',
  'pull.twohead': 'recursive',
  'rebase.backend': 'merge',
};

/** Git uses every value of these keys, and an empty one clears those before it. */
const MULTI_VALUED_KEY = /^(credential\.(.*\.)?helper|hook\..*\.event)$/s;
const FILTER_PROGRAM = /^filter\.(.*)\.(clean|smudge|process)$/s;
const MERGE_DRIVER = /^merge\.(.*)\.driver$/s;
/** Another value does not undo these keys, or has a meaning of its own, such as not checking certificates. */
const TRANSPORT_KEY =
  /^(url\.|http\.|remote\..*\.(uploadpack|receivepack|vcs|proxy)$|core\.gitproxy$|promisor\.acceptfromserverurl$)/s;
/** The empty value would switch off a hook of the user's. */
const HOOK_SWITCH = /^hook\..*\.enabled$/s;
const TEXTCONV_CACHE = /^diff\..*\.cachetextconv$/s;

/** The settings under which git runs no program that an untrusted repository or submodule chose. */
export class ConfigOverrides {
  readonly trusted: boolean;
  readonly settings: readonly Setting[];
  /** The filters that are switched off. Git would treat their files as if they had none. */
  readonly skippedFilters: ReadonlySet<string>;
  readonly skippedMergeDrivers: ReadonlySet<string>;
  /** The untrusted keys that change how git connects. With any of them, fetch and push are refused. */
  readonly transportKeys: readonly string[];
  /** The settings without the place that a checkout gets LFS files from, for a command that names its own remote. */
  readonly connectionSettings: readonly Setting[];
  /** The entries of the user and the repository, and those of them that may name a program. */
  readonly configured: readonly ConfigEntry[];
  readonly followed: readonly ConfigEntry[];
  readonly downloadsLfsFiles: boolean;
  readonly hasLfsStore: boolean;

  constructor(info: RepositoryInfo, untrusted: readonly RepositoryInfo[], roots?: Roots) {
    const { user, own } = info.config;
    this.trusted = !untrusted.includes(info);
    const followed = this.trusted ? [...user, ...own] : [...own.filter(isStockLfsFilter), ...user];
    this.configured = [...user, ...own];
    this.followed = followed;
    this.downloadsLfsFiles = downloadsLfsFiles(followed);
    this.hasLfsStore = hasEntry(join(info.location.commonDir, 'lfs', 'objects'));
    const keys = [...new Set(untrusted.flatMap((each) => keysToOverride(each, followed)))];
    this.skippedFilters = new Set([
      ...keys.flatMap((key) => FILTER_PROGRAM.exec(key)?.[1] ?? []),
      ...(untrusted.some((each) => entriesToJudge(each, followed).some(misleadsLfs)) ? ['lfs'] : []),
    ]);
    const lfsFilter = this.trusted ? [] : checkedLfsFilter(followed);
    this.skippedMergeDrivers = new Set(keys.flatMap((key) => MERGE_DRIVER.exec(key)?.[1] ?? []));
    this.transportKeys = keys.filter((key) => TRANSPORT_KEY.test(key));
    // An untrusted submodule's folder of hooks must not cost a trusted repository its own.
    const defaults = { ...DEFAULTS, 'core.hookspath': join(info.location.commonDir, 'hooks') };
    this.connectionSettings = [
      ...keys.flatMap((key) => overrideKey(key, followed, defaults)),
      ...lfsFilter,
      ...[...this.skippedFilters].flatMap(withoutFilter),
      // Even the user's own value may be a path inside the repository.
      ...(untrusted.length > 0 ? [['core.fsmonitor', ''] as const] : []),
      ...(this.trusted ? [] : withoutOwnHooks(info)),
      // The cache is a ref, which a read must not write.
      ...followed.filter(({ key }) => TEXTCONV_CACHE.test(key)).map(({ key }): Setting => [key, 'false']),
      ...FIXED_SETTINGS,
    ];
    const lfsSource = lfsFilter.length > 0 ? lfsEndpoint(roots && localLfsSource(info, roots), user) : [];
    this.settings = [...this.connectionSettings, ...lfsSource];
  }
}

/** Returns the overrides for one call, or refuses an untrusted repository that no override can make safe. */
export function overridesFor(
  info: RepositoryInfo,
  untrusted: readonly RepositoryInfo[],
  roots: Roots,
): ConfigOverrides {
  for (const each of untrusted) refuseUnknownExtensions(each);
  return new ConfigOverrides(info, untrusted, roots);
}

/** Git reads extensions before any override, and ignores unknown ones only in the first repository format. */
function refuseUnknownExtensions({ config: { own }, location }: RepositoryInfo): void {
  if (!own.some(({ key, value }) => key === 'core.repositoryformatversion' && value !== '0')) return;
  const unknown = own.map(({ key }) => key).filter((key) => key.startsWith('extensions.') && !isHarmless(key));
  if (unknown.length === 0) return;
  throw new ToolError(
    `Nothing was done: ${location.top} sets ${listNames(unknown)}, which toolpier does not know and cannot switch off, and the repository is not trusted. ${HOW_TO_TRUST}`,
    'denied',
  );
}

function keysToOverride(info: RepositoryInfo, followed: readonly ConfigEntry[]): string[] {
  const keys = entriesToJudge(info, followed)
    .map(({ key }) => key)
    .filter((key) => !isHarmless(key));
  for (const key of keys) requireUtf8(key, `The git config of ${info.location.top}`);
  return keys;
}

/** Repeating the user's value adds nothing. */
function entriesToJudge({ config }: RepositoryInfo, followed: readonly ConfigEntry[]): ConfigEntry[] {
  return [...config.own, ...config.conditional].filter(
    (entry) => entry.value !== lastValue(followed, entry.key) && !isStockLfsFilter(entry),
  );
}

function overrideKey(key: string, followed: readonly ConfigEntry[], defaults: Record<string, string>): Setting[] {
  if (HOOK_SWITCH.test(key)) return [[key, lastValue(followed, key) ?? 'true']];
  if (!MULTI_VALUED_KEY.test(key)) return [[key, lastValue(followed, key) ?? defaults[key] ?? '']];
  return [[key, ''], ...followed.filter((entry) => entry.key === key).map(({ value }): Setting => [key, value])];
}

function withoutFilter(name: string): Setting[] {
  return ['clean', 'smudge', 'process', 'required'].map((part) => [`filter.${name}.${part}`, '']);
}
