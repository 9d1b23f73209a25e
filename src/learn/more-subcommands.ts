// git and cargo show only some subcommands in their main help, and offer a full list that is too long to learn whole.

import { linesOf } from './parse/lines.js';
import type { Subcommand } from './parse/subcommands.js';

/** Subcommands that people use every day, in whichever program has them. */
const EVERYDAY = new Set(
  'blame checkout cherry-pick clean clippy config fmt ls-files remote rev-parse revert stash tree'.split(' '),
);
const OFFERS = [/'[\w-]+ (help (?:-a|--all))'.{0,40} list.{0,40}commands/, /\ball commands with (--list)\b/];

/** Returns the arguments that list every subcommand, if the help names them. */
export function fullListRequest(text: string): string[] | undefined {
  return OFFERS.map((offer) => offer.exec(text)?.[1]?.split(' ')).find(Boolean);
}

/** Adds the everyday subcommands of a full list to those that are `known`. */
export function withEveryday(known: readonly Subcommand[], fullList: string): Subcommand[] {
  const found = new Map(known.map((subcommand) => [subcommand.name, subcommand]));
  for (const { indent, text } of linesOf(fullList)) {
    const [name = '', description = ''] = text.split(/ {2,}/, 2);
    // An alias is the user's own, and may run anything.
    if (indent > 0 && EVERYDAY.has(name) && !found.has(name) && !description.startsWith('alias'))
      found.set(name, { name, description });
  }
  return [...found.values()];
}
