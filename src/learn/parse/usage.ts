// This file parses usage lines, such as `prog sub [-v] <file>...`.

import { basename } from 'node:path';
import { type Line, wordsOf } from './lines.js';
import type { OptionRow } from './option-rows.js';
import { FLAG, type Flag, flagIn } from './option-spec.js';

const USAGE_LABEL = /^(usage|syntax|synopsis|or)\b:? */i;
const MAX_FORMS = 200;
const FORM_CHARS = 4000;
const GENERIC = /^[\w-]*(options?|flags?|opts|switches)(\(s\))?$/i;
const PLURAL = /^(args|arguments|files|paths|packages|targets|numbers|names|urls)$/i;
const COMMAND_WORD = /^(sub)?command$/i;

export interface Positional {
  name: string;
  required: boolean;
  repeats: boolean;
  choices: string[] | undefined;
  /** It stands after `--`. */
  afterDashes?: boolean;
  /** It is from the first of several alternatives, as in `(TYPE NAME | TYPE/NAME)`. */
  isOneOfSeveral?: boolean;
}

/** Returns the forms of a command: its usage lines without `words`. A help may spell the program differently. */
export function usageForms(lines: readonly Line[], words: readonly string[]): string[] {
  const forms: string[] = [];
  let block: { indent: number; column: number; isEmpty: boolean } | undefined;
  let program: string | undefined;
  for (const [at, { indent, text }] of lines.entries()) {
    const label = USAGE_LABEL.exec(text)?.[0];
    const isLabelled = label !== undefined && (label.includes(':') || (label === text && !/^or/i.test(text)));
    const isUnlabelled = at < 8 && forms.length === 0 && /^[\w.-]+( [a-z-]+)* [[<](options?|command|flags)/i.test(text);
    const body = isLabelled ? text.slice(label.length) : text;
    if (isLabelled || isUnlabelled) block = { indent, column: indent + 'usage: '.length, isEmpty: true };
    if (!block || forms.length > MAX_FORMS) continue;
    if (body === '') {
      if (!block.isEmpty) block = undefined;
      continue;
    }
    const [first = ''] = body.split(' ');
    if (block.isEmpty) program ??= first;
    // What follows a gap describes the form.
    const form = body.replace(/ {2,}[A-Za-z][a-z]* [a-z].*/, '');
    const startsWithArgument = /^[[<({|]|^[A-Z_]{2,}\b/.test(body);
    const isWrapped = indent > block.column && form === body && !/[a-z]{2,}( [a-z]+){3}/.test(body);
    if (first === program) forms.push(form);
    else if (forms.length > 0 && indent > block.indent && (startsWithArgument || isWrapped)) {
      if ((forms.at(-1)?.length ?? 0) < FORM_CHARS) forms[forms.length - 1] += ` ${form}`;
    } else if (!body.includes('|')) block = undefined;
    if (block) block.isEmpty = false;
  }
  const path = words.slice(1).filter((word) => /^[a-z][\w-]*$/i.test(word));
  // The help of an alias, such as `npm run` for `npm run-script`, shows the usage under the other name.
  const aliases = lines.flatMap(({ text }) => /^alias(?:es)?: (.*)/.exec(text)?.[1]?.split(', ') ?? []);
  if (aliases.includes(path.at(-1) ?? '')) path.push(wordsOf(forms[0] ?? '')[path.length] ?? '');
  // npx shows the usage of `npm exec`.
  const [, second = ''] = wordsOf(forms[0] ?? '');
  const isShortcut =
    words.length === 1 &&
    basename(program ?? '') !== basename(words[0] ?? '') &&
    /^[a-z]+$/.test(second) &&
    forms.every((form) => form.startsWith(`${program} ${second} `));
  return forms.flatMap((form) => afterPath(wordsOf(form).slice(isShortcut ? 2 : 1), path, words) ?? []);
}

/** Returns undefined for the form of another subcommand. */
function afterPath(form: string[], path: readonly string[], words: readonly string[]): string | undefined {
  const own = form[0] === '-m' ? form.slice(2) : form;
  const last = path.at(-1);
  if (last === undefined || words.at(-2) === '-m') return own.join(' ');
  const at = own.findIndex((word) => word.split('|').includes(last));
  if (at >= 0) return own.slice(at + 1).join(' ');
  return /^[a-z]/.test(own[0] ?? '') ? undefined : own.join(' ');
}

/** Returns the options that a form shows. Only one in brackets is sure to own the word after it. */
export function optionsIn(form: string, depth = 0): OptionRow[] {
  const words = wordsOf(form.replace(/\|(?![^<{]*[>}])/g, ' | '));
  const rows: OptionRow[] = [];
  for (const [at, word] of words.entries()) {
    const inner = /^[[(](.*)[\])](\.\.\.)?$/.exec(word);
    const next = words[at + 1] ?? '';
    const value = depth > 0 && /^[<{\w]|^\[[^-]*\]\w/.test(next) ? [next] : [];
    if (inner && depth < 8) {
      const nested = optionsIn(inner[1] ?? '', depth + 1);
      // In `(-m | --message) <message>`, both flags take the value.
      for (const flag of word.startsWith('(') ? nested.flatMap((row) => row.flags) : [])
        if (flag.placeholders.length === 0) flag.placeholders = value;
      rows.push(...nested.map((row) => ({ ...row, repeats: row.repeats || inner[2] !== undefined })));
      continue;
    }
    const flag = flagIn(word);
    if (!flag) continue;
    if (flag.placeholders.length === 0) flag.placeholders = value;
    const previous = rows.at(-1);
    const isAlias =
      words[at - 1] === '|' &&
      previous?.flags.length === 1 &&
      previous.flags[0]?.name.length === 2 &&
      flag.name.startsWith('--');
    if (isAlias) previous.flags.push(flag);
    else if (/^-[^-]{2}/.test(flag.name)) rows.push(...clusterIn(flag));
    else rows.push({ flags: [flag], description: '', repeats: depth > 1 && next !== '' && words.at(-1) === '...' });
  }
  return rows;
}

/** `[-abc]` lists switches in order. Any other such word is an option and its value, run together. */
function clusterIn(flag: Flag): OptionRow[] {
  const letters = [...flag.name.slice(1)];
  const isSorted = (key: (letter: string) => string): boolean =>
    letters.every((letter, at) => key(letters[at - 1] ?? '') <= key(letter));
  if (flag.placeholders.length > 0 || !(isSorted((letter) => letter.toLowerCase()) || isSorted(String))) return [];
  return letters.map((letter) => ({ flags: [{ ...flag, name: `-${letter}` }], description: '' }));
}

export function positionalsIn(form: string, required = true, depth = 0): Positional[] {
  const alternatives: string[][] = [[]];
  for (const word of wordsOf(form)) {
    if (word === '|') alternatives.push([]);
    else alternatives.at(-1)?.push(word);
  }
  const isOption = ([first = '']: string[]): boolean => depth > 0 && /^\(?-[\w-]/.test(first) && first !== '--';
  const found = alternatives.map((words) => (isOption(words) ? [] : positionalsAmong(words, required, depth)));
  const first = found.find((some) => some.length > 0) ?? [];
  return found.length > 1 ? first.map((one) => ({ ...one, isOneOfSeveral: true })) : first;
}

function positionalsAmong(words: readonly string[], required: boolean, depth: number): Positional[] {
  const found: Positional[] = [];
  let afterDashes = false;
  for (const [at, word] of words.entries()) {
    const last = found.at(-1);
    const [, inner, innerDots] = /^[[(](.*)[\])](\.\.\.)?$/.exec(word) ?? [];
    afterDashes ||= word === '--' || word === '[--]';
    if (word === '...' && last && !/^\[?-|options\]$/i.test(words[at - 1] ?? '')) last.repeats = true;
    if (FLAG.test(word) && depth > 0) break;
    // The value of a required option is not a positional.
    if (FLAG.test(words[at - 1] ?? '') && /^[A-Z{]/.test(word) && !/^\[/.test(word) && !words[at - 1]?.includes('='))
      continue;
    const isWhole = inner !== undefined && wordsOf(`${inner} x`).at(-1) === 'x' && !/^[^[(]*[\])]/.test(inner);
    if (isWhole && (depth >= 8 || /^[\w/& ]+ (flags|options)$/i.test(inner))) continue;
    const next = isWhole
      ? positionalsIn(inner, required && word.startsWith('('), depth + 1)
      : positionalOf(word, required, afterDashes);
    for (const one of next) {
      const previous = found.at(-1);
      // `FILE [FILE ...]` and `pkg1 [pkg2 ...]` are each one positional that repeats.
      if (previous && one.repeats && previous.name.replace(/\d$/, '') === one.name.replace(/\d$/, ''))
        previous.repeats = true;
      else found.push({ ...one, repeats: one.repeats || innerDots !== undefined, ...(afterDashes && { afterDashes }) });
      afterDashes ||= one.afterDashes === true;
    }
  }
  return found;
}

function positionalOf(word: string, required: boolean, afterDashes: boolean): Positional[] {
  const choices = /^\{[\w.-]+([,|][\w.-]+)+\}$/.test(word) ? word.slice(1, -1).split(/[,|]/) : undefined;
  if (/^[a-z-]+(\|[a-z-]+){2,}$/.test(word)) return [{ name: 'action', required, repeats: false, choices: undefined }];
  // clap writes `<NAME|--flag>` when an option can replace the positional.
  const [, either] = /^<(\w+)\|-/.exec(word) ?? [];
  if (either) return [{ name: either, required: false, repeats: true, choices: undefined }];
  // The name of `[<scope>/]<pkg>` is in the part that cannot be left out.
  const nameIn = (text: string) => (/<([^<>]+)>/.exec(text) ?? /^[[{]?([A-Za-z][\w/:-]*)/.exec(text))?.[1];
  const name = nameIn(word.replace(/\[[^[\]]*\]/g, '')) ?? nameIn(word);
  if (!name || word.startsWith('-') || (GENERIC.test(name) && !afterDashes)) return [];
  return [
    { name: choices ? 'choice' : name, required, repeats: /\.\.\.>?$|\(s\)$/.test(word) || PLURAL.test(name), choices },
  ];
}

/** An example is `--no-index [<options>] <path> <path>`, which is all that `git diff` shows outside a repository. */
export const isSpecialForm = (form: string): boolean => /^--[\w-]+ \[<?options/.test(form);

export const takesCommand = (form: string): boolean => positionalsIn(form).some(({ name }) => COMMAND_WORD.test(name));
