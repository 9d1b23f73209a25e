// The pieces of TypeScript that a signature is made of. Whatever a server wrote stays a name, a literal or a comment.
import { stringifyExact } from '../../../core/exact-json.js';

export interface Type {
  readonly text: string;
  /** The parts of a union or an intersection, which needs parentheses in some places. */
  readonly operator?: '|' | '&';
  readonly parts?: readonly Type[];
}

export const UNKNOWN: Type = { text: 'unknown' };
export const NEVER: Type = { text: 'never' };
export const ANY_OBJECT: Type = { text: '{[key: string]: unknown}' };

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const UNSEEN = /[\p{Cf}\p{Zl}\p{Zp}\x7f-\x9f]/gu;

export function literal(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return stringifyExact(value).replace(UNSEEN, (character) => character.split('').map(escaped).join(''));
}

/** A method that is called `new` would be a constructor without its quotes. */
export function key(name: string): string {
  return IDENTIFIER.test(name) && name !== 'new' ? name : literal(name);
}

/** Returns one line of at most about `chars` characters, with no character that is not seen. */
export function oneLine(text: string, chars: number): string {
  const line = text
    .slice(0, 4 * chars)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/\p{Cf}/gu, '')
    .trim();
  const isWhole = line.length <= chars && text.length <= 4 * chars;
  return (isWhole ? line : `${line.slice(0, chars)}…`).replace(/\p{Surrogate}/gu, '');
}

export function comment(line: string): string {
  return line === '' ? '' : `/** ${line.replaceAll('*/', '*\\/')} */`;
}

export function grouped({ text, operator }: Type): string {
  return operator ? `(${text})` : text;
}

export function union(types: readonly Type[]): Type {
  const parts = distinct(types, '|').filter(({ text }) => text !== NEVER.text);
  if (parts.some(({ text }) => text === UNKNOWN.text)) return UNKNOWN;
  if (parts.length <= 1) return parts[0] ?? NEVER;
  return { text: parts.map(({ text }) => text).join(' | '), operator: '|', parts };
}

export function intersection(types: readonly Type[]): Type {
  const known = distinct(types, '&').filter(({ text }) => text !== UNKNOWN.text);
  // Beside a more exact type, it says nothing.
  const parts = known.length > 1 ? known.filter(({ text }) => text !== ANY_OBJECT.text) : known;
  if (parts.length <= 1) return parts[0] ?? UNKNOWN;
  return { text: parts.map(grouped).join(' & '), operator: '&', parts };
}

function distinct(types: readonly Type[], operator: Type['operator']): Type[] {
  const flat = types.flatMap((type) => (type.operator === operator ? (type.parts ?? []) : type));
  return [...new Map(flat.map((type) => [type.text, type])).values()];
}
