// Swagger 2.0's parameters and bodies, in the terms of OpenAPI 3.

import { type JsonObject, objectOf } from '../../../core/json.js';
import { essenceOf } from '../../../system/media-types.js';
import type { Serialization } from '../operation.js';
import { FORM, MULTIPART } from './media-types.js';
import type { Spec } from './spec.js';
import { flagOf, textsOf } from './values.js';

const DELIMITED = new Map<unknown, Serialization['style']>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

export function swaggerSerializationOf({ in: place, collectionFormat, type }: JsonObject): Serialization {
  const isNamed = place !== 'path' && place !== 'header';
  if (type !== 'array') return { style: isNamed ? 'form' : 'simple', explode: isNamed };
  return {
    style: DELIMITED.get(collectionFormat) ?? (isNamed ? 'form' : 'simple'),
    explode: isNamed && collectionFormat === 'multi',
  };
}

/** A parameter holds its schema's keywords itself. */
export function swaggerSchemaOf(parameter: JsonObject): JsonObject {
  const { required, ...keywords } = parameter;
  return keywords;
}

/** The request body that the parameters in `body` or `formData` stand for. */
export function swaggerRequestBody(
  spec: Spec,
  operation: JsonObject,
  parameters: readonly JsonObject[],
): JsonObject | undefined {
  const consumes = textsOf(operation.consumes ?? spec.root.consumes);
  spec.countVisits(consumes.length);
  const body = parameters.find((parameter) => parameter.in === 'body');
  if (body) {
    const media = { schema: body.schema ?? swaggerSchemaOf(body) };
    const types = consumes.length > 0 ? consumes : ['*/*'];
    return { ...body, content: Object.fromEntries(types.map((type) => [type, media])) };
  }

  const fields = parameters.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return undefined;
  const offered = consumes.map(essenceOf);
  const hasFile = fields.some(({ type, items }) => type === 'file' || objectOf(items).type === 'file');
  const isMultipart = hasFile || (offered.includes(MULTIPART) && !offered.includes(FORM));
  const required = fields.filter((field) => flagOf(field.required)).map(({ name }) => name);
  const properties = Object.fromEntries(fields.map((field) => [field.name, field.schema ?? swaggerSchemaOf(field)]));
  const lists = fields.filter(({ type, items }) => type === 'array' && objectOf(items).type !== 'file');
  const encoding = Object.fromEntries(lists.map((field) => [field.name, swaggerSerializationOf(field)]));
  return {
    required: required.length > 0,
    content: { [isMultipart ? MULTIPART : FORM]: { schema: { type: 'object', properties, required }, encoding } },
  };
}
