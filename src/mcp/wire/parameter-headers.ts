// Under 2026-07-28, HTTP headers repeat a request's method, its name and the arguments marked `x-mcp-header`.

import { ExactNumber } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { PROTOCOL_VERSION_META_KEY } from './protocol.js';

interface Mirror {
  header: string;
  path: string[];
  /** Whether the mark is a valid header name, and stands on a plain value. */
  isUsable: boolean;
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const BASE64_VALUE = /^=\?base64\?(.*)\?=$/;

/** The headers that repeat a request's version, method and name. A legacy request has none. */
export function standardHeaders(method: string, params: JsonObject): Record<string, string> {
  const version = isJsonObject(params._meta) && params._meta[PROTOCOL_VERSION_META_KEY];
  if (typeof version !== 'string') return {};
  const headers: Record<string, string> = { 'mcp-protocol-version': version, 'mcp-method': method };
  const name = method === 'resources/read' ? params.uri : method.startsWith('tasks/') ? params.taskId : params.name;
  if (typeof name === 'string') headers['mcp-name'] = encode(name);
  return headers;
}

/** Each marked argument that has a value, with the name of its header. */
export function markedArguments(schema: JsonObject, args: unknown): [header: string, value: unknown][] {
  return valuesOf(mirrorsIn(schema, []), args);
}

function valuesOf(mirrors: Mirror[], args: unknown): [header: string, value: unknown][] {
  const values = mirrors.map(({ header, path }): [string, unknown] => [
    header,
    path.reduce((outer, key) => (isJsonObject(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined), args),
  ]);
  return values.filter(([, value]) => value !== undefined && value !== null);
}

/** Returns what makes a call's headers, if the tool asks for any. The schema is read at the first call: most tools get none. */
export function parameterHeaders(schema: JsonObject): (args: JsonObject) => Record<string, string> | undefined {
  let mirrors: Mirror[] | undefined;
  return (args) => {
    mirrors ??= mirrorsIn(schema, []).filter(({ isUsable }) => isUsable);
    if (mirrors.length === 0) return undefined;
    const headers: Record<string, string> = {};
    for (const [header, value] of valuesOf(mirrors, args))
      if (typeof value !== 'object' || value instanceof ExactNumber)
        headers[header.toLowerCase()] = encode(String(value));
    return headers;
  };
}

/** The protocol has a client leave out a tool with a mark that is malformed, repeated or not on a plain value. */
export function hasUsableHeaderMarks(schema: unknown): boolean {
  const headers = new Set(
    mirrorsIn(schema, [])
      .filter(({ isUsable }) => isUsable)
      .map(({ header }) => header.toLowerCase()),
  );
  return headers.size === countMarks(schema);
}

function countMarks(schema: unknown): number {
  if (Array.isArray(schema)) return schema.reduce<number>((sum, item) => sum + countMarks(item), 0);
  if (!isJsonObject(schema)) return 0;
  const { 'x-mcp-header': mark, properties, default: _default, examples: _examples, ...others } = schema;
  const inner = [...Object.values(others), ...(isJsonObject(properties) ? Object.values(properties) : [])];
  return Number(mark !== undefined) + countMarks(inner);
}

function mirrorsIn(schema: unknown, path: string[]): Mirror[] {
  if (!isJsonObject(schema)) return [];
  const name = schema['x-mcp-header'];
  const isPlain = ['string', 'integer', 'boolean'].includes(String(schema.type));
  if (typeof name === 'string' && path.length > 0)
    return [{ header: `Mcp-Param-${name}`, path, isUsable: HEADER_NAME.test(name) && isPlain }];
  if (!isJsonObject(schema.properties)) return [];
  return Object.entries(schema.properties).flatMap(([key, property]) => mirrorsIn(property, [...path, key]));
}

/** Undefined if the value claims to be Base64 of UTF-8 and is not. */
export function decodeHeaderValue(given: string): string | undefined {
  const [, base64] = BASE64_VALUE.exec(given) ?? [];
  if (base64 === undefined) return given;
  const text = Buffer.from(base64, 'base64').toString();
  // Node.js skips what it cannot decode, where a proxy might read something else.
  return Buffer.from(text).toString('base64') === base64 ? text : undefined;
}

function encode(value: string): string {
  const isPlain = /^[\t -~]+$/.test(value) && value === value.trim() && !BASE64_VALUE.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}
