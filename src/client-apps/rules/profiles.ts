// The profiles in toolpier's config that hold what a client's own files cannot.

import { realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { type JsonObject, objectOf } from '../../core/json.js';
import { digestOf } from '../../system/digest.js';
import { absolutePath } from '../../system/paths/folders.js';
import type { ConfigFile } from '../files/config-file.js';
import { withEdit } from './edits.js';
import { itemsOf, textsOf } from './places.js';
import { matches } from './wildcards.js';

const LISTS = ['deny', 'ask', 'hidePaths'] as const;
const GROWING: readonly string[] = [...LISTS, 'direct'];

export type ProfileRules = Record<(typeof LISTS)[number], Set<string>>;

export const noRules = (): ProfileRules => ({ deny: new Set(), ask: new Set(), hidePaths: new Set() });
export const hasRules = (rules: ProfileRules): boolean => LISTS.some((key) => rules[key].size > 0);

export function withRules(config: ConfigFile, name: string, rules: ProfileRules): ConfigFile {
  // Where a profile has `allow`, a tool under `ask` is allowed too. So only what it allows already is asked for.
  const { allow, ask: asked } = objectOf(config.at(['profiles', name]));
  const isAllowed = (tool: string): boolean =>
    allow === undefined || [...textsOf(allow), ...textsOf(asked)].some((glob) => matches(glob, tool));
  const ask = [...rules.ask].filter((tool) => !rules.deny.has(tool));
  return withKeys(config, name, {
    deny: [...rules.deny, ...ask.filter((tool) => !isAllowed(tool))],
    ask: ask.filter(isAllowed),
    hidePaths: [...rules.hidePaths],
  });
}

/** Leaves out the tools that the profile denies anyway. */
export function withDirect(config: ConfigFile, name: string, tools: Iterable<string>): ConfigFile {
  const denied = textsOf(config.at(['profiles', name, 'deny']));
  return withKeys(config, name, { direct: [...tools].filter((tool) => !denied.some((glob) => matches(glob, tool))) });
}

/** A profile takes the place of `base`, so it has to hold those rules too. */
export function withCopyOf(config: ConfigFile, base: string, name: string): ConfigFile {
  const isNew = config.at(['profiles', name]) === undefined;
  const copied = objectOf(config.at(['profiles', base]));
  return isNew ? config.with(['profiles', name], copied) : withKeys(config, name, copied);
}

/** A project gets a profile of its own, since the one that it names may serve others too. */
export function withProjectRules(config: ConfigFile, folder: string, rules: ProfileRules): ConfigFile {
  const isFolder = ([key]: [string, unknown]): boolean => realFolder(absolutePath(key, '/')) === realFolder(folder);
  const key = entriesOf(config.value.projects).find(isFolder)?.[0] ?? folder;
  const name = `${basename(folder).replace(/[^\w-]/g, '_')}-${digestOf(realFolder(folder)).slice(0, 6)}`;
  const current = config.at(['projects', key, 'profile']);
  const based = typeof current === 'string' ? withCopyOf(config, current, name) : config;
  return withRules(based, name, rules).with(['projects', key, 'profile'], name);
}

const realFolder = (path: string): string => (statSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : path);

/** The lists of rules grow. Any other key is set only where the profile lacks it. */
function withKeys(config: ConfigFile, name: string, added: JsonObject): ConfigFile {
  let edited = config;
  for (const [key, value] of Object.entries(added)) {
    const keys = ['profiles', name, key];
    const old = edited.at(keys);
    if (!GROWING.includes(key)) edited = edited.with(keys, old ?? value);
    else if (itemsOf(value).length > 0)
      edited = withEdit(edited, { path: config.path, keys, value: withNewItems(itemsOf(old), itemsOf(value)) });
  }
  return edited;
}

export function withNewItems(old: readonly unknown[], added: readonly unknown[]): unknown[] {
  const known = new Set(old.map((item) => JSON.stringify(item)));
  const distinct = new Map(added.map((item) => [JSON.stringify(item), item]));
  return [...old, ...[...distinct].filter(([text]) => !known.has(text)).map(([, item]) => item)];
}
