// The validator knows only JavaScript's numbers. It gets stand-ins, and the keywords that compare look up the originals.
import type { Ajv } from 'ajv';
import { ExactNumber, isJsonNumber, type JsonNumber } from '../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { compareNumbers, isMultipleOf, isSameJson, isWhole } from '../core/numbers.js';

const NUMBER_KEYWORDS: Record<string, (value: JsonNumber, limit: JsonNumber) => boolean> = {
  minimum: (value, limit) => compareNumbers(value, limit) >= 0,
  maximum: (value, limit) => compareNumbers(value, limit) <= 0,
  exclusiveMinimum: (value, limit) => compareNumbers(value, limit) > 0,
  exclusiveMaximum: (value, limit) => compareNumbers(value, limit) < 0,
  multipleOf: isMultipleOf,
};

const originals = new WeakMap<object, object>();

/** A copy in which each ExactNumber is a number of the same JSON Schema type. */
export function standInFor<Value>(value: Value): Value {
  if (value instanceof ExactNumber) return (isWhole(value) ? value.toNumber() : 0.5) as Value;
  if (!Array.isArray(value) && !isJsonObject(value)) return value;
  const copy = Array.isArray(value)
    ? value.map(standInFor)
    : Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, standInFor(inner)]));
  originals.set(copy, value);
  return copy as Value;
}

const originalAt = (holder: object, key: string | number): unknown =>
  ((originals.get(holder) ?? holder) as JsonObject)[key];

/** The test gets originals on both sides. A value must lie inside an object or an array for its original to be found. */
export function replaceKeyword<Expected, Context>(
  validator: Ajv,
  keyword: string,
  compile: (expected: Expected) => (this: Context, value: unknown) => boolean,
): void {
  validator.removeKeyword(keyword).addKeyword({
    keyword,
    errors: false,
    compile(_, schema) {
      const test = compile(originalAt(schema, keyword) as Expected);
      return function (this: unknown, value, place) {
        // Under `propertyNames` a string is a key, and not what its place holds.
        const original =
          place && typeof value !== 'string' ? originalAt(place.parentData, place.parentDataProperty) : value;
        return test.call(this as Context, original);
      };
    },
  });
}

export function compareNumbersExactly(validator: Ajv): void {
  for (const [keyword, holds] of Object.entries(NUMBER_KEYWORDS))
    replaceKeyword(validator, keyword, (limit: JsonNumber) => (value) => !isJsonNumber(value) || holds(value, limit));
  replaceKeyword(validator, 'uniqueItems', (isWanted: boolean) => (value) => !isWanted || !hasRepeats(value));
}

function hasRepeats(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  const plain = value.filter((item) => typeof item !== 'object');
  const repeats = (item: unknown, at: number): boolean =>
    typeof item === 'object' && value.some((other, index) => index !== at && isSameJson(item, other));
  return new Set(plain).size < plain.length || value.some(repeats);
}
