import { isJsonNumber } from '../../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { type References, typeNameFor } from './references.js';
import {
  ANY_OBJECT,
  comment,
  grouped,
  intersection,
  key,
  literal,
  NEVER,
  oneLine,
  type Type,
  UNKNOWN,
  union,
} from './syntax.js';

const MAX_NESTING = 100;
const PLAIN_TYPES = new Map([
  ['string', 'string'],
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['null', 'null'],
]);
const FACTS = [
  ['format', 'format'],
  ['default', 'default'],
  ['maximum', 'max'],
  ['maxItems', 'max'],
] as const;

/** How much of a schema is shown. What is left out makes a type wider, and never wrong. */
export interface Detail {
  /** How many objects deep the properties are shown. */
  depth: number;
  commentDepth: number;
  commentChars: number;
  /** The most properties of an object, and values of an enum. */
  members: number;
}

export class TooLong extends Error {}

interface Place {
  depth: number;
  /** TypeScript lets a named type refer to itself only inside an object or array. */
  mayUseName: boolean;
}

/** Writes one JSON Schema as a TypeScript type. It throws `TooLong` soon after `room` characters, whatever the schema. */
export class TypeWriter {
  readonly declarations = new Map<string, string>();
  readonly #names = new Map<unknown, string>();
  /** The schemas that are being written, since the start of the innermost named type. */
  #open = new Set<unknown>();
  #nesting = 0;

  constructor(
    private readonly references: References,
    private readonly detail: Detail,
    private readonly takenNames: ReadonlyMap<string, string>,
    private room: number,
  ) {}

  write(schema: unknown, place: Place = { depth: 0, mayUseName: true }): Type {
    this.#spend('.');
    if (schema === false) return NEVER;
    if (!isJsonObject(schema) || this.#open.has(schema) || this.#nesting >= MAX_NESTING) return UNKNOWN;
    this.#open.add(schema);
    this.#nesting++;
    const each = (list: unknown): Type[] => listIn(list).map((one) => this.write(one, place));
    const choices = [schema.anyOf, schema.oneOf].filter((list) => listIn(list).length > 0);
    const type = intersection([
      typeof schema.$ref === 'string' ? this.#reference(schema.$ref, place) : UNKNOWN,
      this.#values(schema) ?? union(kindsOf(schema).map((kind) => this.#ofKind(kind, schema, place))),
      ...each(schema.allOf),
      ...choices.map((list) => union(each(list))),
    ]);
    this.#nesting--;
    this.#open.delete(schema);
    return schema.nullable === true ? union([type, { text: 'null' }]) : type;
  }

  #reference(ref: string, place: Place): Type {
    const target = this.references.targetOf(ref);
    const needsName = this.references.isShared(target) || this.#open.has(target);
    if (!needsName || !place.mayUseName || isPlain(target)) return this.write(target, place);
    const known = this.#names.get(target);
    if (known) return { text: this.#spend(known) };
    if (place.depth >= this.detail.depth) return UNKNOWN;
    const name = typeNameFor(ref, (one) => this.takenNames.has(one) || this.declarations.has(one));
    this.#names.set(target, name);
    this.declarations.set(name, '');
    const outer = this.#open;
    this.#open = new Set();
    this.declarations.set(name, this.write(target, { ...place, mayUseName: false }).text);
    this.#open = outer;
    return { text: this.#spend(name) };
  }

  #values(schema: JsonObject): Type | undefined {
    const values = schema.const === undefined ? listIn(schema.enum) : [schema.const];
    if (values.length === 0 || values.length > this.detail.members) return undefined;
    return union(values.map((value) => ({ text: this.#spend(literal(value)) })));
  }

  #ofKind(kind: unknown, schema: JsonObject, { depth }: Place): Type {
    if (kind === 'object') return depth < this.detail.depth ? this.#object(schema, depth + 1) : ANY_OBJECT;
    if (kind === 'array') return this.#array(schema, { depth, mayUseName: true });
    return { text: PLAIN_TYPES.get(String(kind)) ?? UNKNOWN.text };
  }

  #array({ prefixItems, items, additionalItems, minItems, maxItems }: JsonObject, inner: Place): Type {
    const first = listIn(prefixItems ?? items);
    const rest = Array.isArray(items) ? additionalItems : items;
    const others = `${grouped(this.write(rest, inner))}[]`;
    if (first.length === 0) return { text: others };
    const places = first.map((item, at) => grouped(this.write(item, inner)) + (at < numberIn(minItems, 0) ? '' : '?'));
    const isClosed = rest === false || numberIn(maxItems, Infinity) <= first.length;
    return { text: `[${[...places, ...(isClosed ? [] : [`...${others}`])].join(', ')}]` };
  }

  #object(schema: JsonObject, depth: number): Type {
    const inner = { depth, mayUseName: true };
    const properties = new Map(Object.entries(isJsonObject(schema.properties) ? schema.properties : {}));
    const required = new Set(listIn(schema.required).filter((name) => typeof name === 'string'));
    const all = [...new Set([...properties.keys(), ...required])];
    const { members } = this.detail;
    const shown = all.length <= members ? all : [...new Set([...required, ...all])].slice(0, members);
    const fields = shown.map((name) => {
      const property = properties.get(name);
      const note = depth <= this.detail.commentDepth ? comment(this.#noteOn(property)) : '';
      const start = this.#spend(`${note}${note && ' '}${key(name)}${required.has(name) ? '' : '?'}: `);
      return start + this.write(property, inner).text;
    });
    const { additionalProperties: others, patternProperties: patterns } = schema;
    if (all.length === 0 && others !== false && !patterns)
      fields.push(`[key: string]: ${this.write(others, inner).text}`);
    // TypeScript wants the type of the other keys to cover the named ones too.
    else if (others || patterns || shown.length < all.length) fields.push('[key: string]: unknown');
    return { text: `{${fields.join('; ')}}` };
  }

  #noteOn(schema: unknown): string {
    if (!isJsonObject(schema)) return '';
    const { description } = schema;
    const facts = FACTS.filter(([name]) => isWorthSaying(schema[name])).map(
      ([name, word]) => `${word} ${oneLine(literal(schema[name]), 40)}`,
    );
    const said = typeof description === 'string' ? oneLine(description, this.detail.commentChars) : '';
    return said && facts.length > 0 ? `${said} (${facts.join(', ')})` : said || facts.join(', ');
  }

  #spend(text: string): string {
    this.room -= text.length;
    if (this.room < 0) throw new TooLong();
    return text;
  }
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const numberIn = (value: unknown, otherwise: number): number => (typeof value === 'number' ? value : otherwise);

/** Leaves out an empty default, and a bound that only says how wide an integer is. */
function isWorthSaying(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isJsonNumber(value) ? Math.abs(Number(String(value))) < 1e6 : Boolean(value);
}

/** Many real schemas leave `type` out where the other keywords imply it. */
function kindsOf(schema: JsonObject): unknown[] {
  const stated = [schema.type].flat().filter((kind) => typeof kind === 'string');
  if (stated.length > 0) return [...new Set(stated)];
  if (schema.properties || schema.additionalProperties || listIn(schema.required).length > 0) return ['object'];
  return [schema.items || schema.prefixItems ? 'array' : 'unknown'];
}

/** Such a type is no longer than a name for it. */
function isPlain(schema: unknown): boolean {
  if (!isJsonObject(schema)) return true;
  return (
    typeof schema.type === 'string' && PLAIN_TYPES.has(schema.type) && !(schema.enum ?? schema.anyOf ?? schema.oneOf)
  );
}
