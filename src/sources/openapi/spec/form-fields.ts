import { type JsonObject, objectOf } from '../../../core/json.js';
import type { BodyField, RequestBody } from '../operation.js';
import { isJson, isMediaType, isText } from './media-types.js';
import { serializationOf } from './parameters.js';
import type { Shape, Shapes } from './schema/shapes.js';
import { textOf } from './values.js';

export const FILE_SCHEMA: JsonObject = {
  type: 'object',
  properties: { path: { type: 'string', description: 'The file to send.' } },
  required: ['path'],
};

/** How the fields of a form are written, and its schema with `{"path": ...}` for each file. */
export function formOf(
  shapes: Shapes,
  kind: 'form' | 'multipart',
  { schema, encoding }: JsonObject,
): { fields: RequestBody['fields']; schema: unknown } {
  const encodings = new Map(Object.entries(objectOf(encoding)));
  shapes.spec.countVisits(10 * encodings.size);
  const fields = new Map<string, BodyField>();
  for (const [name, declared] of encodings) fields.set(name, fieldOf(objectOf(declared)));

  const withFiles = (shape: Shape): JsonObject => {
    shapes.spec.countVisits(10 * shape.properties.size);
    const properties = [...shape.properties].map(([name, property]) => {
      const field = shapes.of(property);
      const isList = field.types.includes('array');
      const part = isList ? shapes.of(field.items) : field;
      if (field.isReadOnly || !isFile(shapes, part, objectOf(encodings.get(name)))) return [name, property];
      const mediaType = fields.get(name)?.mediaType ?? oneMediaType(part.keywords.contentMediaType);
      fields.set(name, { isFile: true, ...(mediaType !== undefined && { mediaType }) });
      const { description } = field.keywords;
      return [name, isList ? { type: 'array', description, items: FILE_SCHEMA } : { ...FILE_SCHEMA, description }];
    });
    const { description } = shape.keywords;
    return { type: 'object', description, properties: Object.fromEntries(properties), required: [...shape.required] };
  };

  const whole = shapes.of(schema);
  const rewritten = kind === 'multipart' && {
    ...withFiles(whole),
    anyOf: whole.alternatives.map((alternative) => withFiles(shapes.of(alternative))),
  };
  const hasFiles = [...fields.values()].some((field) => field.isFile);
  return {
    fields: fields.size > 0 ? Object.fromEntries(fields) : undefined,
    schema: hasFiles ? rewritten : { allOf: [schema, { type: 'object' }] },
  };
}

/** A style, if one is given, goes before the content type. */
function fieldOf(encoding: JsonObject): BodyField {
  if (['style', 'explode', 'allowReserved'].some((key) => key in encoding)) return serializationOf(encoding, 'query');
  const mediaType = oneMediaType(encoding.contentType);
  return mediaType === undefined ? {} : { mediaType };
}

/** Undefined for a list or a range, which leave the choice to the file. */
function oneMediaType(value: unknown): string | undefined {
  return typeof value === 'string' && isMediaType(value) && !/[*,]/.test(value) ? value : undefined;
}

function isFile(shapes: Shapes, part: Shape, encoding: JsonObject): boolean {
  const { types, keywords, alternatives } = part;
  if (part.isBinary || alternatives.some((alternative) => shapes.of(alternative).isBinary)) return true;
  if (part.isBase64 || part.structure !== '' || part.choices || types.some((type) => type !== 'string')) return false;
  const mediaType = textOf(encoding.contentType) ?? textOf(keywords.contentMediaType);
  // Since OpenAPI 3.1, a part with no type is raw bytes.
  if (mediaType === undefined) return types.length === 0 && /^3\.[1-9]/.test(String(shapes.spec.root.openapi));
  return types.length === 0 || !(isText(mediaType) || isJson(mediaType));
}
