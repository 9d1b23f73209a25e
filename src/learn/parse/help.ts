import { isHeading, type Line, linesOf, shorten } from './lines.js';
import { manualRows } from './manual-rows.js';
import { type OptionRow, optionRows } from './option-rows.js';
import { FLAG } from './option-spec.js';
import { listedSubcommands, type Subcommand, subcommandsInForms } from './subcommands.js';
import { optionsIn, usageForms } from './usage.js';

export const MAX_HELP_CHARS = 2 << 20;

/** What one help text says. */
export interface Help {
  summary: string | undefined;
  forms: string[];
  /** The options from the tables. */
  rows: OptionRow[];
  /** The options from lists in brackets outside the usage, as npm has them. */
  bracketed: OptionRow[];
  /** The descriptions of positionals, by name in lower case. */
  positionalNotes: Map<string, string>;
  subcommands: Subcommand[];
  isManual: boolean;
  /** The options that the command takes from its parents. */
  inherited?: readonly OptionRow[];
}

/** Reads the help of the command `words`. */
export function parseHelp(text: string, words: readonly string[]): Help {
  const lines = linesOf(text.slice(0, MAX_HELP_CHARS));
  const forms = usageForms(lines, words);
  const isManual = /^\S+\(\d\w*\) {2}/.test(lines.find((line) => line.text)?.text ?? '');
  const listed = isManual ? [] : listedSubcommands(lines, forms);
  return {
    summary: summaryIn(lines, isManual),
    forms,
    rows: isManual ? manualRows(lines) : optionRows(lines),
    bracketed: lines.flatMap(({ indent, text }) => (indent === 0 && text.startsWith('[-') ? optionsIn(text) : [])),
    positionalNotes: positionalNotes(lines),
    subcommands: listed.length > 0 ? listed : subcommandsInForms(forms),
    isManual,
  };
}

/** Returns the first sentence that is neither usage, a version nor a heading. */
function summaryIn(lines: readonly Line[], isManual: boolean): string | undefined {
  // Two spaces after a sentence are not a gap between columns.
  const start = lines
    .slice(0, 30)
    .map((line) => ({ ...line, text: line.text.replace(/(?<=\w\.) {2}(?=[A-Z])/g, ' ') }));
  if (isManual) return start.map(({ text }) => /^\S+ - (.*)/.exec(text)?.[1]).find(Boolean);
  const end = start.findIndex(({ text }) => FLAG.test(text));
  const isProse = ({ text, indent }: Line): boolean =>
    indent <= 4 &&
    /^[A-Za-z]\S* \S+ \S/.test(text) &&
    !/^(usage|or|unknown|illegal|invalid|error|warning|copyright|license)\b|[[<]|:$|\d\.\d| {2}/i.test(text);
  const at = start.slice(0, end < 0 ? undefined : end).findIndex(isProse);
  if (at < 0) return undefined;
  const endsSentence = ({ text }: Line): boolean => /^[a-z]\S*( \S+)?\.$/.test(text);
  const paragraph = start
    .slice(at, at + 3)
    .filter((_, offset, some) => some.slice(0, offset + 1).every((line) => isProse(line) || endsSentence(line)));
  const text = paragraph.map((line) => line.text).join(' ');
  return shorten(text.replace(/(?<=\w\.) [A-Z].*/, ''));
}

function positionalNotes(lines: readonly Line[]): Map<string, string> {
  const notes = new Map<string, string>();
  let inArguments = false;
  for (const [at, line] of lines.entries()) {
    if (isHeading(line) && line.indent === 0) inArguments = /^(positional|arguments|args)/i.test(line.text);
    if (!inArguments) continue;
    const [, name, beside] = /^[<[]?([\w-]+)[>\]]?(?:\.\.\.)?(?: {2,}(.*))?$/.exec(line.text) ?? [];
    const below = (lines[at + 1]?.indent ?? 0) > line.indent ? lines[at + 1]?.text : undefined;
    const note = beside ?? below;
    if (name && note && line.indent > 0 && !notes.has(name.toLowerCase())) notes.set(name.toLowerCase(), note);
  }
  return notes;
}
