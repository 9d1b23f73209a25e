import { type JsonObject, objectOf } from '../../../core/json.js';
import type { Operation } from '../operation.js';
import { UnusableError } from './errors.js';
import { acceptOf } from './media-types.js';
import { argumentNames } from './names.js';
import { declaredParameters, HTTP_TOKEN, parametersOf } from './parameters.js';
import { bodyOf } from './request-body.js';
import { inputSchemaOf } from './schema/input-schema.js';
import type { Shapes } from './schema/shapes.js';
import type { Listed, Spec } from './spec.js';
import { swaggerRequestBody } from './swagger.js';
import { shortened, textsOf } from './values.js';

const LONGEST_DESCRIPTION = 1000;
const LONGEST_PATH = 2000;

/** Throws an UnusableError if no right call could be made. */
export function describeOperation(shapes: Shapes, listed: Listed, name: string): Operation {
  const { spec } = shapes;
  const { method } = listed;
  const path = listed.path.replace(/^\/?/, '/');
  checkRoute(method, path);
  if (!listed.operation) throw new UnusableError('It is not an object.');
  const operation = spec.follow(listed.operation);
  const declared = declaredParameters(spec, listed.item, operation);
  const body = bodyOf(shapes, operation.requestBody ?? swaggerRequestBody(spec, operation, declared));
  const found = parametersOf(spec, path, declared);
  const names = argumentNames(
    found.map(({ parameter }) => parameter),
    body !== undefined,
  );
  const parameters = found.map(({ parameter }) => ({ ...parameter, argument: names.get(parameter) as string }));
  const inputs = new Map(found.map(({ parameter, input }) => [names.get(parameter) as string, input]));
  if (body) inputs.set('body', body.input);
  return {
    name,
    description: descriptionOf(operation, listed),
    method,
    path,
    parameters,
    body: body?.requestBody,
    accept: acceptOf(replyTypesOf(spec, operation)),
    inputSchema: inputSchemaOf(shapes, inputs),
  };
}

function checkRoute(method: string, path: string): void {
  if (!HTTP_TOKEN.test(method) || method === 'CONNECT') throw new UnusableError('Its method cannot be sent.');
  if (method === 'TRACE') throw new UnusableError('The reply to TRACE would show the credentials.');
  if (path.length > LONGEST_PATH) throw new UnusableError(`Its path is over the limit of ${LONGEST_PATH} characters.`);
  if (/[/\\](\.|%2e){2}([/\\?#]|$)/i.test(path.replace(/[\t\r\n]/g, '')))
    throw new UnusableError('Its path has a ".." segment, which would leave the base URL.');
}

function descriptionOf(operation: JsonObject, { method, path, item }: Listed): string {
  const own = operation.summary || operation.description ? operation : item;
  const summary = shortened(own.summary, LONGEST_DESCRIPTION / 4);
  const details = shortened(own.description, LONGEST_DESCRIPTION - summary.length);
  const lines = details.startsWith(summary) ? [details] : [summary, details];
  const text = lines.join('\n').trim() || `${method} ${path}`;
  return operation.deprecated === true ? `Deprecated. ${text}` : text;
}

function replyTypesOf(spec: Spec, operation: JsonObject): string[] {
  const replies = Object.entries(spec.followOrEmpty(operation.responses));
  const successes = replies.filter(([status]) => status.startsWith('2'));
  const types = spec.isSwagger
    ? textsOf(operation.produces ?? spec.root.produces)
    : (successes.length > 0 ? successes : replies.filter(([status]) => status === 'default')).flatMap(([, reply]) =>
        Object.keys(objectOf(spec.followOrEmpty(reply).content)),
      );
  spec.countVisits(replies.length + types.length);
  return types;
}
