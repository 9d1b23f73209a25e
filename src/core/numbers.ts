// Comparing and rounding the numbers of `exact-json.ts`.
import { decimalOf, ExactNumber, isJsonNumber, type JsonNumber } from './exact-json.js';
import { isJsonObject } from './json.js';

/** Negative if `a` is the smaller, and zero if both are one value, however they are spelt. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const [left, right] = [decimalOf(String(a)), decimalOf(String(b))];
  if (left.sign !== right.sign) return left.sign - right.sign;
  if (left.point !== right.point) return left.point < right.point ? -left.sign : left.sign;
  if (left.digits === right.digits) return 0;
  return left.digits < right.digits ? -left.sign : left.sign;
}

export function isWhole(value: JsonNumber): boolean {
  const { digits, point } = decimalOf(String(value));
  return point >= digits.length;
}

export function isMultipleOf(value: JsonNumber, step: JsonNumber): boolean {
  const [dividend, divisor] = [decimalOf(String(value)), decimalOf(String(step))];
  if (dividend.sign === 0) return true;
  const zeros = dividend.point - dividend.digits.length - (divisor.point - divisor.digits.length);
  if (zeros < 0 || divisor.sign === 0) return false;
  // More zeros than the divisor has factors of 2 or 5 change nothing.
  const scale = 10n ** BigInt(Math.min(zeros, 4 * divisor.digits.length));
  return (BigInt(dividend.digits) * scale) % BigInt(divisor.digits) === 0n;
}

/** Whether two JSON values are equal, with numbers compared by value. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (isJsonNumber(a) && isJsonNumber(b)) return compareNumbers(a, b) === 0;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  if (!isJsonObject(a) || !isJsonObject(b)) return a === b;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSameJson(a[key], b[key]))
  );
}

/** For code that knows only JavaScript's numbers. Returns `value` itself if nothing in it changes. */
export function rounded<Value>(value: Value, mayRound: (number: ExactNumber) => boolean = () => true): Value {
  if (value instanceof ExactNumber) return mayRound(value) ? (value.toNumber() as Value) : value;
  if (typeof value !== 'object' || value === null) return value;
  const before = Object.entries(value);
  const after = before.map(([key, inner]): [string, unknown] => [key, rounded(inner, mayRound)]);
  if (after.every(([, inner], index) => Object.is(inner, before[index]?.[1]))) return value;
  return (Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after)) as Value;
}

/** Whether rounding is harmless: a fraction is a measure, but a whole number that would change may be an id. */
export function isMeasure(number: ExactNumber): boolean {
  return !isWhole(number) || compareNumbers(number, number.toNumber()) === 0;
}

export function exactNumbersIn(value: unknown): ExactNumber[] {
  if (value instanceof ExactNumber) return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(exactNumbersIn) : [];
}

/** A copy that shares no text with the original. `structuredClone` would make a plain object of an ExactNumber. */
export function copyOf<Value>(value: Value): Value {
  if (value instanceof ExactNumber) return new ExactNumber(structuredClone(value.text)) as Value;
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (!isJsonObject(value)) return structuredClone(value);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyOf(inner)])) as Value;
}
