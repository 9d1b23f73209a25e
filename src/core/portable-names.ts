// The names under which MCP lists tools. A client's rules name them too.

import { createHash } from 'node:crypto';

// Clients stop near 60 characters, and put a prefix of their own before ours.
const LONGEST_PREFIXED = 46;
const LONGEST_UNPREFIXED = 64;

/** How much of its start a shortened name keeps. */
export const KEPT_OF_LONG_NAME = LONGEST_PREFIXED - 7;

/** The name as MCP lists it: one that every client accepts. */
export function portableName(configured: string, prefix: { text: string } | undefined): string {
  const name = portableCharacters(configured);
  return name.length > (prefix?.text ? LONGEST_PREFIXED : LONGEST_UNPREFIXED) ? withDigest(name, name) : name;
}

export function withDigest(name: string, of: string): string {
  return `${name.slice(0, KEPT_OF_LONG_NAME)}_${createHash('sha256').update(of).digest('hex').slice(0, 6)}`;
}

export const portableCharacters = (name: string): string => name.replace(/[^\w-]/gu, '_');
