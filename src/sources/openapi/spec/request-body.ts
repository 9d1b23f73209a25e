import { type JsonObject, objectOf } from '../../../core/json.js';
import { essenceOf } from '../../../system/media-types.js';
import type { RequestBody } from '../operation.js';
import { UnusableError } from './errors.js';
import { FILE_SCHEMA, formOf } from './form-fields.js';
import { FORM, isJson, isMediaType, isText, MULTIPART } from './media-types.js';
import type { Input } from './schema/input-schema.js';
import type { Shape, Shapes } from './schema/shapes.js';
import { flagOf, shortened, textOf } from './values.js';

interface Choice {
  readonly requestBody: RequestBody;
  readonly schema: unknown;
}

const PREFERRED: readonly RequestBody['kind'][] = ['json', 'form', 'multipart', 'text', 'binary'];

/** Takes the media type that a model can fill in best. */
export function bodyOf(shapes: Shapes, declared: unknown): { requestBody: RequestBody; input: Input } | undefined {
  const { spec } = shapes;
  const { content, description, required } = spec.follow(declared);
  const offered = Object.entries(objectOf(content));
  if (offered.length === 0) return undefined;
  spec.countVisits(10 * offered.length);
  let problem: UnusableError | undefined;
  const choices = offered.flatMap(([mediaType, media]) => {
    try {
      return choiceOf(shapes, mediaType.trim(), spec.follow(media));
    } catch (error) {
      if (!(error instanceof UnusableError)) throw error;
      problem ??= error;
      return [];
    }
  });
  const [best] = choices.sort((a, b) => rankOf(a.requestBody) - rankOf(b.requestBody));
  if (!best) throw problem;
  const input = { schema: best.schema, description: textOf(description), isRequired: flagOf(required) === true };
  return { requestBody: best.requestBody, input };
}

function rankOf({ kind, mediaType, fields = {} }: RequestBody): number {
  // No other kind could carry the file.
  if (Object.values(fields).some(({ isFile }) => isFile)) return -1;
  return 2 * PREFERRED.indexOf(kind) + (essenceOf(mediaType) === 'application/json' ? 0 : 1);
}

function choiceOf(shapes: Shapes, mediaType: string, media: JsonObject): Choice {
  const { schema } = media;
  const shape = shapes.of(schema);
  const essence = essenceOf(mediaType);
  const unusable = (): UnusableError =>
    new UnusableError(`A body of "${shortened(mediaType, 100)}" cannot be written.`);
  if (!isMediaType(mediaType)) throw unusable();
  const choice = (kind: RequestBody['kind'], ownSchema: unknown, inPlaceOfRange: string): Choice => ({
    requestBody: { kind, mediaType: essence.includes('*') ? inPlaceOfRange : mediaType },
    schema: ownSchema,
  });

  if (essence === FORM || essence.startsWith('multipart/')) {
    if (shape.types.length > 0 && !shape.types.includes('object')) {
      if (essence === FORM) return choice('text', { type: 'string', description: 'The encoded form.' }, FORM);
      throw unusable();
    }
    const kind = essence === FORM ? 'form' : 'multipart';
    const form = formOf(shapes, kind, media);
    return {
      requestBody: { ...choice(kind, schema, MULTIPART).requestBody, fields: form.fields },
      schema: form.schema,
    };
  }
  const isAnyType = essence === '*/*' || essence === 'application/*';
  if (!shape.isBinary && (isJson(essence) || isAnyType)) return choice('json', schema, 'application/json');
  if (!shape.isBinary && isText(essence)) return choice('text', textSchemaOf(shape, schema, essence), 'text/plain');
  return choice('binary', FILE_SCHEMA, mediaType);
}

function textSchemaOf({ types, properties }: Shape, schema: unknown, essence: string): unknown {
  if (types.includes('string')) return schema;
  const names = properties.size > 0 ? `, with ${[...properties.keys()].slice(0, 50).join(', ')}` : '';
  return { type: 'string', description: `The text of the body, as ${essence}${names}.` };
}
