// A credential for each caller: the callers' variables, and the places where one can be used.

import { LOCAL_CALLER } from '../core/caller.js';
import { isJsonObject } from '../core/json.js';
import type { Diagnostics } from '../system/services.js';
import { type ConfigProblem, type KeyPath, spellPath } from './document.js';
import { hasAuthorization } from './remote.js';
import { type ApiEntry, type CheckedConfig, isOff, type ServerEntry } from './schema.js';
import { declareStoredSecret } from './secrets.js';
import type { CallerSettings, Settings } from './settings.js';
import { EntryError, fillValues, hasCallerDefault, namesCaller } from './variables.js';

const MISPLACED =
  '${caller:NAME} cannot be enforced here. It works only in the "headers" of a remote server or an API, in the "query" of an API, and in the "env" of a server that toolpier starts.';
const NO_DEFAULT =
  '${caller:NAME} can neither have a default nor be part of another reference, since a caller with no credential must not get another.';

/** A variable that cannot be filled in locks only its caller out, and only of the entries that need it. */
export function callerSettings(
  { clients = {}, callers = {} }: CheckedConfig,
  diagnostics: Diagnostics,
): Settings['callers'] {
  const all = new Map<string, CallerSettings>();
  for (const [section, entries] of [
    ['callers', callers],
    ['clients', clients],
  ] as const) {
    for (const [name, entry] of Object.entries(entries)) {
      const isClient = Object.hasOwn(clients, name);
      if (!isClient && name !== LOCAL_CALLER && !name.startsWith('oauth:'))
        diagnostics.log.warn(
          `${spellPath([section, name])} names no caller. Write "local", a client's name, or "oauth:" and a token's subject.`,
        );
      const own = filledVariables([section, name, 'variables'], entry.variables ?? {}, diagnostics);
      all.set(name, { isClient, variables: new Map([...(all.get(name)?.variables ?? []), ...own]) });
    }
  }
  return all;
}

function filledVariables(path: KeyPath, written: Record<string, string>, { log, redactor }: Diagnostics) {
  return Object.entries(written).flatMap(([name, text]): [string, string][] => {
    try {
      const value = fillValues({ text }).text ?? '';
      if (value.trim() === '') throw new EntryError('It is empty.');
      // The label of a secret may be shown to any caller, so it does not say whose this is.
      declareStoredSecret(`caller:${name}`, value, redactor);
      declareStoredSecret(`caller:${name}`, value.replace(/^(Bearer|Basic|token) +/i, ''), redactor);
      return [[name, value]];
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      log.warn(`${spellPath([...path, name])} has no value: ${error.message}`);
      return [];
    }
  });
}

/** Each place where the config asks for a caller's own credential, and would not get it. */
export function callerProblems(value: unknown, path: KeyPath = []): ConfigProblem[] {
  if (typeof value === 'string') return namesCaller(value) ? [{ path, message: MISPLACED }] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => callerProblems(item, [...path, index]));
  if (!isJsonObject(value)) return [];
  const section = path.length === 2 || (path.length === 4 && path[0] === 'projects') ? path.at(-2) : undefined;
  if ((section === 'mcpServers' || section === 'commands' || section === 'apis') && isOff(value)) return [];
  if (section === 'apis') return entryProblems(value, ['headers', 'query'], path);
  if (section === 'mcpServers') return entryProblems(value, [value.command === undefined ? 'headers' : 'env'], path);
  return Object.entries(value).flatMap(([key, item]) => callerProblems(item, [...path, key]));
}

/** What `perCaller` needs of the rest of the config. */
export function loginProblems(config: CheckedConfig): ConfigProblem[] {
  const places = [config, ...Object.values(config.projects ?? {})];
  const entries = places.flatMap(({ mcpServers = {}, apis = {} }) => [
    ...Object.entries(mcpServers),
    ...Object.entries(apis),
  ]);
  const [name] = entries.find(([, entry]) => entry.perCaller && !isOff(entry)) ?? [];
  const problems: ConfigProblem[] = [];
  if (name !== undefined && config.redis && !config.redisKey) {
    const message = `needs "redisKey" beside it, to encrypt the callers' tokens for "${name}". Add "redisKey": "\${REDIS_KEY}", and make a key with "openssl rand -base64 32".`;
    problems.push({ path: ['redis'], message });
  }
  if (name !== undefined && config.clients?.[LOCAL_CALLER]) {
    const message = `would share its login to "${name}" with whoever calls on stdio. Give the client another name.`;
    problems.push({ path: ['clients', LOCAL_CALLER], message });
  }
  return problems;
}

/** The REST dialect's config knows no callers, and would send the same credential for all. */
export function callerProblemsOfRestEntry(entry: unknown, path: KeyPath): ConfigProblem[] {
  const message = 'cannot be enforced here. It works only under "mcpServers" in toolpier\'s own config.';
  const isPerCaller = isJsonObject(entry) && entry.perCaller === true;
  return [...callerProblems(entry, path), ...(isPerCaller ? [{ path: [...path, 'perCaller'], message }] : [])];
}

type EntryWithLogin = ServerEntry & Pick<ApiEntry, 'baseUrl' | 'query'>;

/** `keys` are those whose values may name a caller. */
function entryProblems(entry: EntryWithLogin, keys: ('headers' | 'env' | 'query')[], path: KeyPath): ConfigProblem[] {
  const own = keys
    .flatMap((key) => Object.entries(entry[key] ?? {}).map(([name, text]) => ({ key, name, text: String(text) })))
    .filter(({ text }) => namesCaller(text));
  const loginProblem = entry.perCaller ? whyNoLogin(entry) : undefined;
  const sharesLogin =
    own.length > 0 &&
    !entry.perCaller &&
    entry.oauth &&
    (entry.oauth === true || entry.oauth.grant !== 'client_credentials');
  return [
    ...Object.entries(entry).flatMap(([other, item]) =>
      keys.some((key) => key === other) ? [] : callerProblems(item, [...path, other]),
    ),
    ...own.flatMap(({ key, name, text }) =>
      hasCallerDefault(text) ? { path: [...path, key, name], message: NO_DEFAULT } : [],
    ),
    ...(loginProblem ? [{ path: [...path, 'perCaller'], message: `cannot be enforced: ${loginProblem}` }] : []),
    ...(sharesLogin
      ? [
          {
            path: [...path, 'oauth'],
            message:
              'with ${caller:NAME}, no caller gets the operator\'s login. Add "perCaller": true, or remove "oauth".',
          },
        ]
      : []),
  ];
}

function whyNoLogin(entry: EntryWithLogin): string | undefined {
  const { command, type, oauth, headers = {}, url, serverUrl, httpUrl, baseUrl } = entry;
  if (command !== undefined) return 'a program has no OAuth login. Use ${caller:NAME} in its "env".';
  if (type === 'rest') return 'a REST server has no OAuth login. Use ${caller:NAME} in its "headers".';
  if (oauth === false) return '"oauth" is false. Remove one of the two.';
  if (typeof oauth === 'object' && oauth.grant === 'client_credentials')
    return 'client_credentials is one login for all callers. Remove one of the two.';
  if (hasAuthorization(headers) || /^[^/]*\/\/[^/?#]*@/.test(url ?? serverUrl ?? httpUrl ?? baseUrl ?? ''))
    return "an Authorization header, or a password in the URL, would take the place of each caller's login. Remove one of the two.";
  return undefined;
}
