// Turns the path patterns of clients into globs for `hidePaths`.

import { inHome, type Place } from './places.js';
import type { RulePlan } from './plan.js';

const escaped = (folder: string): string => folder.replace(/[*?[\]{}()!+@|\\]/g, '\\$&');

/** A pattern below a folder. */
export const below = (folder: string, pattern: string): string =>
  `${escaped(folder).replace(/\/$/, '')}/${pattern.replace(/^\.?\//, '')}`;

/** A relative pattern holds at any depth, since a client may be started in any folder of a project. */
export function pathGlob(pattern: string): string {
  if (/^(~|\$HOME)\//.test(pattern)) return below(inHome(''), pattern.replace(/^[^/]*/, ''));
  if (pattern.startsWith('/')) return pattern;
  return `**/${pattern.replace(/^(\.\.?\/|\*\*\/)+/, '')}`;
}

/** Hides what a file in the form of `.gitignore` names. Its exceptions are hidden too. */
export function hideIgnored(plan: RulePlan, place: Place): void {
  const lines = (plan.textOf(place) ?? '').split('\n').map((line) => line.trim());
  for (const line of lines.filter((one) => /^[^#!]/.test(one))) {
    const isAnchored = /\/./.test(line) && !line.startsWith('**/');
    plan.hide([isAnchored && place.project ? below(place.project, line) : pathGlob(line)], place);
  }
}
