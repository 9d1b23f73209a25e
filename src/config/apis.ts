// The entries of `apis`, made ready to serve.

import { isJsonObject } from '../core/json.js';
import type { ConfigProblem } from './document.js';
import { type EntryContext, filledHeaders, ownFile, splitByCaller, upstreamOAuthOf, urlOf } from './entries.js';
import { overridesOf } from './overrides.js';
import { hasAuthorization, remoteTransport } from './remote.js';
import { type ApiEntry, type CheckedConfig, isOff } from './schema.js';
import { type ApiSettings, QUERY_MARK, SERVER_DEFAULTS, type UpstreamOAuthSettings } from './settings.js';
import { isHttpUrl, URL_EXPECTED } from './values.js';
import { EntryError, fillRequired, fillValues } from './variables.js';

/** May throw an EntryError. */
export function apiSettings(name: string, entry: ApiEntry, context: EntryContext): ApiSettings {
  const spec = specOf(entry.spec ?? '', context);
  const headers = splitByCaller(entry.headers);
  const query = splitByCaller(entry.query);
  const base = baseOf(entry, filledHeaders(headers.shared));
  const hasCredentials = Object.keys({ ...entry.headers, ...entry.query }).length > 0;
  if (base.url === undefined && hasCredentials && isHttpUrl(spec))
    throw new EntryError(
      'It has credentials and a spec from a URL, so it needs "baseUrl", or a changed spec could send them elsewhere. Add the address of the API.',
    );
  const ownQuery = Object.entries(query.own ?? {}).map(([key, parts]) => [QUERY_MARK + key, parts]);
  const isForCallers = headers.own !== undefined || query.own !== undefined;
  const wantsLogin = Boolean(entry.oauth || entry.perCaller);
  // A refusal of the caller's credential must not bring the operator's login into play.
  const mayLogIn = wantsLogin || (entry.oauth === undefined && !isForCallers);
  const hasLogin = mayLogIn && !hasAuthorization({ ...base.headers, ...headers.own });
  return {
    name,
    spec,
    baseUrl: base.url,
    headers: base.headers,
    query: fillValues(query.shared),
    callerValues: isForCallers ? { ...headers.own, ...Object.fromEntries(ownQuery) } : undefined,
    oauth: hasLogin && base.url !== undefined ? oauthOf(entry) : undefined,
    wantsLogin: wantsLogin && hasLogin,
    perCaller: entry.perCaller,
    prefix: entry.prefix,
    timeoutMs: entry.timeoutMs ?? SERVER_DEFAULTS.timeoutMs,
    includeTools: entry.includeTools,
    excludeTools: entry.excludeTools,
    pin: entry.pin ?? SERVER_DEFAULTS.pin,
    ...(entry.overrides && { overrides: overridesOf(entry.overrides) }),
  };
}

/** A file decides where calls go and what they are named, so it is protected like the config. */
function specOf(written: string, context: EntryContext): string {
  const spec = fillRequired(written, 'spec').trim();
  if (!spec.includes('://')) return ownFile(written.trim(), 'spec', context);
  if (!isHttpUrl(spec)) throw new EntryError(`spec: ${URL_EXPECTED} A file is given by its path.`);
  return spec;
}

function baseOf({ baseUrl }: ApiEntry, headers: Record<string, string>) {
  if (baseUrl === undefined) return { url: undefined, headers };
  const base = remoteTransport('http', urlOf(baseUrl, 'baseUrl'), headers);
  if (/[?#]/.test(base.url)) throw new EntryError('baseUrl cannot hold "?" or "#". Put parameters under "query".');
  return base;
}

function oauthOf({ oauth }: ApiEntry): UpstreamOAuthSettings {
  const given = typeof oauth === 'object' ? oauth : {};
  if (given.tokenUrl === undefined) return upstreamOAuthOf(given);
  return {
    ...upstreamOAuthOf({ ...given, resource: given.resource ?? false }),
    tokenUrl: urlOf(given.tokenUrl, 'oauth.tokenUrl'),
    authorizationUrl: given.authorizationUrl && urlOf(given.authorizationUrl, 'oauth.authorizationUrl'),
  };
}

/** Commands, logins and the audit log know an API by its name alone. */
export function sharedNameProblems(config: CheckedConfig): ConfigProblem[] {
  const projects = Object.entries(config.projects ?? {}).map(([key, place]) => ({ place, keys: ['projects', key] }));
  return [{ place: config, keys: [] }, ...projects].flatMap(({ place, keys }) =>
    Object.entries(place.apis ?? {}).flatMap(([name, api]) => {
      const isOn = (entry: unknown): boolean => isJsonObject(entry) && !isOff(entry);
      const section = (['mcpServers', 'commands'] as const).find((other) => isOn(place[other]?.[name]));
      const message = `"${section}" has an entry of this name too. Rename one of them.`;
      return section && isOn(api) ? { path: [...keys, 'apis', name], message } : [];
    }),
  );
}
