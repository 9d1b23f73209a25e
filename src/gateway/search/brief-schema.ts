import { isJsonObject, type JsonObject } from '../../core/json.js';
import { resolveReference } from '../schema-repair.js';

const MOST_PARTS = 500;

export interface Detail {
  /** How many levels of objects and arrays show their contents. */
  readonly depth: number;
  /** The most values of an enum, or alternatives, that are spelt out. */
  readonly choices: number;
}

/** A schema with its references followed and no more than this detail, in the keywords that a signature shows. */
export function briefSchema(root: JsonObject, { depth, choices }: Detail): JsonObject {
  // References can make a small schema stand for a huge one.
  let partsLeft = MOST_PARTS;

  function brief(given: unknown, levels: number): JsonObject {
    const schema = followed(given, root);
    const values = 'const' in schema ? [schema.const] : schema.enum;
    if (Array.isArray(values) && values.length <= choices) return { enum: values };
    if (Array.isArray(values)) return { type: `one of ${values.length} values` };
    const plain = { type: schema.type ?? (schema.properties ? 'object' : undefined) };
    if (levels < 0 || partsLeft-- <= 0) return plain;
    const options = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(options) && options.length <= choices)
      return { anyOf: options.map((option) => brief(option, levels - 1)) };
    if (schema.type === 'array') return { type: 'array', items: brief(schema.items, levels - 1) };
    return isJsonObject(schema.properties) && levels > 0 ? withProperties(schema, levels - 1) : plain;
  }

  function withProperties({ properties, required }: JsonObject, levels: number): JsonObject {
    const all = Object.entries(isJsonObject(properties) ? properties : {});
    return { required, properties: Object.fromEntries(all.map(([key, property]) => [key, brief(property, levels)])) };
  }

  return withProperties(root, depth);
}

function followed(schema: unknown, root: JsonObject): JsonObject {
  if (!isJsonObject(schema)) return {};
  const only: unknown = Array.isArray(schema.allOf) && schema.allOf.length === 1 ? schema.allOf[0] : undefined;
  const { $ref, ...own } = isJsonObject(only) ? { ...only, ...schema } : schema;
  const target = typeof $ref === 'string' ? resolveReference($ref, root) : undefined;
  return isJsonObject(target) ? { ...target, ...own } : own;
}
