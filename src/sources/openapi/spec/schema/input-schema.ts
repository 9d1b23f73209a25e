import { type JsonObject, objectOf } from '../../../../core/json.js';
import type { Shape, Shapes } from './shapes.js';
import { type Detail, OverBudget, SchemaWriter } from './writer.js';

/** One argument of a tool, with its schema as the spec has it. */
export interface Input {
  readonly schema: unknown;
  readonly description: string | undefined;
  readonly isRequired: boolean;
  readonly isDeprecated?: boolean;
}

/** The characters of one input schema, which are about 2,000 tokens. */
export const BUDGET = 8000;

const FULL: Detail = { depth: 12, prose: 600, innerProse: 400, choices: 500, properties: 500, repeats: true };

/** From the most to the least. Prose goes first, since a model cannot guess a name. */
const DETAILS: readonly Detail[] = [
  FULL,
  { ...FULL, prose: 300, innerProse: 160, choices: 100, repeats: false },
  { ...FULL, prose: 160, innerProse: 60, choices: 50, repeats: false },
  ...[12, 5, 4, 3, 2].map((depth) => ({ ...FULL, depth, prose: 100, innerProse: 0, choices: 30, repeats: false })),
  ...[2, 1].map((depth) => ({ ...FULL, depth, prose: 0, innerProse: 0, choices: 10, repeats: false })),
  ...[100, 20].map((properties) => ({ depth: 1, prose: 0, innerProse: 0, choices: 10, properties, repeats: false })),
];

/** Every argument is listed, whatever that takes. */
const LEAST: Detail = { depth: 0, prose: 0, innerProse: 0, choices: 0, properties: 0, repeats: false };

/** For each shared schema, the first of `DETAILS` at which it fits by itself. Large APIs have one body in many operations. */
const firstFitting = new WeakMap<Shape, number>();

/** The most detailed schema that fits the budget. Less detail only ever allows more, so no valid call is refused. */
export function inputSchemaOf(shapes: Shapes, inputs: ReadonlyMap<string, Input>): JsonObject {
  const first = firstFittingOf(shapes, inputs.get('body')?.schema);
  for (const detail of DETAILS.slice(first)) {
    const schema = ifItFits(() => write(shapes, inputs, detail, BUDGET));
    if (schema) return schema;
  }
  return write(shapes, inputs, LEAST, Number.POSITIVE_INFINITY);
}

function firstFittingOf(shapes: Shapes, schema: unknown): number {
  const { $ref, ...beside } = objectOf(schema);
  if (typeof $ref !== 'string' || Object.keys(beside).length > 0) return 0;
  const shape = shapes.of(shapes.spec.resolve($ref));
  const fits = (detail: Detail): unknown =>
    ifItFits(() => new SchemaWriter(shapes, detail, BUDGET).argument('', schema));
  const first = firstFitting.get(shape) ?? DETAILS.findIndex(fits);
  firstFitting.set(shape, first);
  return first < 0 ? DETAILS.length : first;
}

function write(shapes: Shapes, inputs: ReadonlyMap<string, Input>, detail: Detail, budget: number): JsonObject {
  const required = [...inputs].filter(([, { isRequired }]) => isRequired).map(([name]) => name);
  const root = {
    type: 'object',
    properties: {},
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
  const writer = new SchemaWriter(shapes, detail, budget - JSON.stringify(root).length);
  const properties = [...inputs].map(([name, { schema, description, isDeprecated }]) => {
    const annotations = { ...(description && { description }), ...(isDeprecated && { deprecated: true }) };
    return [name, writer.argument(name, { allOf: [schema], ...annotations })];
  });
  return { ...root, properties: Object.fromEntries(properties) };
}

function ifItFits(attempt: () => JsonObject): JsonObject | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof OverBudget) return undefined;
    throw error;
  }
}
