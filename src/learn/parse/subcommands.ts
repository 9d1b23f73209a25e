import { isHeading, type Line, wordsOf } from './lines.js';
import { FLAG } from './option-spec.js';
import { takesCommand } from './usage.js';

export interface Subcommand {
  name: string;
  description: string;
  /** The subcommand's own usage lines, if that is all that the parent's help says of it. */
  forms?: string[];
}

const NAME = '[a-z][a-z\\d]*(?:[-_:.][a-z\\d]+)*';
const ROW = new RegExp(
  `^(${NAME})[*:]?((?:(?:, ?|\\|)${NAME})*(?: \\([\\w, -]+\\))?(?: [[<{A-Z][^ ]*| \\.\\.\\.)*)(?: {2,}|(?<=:) | - )(?:- )?(\\S.*)$`,
);
const LIST = new RegExp(`^${NAME}(?:(?:, | {2,})${NAME})*,?$`);
const COMMANDS_HEADING = /\b(sub)?commands\b|^(sub)?command:?$/i;
const OTHER_HEADING =
  /topics|examples?|alias|options|flags|environment|arguments|usage|learn more|values|following|guides/i;

/** Returns the subcommands that a help lists. Each is still to be confirmed by its own help. */
export function listedSubcommands(lines: readonly Line[], forms: readonly string[]): Subcommand[] {
  const found = new Map<string, string>();
  const add = (name: string, description = ''): void => {
    if (!found.get(name)) found.set(name, description);
  };
  // argparse lists subcommands in braces.
  const braced = forms.flatMap((form) => /\{([\w,-]+)\} \.\.\./.exec(form)?.[1]?.split(',') ?? []);
  const mayListInArguments = forms.some((form) => /(command|action|\})[>\]]? \.\.\.$/i.test(form));
  for (const name of braced) add(name);
  let inCommands = false;
  let rowIndent: number | undefined;
  for (const line of lines) {
    const { indent, text } = line;
    const row = indent > 0 ? ROW.exec(text) : null;
    const isAligned = rowIndent === undefined ? indent > 0 : indent === rowIndent;
    const hasSeveral = text.includes(',') || text.split(/ +/).length > 2;
    if (inCommands && LIST.test(text) && (hasSeveral || isAligned)) {
      rowIndent ??= indent;
      for (const name of text.split(/[, ]+/).filter(Boolean)) add(name);
    } else if (row && (inCommands || braced.includes(row[1] ?? '')) && indent <= (rowIndent ?? indent)) {
      rowIndent = indent;
      add(row[1] ?? '', row[3]);
    } else if (text !== '' && (indent === 0 || isHeading(line)) && !FLAG.test(text)) {
      rowIndent = undefined;
      // git groups its commands under lines of prose.
      if (isHeading(line) || COMMANDS_HEADING.test(text))
        inCommands =
          (COMMANDS_HEADING.test(text) &&
            !/^alias|topics/i.test(text) &&
            (isHeading(line) || text.split(' ').length <= 4)) ||
          (mayListInArguments && /^positional/i.test(text)) ||
          (inCommands && !OTHER_HEADING.test(text) && forms.some(takesCommand));
    }
  }
  found.delete('help');
  return [...found].map(([name, description]) => ({ name, description }));
}

/** Returns the subcommands that show only as the first word of several usage lines. */
export function subcommandsInForms(forms: readonly string[]): Subcommand[] {
  const found = new Map<string, string[]>();
  let bare = 0;
  for (const form of forms) {
    const words = wordsOf(form);
    const at = words.findIndex((word) => !word.startsWith('[-'));
    const [, bracket, name, inner = ''] = /^(\[?)([a-z][a-z-]*)(?: (.*)\])?$/.exec(words[at] ?? '') ?? [];
    if (!name || (bracket && !inner.startsWith('[-'))) continue;
    if (!bracket && !found.has(name)) bare++;
    found.set(name, [...(found.get(name) ?? []), [inner, ...words.slice(at + 1)].join(' ').trim()]);
  }
  return bare < 2 ? [] : [...found].map(([name, own]) => ({ name, description: '', forms: own }));
}
