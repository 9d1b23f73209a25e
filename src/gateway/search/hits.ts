import { signatureOf, typeOf } from '../../core/arguments.js';
import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { CatalogEntry } from '../catalog.js';
import { briefSchema, type Detail } from './brief-schema.js';

const DESCRIPTION_CHARS = 200;
const SIGNATURE_CHARS = 800;
const NOTES_CHARS = 220;
const LEAST_DETAIL: Detail = { depth: 0, choices: 8 };
const DETAILS: Detail[] = [{ depth: 6, choices: 40 }, { depth: 2, choices: 12 }, LEAST_DETAIL];

/** A tool in a few lines, of which only the first, with its name, is not indented. */
export function hitOf({ name, definition: { description = '', inputSchema } }: CatalogEntry): string {
  const notes = Object.entries(isJsonObject(inputSchema.properties) ? inputSchema.properties : {}).flatMap(
    ([key, schema]) =>
      isJsonObject(schema) && typeof schema.description === 'string' ? [{ key, text: schema.description }] : [],
  );
  const share = Math.max(30, Math.floor(NOTES_CHARS / notes.length));
  const lines = [
    `${name} ${signatureWithin(inputSchema).replace(/\s+/g, ' ')}`,
    shortened(description, DESCRIPTION_CHARS),
    shortened(notes.map(({ key, text }) => `${key}: ${shortened(text, share)}`).join('; '), NOTES_CHARS + 40),
  ];
  return lines.filter(Boolean).join('\n  ');
}

/** For a search by its exact name. */
export function wholeHitOf({ name, definition: { description = '', inputSchema } }: CatalogEntry): string {
  return `${name} ${stringifyExact(inputSchema)}\n  ${description.trim().replace(/\s*[\n\r\u2028\u2029]/g, '\n  ')}`;
}

/** Loses detail until it fits: first of what is nested, then the optional arguments. */
function signatureWithin(schema: JsonObject): string {
  const more = '; search for its exact name';
  for (const detail of DETAILS) {
    const signature = signatureOf(briefSchema(schema, detail));
    if (signature.length <= SIGNATURE_CHARS) return detail === DETAILS[0] ? signature : `${signature} in short${more}`;
  }
  const { properties } = briefSchema(schema, LEAST_DETAIL);
  const required = new Set<unknown>(Array.isArray(schema.required) ? schema.required : []);
  const all = Object.entries(isJsonObject(properties) ? properties : {});
  let used = 0;
  const kept = all
    .sort(([a], [b]) => Number(required.has(b)) - Number(required.has(a)))
    .filter(([key, property]) => {
      used += key.length + typeOf(property).length + 5;
      return used <= (required.has(key) ? 2 * SIGNATURE_CHARS : SIGNATURE_CHARS);
    });
  const rest = kept.length < all.length ? `and ${all.length - kept.length} more` : 'in short';
  return `${signatureOf({ required: [...required], properties: Object.fromEntries(kept) })} ${rest}${more}`;
}

export function shortened(text: string, most: number): string {
  const line = text
    .slice(0, 4 * most)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length <= most ? line : `${line.slice(0, most).replace(/ \S*$|\p{Surrogate}$/u, '')}…`;
}
