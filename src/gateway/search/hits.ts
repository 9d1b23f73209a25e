import { signatureOf, typeOf } from '../../core/arguments.js';
import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { CatalogEntry } from '../catalog.js';

const DESCRIPTION_CHARS = 200;
const SIGNATURE_CHARS = 800;
const NOTES_CHARS = 220;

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

/** Every required argument, and as many of the others as fit. */
function signatureWithin(schema: JsonObject): string {
  const whole = signatureOf(schema);
  if (whole.length <= SIGNATURE_CHARS || !isJsonObject(schema.properties)) return whole;
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const all = Object.entries(schema.properties);
  let room = SIGNATURE_CHARS;
  const kept = all.filter(([key, property]) => {
    room -= key.length + typeOf(property).length + 5;
    return room > 0 || required.includes(key);
  });
  const more = kept.length < all.length ? ` and ${all.length - kept.length} more; search for its exact name` : '';
  return signatureOf({ required, properties: Object.fromEntries(kept) }) + more;
}

function shortened(text: string, most: number): string {
  const line = text
    .slice(0, 4 * most)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length <= most ? line : `${line.slice(0, most).replace(/ \S*$|\p{Surrogate}$/u, '')}…`;
}
