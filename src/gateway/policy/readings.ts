// What an argument means to the tool that gets it, so that another spelling of a value does not slip past a rule.

import { posix, relative, sep } from 'node:path';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { isSameJson } from '../../core/numbers.js';
import type { Comparison } from '../../system/json-schema.js';
import { absolutePath } from '../../system/paths/folders.js';
import { isWithin, routeOf } from '../../system/paths/real-path.js';

const LONGEST_PATH = 4096;
const PARENT_SEGMENT = /(^|\/)\.\.(\/|$)/;

/** A call whose arguments were validated and whose paths were confined. */
export interface CheckedCall {
  args: JsonObject;
  realPaths?: ReadonlyMap<string, readonly string[]> | undefined;
  roots?: readonly string[] | undefined;
}

export interface Readings {
  /** To lift an `unless`, all of these must match. */
  meant: unknown[];
  /** For a `when` to bind, one of these is enough too. */
  possible: unknown[];
  comparison: Comparison;
}

const EXACT: Comparison = {
  spellingsOf: (text) => [text],
  isSame: (value, expected) => isSameJson(value, expected),
};

/** For an argument that toolpier knows to be a path. `base` is the folder that a relative one starts at. */
export function pathReadings(
  typed: unknown,
  real: readonly string[],
  base: string,
  roots: readonly string[],
): Readings {
  const shaped = (paths: readonly string[]): unknown => (Array.isArray(typed) ? paths : paths[0]);
  // A rule may know a file by the name of a link to it.
  const named = typed === undefined ? real : [typed].flat().map((path) => absolutePath(String(path), base));
  const isInRoots = named.every((path) => roots.some((root) => isWithin(path, root)));
  return { meant: [shaped(real)], possible: isInRoots ? [shaped(named)] : [], comparison: asPaths(roots) };
}

/** For an option that is given several times, and means each of its values. */
export function eachOf(all: readonly Readings[]): Readings | undefined {
  const [first] = all;
  return first && { ...first, meant: all.flatMap((one) => one.meant), possible: all.flatMap((one) => one.possible) };
}

/** The paths at one place inside an argument, in the order in which they stand there. */
export interface InnerPaths {
  keys: readonly string[];
  real: readonly string[];
}

/** For an argument with paths inside it, such as a form with files. They are read as `pathReadings` reads one. */
export function innerPathReadings(given: unknown, places: readonly InnerPaths[], roots: readonly string[]): Readings {
  const paths = new Set<string>();
  function readWith(choose: (typed: string, real: string) => string): unknown {
    let value = given;
    for (const { keys, real } of places) {
      let index = 0;
      value = replacedAt(keys, value, (typed) => {
        const path = choose(typed, real[index++] ?? typed);
        paths.add(path);
        return path;
      });
    }
    return value;
  }
  const meant = readWith((_, real) => real);
  const named = readWith((typed, real) => {
    const path = absolutePath(typed, roots[0] ?? '/');
    return roots.some((root) => isWithin(path, root)) ? path : real;
  });

  const ofPaths = asPaths(roots);
  const comparisonOf = (value: unknown): Comparison =>
    typeof value === 'string' && paths.has(value) ? ofPaths : EXACT;
  const isSame = (value: unknown, expected: unknown): boolean => {
    const areLists = Array.isArray(value) && Array.isArray(expected);
    if (!areLists && !(isJsonObject(value) && isJsonObject(expected)))
      return comparisonOf(value).isSame(value, expected);
    const [fields, others] = [Object.entries(value), new Map(Object.entries(expected))];
    return fields.length === others.size && fields.every(([key, field]) => isSame(field, others.get(key)));
  };
  const spellingsOf = (text: string) => comparisonOf(text).spellingsOf(text);
  return { meant: [meant], possible: [named], comparison: { isSame, spellingsOf } };
}

function replacedAt(keys: readonly string[], value: unknown, replace: (path: string) => string): unknown {
  const [key, ...rest] = keys;
  const inItem = (item: unknown): unknown => {
    if (key === undefined) return typeof item === 'string' ? replace(item) : item;
    return isJsonObject(item) && Object.hasOwn(item, key)
      ? { ...item, [key]: replacedAt(rest, item[key], replace) }
      : item;
  };
  return Array.isArray(value) ? value.map(inItem) : inItem(value);
}

function asPaths(roots: readonly string[]): Comparison {
  const isSame = (value: unknown, expected: unknown): boolean => {
    if (Array.isArray(value) && Array.isArray(expected))
      return value.length === expected.length && value.every((path, index) => isSame(path, expected[index]));
    if (typeof expected !== 'string') return false;
    const places = roots.map((root) => absolutePath(expected, root));
    return places.some((place) => [routeOf(place, 'keep').real, routeOf(place, 'follow').real].includes(String(value)));
  };
  const spellingsOf = (path: string): string[] => {
    const below = roots.filter((root) => isWithin(path, root)).map((root) => relative(root, path) || '.');
    return [path, ...below].map((spelling) => spelling.replaceAll(sep, '/'));
  };
  return { isSame, spellingsOf };
}

/** For any other argument, which may still be a path to its tool. */
export function valueReadings(meant: unknown[], possible: unknown[] = []): Readings {
  const climbing = meant.filter((value) => [value].flat().some((item) => mayBePath(item) && PARENT_SEGMENT.test(item)));
  return {
    meant: [...meant, ...climbing.map(normalized)],
    possible: [...possible, ...meant.map(normalized)],
    comparison: EXACT,
  };
}

function normalized(value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => (Array.isArray(item) ? item : normalized(item)));
  if (!mayBePath(value)) return value;
  if (!value.includes('://')) return posix.normalize(value);
  return PARENT_SEGMENT.test(value) && URL.canParse(value) ? new URL(value).href : value;
}

const mayBePath = (value: unknown): value is string =>
  typeof value === 'string' && value.length <= LONGEST_PATH && value.includes('/') && !value.includes('\n');
