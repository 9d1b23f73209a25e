// A program takes a number as text, so a number of any size reaches it as it was written.
import type * as z from 'zod';
import { declaresExactNumbers, isNumeric, type Parameter, valueSchema } from '../../config/tool-parameter.js';
import type { InputSchema } from '../../core/define-tool.js';
import { ExactNumber } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';

/** Describes itself as `input` does, and also takes an ExactNumber for a numeric parameter. */
export function takingExactNumbers(input: z.ZodObject, parameters: readonly Parameter[]): InputSchema<JsonObject> {
  const numeric = parameters.filter((parameter) => isNumeric(parameter) && !parameter.enum);
  function validate(args: unknown) {
    const exact = numeric.filter(
      ({ name }) => isJsonObject(args) && [args[name]].flat().some((one) => one instanceof ExactNumber),
    );
    const shape = Object.fromEntries(exact.map((parameter) => [parameter.name, valueSchema(parameter, true)]));
    return (exact.length === 0 ? input : input.extend(shape))['~standard'].validate(args);
  }
  const { vendor, jsonSchema } = input['~standard'];
  const describe: typeof jsonSchema.input = (options) => {
    const schema = jsonSchema.input(options);
    const properties = schema.properties as Record<string, JsonObject>;
    for (const parameter of parameters.filter(declaresExactNumbers))
      properties[parameter.name] = exactProperty(parameter, properties[parameter.name]?.description);
    return schema;
  };
  return { '~standard': { version: 1, vendor, jsonSchema: { ...jsonSchema, input: describe }, validate } };
}

/** Written by hand, since zod would round its numbers. */
function exactProperty(parameter: Parameter, description: unknown): JsonObject {
  const { type, minimum, maximum, optionalValue, oneOrMany } = parameter;
  const number = givenOf({ type, enum: parameter.enum, minimum, maximum });
  const others = [optionalValue && { type: 'boolean' }, oneOrMany && { type: 'array', items: number }].filter(Boolean);
  const value = others.length > 0 ? { anyOf: [number, ...others] } : number;
  return givenOf({ ...value, description, default: parameter.default });
}

const givenOf = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
