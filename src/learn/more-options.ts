// A command's own help seldom shows all that it takes. The rest is in its manual, and in its parents' help.

import type { Help } from './parse/help.js';
import { wordsOf } from './parse/lines.js';
import type { OptionRow } from './parse/option-rows.js';
import type { Flag } from './parse/option-spec.js';
import { optionsIn, takesCommand } from './parse/usage.js';

/** These answer by themselves, so no subcommand would run. */
const ENDS_AT_ONCE = /^--(help|version|usage|list)$/;

const rowsInUsage = ({ bracketed, forms }: Help): OptionRow[] => [
  ...bracketed,
  ...forms.flatMap((form) => optionsIn(form)),
];

function byFlagName(rows: readonly OptionRow[]): Map<string, OptionRow> {
  return new Map(rows.toReversed().flatMap((row) => row.flags.map(({ name }) => [name, row] as const)));
}

/** Adds the options that only `manual` has, and its descriptions of those that `help` merely names. */
export function withManual(help: Help, manual: Help): Help {
  const inManual = byFlagName(manual.rows);
  const inTables = byFlagName(help.rows);
  const named = rowsInUsage(help).filter(({ flags }) => !flags.some(({ name }) => inTables.has(name)));
  const describedAs = ({ flags }: OptionRow): string =>
    flags.map(({ name }) => inManual.get(name)?.description).find(Boolean) ?? '';
  const own = [...help.rows, ...named.filter(describedAs)].map((row) => ({
    ...row,
    description: row.description || describedAs(row),
  }));
  const known = byFlagName([...own, ...named]);
  // apt's manual shows in its synopsis alone that an option takes a value.
  const inSynopsis = byFlagName(rowsInUsage(manual));
  const withValue = (flags: Flag[]): Flag[] => {
    const [first] = flags;
    const shown = inSynopsis.get(first?.name ?? '')?.flags.find(({ name }) => name === first?.name);
    if (!shown?.joined || flags.some(({ placeholders }) => placeholders.length > 0)) return flags;
    return flags.map((flag) => ({ ...flag, placeholders: shown.placeholders }));
  };
  const added = manual.rows
    .filter(({ flags }) => !known.has(flags.at(-1)?.name ?? ''))
    .map((row): OptionRow => ({ ...row, flags: withValue(row.flags), origin: 'manual' }));
  return { ...help, rows: [...own, ...added] };
}

/**
 * Returns the options of `parent` that go before its subcommand `word`. The usage must show options there: with
 * `prog [flags]` beside `prog [command]`, the flags are the parent's alone.
 */
export function optionsBefore(word: string, parent: Help): OptionRow[] {
  const forms = parent.forms.filter(showsOptionsBeforeCommand);
  if (forms.length === 0) return [];
  return asGlobal([...parent.rows, ...forms.flatMap((form) => optionsIn(form))]).map((row) => ({
    ...row,
    beforeWord: word,
  }));
}

export function asGlobal(rows: readonly OptionRow[]): OptionRow[] {
  return rows
    .filter(({ flags }) => !flags.some(({ name, placeholders }) => ENDS_AT_ONCE.test(name) && !placeholders.length))
    .map((row) => ({ ...row, origin: 'global' }));
}

function showsOptionsBeforeCommand(form: string): boolean {
  const words = wordsOf(form);
  const at = words.findIndex((word) => takesCommand(word) || word.startsWith('{'));
  return at > 0 && words.slice(0, at).some((word) => /^\[?-|options?\b|flags\b/i.test(word));
}
