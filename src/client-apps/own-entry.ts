// toolpier's own entry in a client's file.

import { UsageError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import type { ClientApp } from './client-apps.js';
import type { ClientRules } from './client-rules.js';
import { dialectOf } from './dialects/dialects.js';
import type { ConfigFile } from './files/config-file.js';
import type { Startup } from './start-entry.js';
import { asList, isOwnProgram } from './translate.js';

/** What says how, and whether, the old entry reached toolpier. */
const LAUNCH_KEYS = [
  'type',
  'command',
  'args',
  'url',
  'serverUrl',
  'httpUrl',
  'headers',
  'http_headers',
  'bearer_token_env_var',
  'env_http_headers',
  'oauth',
  'enabled',
  'disabled',
];
const TIMEOUT_KEYS = ['timeout', 'tool_timeout_sec', 'startup_timeout_sec'];

/** What the user added to an earlier entry is kept, since a flag or a key there may be a safeguard. */
export function ownEntryFor(
  client: ClientApp,
  file: ConfigFile,
  earlier: unknown,
  startup: Startup,
  { profile, ownEntry }: Pick<ClientRules, 'profile' | 'ownEntry'>,
): JsonObject {
  const old = isJsonObject(earlier) ? earlier : {};
  const withFlags = { ...startup, args: [...startup.args, ...flagsFor(old, startup.flags ?? [], profile, file)] };
  const usual = client.local(withFlags);
  const fresh = dialectOf(client).ownEntry?.(usual, file, withFlags) ?? usual;
  const kept = Object.entries(old).filter(([key]) => !LAUNCH_KEYS.includes(key));
  const entry = { ...fresh };
  for (const [key, value] of kept) entry[key] = key in fresh ? reconciled(key, value, fresh[key]) : value;
  return overlaid(entry, ownEntry);
}

function reconciled(key: string, old: unknown, fresh: unknown): unknown {
  if (key === 'env_vars') return [...new Set([...asList(old), ...asList(fresh)])];
  if (TIMEOUT_KEYS.includes(key) && typeof old === 'number' && typeof fresh === 'number') return Math.max(old, fresh);
  if (!isJsonObject(old) || !isJsonObject(fresh)) return old;
  // A value that the user gave a variable wins over a reference to it.
  const isOwnValue = ([name, value]: [string, unknown]): boolean =>
    !(name in fresh) || (String(fresh[name]).includes('${') && !String(value).includes('${'));
  return { ...fresh, ...Object.fromEntries(Object.entries(old).filter(isOwnValue)) };
}

function overlaid(base: JsonObject, top: JsonObject): JsonObject {
  const merged = Object.entries(top).map(([key, value]) => {
    const below = base[key];
    return [key, isJsonObject(below) && isJsonObject(value) ? overlaid(below, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** The flags that an entry gives toolpier, with `--name=value` as two words. */
export function flagsOf(entry: JsonObject): string[] {
  const words = [...asList(entry.command), ...asList(entry.args)].map(String);
  const program = words.findIndex(isOwnProgram);
  return program < 0
    ? []
    : words.slice(program + 1).flatMap((word) => /^(--[\w-]+)=(.*)$/.exec(word)?.slice(1) ?? word);
}

export function flagValue(flags: readonly string[], flag: string): string | undefined {
  return flags.includes(flag) ? flags[flags.indexOf(flag) + 1] : undefined;
}

function flagsFor(old: JsonObject, asked: readonly string[], profile: string | undefined, file: ConfigFile): string[] {
  const all = flagsOf(old);
  const earlier = all.flatMap((flag, at) => {
    if (asked.includes(flag)) return [];
    if (flag === '--profile' || flag === '--root') return all.slice(at, at + 2);
    return flag === '--read-only' || flag === '--verbose' ? [flag] : [];
  });
  const kept = [...earlier, ...asked];
  const chosen = flagValue(kept, '--profile');
  if (profile === undefined || chosen === profile) return kept;
  if (chosen === undefined) return [...kept, '--profile', profile];
  if (asked.includes('--profile'))
    throw new UsageError(
      `The client's own rules need the profile "${profile}". Connect without --profile, and copy the rules of "${chosen}" into "${profile}".`,
    );
  throw new UsageError(
    `${file.path} starts toolpier with --profile ${chosen}, but the client's own rules need the profile "${profile}". Remove the flag there, connect again, and copy the rules of "${chosen}" into "${profile}".`,
  );
}
