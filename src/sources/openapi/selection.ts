// Which operations an entry serves, and which of their parameters it fills in itself.

import { type ApiSettings, QUERY_MARK } from '../../config/settings.js';
import { isJsonObject } from '../../core/json.js';
import { globList } from '../../core/name-globs.js';
import { didYouMean } from '../../core/nearest.js';
import { listWithRest } from '../../core/wording.js';
import type { ApiDescription, Operation, Parameter } from './operation.js';

const LEFT_OUT_SHOWN = 20;

export function selectedOperations({ operations }: ApiDescription, api: ApiSettings): Operation[] {
  const [included, excluded] = [globList(api.includeTools ?? ['*']), globList(api.excludeTools)];
  const isConfigured = configuredIn(api);
  return operations
    .filter(({ name }) => included([name]) !== undefined && excluded([name]) === undefined)
    .map((operation) => without(operation.parameters.filter(isConfigured), operation));
}

/** Those that cannot be served, and those that the entry does not select. */
export function unservedOperations(
  { operations, leftOut }: ApiDescription,
  selected: readonly Operation[],
): ApiDescription['leftOut'] {
  const served = new Set(selected.map(({ name }) => name));
  const reason = 'The entry\'s "includeTools" or "excludeTools" leaves it out.';
  return [
    ...leftOut,
    ...operations.filter(({ name }) => !served.has(name)).map(({ name }) => ({ operation: name, reason })),
  ];
}

/** What `check` and `add` say of the operations that are not served. */
export function selectionNotes({ operations, leftOut }: ApiDescription, api: ApiSettings): string[] {
  const names = operations.map(({ name }) => name);
  const idleGlobs = (['includeTools', 'excludeTools'] as const).flatMap((key) =>
    (api[key] ?? [])
      .filter((glob) => globList([glob])(names) === undefined)
      .map((glob) => `${JSON.stringify(glob)} in "${key}" matches no operation.${hintFor(glob, names, api)}`),
  );
  if (leftOut.length === 0) return idleGlobs;
  const reasons = leftOut.map(({ operation, reason }) => `${operation} (${reason.replace(/\.$/, '')})`);
  const count = leftOut.length === 1 ? '1 operation is' : `${leftOut.length} operations are`;
  return [`${count} left out: ${listWithRest(reasons, LEFT_OUT_SHOWN)}.`, ...idleGlobs];
}

function hintFor(glob: string, names: string[], { name, prefix = `${name}_` }: ApiSettings): string {
  return prefix && glob.startsWith(prefix) ? ` Leave out the prefix "${prefix}".` : didYouMean(glob, names);
}

function configuredIn({ headers, query, callerValues = {} }: ApiSettings): (parameter: Parameter) => boolean {
  const values = [...Object.entries(headers), ...Object.entries(callerValues)];
  const headerNames = new Set(values.map(([name]) => name.toLowerCase()));
  const cookies = values
    .filter(([name]) => name.toLowerCase() === 'cookie')
    .flatMap(([, value]) => [value].flat().filter((part) => typeof part === 'string'))
    .flatMap((text) => [...text.matchAll(/([^=;\s]+)=/g)].map(([, name]) => name));
  return ({ name, in: place }) => {
    if (place === 'header') return headerNames.has(name.toLowerCase());
    if (place === 'query') return Object.hasOwn(query, name) || Object.hasOwn(callerValues, QUERY_MARK + name);
    return place === 'cookie' && cookies.includes(name);
  };
}

/** A configured value wins, so a model is not asked for one. */
function without(configured: readonly Parameter[], operation: Operation): Operation {
  if (configured.length === 0) return operation;
  const stays = (name: unknown): boolean => !configured.some(({ argument }) => argument === name);
  const { properties, required } = operation.inputSchema;
  const kept = Object.entries(isJsonObject(properties) ? properties : {}).filter(([name]) => stays(name));
  return {
    ...operation,
    parameters: operation.parameters.filter((parameter) => !configured.includes(parameter)),
    inputSchema: {
      ...operation.inputSchema,
      properties: Object.fromEntries(kept),
      ...(Array.isArray(required) && { required: required.filter(stays) }),
    },
  };
}
