import { isJsonObject, type JsonObject, objectOf } from '../../../core/json.js';
import type { ApiDescription, Operation } from '../operation.js';
import { credentialsOf } from './credentials.js';
import { describeOperation } from './describe-operation.js';
import { SpecError, UnusableError } from './errors.js';
import { LIMITS, withCommas } from './limits.js';
import { toolNames } from './names.js';
import { Shapes } from './schema/shapes.js';
import { ownServersIn, serverUrlOf } from './servers.js';
import type { Listed, Spec } from './spec.js';
import { shortened } from './values.js';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

/** Makes an operation of everything in the spec that can be used, and names the rest. */
export function describe(spec: Spec, location: URL): ApiDescription {
  const leftOut: { operation: string; reason: string }[] = [];
  const attempt = (operation: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof UnusableError)) throw error;
      leftOut.push({ operation: shortened(operation, 200), reason: error.message });
    }
  };

  const listed: Listed[] = [];
  for (const [path, item] of Object.entries(spec.followOrEmpty(spec.root.paths))) {
    if (!path.startsWith('x-')) attempt(`* ${path}`, () => listOperations(path, spec.follow(item), listed));
    if (listed.length > LIMITS.operations)
      throw new SpecError(
        `${spec.label} is over the limit of ${withCommas(LIMITS.operations)} operations. Use a smaller spec.`,
      );
  }

  const ownServersOf = ownServersIn(spec, listed);
  const shapes = new Shapes(spec);
  const operations: Operation[] = [];
  for (const [one, name] of toolNames(listed)) {
    attempt(`${one.method} ${one.path}`, () => {
      operations.push({ ...describeOperation(shapes, one, name), ownServers: ownServersOf(one) });
    });
  }
  const info = spec.followOrEmpty(spec.root.info);
  return {
    title: shortened(info.title, 100),
    summary: shortened(info.summary, 300) || shortened(info.description, 300),
    serverUrl: serverUrlOf(spec, listed, location),
    credentials: credentialsOf(spec, listed),
    operations,
    leftOut,
  };
}

function listOperations(path: string, item: JsonObject, listed: Listed[]): void {
  const usual = Object.entries(item).filter(([key]) => METHODS.includes(key.toLowerCase()));
  const byMethod = new Map(
    [...usual, ...Object.entries(objectOf(item.additionalOperations))].map(([key, value]) => [
      key.toUpperCase(),
      value,
    ]),
  );
  for (const [method, operation] of byMethod) {
    listed.push({ method, path, item, operation: isJsonObject(operation) ? operation : undefined });
  }
}
