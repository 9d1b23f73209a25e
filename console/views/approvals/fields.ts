// Turns a call's arguments, or two definitions of a tool, into rows, with those that matter most first.
import { canonicalJson, isJsonObject, type JsonObject } from '../../../src/core/json.js';

const DEEPEST_LEVEL = 8;
const LONGEST_SHORT_VALUE = 200;
const PLAIN_KEY = /^[\w$-]+$/;
const PLACE = /path|file|dir|folder|repo|owner|project|branch|url|host|table|source|destination|target|command|^to$/i;
/** What replaces the value of a key such as `oldText` or `old_string` is under the same key with `new`. */
const OLD = /^old(?=$|[_A-Z])/;

/** A value, or a change from `before` to `after`, either of which may be absent. */
export type Field = { name: string; value: unknown } | { name: string; before: unknown; after: unknown };

export function argumentFields(args: JsonObject): Field[] {
  const rankOf = (field: Field): number => {
    if (!('value' in field)) return 2;
    const text = typeof field.value === 'string' ? field.value : canonicalJson(field.value);
    if (text.length > LONGEST_SHORT_VALUE || text.includes('\n')) return 3;
    return PLACE.test(field.name) ? 0 : 1;
  };
  // An argument of the call itself goes before the parts of a nested one, of which there may be thousands.
  const ranked = fieldsIn(args, '', 0).map((field) => {
    const rank = rankOf(field);
    return { field, rank: rank < 2 && !PLAIN_KEY.test(field.name) ? 1.5 + rank / 4 : rank };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ field }) => field);
}

function fieldsIn(holder: JsonObject | unknown[], prefix: string, level: number): Field[] {
  const entries = new Map(Object.entries(holder));
  const fields: Field[] = [];
  for (const [key, before] of entries) {
    const newKey = key.replace(OLD, 'new');
    const after = entries.get(newKey);
    if (newKey === key || typeof before !== 'string' || typeof after !== 'string') continue;
    fields.push({ name: `${nameIn(holder, prefix, key)} → ${nameIn(holder, '', newKey)}`, before, after });
    entries.delete(key);
    entries.delete(newKey);
  }
  return fields.concat(
    [...entries].flatMap(([key, value]) => {
      const name = nameIn(holder, prefix, key);
      return hasParts(value) && level < DEEPEST_LEVEL ? fieldsIn(value, name, level + 1) : { name, value };
    }),
  );
}

/** Only what differs. The description comes first, since a model obeys it. */
export function changedFields(before: JsonObject, after: JsonObject): Field[] {
  const [old, fresh] = [new Map(leavesOf(before, '', 0)), new Map(leavesOf(after, '', 0))];
  const isSame = (name: string): boolean => canonicalJson([old.get(name)]) === canonicalJson([fresh.get(name)]);
  return [...new Set(['description', ...fresh.keys(), ...old.keys()])]
    .filter((name) => old.has(name) !== fresh.has(name) || !isSame(name))
    .map((name) => ({ name, before: old.get(name), after: fresh.get(name) }));
}

function leavesOf(holder: JsonObject | unknown[], prefix: string, level: number): [string, unknown][] {
  return Object.entries(holder).flatMap(([key, value]): [string, unknown][] => {
    const name = nameIn(holder, prefix, key);
    return hasParts(value) && level < DEEPEST_LEVEL ? leavesOf(value, name, level + 1) : [[name, value]];
  });
}

const hasParts = (value: unknown): value is JsonObject | unknown[] =>
  Array.isArray(value) ? value.some(isJsonObject) : isJsonObject(value) && Object.keys(value).length > 0;

/** An odd key is quoted, so that it cannot pass for the name of another field. */
function nameIn(holder: object, prefix: string, key: string): string {
  if (Array.isArray(holder)) return `${prefix}[${key}]`;
  return (prefix && `${prefix}.`) + (PLAIN_KEY.test(key) ? key : JSON.stringify(key));
}
