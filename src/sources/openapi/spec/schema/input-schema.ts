import type { JsonObject } from '../../../../core/json.js';
import type { Shapes } from './shapes.js';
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

/** The most detailed schema that fits the budget. Less detail only ever allows more, so no valid call is refused. */
export function inputSchemaOf(shapes: Shapes, inputs: ReadonlyMap<string, Input>): JsonObject {
  const required = [...inputs].filter(([, { isRequired }]) => isRequired).map(([name]) => name);
  const rootWith = (properties: JsonObject): JsonObject => ({
    type: 'object',
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  });
  const write = (detail: Detail, budget: number): JsonObject => {
    const writer = new SchemaWriter(shapes, detail, budget - JSON.stringify(rootWith({})).length);
    const properties = [...inputs].map(([name, { schema, description, isDeprecated }]) => [
      name,
      writer.argument(name, {
        allOf: [schema],
        ...(description && { description }),
        ...(isDeprecated && { deprecated: true }),
      }),
    ]);
    return rootWith(Object.fromEntries(properties));
  };
  for (const detail of DETAILS) {
    try {
      return write(detail, BUDGET);
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
    }
  }
  return write(LEAST, Number.POSITIVE_INFINITY);
}
