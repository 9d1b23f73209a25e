// Some schemas make a client drop every tool of a server. A repair only ever loosens a schema, so no valid call is
// refused, and the upstream still checks what it gets.

import { unescape as percentDecode } from 'node:querystring';
import { stringifyExact } from '../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../core/json.js';

const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const HOLD_SCHEMAS = [...COMBINATORS, 'items', 'prefixItems', 'additionalProperties', 'then', 'else'];
const HOLD_NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];
const DEEPEST_REPAIRED = 100;

export function repairInputSchema(schema: JsonObject): JsonObject {
  const flat = flattenRoot(schema, schema, 0);
  const root = { ...flat, type: 'object', properties: isJsonObject(flat.properties) ? flat.properties : {} };
  return repairNested(root, root, 0);
}

export function repairOutputSchema(schema: JsonObject): JsonObject {
  const { $schema, ...rest } = schema;
  return repairNested(/draft-0\d/.test(String($schema)) ? rest : schema, schema, 0);
}

/** Turns a root of alternatives, or a reference, into one object that has the properties of them all. */
function flattenRoot(schema: JsonObject, root: JsonObject, depth: number): JsonObject {
  const { anyOf, oneOf, allOf, $ref, ...own } = schema;
  if (depth > 4 || [anyOf, oneOf, allOf, $ref].every((keyword) => keyword === undefined)) return own;
  const flatten = (branches: unknown[]): JsonObject[] =>
    branches
      .flat()
      .filter(isJsonObject)
      .map((branch) => flattenRoot(branch, root, depth + 1));
  const binding = [own, ...flatten([allOf, typeof $ref === 'string' && resolveReference($ref, root)])];
  const alternatives = flatten([anyOf, oneOf]);

  const properties = new Map<string, unknown>();
  for (const [name, property] of binding.flatMap(propertiesOf))
    if (!properties.has(name)) properties.set(name, property);
  const choices = new Map<string, Map<string, unknown>>();
  for (const [name, property] of alternatives.flatMap(propertiesOf)) {
    choices.set(name, (choices.get(name) ?? new Map()).set(stringifyExact(property), property));
  }
  for (const [name, variants] of choices) {
    const all = [...variants.values()];
    if (!properties.has(name)) properties.set(name, all.length === 1 ? all[0] : { anyOf: all });
  }
  const inEveryAlternative = requiredOf(alternatives[0] ?? {}).filter((name) =>
    alternatives.every((alternative) => requiredOf(alternative).includes(name)),
  );
  const required = [...new Set([...binding.flatMap(requiredOf), ...inEveryAlternative])];
  return { ...own, properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function repairNested(schema: JsonObject, root: JsonObject, depth: number): JsonObject {
  if (depth > DEEPEST_REPAIRED) return {};
  const repair = (value: unknown): unknown => (isJsonObject(value) ? repairNested(value, root, depth + 1) : value);
  const repaired = { ...schema };
  for (const keyword of HOLD_SCHEMAS) {
    const value = schema[keyword];
    if (value !== undefined) repaired[keyword] = Array.isArray(value) ? value.map(repair) : repair(value);
  }
  for (const keyword of HOLD_NAMED_SCHEMAS) {
    const named = schema[keyword];
    if (isJsonObject(named))
      repaired[keyword] = Object.fromEntries(Object.entries(named).map(([name, value]) => [name, repair(value)]));
  }
  if ([schema.type].flat().includes('array')) repaired.items ??= {};
  if (schema.format === 'uri') delete repaired.format;
  if (schema.required !== undefined && !Array.isArray(schema.required)) delete repaired.required;
  if (typeof schema.$ref === 'string' && !isResolvable(schema.$ref, root)) delete repaired.$ref;
  return repaired;
}

function isResolvable(reference: string, root: JsonObject): boolean {
  const isAnchor = /^#[A-Za-z_]/.test(reference);
  return isAnchor || resolveReference(reference, root) !== undefined;
}

/** Follows a JSON pointer within the schema. Another document is never fetched. */
export function resolveReference(reference: string, root: JsonObject): unknown {
  const [start, ...steps] = reference.split('/');
  let target: unknown = start === '#' ? root : undefined;
  for (const step of steps) {
    const key = percentDecode(step).replaceAll('~1', '/').replaceAll('~0', '~');
    target =
      typeof target === 'object' && target !== null && Object.hasOwn(target, key)
        ? (target as JsonObject)[key]
        : undefined;
  }
  return target;
}

const propertiesOf = (schema: JsonObject): [string, unknown][] =>
  isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
const requiredOf = (schema: JsonObject): unknown[] => (Array.isArray(schema.required) ? schema.required : []);
