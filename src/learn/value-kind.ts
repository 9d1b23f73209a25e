// An option's placeholder and description tell what kind of value it takes.

import type { Flag } from './parse/option-spec.js';

const INTEGER = /^(n|num|number|count|int|integer|u?int\d*|jobs|depth|lines|integer range)$/i;
const FRACTION = /^(float\d*|seconds|secs|fractional seconds)$/i;
const LIST_TYPE = /^(list|strings|ints|stringArray|stringSlice|stringToString|map|\[\]:)$/;
const REPEATS =
  /(be|is|are) (\w+ )?(repeated|repeatable)|\brepeatable\b|(multiple|several) times|more than once|multiple \S+ flags/i;
/** In `<file|url>` the words stand for values, and are not the values. */
const STANDS_FOR =
  /^(name|number|num|n|file|filename|path|dir|directory|url|uri|string|text|data|pkg|glob|pattern|id|key|value|size|command|user|group|host|ip|address|port|regexp?|commit|date|time|list|range|spec|format)$/;
const CHOICE = /^[a-z\d][a-z\d_.+-]*$/;

export interface ValueKind {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array';
  enum?: string[] | undefined;
  arity?: number;
  join?: true;
  optionalValue?: true;
  oneOrMany?: true;
}

/** A help often does not say that an option can be repeated, so each that has one value also takes a list. */
export function kindOf(flag: Flag, description: string, repeats: boolean): ValueKind {
  const kind = statedKind(flag, description, repeats);
  return kind.type === 'boolean' || kind.arity ? kind : { ...kind, oneOrMany: true };
}

function statedKind({ name, placeholders, optional, joined }: Flag, description: string, repeats: boolean): ValueKind {
  const [first] = placeholders;
  // kubectl shows each default in the value's place.
  if (first === undefined || /^(true|false):$/.test(first)) return { type: 'boolean' };
  const choices = choicesIn(first, description);
  const listed = choices && { enum: choices };
  const type = choices ? 'string' : typeOf(first);
  if (optional) return { type, ...listed, ...(name.length > 2 && { join: true }), optionalValue: true };
  const arity = placeholders.filter((word) => /^[<\w]/.test(word)).length;
  if (arity > 1 && !joined && !placeholders.join().includes('...') && !INTEGER.test(placeholders.join(' ')))
    return { type: 'array', arity };
  const isList =
    repeats || LIST_TYPE.test(first) || /^<.*>\.\.\.$/.test(first) || REPEATS.test(description.replaceAll('\n', ' '));
  return { type: isList ? 'array' : type, ...listed, ...(joined && { join: true }) };
}

function typeOf(placeholder: string): ValueKind['type'] {
  const bare = placeholder.replace(/^<|>?(\.\.\.)?$/g, '');
  if (INTEGER.test(bare) || /^-?\d+:$/.test(placeholder)) return 'integer';
  return FRACTION.test(bare) ? 'number' : 'string';
}

/** Returns choices only where the help is explicit, since a wrong list would refuse a right value. */
function choicesIn(placeholder: string, description: string): string[] | undefined {
  const text = description.replaceAll('\n', ' ');
  const [, bracket, inner] = /^([{<[(]?)([\w.+-]+(?:[|,][\w.+-]+)+)[}>\])]?$/.exec(placeholder) ?? [];
  const inPlaceholder = inner?.includes('|') || bracket === '{' ? inner?.split(/[|,]/) : undefined;
  const isLiteral =
    bracket === '{' || bracket === '['
      ? inPlaceholder?.every((word) => !/^[A-Z]+$/.test(word) || bracket === '{')
      : inPlaceholder?.every((word) => CHOICE.test(word) && !STANDS_FOR.test(word));
  if (isLiteral) return inPlaceholder;
  if (/comma|,/i.test(placeholder) || /comma.separated/i.test(text) || LIST_TYPE.test(placeholder)) return undefined;
  const stated =
    /\[possible values: ([^\]]+)\]/.exec(text) ??
    /\(choices: ((?:"[^"]+",? ?)+)/.exec(text) ??
    /: \{([\w-]+(?:\|[\w-]+)+)\}/.exec(text);
  const bulleted = description.split('\nPossible values:')[1]?.match(/(?<=^- )[\w.+-]+(?=:|$)/gm);
  return stated?.[1]?.match(/[^\s",|]+/g) ?? bulleted ?? undefined;
}
