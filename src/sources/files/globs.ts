import picomatch from 'picomatch';
import * as z from 'zod';
import { boundedMatcher } from '../../system/bounded-match.js';

export const MAX_GLOBS = 100;
/** With fewer stars and no groups, a glob cannot backtrack far, and needs no time limit. */
const MAY_BACKTRACK = /[()]|(\*+[^*]+){3}\*/;

export const glob = z
  .string()
  .refine((text) => text.length > 0 && text.length <= 1000, 'must have 1 to 1000 characters.');

export type GlobTest = (paths: string[]) => boolean[];

/** Tests whether relative paths match any of `globs`, whatever the Unicode form of either. */
export function globTest(globs: readonly string[]): GlobTest {
  const isMatch = picomatch(
    globs.map((one) => one.normalize()),
    { dot: true, strictSlashes: true },
  );
  const matches = (path: string): boolean => isMatch(/\P{ASCII}/u.test(path) ? path.normalize() : path);
  if (globs.some((one) => MAY_BACKTRACK.test(one))) return boundedMatcher(matches, 'use fewer stars and groups');
  return (paths) => paths.map(matches);
}

/** As in .gitignore, a glob may start at any depth, and covers all that lies in a folder which it names. */
export function atAnyDepth(globs: readonly string[]): string[] {
  return globs.flatMap((one) => {
    const bare = one.replace(/^\.?\/|\/$/g, '') || one;
    return [bare, `**/${bare}`, `**/${bare}/**`];
  });
}
