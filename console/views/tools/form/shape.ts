// Reads a JSON Schema as the control that fits it. One level is read at a time, so a schema may refer to itself.
import { isJsonObject, type JsonObject } from '../../../../src/core/json.js';

/** Past this many references and branches for one field, it is given as JSON. */
const MOST_STEPS = 500;

export type Control =
  | { kind: 'text' | 'number' | 'integer' | 'json' }
  | { kind: 'choice'; values: unknown[] }
  | { kind: 'list'; item(): Shape; takesOne?: boolean }
  | { kind: 'object'; properties: Property[]; other?: (() => Shape) | undefined }
  | { kind: 'either'; variants: Shape[] };

export type Shape = Control & {
  isNullable?: boolean;
  title?: string;
  description?: string;
  format?: string;
  default?: unknown;
};
export type ShapeOf<Kind> = Shape & { kind: Kind };

export interface Property {
  name: string;
  isRequired: boolean;
  shape(): Shape;
}

export const ANY_JSON: Shape = { kind: 'json' };

interface Reading {
  readonly root: JsonObject;
  steps: number;
}

/** The shape of a tool's arguments. */
export function argumentsShape(schema: JsonObject, unlisted: JsonObject): Shape {
  const properties = { ...objectIn(schema.properties), ...unlisted };
  const hasUnlisted = Object.keys(unlisted).length > 0;
  return shapeOf(
    { type: 'object', ...schema, properties, ...(hasUnlisted && { additionalProperties: false }) },
    schema,
  );
}

function shapeOf(schema: unknown, root: JsonObject): Shape {
  const reading = { root, steps: 0 };
  const ways = waysOf(schema, reading);
  const notes = notesOf(flattened(schema, { root, steps: 0 }));
  if (reading.steps > MOST_STEPS) return { ...ANY_JSON, ...notes };
  const isNullable = ways.some((way) => way.type === 'null' || way.nullable === true);
  const variants = ways
    .filter(({ type }) => type !== 'null')
    .map((way) => ({ ...controlOf(way, root), ...notesOf(way) }));
  return { ...joined(variants), ...notes, isNullable };
}

/** The plain schemas that a value may fit, each with one type. */
function waysOf(schema: unknown, reading: Reading): JsonObject[] {
  if (++reading.steps > MOST_STEPS) return [];
  const { anyOf, oneOf, ...shared } = flattened(schema, reading);
  const branches = listIn(anyOf ?? oneOf);
  if (branches.length > 0)
    return branches.flatMap((branch) => waysOf(branch, reading)).map((way) => merged(shared, way));
  return Array.isArray(shared.type) && !shared.enum ? shared.type.map((type) => ({ ...shared, type })) : [shared];
}

/** Follows `$ref` and joins `allOf`. */
function flattened(schema: unknown, reading: Reading): JsonObject {
  const { $ref, allOf, ...own } = objectIn(schema);
  const parts = [...(typeof $ref === 'string' ? [pointedAt($ref, reading.root)] : []), ...listIn(allOf)];
  if (parts.length === 0 || ++reading.steps > MOST_STEPS) return own;
  return [...parts.map((part) => flattened(part, reading)), own].reduce(merged);
}

function merged(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...first, ...second, required: [...listIn(first.required), ...listIn(second.required)] };
  if (!isJsonObject(first.properties) || !isJsonObject(second.properties)) return both;
  const properties = new Map(Object.entries(first.properties));
  for (const [name, schema] of Object.entries(second.properties))
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
  return { ...both, properties: Object.fromEntries(properties) };
}

function pointedAt(reference: string, root: JsonObject): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return {};
  // Unlike decodeURIComponent, this does not throw on a stray "%".
  const pointer = new URLSearchParams(`p=${reference.replace(/[+&]/g, encodeURIComponent)}`).get('p') ?? '';
  const keys = pointer.split('/').slice(1);
  return keys.reduce<unknown>((at, key) => Object(at)[key.replaceAll('~1', '/').replaceAll('~0', '~')], root);
}

function controlOf(schema: JsonObject, root: JsonObject): Control {
  const { type = schema.properties ? 'object' : schema.items && 'array', additionalProperties: other } = schema;
  if ('const' in schema) return { kind: 'choice', values: [schema.const] };
  if (Array.isArray(schema.enum)) return { kind: 'choice', values: schema.enum };
  if (type === 'boolean') return { kind: 'choice', values: [true, false] };
  if (type === 'string') return { kind: 'text' };
  if (type === 'number' || type === 'integer') return { kind: type };
  if (type === 'array' && !schema.prefixItems && !Array.isArray(schema.items))
    return { kind: 'list', item: () => shapeOf(schema.items, root) };
  const hasFields = schema.properties !== undefined || Object.keys(objectIn(other)).length > 0;
  if (type !== 'object' || !hasFields) return ANY_JSON;
  const declared = objectIn(schema.properties);
  // A server tells a union's variants apart by their tag, so it needs the tag even where that has a default.
  const tag = Object.keys(declared).filter((name) => name === objectIn(schema.discriminator).propertyName);
  const required = [...listIn(schema.required).map(String), ...tag];
  const properties = [...new Set([...Object.keys(declared), ...required])].map((name) => ({
    name,
    isRequired: required.includes(name),
    shape: () => shapeOf(declared[name], root),
  }));
  return {
    kind: 'object',
    properties,
    other: other || schema.patternProperties ? () => shapeOf(other, root) : undefined,
  };
}

function joined(variants: Shape[]): Shape {
  const [first = ANY_JSON, second] = variants;
  if (!second) return first;
  if (variants.every((variant) => variant.kind === 'choice'))
    return { kind: 'choice', values: variants.flatMap(({ values }) => values) };
  const [list, one] = first.kind === 'list' ? [first, second] : [second, first];
  const isOneOrMany = variants.length === 2 && list.kind === 'list' && isScalar(one) && list.item().kind === one.kind;
  return isOneOrMany ? { ...list, takesOne: true } : { kind: 'either', variants };
}

function notesOf({ title, description, format, default: preset }: JsonObject): Omit<Shape, 'kind'> {
  return {
    ...(typeof title === 'string' && { title }),
    ...(typeof description === 'string' && { description }),
    ...(typeof format === 'string' && { format }),
    ...(preset !== undefined && { default: preset }),
  };
}

export const isScalar = ({ kind }: Shape): boolean => ['text', 'number', 'integer', 'choice'].includes(kind);
const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
