import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { CallContext } from '../../../core/call-context.js';
import { ToolError } from '../../../core/errors.js';
import { stringifyExact } from '../../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { PathArgument } from '../../../core/tool.js';
import { mediaTypeOfFile } from '../../../system/media-types.js';
import type { BodyField, Operation, RequestBody } from '../operation.js';
import { encodedForm, fieldOf, styleOf } from './form.js';
import { asItIs, fieldsOf, inMediaType, isGiven, isJsonType, styledPairs, textOfValue } from './styles.js';
import type { Body, Upload } from './uploads.js';

const ONE_MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+\s*(;[ -~]*)?$/;

/** The tool's `paths`, by which the gateway confines the files that an operation uploads. */
export function uploadPathsOf({ body }: Operation): Record<string, PathArgument> | undefined {
  const files = Object.keys(body?.fields ?? {}).filter((name) => fieldOf(body?.fields, name).isFile);
  const places = body?.kind === 'binary' ? [['body']] : files.map((name) => ['body', name]);
  if (places.length === 0) return undefined;
  return Object.fromEntries(
    places.map((keys) => [`${keys.join('.')}.path`, { access: 'read', at: [...keys, 'path'] }]),
  );
}

export function bodyOf({ body }: Operation, { body: value }: JsonObject, context: CallContext): Body | undefined {
  if (!body || value === undefined || (value === null && body.kind !== 'json')) return undefined;
  const { kind, mediaType, fields } = body;
  switch (kind) {
    case 'json':
      return { mediaType: textType(mediaType, 'application/json'), pieces: [stringifyExact(value)] };
    case 'text':
      return { mediaType: textType(mediaType, 'text/plain'), pieces: [textOfValue(value)] };
    case 'form':
      return { mediaType: textType(mediaType, 'text/plain'), pieces: [encodedForm(formIn(value), fields)] };
    case 'multipart':
      return multipartBody(formIn(value), body, context);
    case 'binary': {
      const [file] = Array.isArray(value) ? [] : uploadsIn('body', value, context);
      if (!file) throw new ToolError('body is one file. Give it as {"path": "..."}.', 'invalid');
      return { mediaType: fileType(mediaType, file), pieces: [file] };
    }
  }
}

function multipartBody(form: JsonObject, { mediaType, fields }: RequestBody, context: CallContext): Body {
  const boundary = randomUUID();
  const parts = fieldsOf(form).flatMap(([name, value]) => partsOf(name, value, fieldOf(fields, name), context));
  const pieces = parts.flatMap(({ name, type, content }) => {
    const filename = typeof content === 'string' ? '' : `; filename=${quoted(basename(content.typed))}`;
    const disposition = `Content-Disposition: form-data; name=${quoted(name)}${filename}\r\n`;
    return [`--${boundary}\r\n${disposition}${type ? `Content-Type: ${type}\r\n` : ''}\r\n`, content, '\r\n'];
  });
  const [type] = oneType(mediaType, 'multipart/form-data').split(';');
  return { mediaType: `${type}; boundary=${boundary}`, pieces: [...pieces, `--${boundary}--\r\n`] };
}

interface Part {
  name: string;
  type?: string | undefined;
  content: string | Upload;
}

function partsOf(name: string, value: unknown, field: BodyField, context: CallContext): Part[] {
  const { isFile, mediaType = '' } = field;
  if (isFile)
    return uploadsIn(`body.${name}`, value, context).map((file) => ({
      name,
      type: fileType(mediaType, file),
      content: file,
    }));
  const style = styleOf(field);
  if (style) return styledPairs(name, value, style, asItIs).map(([key, content]) => ({ name: key, content }));
  const items = isJsonType(mediaType) ? [value] : [value].flat().filter(isGiven);
  return items.map((item) => {
    const type = textType(mediaType, isJsonObject(item) || Array.isArray(item) ? 'application/json' : '');
    return { name, type, content: inMediaType(item, type) };
  });
}

function uploadsIn(place: string, value: unknown, context: CallContext): Upload[] {
  const realPaths = context.paths(`${place}.path`);
  return [value].flat().map((file, index) => {
    const real = realPaths[index];
    if (isJsonObject(file) && typeof file.path === 'string' && real !== undefined) return { typed: file.path, real };
    throw new ToolError(`${place} is a file. Give it as {"path": "..."}.`, 'invalid');
  });
}

function formIn(value: unknown): JsonObject {
  if (isJsonObject(value)) return value;
  throw new ToolError('body is a form. Give it as an object, with a key for each field.', 'invalid');
}

/** A document may give a range such as `image/*`, or a list, and neither can be sent. */
const oneType = (declared: string, otherwise: string): string => (ONE_MEDIA_TYPE.test(declared) ? declared : otherwise);

const fileType = (declared: string, { typed }: Upload): string => oneType(declared, mediaTypeOfFile(typed));

/** Text is always sent as UTF-8. */
const textType = (declared: string, otherwise: string): string =>
  oneType(declared, otherwise).replace(/charset=(?!"?utf-8)[^;]*/i, 'charset=utf-8');

/** As browsers write a name, but a backslash is encoded too, since some servers read it as an escape. */
const quoted = (name: string): string => `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
