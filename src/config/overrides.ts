// The key `overrides`, which every kind of entry has.
import * as z from 'zod';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { nearest } from '../core/nearest.js';
import type { Overrides } from '../core/override.js';
import { listOf, mapOf, text } from './values.js';
import { fill } from './variables.js';

const overrideSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[\w.:-]{1,128}$/, 'expected up to 128 letters, digits, "_", "-", "." or ":", such as "file_bug".')
    .optional()
    .describe("Replaces the tool's name. The prefix goes before it."),
  description: z.string().optional().describe("Replaces the tool's description."),
  effect: z
    .enum(['read', 'write', 'destructive'])
    .optional()
    .describe('What the tool can do, for its hints and for read-only profiles.'),
  arguments: mapOf(text, z.unknown())
    .optional()
    .describe('Fixed values. They leave the schema, and a call cannot change them.'),
  fields: listOf(
    z
      .string()
      .max(1000, 'is longer than the limit of 1000 characters.')
      .regex(/^[^.[\]*]+(\.[^.[\]*]+)*$/, 'expected names with dots between, such as "items.id". Arrays need no mark.'),
  )
    .min(1)
    .optional()
    .describe('The dotted paths to keep of a JSON result, looking through arrays.'),
});

export const overridesSchema = mapOf(text, overrideSchema)
  .superRefine((overrides, context) => {
    const holders = new Map<string, string>();
    for (const [tool, { name }] of Object.entries(overrides)) {
      if (name === undefined) continue;
      const holder = holders.get(name);
      const message = `"${holder}" is given this name too. Choose another.`;
      if (holder === undefined) holders.set(name, tool);
      else context.addIssue({ code: 'custom', path: [tool, 'name'], message });
    }
  })
  .optional()
  .describe("Changes to single tools, by the source's own names for them.");

/** Whether this is another program's key of the same name. What is only misspelt is ours, and so is an error. */
export function areForeignOverrides(value: unknown): boolean {
  if (!isJsonObject(value)) return value !== undefined && value !== null;
  const ours = Object.keys(overrideSchema.shape);
  const isOurs = (key: string): boolean => ours.includes(key) || nearest(key, ours) !== undefined;
  const couldBeOurs = (one: unknown): boolean =>
    isJsonObject(one) && (Object.keys(one).length === 0 || Object.keys(one).some(isOurs));
  return Object.keys(value).length > 0 && !Object.values(value).some(couldBeOurs);
}

/** Fills in the variables of fixed arguments. May throw an EntryError. */
export function overridesOf(written: Overrides): Overrides {
  return Object.fromEntries(
    Object.entries(written).map(([tool, override]) => [
      tool,
      { ...override, ...(override.arguments && { arguments: filledObject(override.arguments) }) },
    ]),
  );
}

function filledObject(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, filled(value)]));
}

function filled(value: unknown): unknown {
  if (typeof value === 'string') return fill(value);
  if (Array.isArray(value)) return value.map(filled);
  return isJsonObject(value) ? filledObject(value) : value;
}
