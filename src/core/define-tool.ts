import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalidArguments, unknownArguments, withRefusedFractionsRounded } from './arguments.js';
import type { CallContext } from './call-context.js';
import { isJsonObject, type JsonObject } from './json.js';
import { withJsonTextParsed } from './json-text-arguments.js';
import type { ToolOutput } from './result.js';
import type { Effect, Tool, ToolTraits } from './tool.js';

/** A schema that checks values and can describe itself as JSON Schema, as those of zod 4.2 and later do. */
export type InputSchema<Args> = StandardSchemaV1<unknown, Args> & StandardJSONSchemaV1<unknown, Args>;

export interface ToolOptions<Args> extends Omit<ToolTraits, 'effect'> {
  /** By default `destructive`, so that a read-only server never runs a tool by oversight. */
  effect?: Effect;
  input?: InputSchema<Args>;
  run(args: Args, context: CallContext): ToolOutput | Promise<ToolOutput>;
}

/**
 * Makes a tool. An optional argument given as `null` counts as left out, and an unknown one is refused. An array or
 * object that comes as a string of JSON is taken, where the schema allows no string.
 */
export function defineTool<Args = Record<string, never>>(definition: ToolOptions<Args>): Tool {
  const { input, run, effect = 'destructive', ...traits } = definition;
  const inputSchema = describe(input);
  const required = new Set<unknown>(Array.isArray(inputSchema.required) ? inputSchema.required : []);
  return {
    ...traits,
    effect,
    inputSchema,
    async validate(args) {
      let given = Object.fromEntries(
        Object.entries(args).filter(([key, value]) => value !== null || required.has(key)),
      );
      let checked = await input?.['~standard'].validate(given);
      const parsed = checked?.issues ? withJsonTextParsed(given, inputSchema) : given;
      if (parsed !== given) {
        given = parsed;
        checked = await input?.['~standard'].validate(given);
      }
      const nearest = checked?.issues ? withRefusedFractionsRounded(given, checked.issues) : given;
      if (nearest !== given) {
        given = nearest;
        checked = await input?.['~standard'].validate(given);
      }
      const issues = [...unknownArguments(given, inputSchema), ...(checked?.issues ?? [])];
      if (issues.length > 0) throw invalidArguments(traits.name, inputSchema, given, issues);
      return checked && !checked.issues ? (checked.value as JsonObject) : {};
    },
    run: (args, context) => run(args as Args, context),
  };
}

function describe(input: InputSchema<unknown> | undefined): JsonObject {
  const { $schema: _, ...schema } = input?.['~standard'].jsonSchema.input({ target: 'draft-2020-12' }) ?? {};
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  for (const property of Object.values(properties)) {
    // zod bounds every integer by the safe range, which costs a model tokens and tells it nothing.
    if (!isJsonObject(property)) continue;
    if (property.maximum === Number.MAX_SAFE_INTEGER) delete property.maximum;
    if (property.minimum === Number.MIN_SAFE_INTEGER) delete property.minimum;
  }
  return { type: 'object', ...schema, properties };
}
