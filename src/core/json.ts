import { ExactNumber, parseExact, stringifyExact } from './exact-json.js';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

/** Undefined when the text is not JSON, or not an object. */
export function parseJsonObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = parseExact(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The same text for the same value, in whatever order its keys were written. */
export function canonicalJson(value: unknown, indent?: number): string {
  const sorted = (_: string, inner: unknown): unknown =>
    isJsonObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return stringifyExact(value, sorted, indent);
}

/** For a person to judge: characters that are invisible, or reorder the text, are written as escapes. */
export function visibleJson(value: unknown): string {
  const escaped = (character: string): string =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join('');
  return canonicalJson(value, 2).replace(/[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\x7f-\x9f]/gu, escaped);
}

/** Takes anything else as an empty object. */
export const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
