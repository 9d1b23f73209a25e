import { ToolError } from '../../core/errors.js';
import { parseExact, stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { isSameJson } from '../../core/numbers.js';
import type { Tool } from '../../core/tool.js';
import { repairInputSchema } from '../schema-repair.js';

const KEY_SHOWN_CHARS = 100;

/** The tool's schema with every argument among its `properties`. */
export function flatSchemaOf({ inputSchema, relayed, keepsSchemas }: Tool): JsonObject {
  const isComposed = ['anyOf', 'oneOf', 'allOf', '$ref'].some((keyword) => keyword in inputSchema);
  return isComposed || (relayed && !keepsSchemas) ? repairInputSchema(inputSchema) : inputSchema;
}

export function withoutArguments(schema: JsonObject, names: readonly string[]): JsonObject {
  const { properties, required, ...rest } = withReferencesMoved(schema, names);
  const stays = (name: string): boolean => !names.includes(name);
  const stillRequired = Array.isArray(required) ? required.filter(stays) : [];
  return {
    ...rest,
    properties: Object.fromEntries(Object.entries(objectIn(properties)).filter(([name]) => stays(name))),
    ...(stillRequired.length > 0 && { required: stillRequired }),
  };
}

/** Another argument's schema may refer to that of one which is about to leave. */
function withReferencesMoved(schema: JsonObject, names: readonly string[]): JsonObject {
  const referred = new Set<string>();
  const text = stringifyExact(schema, (key, value) => {
    const [start, section, name = '', ...rest] = key === '$ref' && typeof value === 'string' ? value.split('/') : [];
    if (start !== '#' || section !== 'properties' || !names.includes(name)) return value;
    referred.add(name);
    return ['#/$defs', `fixed_${name}`, ...rest].join('/');
  });
  if (referred.size === 0) return schema;
  const moved = objectIn(parseExact(text));
  const definitions = [...referred].map((name) => [`fixed_${name}`, objectIn(moved.properties)[name] ?? {}]);
  return { ...moved, $defs: { ...objectIn(moved.$defs), ...Object.fromEntries(definitions) } };
}

/** Makes a function that adds the fixed values to a call's arguments, and refuses a call that gives other ones. */
export function fixingArguments(fixed: JsonObject, wholeSchema: JsonObject): (args: JsonObject) => JsonObject {
  const spellings = new Set(Object.keys(fixed).map(folded));
  const declared = objectIn(wholeSchema.properties);

  function wouldChange([key, value]: [string, unknown]): boolean {
    if (Object.hasOwn(fixed, key)) return value !== null && value !== undefined && !isSameJson(value, fixed[key]);
    // Some servers read `owner.login` or `owner[login]` as a part of `owner`.
    const [outer = key] = key.split(/[.[]/, 1);
    return !Object.hasOwn(declared, key) && (spellings.has(folded(key)) || spellings.has(folded(outer)));
  }

  return (args) => {
    const [key] = Object.entries(args).find(wouldChange) ?? [];
    if (key === undefined) return { ...args, ...fixed };
    const shown = JSON.stringify(key.slice(0, KEY_SHOWN_CHARS));
    throw new ToolError(`The argument ${shown} is fixed in toolpier's config. Call again without it.`, 'invalid');
  };
}

/** Many servers take `RepoName`, `repoName` and `repo-name` for `repo_name`. */
function folded(name: string): string {
  const plain = name.normalize('NFKC').toUpperCase().toLowerCase();
  return plain.replace(/[^\p{L}\p{N}]/gu, '');
}

const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
