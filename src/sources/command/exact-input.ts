// A program takes a number as text, so a number of any size reaches it as it was written.
import * as z from 'zod';
import type { Parameter } from '../../config/tool-parameter.js';
import type { InputSchema } from '../../core/define-tool.js';
import { ExactNumber } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { compareNumbers, isWhole } from '../../core/numbers.js';

/** Describes itself as `input` does, and also takes an ExactNumber for a numeric parameter. */
export function takingExactNumbers(input: z.ZodObject, parameters: readonly Parameter[]): InputSchema<JsonObject> {
  const numeric = parameters.filter((parameter) => ['number', 'integer'].includes(parameter.type) && !parameter.enum);
  function validate(args: unknown) {
    const exact = numeric.filter(({ name }) => isJsonObject(args) && args[name] instanceof ExactNumber);
    const shape = Object.fromEntries(exact.map((parameter) => [parameter.name, exactSchema(parameter)]));
    return (exact.length === 0 ? input : input.extend(shape))['~standard'].validate(args);
  }
  const standard = input['~standard'];
  return { '~standard': { version: 1, vendor: standard.vendor, jsonSchema: standard.jsonSchema, validate } };
}

function exactSchema({ type, minimum, maximum, flag, allowDash }: Parameter): z.ZodType<ExactNumber> {
  return z
    .instanceof(ExactNumber)
    .refine((value) => type === 'number' || isWhole(value), 'must be a whole number.')
    .refine((value) => minimum === undefined || compareNumbers(value, minimum) >= 0, `must be at least ${minimum}.`)
    .refine((value) => maximum === undefined || compareNumbers(value, maximum) <= 0, `must be at most ${maximum}.`)
    .refine(
      (value) => flag || allowDash || !value.text.startsWith('-'),
      'must not start with "-", which the program would read as an option. Give another value.',
    );
}
