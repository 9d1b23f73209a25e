// Finds a client's server in toolpier's config.

import { dirname } from 'node:path';
import { entriesOf } from '../config/values.js';
import { escaped } from '../config/variables.js';
import { canonicalJson, isJsonObject, type JsonObject, objectOf } from '../core/json.js';
import { absolutePath } from '../system/paths/folders.js';
import { hasAddress } from './dialects/dialect.js';
import type { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import { comesFrom, fingerprintOf, type ImportedEntry, inOneSpelling } from './import-record.js';
import { asList } from './translate.js';

export interface ConfiguredServer {
  name: string;
  keys: string[];
  entry: JsonObject;
  /** Set if `import` wrote the entry. */
  imported?: ImportedEntry | undefined;
}

/** The key path of a scope's servers. A project keeps the spelling that the config has for its folder. */
export function scopeKeys(config: ConfigFile, project: string | undefined): string[] {
  if (project === undefined) return ['mcpServers'];
  const folders = entriesOf(config.value.projects).map(([folder]) => folder);
  const written = folders.find((folder) => absolutePath(folder, dirname(config.path)) === project);
  return ['projects', written ?? escaped(project, false), 'mcpServers'];
}

export function serversOfScope(config: ConfigFile, project: string | undefined): ConfiguredServer[] {
  const scope = scopeKeys(config, project);
  return entriesOf(config.at(scope)).flatMap(([name, entry]) =>
    isJsonObject(entry) && hasAddress(entry) ? [{ name, keys: [...scope, name], entry }] : [],
  );
}

export function findConfigured(
  server: FoundServer,
  config: ConfigFile,
  record: readonly ImportedEntry[],
): ConfiguredServer | undefined {
  if (!server.entry) return undefined;
  const withOrigin = (project: string | undefined): ConfiguredServer[] =>
    serversOfScope(config, project).map((configured) => ({
      ...configured,
      imported: record.find(({ keys }) => canonicalJson(keys) === canonicalJson(configured.keys)),
    }));
  const candidates = [...withOrigin(server.project), ...(server.project === undefined ? [] : withOrigin(undefined))];
  const fingerprint = fingerprintOf(server);
  const alike = candidates.filter(({ imported }) => imported?.fingerprint === fingerprint);
  // What keeps a server in its client is no part of its fingerprint.
  const isMergeable = ({ imported }: ConfiguredServer): boolean =>
    server.obstacles.length === 0 && imported?.offIn.join() === server.offIn.join();
  return (
    alike.find(({ imported }) => imported && comesFrom(imported, server)) ??
    alike.find(isMergeable) ??
    candidates.find((candidate) => !candidate.imported && covers(candidate, server))
  );
}

/** Whether an entry that `import` has no record of runs this server, with none of its settings lost. */
function covers({ name, entry: configured }: ConfiguredServer, server: FoundServer): boolean {
  const isNamesake = name === server.name || name.startsWith(`${server.name}-${server.client.id}`);
  const filled = isNamesake ? filledLike(server.entry, configured, server.blanks) : server.entry;
  if (!isJsonObject(filled) || !hasSameAddress(filled, configured)) return false;
  const same = (key: string): boolean => inOneSpelling(filled[key]) === inOneSpelling(configured[key]);
  const hasSameValues = (key: string): boolean => haveSameValues(filled[key], configured[key], isNamesake);
  const isKept = (key: string): boolean => filled[key] === undefined || same(key);
  const inherited = configured.inheritEnv === true ? filled.inheritEnv : configured.inheritEnv;
  return (
    same('envFile') &&
    hasSameValues('headers') &&
    // An earlier version wrote Codex's `env_vars` as references under `env`.
    haveSameValues(
      withReferences(filled.env, filled.inheritEnv),
      withReferences(configured.env, filled.inheritEnv),
      isNamesake,
    ) &&
    asList(filled.inheritEnv).every(
      (name) => asList(inherited).includes(name) || `${name}` in objectOf(configured.env),
    ) &&
    (filled.oauth === undefined || (filled.oauth === false ? same('oauth') : hasSameValues('oauth'))) &&
    ['timeoutMs', 'startupTimeoutMs'].every(isKept) &&
    limitsToolsLike(configured, filled)
  );
}

const withReferences = (env: unknown, names: unknown): JsonObject => ({
  ...Object.fromEntries(asList(names).map((name) => [name, `\${${name}}`])),
  ...objectOf(env),
});

export function hasSameAddress(a: JsonObject, b: JsonObject): boolean {
  const addressOf = ({ command, args, cwd, url, serverUrl, httpUrl }: JsonObject): string =>
    inOneSpelling([command, args ?? [], cwd, String(url ?? serverUrl ?? httpUrl).replace(/\/$/, '')]);
  return addressOf(a) === addressOf(b);
}

/** Under the server's own name, the user may have put a reference in the place of a literal secret. */
function haveSameValues(given: unknown, configured: unknown, isNamesake: boolean): boolean {
  const [ours, theirs] = [objectOf(configured), objectOf(given)];
  const isReference = (value: unknown): boolean => String(value).includes('${');
  return Object.keys({ ...ours, ...theirs }).every((key) => {
    if (inOneSpelling(ours[key]) === inOneSpelling(theirs[key])) return true;
    return isNamesake && key in theirs && isReference(ours[key]) && !isReference(theirs[key]);
  });
}

function limitsToolsLike(configured: JsonObject, given: JsonObject): boolean {
  const excluded = [...asList(configured.excludeTools), ...asList(configured.disabledTools)];
  if (!asList(given.excludeTools).every((tool) => excluded.includes(tool))) return false;
  if (given.includeTools === undefined) return true;
  const included = configured.includeTools ?? configured.enabledTools;
  return included !== undefined && asList(included).every((tool) => asList(given.includeTools).includes(tool));
}

/** The server's blanks that the user has not yet filled in under its `configured` entry. */
export function unfilledBlanks({ blanks }: FoundServer, configured: JsonObject): string[] {
  return blanks.filter((blank) => JSON.stringify(configured).includes(JSON.stringify(blank).slice(1, -1)));
}

/** `value`, where each text with a blank such as `${input:key}` is replaced by the text of `model` that fills it. */
function filledLike(value: unknown, model: unknown, blanks: readonly string[]): unknown {
  if (Array.isArray(value) && Array.isArray(model)) return value.map((item, at) => filledLike(item, model[at], blanks));
  if (isJsonObject(value) && isJsonObject(model))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filledLike(item, model[key], blanks)]));
  if (typeof value !== 'string' || typeof model !== 'string') return value;
  const around = blanks.reduce((parts, blank) => parts.flatMap((part) => part.split(blank)), [value]);
  return around.length > 1 && around.every((part) => model.includes(part)) ? model : value;
}
