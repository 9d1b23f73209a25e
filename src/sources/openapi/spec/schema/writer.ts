import { stringifyExact } from '../../../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../../../core/json.js';
import { shortened } from '../values.js';
import { constraintsOf, enumOf, typesOf } from './constraints.js';
import type { Shape, Shapes } from './shapes.js';

/** How much of a schema is shown. */
export interface Detail {
  /** The levels of objects whose properties are listed. */
  readonly depth: number;
  /** The characters of a description, for an argument or a property of one. */
  readonly prose: number;
  /** The same, further in. */
  readonly innerProse: number;
  /** The values of an `enum`, and the alternatives of a union. */
  readonly choices: number;
  readonly properties: number;
  /** Whether a shared object is written out each time. */
  readonly repeats: boolean;
}

export class OverBudget extends Error {}

interface Place {
  /** Such as `body.items[].owner`. */
  readonly path: string;
  /** How many objects it lies in. */
  readonly depth: number;
  /** How many schemas it lies in, which counts lists and unions too. */
  readonly nesting: number;
  /** For an alternative, the object that it is a form of. */
  readonly whole?: Shape;
}

const DEEPEST_NESTING = 16;
const SAMPLES = 5;

/**
 * Writes shapes as plain JSON Schema. It writes no `$ref`, which some clients refuse: where a schema comes again inside
 * itself, a sentence points to its first place. Nor does it write `oneOf`, `not` or `if`, under which a loosened part
 * would make the whole stricter.
 */
export class SchemaWriter {
  /** The path at which each structure is written out. */
  readonly #written = new Map<string, string>();

  constructor(
    private readonly shapes: Shapes,
    private readonly detail: Detail,
    private budget: number,
  ) {}

  argument(name: string, schema: unknown): JsonObject {
    this.#spend(name);
    return this.#write(this.shapes.of(schema), { path: name, depth: 0, nesting: 0 });
  }

  #write(shape: Shape, place: Place): JsonObject {
    const { detail } = this;
    const { structure, choices = [] } = shape;
    const types = typesOf(shape, place.whole !== undefined);
    const notes = this.#notesOn(shape, place);
    const schema: JsonObject = types.length === 0 ? {} : { type: types.length === 1 ? types[0] : types };
    const values = choices.length <= detail.choices ? enumOf(shape) : undefined;
    if (values) schema.enum = values;
    if (choices.length > detail.choices && detail.choices > 0) notes.push(samplesOf(choices));
    if (detail.depth > 0) Object.assign(schema, constraintsOf(shape));
    if (types.includes('array')) schema.items = {};

    const firstPlace = this.#written.get(structure);
    if (firstPlace !== undefined) notes.push(`It has the same form as ${firstPlace}.`);
    const description = asSentences(notes.filter(Boolean));
    if (description) schema.description = description;
    this.#spend(schema);
    if (structure === '' && shape.required.size === 0) return schema;
    if (firstPlace !== undefined || place.nesting >= DEEPEST_NESTING || detail.depth === 0) return schema;

    const isListed = place.depth < detail.depth;
    if (structure !== '' && isListed) this.#written.set(structure, place.path);
    Object.assign(schema, isListed && this.#object(shape, place), this.#list(shape, place), this.#union(shape, place));
    // A pointer to a list or a union would be no shorter than writing it again.
    if (detail.repeats || shape.properties.size < 2) this.#written.delete(structure);
    return schema;
  }

  #notesOn({ keywords, isBase64 }: Shape, { nesting }: Place): string[] {
    const most = nesting <= 1 ? this.detail.prose : this.detail.innerProse;
    return [
      keywords.deprecated === true && most > 0 ? 'Deprecated.' : '',
      shortened(keywords.description, most) || shortened(keywords.title, most),
      isBase64 ? 'In base64.' : '',
    ];
  }

  #object(shape: Shape, { path, depth, nesting, whole }: Place): JsonObject {
    const { properties, additionalProperties } = shape;
    this.shapes.spec.countVisits(properties.size + shape.required.size);
    const isReadOnlyIn = (holder: Shape | undefined, name: string): boolean =>
      this.shapes.of(holder?.properties.get(name)).isReadOnly;
    const branches = shape.alternatives.slice(0, this.detail.choices).map((branch) => this.shapes.of(branch));
    this.shapes.spec.countVisits(branches.length * shape.required.size);
    const isWritable = (name: string): boolean =>
      ![shape, whole, ...(properties.has(name) ? [] : branches)].some((holder) => isReadOnlyIn(holder, name));
    // Some clients refuse a required name that is not among the properties.
    const all = [...new Set([...properties.keys(), ...shape.required])].filter(isWritable);
    const isCut = all.length > this.detail.properties;
    if (isCut) all.sort((a, b) => Number(shape.required.has(b)) - Number(shape.required.has(a)));
    const names = all.slice(0, this.detail.properties);
    const inner = (step: string, schema: unknown): JsonObject =>
      this.#write(this.shapes.of(schema), { path: `${path}.${step}`, depth: depth + 1, nesting: nesting + 1 });

    const required = names.filter((name) => shape.required.has(name));
    const keywords: JsonObject = {
      ...(names.length > 0 && { properties: {} }),
      ...(required.length > 0 && { required }),
    };
    const isComplete = !isCut && whole === undefined && shape.alternatives.length === 0;
    const describesOthers = isJsonObject(additionalProperties) && isComplete;
    if (isCut || additionalProperties === true || describesOthers) keywords.additionalProperties = true;
    else if (additionalProperties === false && isComplete) keywords.additionalProperties = false;
    this.#spend(keywords, names);
    if (names.length > 0)
      keywords.properties = Object.fromEntries(names.map((name) => [name, inner(name, properties.get(name))]));
    if (describesOthers) keywords.additionalProperties = inner('*', additionalProperties);
    return keywords;
  }

  #list({ items, prefixItems }: Shape, { path, depth, nesting }: Place): JsonObject {
    const inner = (schema: unknown, index?: number): JsonObject =>
      this.#write(this.shapes.of(schema), { path: `${path}[${index ?? ''}]`, depth, nesting: nesting + 1 });
    if (prefixItems.length === 0 && !isJsonObject(items)) return {};
    this.#spend(prefixItems.length > 0 ? 'prefixItems' : 'items');
    return prefixItems.length > 0 ? { prefixItems: prefixItems.map(inner) } : { items: inner(items) };
  }

  #union(shape: Shape, place: Place): JsonObject {
    const { alternatives, isNullable } = shape;
    if (alternatives.length === 0 || alternatives.length > this.detail.choices) return {};
    const branches = alternatives.map((alternative, index) =>
      this.#write(this.shapes.of(alternative), {
        path: `${place.path}(choice ${index + 1})`,
        depth: place.depth,
        nesting: place.nesting + 1,
        whole: shape,
      }),
    );
    const extra = isNullable ? [{ type: 'null' }] : [];
    this.#spend({ anyOf: extra });
    return { anyOf: [...branches, ...extra] };
  }

  /** Counts what these take as JSON, with a separator each. */
  #spend(...values: unknown[]): void {
    const characters = stringifyExact(values).length;
    this.shapes.spec.countVisits(1 + (characters >> 3));
    this.budget -= characters;
    if (this.budget < 0) throw new OverBudget();
  }
}

function samplesOf(choices: readonly unknown[]): string {
  const samples = choices
    .slice(0, SAMPLES)
    .map((value) => (typeof value === 'object' ? '…' : shortened(`${value}`, 40)));
  return `One of ${choices.length} values, such as ${samples.join(', ')}.`;
}

const asSentences = (notes: readonly string[]): string =>
  notes.map((note, index) => (index < notes.length - 1 && !/[.!?…]$/.test(note) ? `${note}.` : note)).join(' ');
