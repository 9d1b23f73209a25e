import { didYouMean, nearest } from '../core/nearest.js';

// Keys that ask for a safeguard, in places where it cannot be enforced. Ignoring one would leave its writer unprotected.

const PLACES: Record<string, string> = {
  sandbox: 'in an entry of "commands"',
  pin: 'in an entry of "mcpServers" or "apis"',
};

const RESERVED = {
  config: ['sandbox', 'pin'],
  entry: ['sandbox', 'pin'],
  restConfig: ['clients', 'oauth', 'profiles', 'audit', 'redis', 'sandbox', 'pin'],
};

export type Level = keyof typeof RESERVED;

export const isReserved = (key: string, level: Level): boolean => RESERVED[level].includes(key);

/** Why a key that no schema has cannot be ignored: it is reserved and not `false`, or a misspelling of such a key. */
export function refusalOf(key: string, value: unknown, level: Level): string | undefined {
  if (!isReserved(key, level)) {
    return nearest(key, RESERVED[level]) && `unknown key.${didYouMean(key, RESERVED[level])}`;
  }
  if (value === false || value === undefined) return undefined;
  return `"${key}" cannot be enforced here. It works only ${PLACES[key] ?? 'at the top'} in toolpier's own config. Move it, or remove it to run without.`;
}
