import { withServerLists } from '../config/foreign-keys.js';
import { entriesOf } from '../config/values.js';
import { canonicalJson, isJsonObject, type JsonObject } from '../core/json.js';
import { type ClientApp, projectOf } from './client-apps.js';
import type { ConfigFile } from './files/config-file.js';
import { type Translation, translate } from './translate.js';

/** A server in a client's config. */
export interface FoundServer extends Translation {
  name: string;
  client: ClientApp;
  /** Its key path in the file. */
  keys: string[];
}

export function serversIn(file: ConfigFile, client: ClientApp): FoundServer[] {
  const project = client.files().includes(file.path) ? undefined : projectOf(file.path);
  const projects = client.id === 'claude-code' ? entriesOf(file.value.projects) : [];
  const sections = [
    { keys: [client.key], folder: project },
    ...projects.map(([folder]) => ({ keys: ['projects', folder, client.key], folder })),
  ];
  // Gemini CLI turns servers off in a list of its own.
  const served = client.id === 'gemini' ? withServerLists(file.value).mcpServers : undefined;
  return sections.flatMap(({ keys, folder }) =>
    entriesOf(file.at(keys)).map(([name, given]) => {
      const isOff = isJsonObject(served) && !(name in served) && isJsonObject(given);
      const translation = translate(isOff ? { ...given, enabled: false } : given, client, folder);
      return { name, client, keys: [...keys, name], ...translation };
    }),
  );
}

/** Whether two entries run the same server, with no variable or header that differs. */
export function isSameServer(a: JsonObject, b: JsonObject): boolean {
  const plain = (value: unknown): string => canonicalJson(value ?? null).replaceAll('${env:', '${');
  const addressOf = ({ command, args, cwd, url, serverUrl, httpUrl }: JsonObject): string =>
    plain([command, args ?? [], cwd, String(url ?? serverUrl ?? httpUrl).replace(/\/$/, '')]);
  if (addressOf(a) !== addressOf(b)) return false;
  const theirs = settingsOf(b);
  return Object.entries(settingsOf(a)).every(([key, value]) => !(key in theirs) || plain(value) === plain(theirs[key]));
}

export const settingsOf = ({ env, headers }: JsonObject): JsonObject => ({
  ...(isJsonObject(env) && env),
  ...(isJsonObject(headers) && headers),
});

/** The name under which toolpier's config has this server, even if its secrets have since become variables. */
export function configuredAs(server: FoundServer, config: ConfigFile): string | undefined {
  const entries = entriesOf(config.value.mcpServers);
  const covers = (name: string, configured: JsonObject): boolean => {
    const isItsImport = name === server.name || name.startsWith(`${server.name}-${server.client.id}`);
    const entry = isItsImport ? filledLike(server.entry, configured, server.untranslated) : server.entry;
    if (!isJsonObject(entry)) return false;
    const settings = settingsOf(configured);
    const literal = Object.fromEntries(Object.entries(settings).filter(([, value]) => !String(value).includes('${')));
    const hasAll = configured.envFile !== undefined || Object.keys(settingsOf(entry)).every((key) => key in settings);
    return hasAll && isSameServer(entry, { ...configured, env: literal, headers: undefined });
  };
  return entries.find(([name, configured]) => isJsonObject(configured) && covers(name, configured))?.[0];
}

/** This server's entry in toolpier's config, if it has one. */
export function configuredEntry(server: FoundServer, config: ConfigFile): unknown {
  const known = configuredAs(server, config);
  return known === undefined ? undefined : config.at(['mcpServers', known]);
}

/** What could not be translated, less what the user has since filled in under its `configured` entry. */
export function stillUntranslated(server: FoundServer, configured: unknown): string[] {
  if (configured === undefined) return server.untranslated;
  const holds = (entry: unknown, text: string): boolean =>
    JSON.stringify(entry).includes(JSON.stringify(text).slice(1, -1));
  return server.untranslated.filter((what) => !holds(server.entry, what) || holds(configured, what));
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
