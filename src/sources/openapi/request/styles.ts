// How OpenAPI's styles write a value.
import { ToolError } from '../../../core/errors.js';
import { stringifyExact } from '../../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Serialization } from '../operation.js';

export type Pair = readonly [name: string, value: string];
export type Encode = (text: string) => string;

/** Each value of a deep object repeats the keys that lead to it. */
const MAX_DEEP_NAME_CHARS = 1000;
const DELIMITERS: Partial<Record<Serialization['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

export const asItIs: Encode = (text) => text;
export const isJsonType = (mediaType: string): boolean => /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
export const isGiven = (value: unknown): boolean => value !== undefined && value !== null;

/** A parameter may well be called `constructor`. */
export const argumentOf = (args: JsonObject, name: string): unknown =>
  Object.hasOwn(args, name) ? args[name] : undefined;

/** No style says how to write a list or an object inside another, so that is JSON. */
export const textOfValue = (value: unknown): string => (typeof value === 'string' ? value : stringifyExact(value));

export const inMediaType = (value: unknown, mediaType: string): string =>
  isJsonType(mediaType) ? stringifyExact(value) : textOfValue(value);

export function percentEncoded(text: string): string {
  try {
    return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  } catch {
    throw new ToolError('An argument holds half of a Unicode character. Send whole characters.', 'invalid');
  }
}

/** For `allowReserved`. What is percent-encoded already stays so, and `kept` is left as it is. */
export function keeping(kept: string): Encode {
  return (text) =>
    text.replace(/%[\da-f]{2}|[^\w.~-]/giu, (found) =>
      found.length === 3 || kept.includes(found) ? found : percentEncoded(found),
    );
}

/** The styles of a path and a header: `simple`, `label` and `matrix`. */
export function styledText(name: string, value: unknown, how: Serialization, encode: Encode): string {
  if (how.mediaType) return encode(inMediaType(value, how.mediaType));
  const { style, explode } = how;
  if (style === 'matrix') {
    const pairs = styledPairs(name, value, how, encode);
    return pairs.map(([key, text]) => (text === '' ? `;${key}` : `;${key}=${text}`)).join('');
  }
  if (style === 'simple' && typeof value === 'string') return encode(value);
  const items =
    explode && isJsonObject(value)
      ? fieldsOf(value).map(([key, field]) => `${encode(key)}=${encode(textOfValue(field))}`)
      : itemsOf(value).map(encode);
  return style === 'label' ? `.${items.join(explode ? '.' : ',')}` : items.join(delimiterOf(how, encode));
}

/** The styles of a query, a cookie and a form. */
export function styledPairs(
  name: string,
  value: unknown,
  how: Serialization,
  encode: Encode,
  encodeName = encode,
): Pair[] {
  const pair = (key: string, inner: unknown): Pair => [encodeName(key), encode(textOfValue(inner))];
  if (how.mediaType) return [pair(name, inMediaType(value, how.mediaType))];
  if (how.style === 'deepObject') return deepFields(name, value).map(([key, inner]) => pair(key, inner));
  if (how.explode && isJsonObject(value)) return fieldsOf(value).map(([key, field]) => pair(key, field));
  const items = itemsOf(value);
  if (how.explode || items.length === 0) return items.map((item) => pair(name, item));
  return [[encodeName(name), items.map(encode).join(delimiterOf(how, encode))]];
}

export const fieldsOf = (value: JsonObject): [string, unknown][] =>
  Object.entries(value).filter(([, field]) => isGiven(field));

/** The keys of an exploded object become names of their own, and so could get round a rule or a fixed argument. */
export function refuseTakenNames(argument: string, pairs: readonly Pair[], taken: readonly string[]): void {
  // Some servers ignore the case of a name.
  const folded = new Set(taken.map((name) => name.toLowerCase()));
  const [name] = pairs.find(([key]) => folded.has(key.toLowerCase())) ?? [];
  if (name === undefined) return;
  throw new ToolError(`${argument} cannot set ${name}, which is given under its own name. Move it there.`, 'invalid');
}

function itemsOf(value: unknown): string[] {
  return (isJsonObject(value) ? fieldsOf(value).flat() : [value].flat().filter(isGiven)).map(textOfValue);
}

function delimiterOf({ style }: Serialization, encode: Encode): string {
  const delimiter = DELIMITERS[style];
  return delimiter === undefined ? ',' : encode(delimiter);
}

/** Below the first level, which is all that OpenAPI defines, this is the notation of PHP and Rails. */
function deepFields(name: string, value: unknown): [string, unknown][] {
  if (name.length > MAX_DEEP_NAME_CHARS) {
    const problem = `The keys that lead to a value in ${name.slice(0, 40)}... are over ${MAX_DEEP_NAME_CHARS} characters`;
    throw new ToolError(`${problem}. Use shorter keys, or fewer levels.`, 'invalid');
  }
  if (isJsonObject(value)) return fieldsOf(value).flatMap(([key, field]) => deepFields(`${name}[${key}]`, field));
  if (!Array.isArray(value)) return isGiven(value) ? [[name, value]] : [];
  const isFlat = !value.some((item) => isJsonObject(item) || Array.isArray(item));
  return value.flatMap((item, index) => deepFields(`${name}[${isFlat ? '' : index}]`, item));
}
