import { isJsonObject, type JsonObject, objectOf } from '../../../../core/json.js';
import { UnusableError } from '../errors.js';
import { LIMITS, withCommas } from '../limits.js';
import type { Spec } from '../spec.js';
import { listOf, textsOf } from '../values.js';

/**
 * One level of a schema, with its `$ref` and `allOf` merged in. Where the parts disagree one of them is taken, so it
 * allows all that the schema does. The schemas inside it are still as the spec has them.
 */
export interface Shape {
  /** Empty if any will do. */
  readonly types: readonly string[];
  readonly isNullable: boolean;
  readonly isReadOnly: boolean;
  readonly isBinary: boolean;
  readonly isBase64: boolean;
  /** Each keyword from the outermost part that has it. */
  readonly keywords: JsonObject;
  readonly choices: readonly unknown[] | undefined;
  readonly properties: ReadonlyMap<string, unknown>;
  readonly required: ReadonlySet<string>;
  readonly additionalProperties: unknown;
  readonly items: unknown;
  readonly prefixItems: readonly unknown[];
  readonly alternatives: readonly unknown[];
  /** The same for shapes that have the same schemas inside, and empty if there are none. */
  readonly structure: string;
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const HOLD_SCHEMAS = ['properties', 'items', 'prefixItems', 'oneOf', 'anyOf', 'additionalProperties'];
const ANYTHING = {};

/** The shapes of one spec. Each is made once, when it is first needed. */
export class Shapes {
  readonly #known = new WeakMap<JsonObject, Shape>();
  readonly #numbers = new Map<JsonObject, number>();

  constructor(readonly spec: Spec) {}

  of(value: unknown): Shape {
    const schema = isJsonObject(value) ? value : ANYTHING;
    const shape = this.#known.get(schema) ?? this.#merge(this.#partsOf(schema));
    this.#known.set(schema, shape);
    return shape;
  }

  #partsOf(schema: JsonObject): JsonObject[] {
    const parts = new Set([schema]);
    for (const part of parts) {
      const inner = [typeof part.$ref === 'string' && this.spec.resolve(part.$ref), ...listOf(part.allOf)];
      this.spec.countVisits(inner.length + 5 * Object.keys(part).length);
      for (const one of inner) if (isJsonObject(one)) parts.add(one);
      if (parts.size > LIMITS.partsOfSchema)
        throw new UnusableError(
          `A schema is over the limit of ${withCommas(LIMITS.partsOfSchema)} parts, through $ref and allOf.`,
        );
    }
    return [...parts];
  }

  #merge(parts: readonly JsonObject[]): Shape {
    const keywords: JsonObject = Object.assign(Object.create(null), ...[...parts].reverse());
    const named = textsOf(keywords.type).map((type) => type.toLowerCase());
    const types = named.every((type) => TYPES.includes(type)) ? [...new Set(named)] : [];
    const structural = parts.filter((part) => HOLD_SCHEMAS.some((key) => typeof part[key] === 'object'));
    const required = parts.flatMap((part) => (Array.isArray(part.required) ? textsOf(part.required) : []));
    this.spec.countVisits(required.length + named.length);
    const isBase64 = ['byte', 'base64'].includes(keywords.format as string) || keywords.contentEncoding === 'base64';
    const isRaw = keywords.format === 'binary' || keywords.contentMediaType === 'application/octet-stream';
    // Subtypes add properties, and specs that close one part of an `allOf` do not mean to forbid the others.
    const isOpen = structural.length > 1 || 'patternProperties' in keywords || 'discriminator' in keywords;
    const tuple = Array.isArray(keywords.items) ? keywords.items : listOf(keywords.prefixItems);
    return {
      types,
      isNullable: types.includes('null') || keywords.nullable === true || keywords['x-nullable'] === true,
      isReadOnly: keywords.readOnly === true,
      isBinary: named.includes('file') || (isRaw && !isBase64 && !types.includes('object')),
      isBase64,
      keywords,
      choices: choicesOf(parts),
      properties: this.#propertiesOf(structural),
      required: new Set(required),
      additionalProperties: isOpen ? undefined : keywords.additionalProperties,
      items: tuple.length > 0 ? undefined : keywords.items,
      prefixItems: tuple,
      alternatives: this.#alternativesOf(keywords, parts),
      structure: structural.map((part) => this.#numberOf(part)).join(),
    };
  }

  #propertiesOf(parts: readonly JsonObject[]): Map<string, unknown> {
    const declarations = new Map<string, unknown[]>();
    for (const part of parts) {
      const properties = Object.entries(objectOf(part.properties));
      this.spec.countVisits(5 * properties.length);
      for (const [name, property] of properties) {
        const all = declarations.get(name) ?? [];
        all.push(property);
        declarations.set(name, all);
      }
    }
    return new Map([...declarations].map(([name, allOf]) => [name, allOf.length === 1 ? allOf[0] : { allOf }]));
  }

  /** A subtype inherits its parent's list of subtypes, but has made that choice already. */
  #alternativesOf({ oneOf, anyOf }: JsonObject, parts: readonly JsonObject[]): readonly unknown[] {
    const alternatives = listOf(oneOf ?? anyOf);
    this.spec.countVisits(alternatives.length);
    const own = new Set<unknown>(parts);
    const isChosen = alternatives.some((alternative) => {
      const { $ref } = objectOf(alternative);
      return typeof $ref === 'string' && own.has(this.spec.resolve($ref));
    });
    return isChosen ? [] : alternatives;
  }

  #numberOf(part: JsonObject): number {
    const number = this.#numbers.get(part) ?? this.#numbers.size;
    this.#numbers.set(part, number);
    return number;
  }
}

/** The shortest list of allowed values. */
function choicesOf(parts: readonly JsonObject[]): readonly unknown[] | undefined {
  return parts
    .map((part) => ('const' in part ? [part.const] : listOf(part.enum)))
    .filter((choices) => choices.length > 0)
    .sort((a, b) => a.length - b.length)[0];
}
