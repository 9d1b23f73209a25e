import { type JsonObject, objectOf } from '../../../core/json.js';
import type { Parameter, Serialization } from '../operation.js';
import { UnusableError } from './errors.js';
import { LIMITS } from './limits.js';
import type { Input } from './schema/input-schema.js';
import type { Spec } from './spec.js';
import { swaggerSchemaOf, swaggerSerializationOf } from './swagger.js';
import { flagOf, listOf, shortened, textOf } from './values.js';

export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const LONGEST_NAME = 500;

/** OpenAPI says to ignore the first three. The others belong to the connection. */
const IGNORED_HEADERS =
  /^(accept|content-type|authorization|host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|accept-encoding|proxy-authorization)$/i;

/** The styles of each place, the default first. */
const STYLES: Record<Parameter['in'], readonly [Serialization['style'], ...Serialization['style'][]]> = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
  querystring: ['form'],
  header: ['simple'],
  cookie: ['form', 'cookie'],
};

export interface FoundParameter {
  readonly parameter: Omit<Parameter, 'argument'>;
  readonly input: Input;
}

/** The path's parameters, with the operation's own in place of those of the same name and place. */
export function declaredParameters(spec: Spec, item: JsonObject, operation: JsonObject): JsonObject[] {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)];
  spec.countVisits(all.length);
  if (all.length > LIMITS.parametersOfOperation)
    throw new UnusableError(`It is over the limit of ${LIMITS.parametersOfOperation} parameters.`);
  const declared = new Map<string, JsonObject>();
  for (const parameter of all.map((one) => spec.follow(one))) {
    const place = textOf(parameter.in);
    const written = typeof parameter.name === 'number' ? String(parameter.name) : textOf(parameter.name);
    const name = place === 'body' ? place : (written ?? (place === 'querystring' ? place : undefined));
    if (name === undefined || place === undefined) throw new UnusableError('A parameter lacks its "name" or its "in".');
    if (name.length > LONGEST_NAME)
      throw new UnusableError(`A parameter's name is over the limit of ${LONGEST_NAME} characters.`);
    spec.countVisits(name.length);
    declared.set(`${place} ${place === 'header' ? name.toLowerCase() : name}`, { ...parameter, name });
  }
  return [...declared.values()];
}

/** The path decides which path parameters there are, since specs forget some and keep others too long. */
export function parametersOf(spec: Spec, path: string, declared: readonly JsonObject[]): FoundParameter[] {
  const placeholders = new Set(Array.from(path.matchAll(/\{([^{}]+)\}/g), ([, name]) => name));
  const inPath = [...placeholders].map(
    (name) => declared.find((one) => one.in === 'path' && one.name === name) ?? { name, in: 'path', type: 'string' },
  );
  const others = declared.filter(
    ({ in: place, name }) =>
      !['path', 'body', 'formData'].includes(String(place)) &&
      !(place === 'header' && IGNORED_HEADERS.test(String(name))),
  );
  return [...inPath, ...others].map((one) => parameterOf(spec, one));
}

function parameterOf(spec: Spec, declared: JsonObject): FoundParameter {
  const name = String(declared.name);
  const place = String(declared.in) as Parameter['in'];
  if (!Object.hasOwn(STYLES, place))
    throw new UnusableError(
      `Its parameter "${shortened(name, 100)}" is in "${shortened(place, 100)}", which is unknown.`,
    );
  if (place === 'header' && !HTTP_TOKEN.test(name))
    throw new UnusableError(`Its parameter "${shortened(name, 100)}" is not a valid name for a header.`);
  const [mediaType, content] = Object.entries(objectOf(declared.content))[0] ?? [];
  const serialization = spec.isSwagger ? swaggerSerializationOf(declared) : serializationOf(declared, place);
  return {
    parameter: { name, in: place, ...serialization, ...(mediaType !== undefined && { mediaType }) },
    input: {
      schema: spec.follow(content).schema ?? declared.schema ?? swaggerSchemaOf(declared),
      description: textOf(declared.description),
      isRequired: place === 'path' || flagOf(declared.required) === true,
      isDeprecated: declared.deprecated === true,
    },
  };
}

export function serializationOf(declared: JsonObject, place: Parameter['in']): Serialization {
  const style = STYLES[place].find((known) => known === declared.style) ?? STYLES[place][0];
  const explodesByDefault = ['form', 'cookie', 'deepObject'].includes(style);
  return {
    style,
    explode: flagOf(declared.explode) ?? explodesByDefault,
    ...(declared.allowReserved === true && { allowReserved: true }),
  };
}
