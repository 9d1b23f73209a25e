import type { StandardSchemaV1 } from '@standard-schema/spec';
import { ToolError } from './errors.js';
import { ExactNumber, stringifyExact } from './exact-json.js';
import { isJsonObject, type JsonObject } from './json.js';
import { didYouMean } from './nearest.js';
import { exactNumbersIn, isMeasure, rounded } from './numbers.js';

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

/** Many programs write 0.1 as 0.10000000000000001. What the schema took as it is, or judged by its value, stays exact. */
export function withRefusedFractionsRounded(args: JsonObject, issues: readonly Issue[]): JsonObject {
  const refused = new Set<ExactNumber>();
  for (const issue of issues) {
    if ('code' in issue && issue.code === 'custom') continue;
    for (const number of exactNumbersIn(valueAt(args, issue.path ?? []))) refused.add(number);
  }
  return refused.size === 0 ? args : rounded(args, (number) => refused.has(number) && isMeasure(number));
}

function valueAt(args: JsonObject, path: NonNullable<Issue['path']>): unknown {
  return path.reduce<unknown>((outer, step) => Object(outer)[typeof step === 'object' ? step.key : step], args);
}

/** Says what is wrong with each argument, then what the tool takes. */
export function invalidArguments(
  tool: string,
  schema: JsonObject,
  args: JsonObject,
  issues: readonly Issue[],
): ToolError {
  const lines = issues.slice(0, ISSUES_SHOWN).map((issue) => `- ${explain(issue, args)}`);
  return new InvalidArguments(tool, [...lines, `It takes: ${signatureOf(schema)}`].join('\n'));
}

export class InvalidArguments extends ToolError {
  constructor(
    tool: string,
    readonly problems: string,
  ) {
    super(`Invalid arguments for ${tool}:\n${problems}`, 'invalid');
  }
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
  const isInexact = valueAt(args, path) instanceof ExactNumber && /expected (number|int)/.test(message);
  if (isInexact) return `${keys.join('.')}: is too large for this tool to read exactly.`;
  const missing = keys.length === 1 && !Object.hasOwn(args, keys[0] ?? '');
  return `${keys.join('.')}: ${missing ? 'is required.' : message.replace(/^Invalid input: /, '').replace('received ExactNumber', 'received number')}`;
}

export function typeOf(schema: unknown): string {
  if (!isJsonObject(schema)) return 'any';
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => stringifyExact(value)).join(' | ');
  if (Array.isArray(schema.anyOf)) return schema.anyOf.map(typeOf).join(' | ');
  if (schema.type === 'array')
    return isUnion(schema.items) ? `(${typeOf(schema.items)})[]` : `${typeOf(schema.items)}[]`;
  if (isJsonObject(schema.properties)) return signatureOf(schema);
  return [schema.type ?? 'any'].flat().join(' | ');
}

function isUnion(schema: unknown): boolean {
  if (!isJsonObject(schema)) return false;
  return [schema.enum, schema.anyOf, schema.type].some((choices) => Array.isArray(choices) && choices.length > 1);
}

function propertiesOf(schema: JsonObject): JsonObject {
  return isJsonObject(schema.properties) ? schema.properties : {};
}
