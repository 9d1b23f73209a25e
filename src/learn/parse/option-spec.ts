// This file parses the left column of an option's row, such as `-o, --output=FILE`.

import { wordsOf } from './lines.js';

export interface Flag {
  name: string;
  /** The words that stand for the flag's values. A switch has none. */
  placeholders: string[];
  optional: boolean;
  /** The flag is written with `=`. */
  joined: boolean;
  /** The flag is written as `--[no-]name`. */
  negatable: boolean;
  /** The flag follows a slash, as in `--shout / --quiet`, and turns off what the flag before it turns on. */
  isOpposite?: boolean;
}

export interface Spec {
  flags: Flag[];
  /** The text that follows after a single space, and belongs to the description. */
  rest: string;
}

export const FLAG = /^(--(\[no-?\])?[A-Za-z\d](?:[\w+-]|\.(?=\w))*|-[A-Za-z\d?@#][\w-]*|-[:.](?=,))/;
const BRACKETED = /^[<[{(]/;
const CAPITALS = /^[A-Z][A-Z\d_:=,./|[\]<>@-]*s?$/;
const SEPARATOR = /^([,|/]|or)$/;

/**
 * `closed` says that a gap follows, so that plain words are placeholders and not the start of the description.
 * Where the help writes its placeholders in `angles`, a word in capitals is not one either.
 */
export function parseSpec(text: string, closed: boolean, angles: boolean): Spec | undefined {
  // go quotes a placeholder of several words, as in `-ldflags 'arg list'`.
  const unquoted = text.replace(/^(-[a-z]+) '([^']+)'$/, '$1 <$2>');
  const words = wordsOf(
    unquoted.replace(/(?<=[\w\]>])[,|/](?=-{1,2}[A-Za-z][\w-]*($|[ ,|/=[]))(?![^<[{]*[>\]}])/g, ', '),
  );
  const flags: Flag[] = [];
  let at = 0;
  for (let flag = flagIn(words[at]); flag; flag = flagIn(words[at])) {
    flags.push(flag);
    if (words[at - 1] === '/') flag.isOpposite = true;
    let end = ++at;
    while (!words[end - 1]?.endsWith(',') && end < words.length && !startsNext(words, end)) end++;
    const following = words.slice(at, end).map((word) => word.replace(/,$/, ''));
    const taken = placeholdersAmong(following, closed || end < words.length, angles);
    if (flag.placeholders.length === 0 || closed) addPlaceholders(flag, following.slice(0, taken));
    at += taken;
    if (at < end) break;
    if (SEPARATOR.test(words[at] ?? '')) at++;
  }
  return flags.length > 0 ? { flags, rest: words.slice(at).join(' ') } : undefined;
}

function startsNext(words: string[], at: number): boolean {
  return FLAG.test(words[SEPARATOR.test(words[at] ?? '') ? at + 1 : at] ?? '');
}

/** Parses a flag with whatever is attached to it. */
export function flagIn(word = ''): Flag | undefined {
  const [whole, , negation] = FLAG.exec(word) ?? [];
  if (!whole) return undefined;
  const tail = word
    .slice(whole.length)
    .replace(/(\.\.\.)?,?$/, (_, dots = '') => (word.length - whole.length > 4 ? dots : ''));
  const flag = {
    name: whole.replace(negation ?? '', ''),
    negatable: negation !== undefined,
    optional: false,
    joined: false,
  };
  if (tail === '' || tail === ':') return { ...flag, placeholders: [] };
  if (tail.startsWith('=')) return { ...flag, joined: true, placeholders: [tail.slice(1)] };
  if (tail.startsWith('[')) return { ...flag, optional: true, placeholders: [tail.replace(/^\[[= ]?|\]$/g, '')] };
  return tail.startsWith('<') ? { ...flag, placeholders: [tail] } : undefined;
}

/** Counts the words after a flag that stand for its values. */
function placeholdersAmong(words: string[], closed: boolean, angles: boolean): number {
  const isSentence =
    words.length > 3 ||
    (words.length > 1 && /^[A-Z][a-z]/.test(words[0] ?? '')) ||
    /[a-z][.;]$/.test(words.at(-1) ?? '');
  if (closed && !isSentence) return words.length;
  if (words.length === 1 && /^[a-z\d][\w:=/[\]"<>|,-]*(\.\w+)?$/.test(words[0] ?? '')) return 1;
  const isPlaceholder = (word: string, at: number): boolean =>
    (BRACKETED.test(word) && !/^\([^|]*\)\W?$/.test(word)) ||
    word === '...' ||
    (!angles && CAPITALS.test(word) && (word.length > 1 || !/^[a-z]/.test(words[at + 1] ?? '') || word === 'N'));
  const count = words.findIndex((word, at) => !isPlaceholder(word, at));
  // Where prose follows, a second word in capitals more likely begins it.
  return count === -1 ? words.length : words[1]?.startsWith('<') ? count : Math.min(count, 1);
}

function addPlaceholders(flag: Flag, words: string[]): void {
  const placeholders = words.filter((word) => !/^\([^|]*\)$/.test(word));
  const [first = ''] = placeholders;
  const inner = /^\[([^[\]]*)\]$/.exec(first)?.[1];
  // click writes its choices in square brackets too.
  const isOptional =
    flag.placeholders.length === 0 && ((inner !== undefined && !/^[^<{]*\|/.test(inner)) || /^\w+\[=.*\]$/.test(first));
  if (isOptional) placeholders[0] = inner ?? first.replace(/\[.*/, '');
  flag.optional ||= isOptional;
  flag.placeholders.push(...placeholders);
}
