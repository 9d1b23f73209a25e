// Under 2026-07-28 a server refuses a call whose arguments marked `x-mcp-header` are not also sent as headers.
// The SDK mirrors them only in `callTool`, which drops what it does not know from a result.
import { isJsonObject, type JsonObject } from '../../core/json.js';

interface Mirror {
  header: string;
  path: string[];
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** What gives a call's headers, if the tool asks for any. The schema is read at the first call: most tools get none. */
export function parameterHeaders(schema: JsonObject): (args: JsonObject) => Record<string, string> | undefined {
  let mirrors: Mirror[] | undefined;
  return (args) => {
    mirrors ??= mirrorsIn(schema, []);
    if (mirrors.length === 0) return undefined;
    const headers: Record<string, string> = {};
    for (const { header, path } of mirrors) {
      const value = path.reduce<unknown>((outer, key) => (isJsonObject(outer) ? outer[key] : undefined), args);
      if (['string', 'number', 'boolean'].includes(typeof value)) headers[header] = encode(String(value));
    }
    return headers;
  };
}

/** The protocol has a client leave out a tool with a mark that is malformed, repeated or not on a plain value. */
export function hasUsableHeaderMarks(schema: unknown): boolean {
  const headers = new Set(mirrorsIn(schema, []).map(({ header }) => header.toLowerCase()));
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
  if (typeof name === 'string' && HEADER_NAME.test(name) && isPlain) return [{ header: `Mcp-Param-${name}`, path }];
  if (!isJsonObject(schema.properties)) return [];
  return Object.entries(schema.properties).flatMap(([key, property]) => mirrorsIn(property, [...path, key]));
}

function encode(value: string): string {
  const isPlain = /^[\t -~]+$/.test(value) && value === value.trim() && !/^=\?base64\?.*\?=$/.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}
