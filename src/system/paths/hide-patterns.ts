// Reads the patterns of `hidePaths` as people write them in .gitignore.

import { isAbsolute, resolve } from 'node:path';
import { absolutePath } from './folders.js';
import { expressionFor } from './globs.js';
import { foldPath } from './real-path.js';

const MAX_ALTERNATIVES = 1000;
const BRACES = /(?<!\\)\{([^{}]*,[^{}]*)\}/;
const WILDCARD = /[*?[\\]/;

const MISTAKES: [RegExp, string][] = [
  [/^$/, 'is empty. Remove it.'],
  [/^!/, 'cannot be negated with "!". Name only what is to be hidden.'],
  [/[@!+*?]\(.*\)|\[:\w+:\]|\{\w+\.\.\w+\}/, 'has syntax that is not supported. Use *, **, ?, [a-z] and {a,b}.'],
  [/\\[\p{L}\p{N}]/u, 'has a backslash between its names. Use "/".'],
  [/[*?].*\/\.\.(\/|$)/, 'has ".." after a wildcard. Write the path without it.'],
  [/^~[^/]+\//, 'starts with the home folder of a named user. Write that folder in full.'],
];

/** What a pattern names: `rest` is a glob below the absolute path `base`, and is empty for that path itself. */
export interface HiddenPlace {
  readonly base: string;
  readonly rest: string;
}

/** Says what is wrong with a pattern that would hide less than its author thinks. */
export function problemWithPattern(pattern: string): string | undefined {
  const mistake = MISTAKES.find(([sign]) => sign.test(pattern.trim()));
  if (mistake) return mistake[1];
  const alternatives = alternativesOf(pattern);
  if (!alternatives) return `has over ${MAX_ALTERNATIVES} alternatives. Use a wildcard.`;
  try {
    for (const name of alternatives.flatMap((one) => foldPath(one).split('/'))) expressionFor(name);
    return undefined;
  } catch {
    return 'has a range in brackets that runs backwards. Write it as in [a-z].';
  }
}

/** The patterns have passed `problemWithPattern`. */
export function placesOf(patterns: readonly string[], roots: readonly string[]): HiddenPlace[] {
  return patterns.flatMap((pattern) => alternativesOf(pattern) ?? []).flatMap((one) => placesOfOne(one, roots));
}

/** Spells out the braces. Returns undefined if that gives too many patterns. */
function alternativesOf(pattern: string): string[] | undefined {
  const all = [pattern.trim()];
  // The loop also visits what it adds.
  for (const one of all) {
    if (all.length > MAX_ALTERNATIVES) return undefined;
    for (const choice of BRACES.exec(one)?.[1]?.split(',') ?? []) all.push(one.replace(BRACES, () => choice));
  }
  const plain = all.filter((one) => one !== '' && !BRACES.test(one));
  // Brackets may be part of a name, as in app/[id]/.
  return [...new Set(plain.flatMap((one) => [one, one.replace(/(?<!\\)\[/g, '\\[')]))];
}

function placesOfOne(pattern: string, roots: readonly string[]): HiddenPlace[] {
  const trimmed = pattern.replace(/(?<=.)\/+$/, '');
  const isBareName = !trimmed.includes('/') && !['~', '.', '..'].includes(trimmed);
  const names = (isBareName ? `**/${trimmed}` : trimmed).split('/');
  while (names.at(-1) === '**') names.pop();
  const firstWild = names.findIndex((name) => WILDCARD.test(name));
  const wild = firstWild < 0 ? [] : names.splice(firstWild).filter((name) => name !== '' && name !== '.');
  const rest = foldPath(wild.join('/'));
  const start = names.join('/');
  if (isAbsolute(pattern)) return [{ base: resolve('/', start), rest }];
  return [...new Set(roots.map((root) => absolutePath(start, root)))].map((base) => ({ base, rest }));
}
