import type { ApiDescription, Operation } from '../operation.js';
import { shortened } from './values.js';

/** Every call goes to the base URL, where an operation of another server would fail or do something else. */
export function servedAt(baseUrl: string | undefined, description: ApiDescription): ApiDescription {
  const isBase = (server: string): boolean =>
    baseUrl !== undefined &&
    URL.canParse(server, baseUrl) &&
    withoutLastSlash(new URL(server, baseUrl).href) === withoutLastSlash(new URL(baseUrl).href);
  const isServed = ({ ownServers }: Operation): boolean => ownServers?.some(isBase) ?? true;
  const elsewhere = description.operations
    .filter((operation) => !isServed(operation))
    .map(({ method, path, ownServers = [] }) => ({
      operation: `${method} ${path}`,
      reason: `It has a server of its own. To use it, add the spec again with "baseUrl" set to ${shortened(ownServers[0], 200)}.`,
    }));
  return {
    ...description,
    operations: description.operations.filter(isServed),
    leftOut: [...description.leftOut, ...elsewhere],
  };
}

export const withoutLastSlash = (url: string): string => url.replace(/\/$/, '');
