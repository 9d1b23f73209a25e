// Some clients and models send an array or an object as a string of JSON.
import { parseExact } from './exact-json.js';
import { isJsonObject, type JsonObject } from './json.js';

/** A schema may refer to itself, so the search has to stop somewhere. */
const DEEPEST = 32;

/** Parses each such string where the schema allows no string. Returns `args` itself if there is none. */
export function withJsonTextParsed(args: JsonObject, root: JsonObject): JsonObject {
  let hasChanged = false;

  function visit(given: unknown, schemas: unknown[], depth: number): unknown {
    if (depth > DEEPEST || schemas.length === 0) return given;
    const choices = choicesOf(schemas, root);
    const value = typeof given === 'string' ? parsedIfMeant(given, choices) : given;
    if (value !== given) hasChanged = true;
    if (Array.isArray(value)) {
      const arrays = choices.filter((choice) => allows(choice, 'array'));
      const schemasAt = (index: number): unknown[] => arrays.map((choice) => itemSchema(choice, index));
      return value.map((item, index) => visit(item, schemasAt(index), depth + 1));
    }
    if (!isJsonObject(value)) return value;
    const objects = choices.filter((choice) => allows(choice, 'object'));
    const schemasOf = (key: string): unknown[] => objects.flatMap((choice) => propertySchema(choice, key) ?? []);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, visit(item, schemasOf(key), depth + 1)]),
    );
  }

  const parsed = visit(args, [root], 0) as JsonObject;
  return hasChanged ? parsed : args;
}

function parsedIfMeant(text: string, choices: readonly JsonObject[]): unknown {
  if (choices.some((choice) => allows(choice, 'string'))) return text;
  let value: unknown;
  try {
    value = parseExact(text);
  } catch {
    return text;
  }
  if (!Array.isArray(value) && !isJsonObject(value)) return text;
  const type = Array.isArray(value) ? 'array' : 'object';
  return choices.some((choice) => allows(choice, type)) ? value : text;
}

/** Returns the plain schemas behind unions and references. One that cannot be read allows anything. */
function choicesOf(schemas: readonly unknown[], root: JsonObject): JsonObject[] {
  const found = new Set(schemas);
  const choices: JsonObject[] = [];
  for (const schema of found) {
    if (schema === false) continue;
    const { $ref, anyOf, oneOf, allOf } = isJsonObject(schema) ? schema : ({} as JsonObject);
    const inner = typeof $ref === 'string' ? [referenced($ref, root)] : (anyOf ?? oneOf ?? allOf);
    if (Array.isArray(inner)) for (const one of inner) found.add(one);
    else choices.push(isJsonObject(schema) ? schema : {});
  }
  return choices;
}

export function referenced(reference: string, root: JsonObject): unknown {
  const [document, ...keys] = reference.split('/');
  if (document !== '#') return undefined;
  return keys.reduce<unknown>((schema, key) => (isJsonObject(schema) ? schema[key] : undefined), root);
}

function allows({ type }: JsonObject, wanted: 'string' | 'array' | 'object'): boolean {
  return type === undefined || [type].flat().includes(wanted);
}

function itemSchema({ prefixItems, items }: JsonObject, index: number): unknown {
  return (Array.isArray(prefixItems) ? prefixItems[index] : undefined) ?? items;
}

function propertySchema({ properties, additionalProperties }: JsonObject, key: string): unknown {
  return isJsonObject(properties) && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
}
