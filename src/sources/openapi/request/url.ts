import { typeOf } from '../../../core/arguments.js';
import { ToolError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Operation, Parameter } from '../operation.js';
import { hasType, schemaOfArgument } from './argument-schema.js';
import { encodedForm, queryEncoderOf } from './form.js';
import {
  argumentOf,
  asItIs,
  inMediaType,
  isGiven,
  keeping,
  percentEncoded,
  refuseTakenNames,
  styledPairs,
  styledText,
} from './styles.js';

const MAX_URL_CHARS = 65_536;
const PLACEHOLDER = /\{([^{}]+)\}/g;
/** Also between encoded slashes, which many servers and proxies decode before they route, and before a `;`. */
const DOT_SEGMENT = /(^|\/|\\|%2f|%5c)(\.|%2e){1,2}($|[/\\;]|%2f|%5c|%3b|%00)/i;
const ONLY_SLASHES = /^[/\\]*$/;
const keepingReserved = keeping(":@!$&'()*+,;=");

export function urlOf(operation: Operation, args: JsonObject, baseUrl: URL): URL {
  // Some documents tell the operations of one path apart by a query or a fragment.
  const [template = ''] = operation.path.split('#');
  const filled = template.replace(PLACEHOLDER, (_, name: string) => pathValue(name, operation, args));
  const [path = '', ...ownQuery] = filled.split('?');
  if (DOT_SEGMENT.test(path)) {
    const problem = `An argument would put "." or ".." in the path ${operation.path}, which could lead elsewhere`;
    throw new ToolError(`${problem}. Give the name without them.`, 'invalid');
  }
  const given = [...ownQuery, ...operation.parameters.flatMap((parameter) => queryOf(parameter, operation, args))];
  const query = withBaseQuery(given, baseUrl);
  const basePath = baseUrl.pathname.replace(/\/$/, '');
  const href = `${baseUrl.origin}${basePath}/${path.replace(/^\//, '')}${query && `?${query}`}`;
  if (href.length <= MAX_URL_CHARS) return new URL(href);
  const problem = `The request's address would have ${href.length} characters, and the limit is ${MAX_URL_CHARS}`;
  throw new ToolError(`${problem}. Send fewer or shorter values.`, 'invalid');
}

/** Joins encoded `name=value` pairs. Those of the base URL come first, and replace any of the same name. */
export function withBaseQuery(pairs: readonly string[], baseUrl: URL): string {
  if (baseUrl.search === '') return pairs.join('&');
  const isConfigured = (pair: string) =>
    [...new URLSearchParams(pair).keys()].some((name) => baseUrl.searchParams.has(name));
  return [baseUrl.search.slice(1), ...pairs.filter((pair) => !isConfigured(pair))].join('&');
}

export const pairsIn = (query: string): string[] => query.replace(/^\?/, '').split('&').filter(Boolean);

function pathValue(name: string, { parameters, path }: Operation, args: JsonObject): string {
  const parameter = parameters.find((candidate) => candidate.in === 'path' && candidate.name === name);
  if (!parameter) throw new ToolError(`The API's document has no parameter for {${name}} in ${path}. Add it there.`);
  const value = argumentOf(args, parameter.argument);
  const bare = isGiven(value) ? styledText(name, value, { style: 'simple', explode: false }, asItIs) : '';
  if (ONLY_SLASHES.test(bare)) {
    throw new ToolError(`${parameter.argument} is part of the path, so it cannot be empty. Give a value.`, 'invalid');
  }
  return styledText(name, value, parameter, parameter.allowReserved ? keepingReserved : percentEncoded);
}

function queryOf(parameter: Parameter, operation: Operation, args: JsonObject): string[] {
  const value = argumentOf(args, parameter.argument);
  if (!isGiven(value)) return [];
  if (parameter.in === 'querystring') return wholeQueryOf(value, parameter);
  if (parameter.in !== 'query') return [];
  const pairs = styledPairs(parameter.name, value, parameter, queryEncoderOf(parameter), percentEncoded);
  if (isJsonObject(value)) {
    const schema = schemaOfArgument(operation, parameter);
    // Its keys would become parameters that the document does not have.
    if (schema.type !== undefined && !hasType(schema, 'object'))
      throw new ToolError(`${parameter.argument} cannot be an object. Give it as ${typeOf(schema)}.`, 'invalid');
    const others = operation.parameters.filter((other) => other.in === 'query' && other !== parameter);
    const taken = others.map(({ name }) => percentEncoded(name));
    refuseTakenNames(parameter.argument, pairs, taken);
  }
  return pairs.map((pair) => pair.join('='));
}

function wholeQueryOf(value: unknown, { mediaType = 'application/x-www-form-urlencoded' }: Parameter): string[] {
  if (!/x-www-form-urlencoded/i.test(mediaType)) return [percentEncoded(inMediaType(value, mediaType))];
  return pairsIn(isJsonObject(value) ? encodedForm(value) : keeping('&=+')(inMediaType(value, mediaType)));
}
