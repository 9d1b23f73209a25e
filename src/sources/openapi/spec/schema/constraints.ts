// The keywords that hold no schema. Only what is valid JSON Schema, and known to clients, is kept.
import { ExactNumber, isJsonNumber, type JsonNumber } from '../../../../core/exact-json.js';
import type { JsonObject } from '../../../../core/json.js';
import { compareNumbers, isWhole } from '../../../../core/numbers.js';
import type { Shape } from './shapes.js';

const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems'];
const BOUNDS = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
] as const;
const FORMATS = ['date-time', 'date', 'time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];
const LONGEST_PATTERN = 200;
const LONGEST_DEFAULT = 200;

export function typesOf(shape: Shape, isAlternative: boolean): string[] {
  const { types, isNullable } = shape;
  const known = types.length > 0 || isAlternative ? types : impliedTypes(shape);
  return known.length > 0 && isNullable && !known.includes('null') ? [...known, 'null'] : [...known];
}

/** Specs often leave the type out, and then models send an object or a list as a string. */
function impliedTypes({ isBinary, properties, items, alternatives, choices }: Shape): string[] {
  if (alternatives.length > 0 || choices) return [];
  if (isBinary) return ['string'];
  return [...(properties.size > 0 ? ['object'] : []), ...(items === undefined ? [] : ['array'])];
}

export function constraintsOf(shape: Shape): JsonObject {
  const { keywords, types } = shape;
  const kept: JsonObject = {};
  for (const [inclusive, exclusive] of BOUNDS) {
    // Before OpenAPI 3.1, the exclusive keyword is a flag on the other.
    if (isNumber(keywords[inclusive])) kept[keywords[exclusive] === true ? exclusive : inclusive] = keywords[inclusive];
    if (isNumber(keywords[exclusive])) kept[exclusive] = keywords[exclusive];
  }
  for (const keyword of COUNTS) {
    const count = keywords[keyword];
    if (typeof count === 'number' && Number.isSafeInteger(count) && count > 0) kept[keyword] = count;
  }
  // With a fraction, validators refuse right values such as 0.07 for a step of 0.01.
  const { multipleOf, format, pattern } = keywords;
  if (isNumber(multipleOf) && isWhole(multipleOf) && compareNumbers(multipleOf, 0) > 0) kept.multipleOf = multipleOf;
  if (keywords.uniqueItems === true) kept.uniqueItems = true;
  if (types.includes('string') && FORMATS.includes(format as string)) kept.format = format;
  if (isUsablePattern(pattern)) kept.pattern = pattern;
  if (isUsableDefault(keywords.default, shape)) kept.default = keywords.default;
  return kept;
}

/** Undefined if the values contradict the type, as when a list's own `enum` is meant for its items. */
export function enumOf({ choices, types, isNullable }: Shape): unknown[] | undefined {
  if (!choices?.every(isScalar)) return undefined;
  // YAML reads an unquoted 1 or true as a number or a boolean, even where the type says string.
  const isOnlyText = types.includes('string') && types.every((type) => type === 'string' || type === 'null');
  const values = choices.map((value) => (isOnlyText && value !== null ? String(value) : value));
  if (!values.every((value) => value === null || hasType(value, types))) return undefined;
  if (isNullable) values.push(null);
  return [...new Map(values.map((value) => [`${typeof value} ${value}`, value])).values()];
}

function isUsablePattern(pattern: unknown): boolean {
  // One between slashes compiles, but matches nothing that was meant.
  if (typeof pattern !== 'string' || pattern.length > LONGEST_PATTERN || /^\/.*\/[a-z]*$/s.test(pattern)) return false;
  try {
    new RegExp(pattern, 'u');
    return true;
  } catch {
    return false;
  }
}

function isUsableDefault(value: unknown, { types, choices }: Shape): boolean {
  if (value === null || !hasType(value, types)) return false;
  const items = Array.isArray(value) ? value : [value];
  if (items.length > LONGEST_DEFAULT || !items.every(isScalar)) return false;
  const length = items.reduce<number>((sum, item) => sum + String(item).length, 0);
  return length <= LONGEST_DEFAULT && (choices === undefined || choices.includes(value));
}

function hasType(value: unknown, types: readonly string[]): boolean {
  if (types.length === 0) return true;
  if (isNumber(value)) return types.includes('number') || (types.includes('integer') && isWhole(value));
  return types.includes(Array.isArray(value) ? 'array' : typeof value);
}

/** YAML also has `.inf` and `.nan`. */
const isNumber = (value: unknown): value is JsonNumber =>
  isJsonNumber(value) && (value instanceof ExactNumber || Number.isFinite(value));

const isScalar = (value: unknown): boolean =>
  value === null || typeof value === 'string' || typeof value === 'boolean' || isNumber(value);
