// A server keeps what its client gave it unasked: the variables, and the time for a call.

import { SERVER_DEFAULTS } from '../config/settings.js';
import { entriesOf } from '../config/values.js';
import type { JsonObject } from '../core/json.js';
import { dialectOf } from './dialects/dialects.js';
import type { FoundServer } from './found.js';
import { asList, withinLimit, withoutEmptyKeys } from './translate.js';

/** The keys that `entry` needs so that this server loses nothing. A server of two clients gets the more generous. */
export function defaultsToAdd({ entry: written = {}, defaults }: FoundServer, entry: JsonObject): JsonObject {
  const callMs = Number(entry.timeoutMs ?? SERVER_DEFAULTS.timeoutMs);
  const longer = (key: 'timeoutMs' | 'startupTimeoutMs', currentMs: number): number | undefined =>
    written[key] === undefined && (defaults[key] ?? 0) > currentMs ? withinLimit(defaults[key]) : undefined;
  return withoutEmptyKeys({
    inheritEnv: entry.command === undefined ? undefined : widerInheritance(entry.inheritEnv, defaults.inheritEnv),
    timeoutMs: longer('timeoutMs', callMs),
    startupTimeoutMs: longer('startupTimeoutMs', Number(entry.startupTimeoutMs ?? 0)),
  });
}

function widerInheritance(current: unknown, wanted: true | string[] = []): unknown {
  if (current === true) return undefined;
  if (wanted === true) return true;
  const missing = wanted.filter((name) => !asList(current).includes(name));
  return missing.length > 0 ? [...asList(current), ...missing] : undefined;
}

/** The entry to add for a server. */
export function newEntryFor(server: FoundServer): JsonObject {
  const { entry = {}, blanks, client } = server;
  // toolpier refuses to start a server with an `${input:}`. Any other blank would reach it as text.
  const mustWait = blanks.some((blank) => !blank.startsWith('${input:'));
  return withoutEmptyKeys({
    ...entry,
    env: dialectOf(client).readsUnsetAsEmpty ? withUnsetAsEmpty(entry.env) : entry.env,
    ...defaultsToAdd(server, entry),
    ...(mustWait && { enabled: false }),
  });
}

/** A variable that is not set now was optional in the client, and would keep the server from starting here. */
function withUnsetAsEmpty(env: unknown): JsonObject {
  const optional = (text: string): string =>
    text.replace(/(?<!\$)\$\{((?:env:)?)([A-Z_][A-Z\d_]*)\}/g, (reference, scope: string, name: string) =>
      name in process.env ? reference : `\${${scope}${name}:-}`,
    );
  return Object.fromEntries(
    entriesOf(env).map(([key, value]) => [key, typeof value === 'string' ? optional(value) : value]),
  );
}
