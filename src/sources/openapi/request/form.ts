import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { BodyField, RequestBody, Serialization } from '../operation.js';
import { type Encode, fieldsOf, keeping, percentEncoded, refuseTakenNames, styledPairs } from './styles.js';

/** Even with `allowReserved`, `&` and `#` would end the value, and `+` would be read as a space. */
const keepingReserved = keeping(":/?@!$'()*,;=[]");

export const queryEncoderOf = ({ allowReserved }: Partial<Serialization>): Encode =>
  allowReserved ? keepingReserved : percentEncoded;

export const fieldOf = (fields: RequestBody['fields'], name: string): BodyField =>
  (fields && Object.hasOwn(fields, name) && fields[name]) || {};

/** Undefined for a field that is written by its media type, as one is when the document says nothing. */
export function styleOf({ style, explode, allowReserved, mediaType }: BodyField): Serialization | undefined {
  if (mediaType || (style ?? explode ?? allowReserved) === undefined) return undefined;
  return { style: style ?? 'form', explode: explode ?? (style ?? 'form') === 'form' };
}

/** As `application/x-www-form-urlencoded`. */
export function encodedForm(form: JsonObject, fields?: RequestBody['fields']): string {
  const pairs = fieldsOf(form).flatMap(([name, value]) => {
    const field = fieldOf(fields, name);
    const mediaType = field.mediaType ?? (isJsonObject(value) ? 'application/json' : undefined);
    const how = styleOf(field) ?? { style: 'form', explode: true, mediaType };
    const written = styledPairs(name, value, how, queryEncoderOf(field), percentEncoded);
    if (styleOf(field) && isJsonObject(value)) {
      const others = Object.keys(form).filter((other) => other !== name);
      refuseTakenNames(`body.${name}`, written, others.map(percentEncoded));
    }
    return written;
  });
  return pairs.map((pair) => pair.join('=')).join('&');
}
