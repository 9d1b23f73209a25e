// Both config formats have these kinds of value.
import * as z from 'zod';
import { isJsonObject } from '../core/json.js';

/** The longest delay that a Node.js timer can hold. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;
export const MAX_ENTRIES = 1000;
export const TOO_MANY = `holds more than the limit of ${MAX_ENTRIES} entries.`;

export const URL_EXPECTED = 'expected a URL that starts with http:// or https://.';
export const PORT_EXPECTED = 'expected a port from 0 to 65535.';
export const HEADER_VALUE_EXPECTED = "a header's value cannot hold a line break or a character outside Latin-1.";

/** Returns an object's entries, and none for any other value. */
export const entriesOf = (value: unknown): [string, unknown][] => (isJsonObject(value) ? Object.entries(value) : []);

export const isHttpUrl = (text: string): boolean => /^\s*https?:\/\//i.test(text) && URL.canParse(text);
export const isPort = (port: string | number): boolean => /^\d{1,5}$/.test(String(port)) && Number(port) <= 65535;
export const isHeaderValue = (text: string): boolean => /^[\t\x20-\x7e\x80-\xff]*$/.test(text.trim());

export const headerName = z
  .string()
  .regex(
    /^[\w!#$%&'*+.^`|~-]+$/,
    'a header\'s name cannot be empty or hold a space or a colon. Write "Name": "value".',
  );

export const text = z.string().min(1);
export const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(MAX_ENTRIES, TOO_MANY);

/** A key that takes `true`, `false` or an object of settings. */
export const switchOr = <Settings extends z.ZodType>(
  settings: Settings,
): z.ZodOptional<z.ZodUnion<readonly [z.ZodBoolean, Settings]>> => z.union([z.boolean(), settings]).optional();

export function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(key, value).refine((entries) => Object.keys(entries).length <= MAX_ENTRIES, TOO_MANY);
}
