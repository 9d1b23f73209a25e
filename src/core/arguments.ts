import type { StandardSchemaV1 } from '@standard-schema/spec';
import { ToolError } from './errors.js';
import { ExactNumber, stringifyExact } from './exact-json.js';
import { isJsonObject, type JsonObject } from './json.js';
import { didYouMean } from './nearest.js';

type Issue = StandardSchemaV1.Issue;

const ISSUES_SHOWN = 10;

/** A misspelt optional argument would otherwise be dropped, and the call would do something else. */
export function unknownArguments(args: JsonObject, schema: JsonObject): Issue[] {
  if (schema.additionalProperties) return [];
  const known = Object.keys(propertiesOf(schema));
  return Object.keys(args)
    .filter((key) => !known.includes(key))
    .slice(0, ISSUES_SHOWN)
    .map((key) => ({ path: [key], message: `there is no such argument.${didYouMean(key, known)}` }));
}

/** Says what is wrong with each argument, then what the tool takes. */
export function invalidArguments(
  tool: string,
  schema: JsonObject,
  args: JsonObject,
  issues: readonly Issue[],
): ToolError {
  const lines = issues.slice(0, ISSUES_SHOWN).map((issue) => `- ${explain(issue, args)}`);
  return new ToolError(
    [`Invalid arguments for ${tool}:`, ...lines, `It takes: ${signatureOf(schema)}`].join('\n'),
    'invalid',
  );
}

/** A schema in one line: `{path: string, head?: integer}`. */
export function signatureOf(schema: JsonObject): string {
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(propertiesOf(schema)).map(
    ([name, property]) => `${name}${required.includes(name) ? '' : '?'}: ${typeOf(property)}`,
  );
  return `{${fields.join(', ')}}`;
}

function explain({ path = [], message }: Issue, args: JsonObject): string {
  const keys = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment));
  if (keys.length === 0) return message;
  const given = keys.reduce<unknown>((outer, key) => Object(outer)[key], args);
  if (given instanceof ExactNumber && message.includes('ExactNumber'))
    return `${keys.join('.')}: ${message.includes('expected number') ? 'is too large for this tool to read exactly.' : message.replace('ExactNumber', 'number')}`;
  const missing = keys.length === 1 && !Object.hasOwn(args, keys[0] ?? '');
  return `${keys.join('.')}: ${missing ? 'is required.' : message.replace(/^Invalid input: /, '')}`;
}

export function typeOf(schema: unknown): string {
  if (!isJsonObject(schema)) return 'any';
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => stringifyExact(value)).join(' | ');
  if (Array.isArray(schema.anyOf)) return schema.anyOf.map(typeOf).join(' | ');
  if (schema.type === 'array') return `${typeOf(schema.items)}[]`;
  if (isJsonObject(schema.properties)) return signatureOf(schema);
  return [schema.type ?? 'any'].flat().join(' | ');
}

function propertiesOf(schema: JsonObject): JsonObject {
  return isJsonObject(schema.properties) ? schema.properties : {};
}
