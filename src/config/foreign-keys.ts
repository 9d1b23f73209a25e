// A client's own config is a valid one, so keys that toolpier lacks are set aside before the schema sees them.
// A near miss of one of ours is left in, for the schema to report.

import { isJsonObject, type JsonObject } from '../core/json.js';
import type { Logger } from '../core/logger.js';
import { nearest } from '../core/nearest.js';
import { listWithRest } from '../core/wording.js';
import { type ConfigProblem, type Document, describeProblem, type KeyPath, spellPath } from './document.js';
import { areForeignApis } from './foreign-apis.js';
import { hasForeignProjects } from './foreign-projects.js';
import { areForeignOverrides } from './overrides.js';
import { isReserved, type Level, refusalOf } from './reserved-keys.js';
import { configSchema, serverSchema, upstreamOAuthSchema } from './schema.js';
import { NOTES, siftTools } from './tools-file-keys.js';

const IGNORED_KEYS_SHOWN = 8;

/** Clients' keys that only look like misspellings of ours. */
const LOOKALIKES = new Set(['timeout', 'serverName']);
/** A config with a near miss of one of these loaded before toolpier had them, so it gets only a warning. */
const LATER_KEYS = new Set([
  'callers',
  'perCaller',
  'redisKey',
  'projects',
  'inheritEnv',
  'exactScope',
  'resource',
  'parameters',
  'overrides',
  'apis',
]);
/** Gemini CLI's lists of the servers to start and to leave out, which `withServerLists` applies. */
const SERVER_LISTS = new Set(['allowMCPServers', 'excludeMCPServers']);

/** Other formats' keys that would be no use here, and what to write instead. */
const INSTEAD = new Map([
  ['servers', '"mcpServers", as an object by name'],
  ['context_servers', '"mcpServers"'],
  ['port', '"http": {"port": ...}'],
  ['google_pse', '"search": {"provider": "google", ...}'],
]);

interface Sifted {
  document: Document;
  problems: ConfigProblem[];
  ignored: KeyPath[];
  /** Values that were ignored before toolpier had their key, and that do not fit it. */
  misfits?: ConfigProblem[];
}

type SiftEntry = (entry: JsonObject, path: KeyPath) => JsonObject;

export function siftKeys(document: Document): Sifted {
  const problems: ConfigProblem[] = [];
  const ignored: KeyPath[] = [];
  const misfits: ConfigProblem[] = [];

  /** `ours` lists toolpier's keys. It is given only where the other keys may belong to a client. */
  const sift = (object: JsonObject, parent: KeyPath, level: Level, ours?: string[]): JsonObject => {
    const keeps = ([key, value]: [string, unknown]): boolean => {
      if (ours?.includes(key)) return value !== null || level === 'config';
      if (NOTES.has(key) || (level === 'config' && SERVER_LISTS.has(key))) return false;
      const path = [...parent, key];
      const instead = level === 'config' && INSTEAD.get(key);
      const message = instead ? `unknown key. Write ${instead}.` : refusalOf(key, value, level);
      if (message) problems.push({ path, message });
      if (message || isReserved(key, level)) return false;
      const firstKeys = ours?.filter((our) => !LATER_KEYS.has(our));
      if (!firstKeys || (!LOOKALIKES.has(key) && nearest(key, firstKeys))) return true;
      ignored.push(path);
      return false;
    };
    return Object.fromEntries(Object.entries(object).filter(keeps));
  };

  const withoutMisfits: SiftEntry = (entry, path) => {
    const { inheritEnv, ...others } = entry;
    if (serverSchema.shape.inheritEnv.safeParse(inheritEnv ?? undefined).success) return entry;
    const message = 'ignored. Expected true, or a list of bare names such as ["HUB_TOKEN"].';
    misfits.push({ path: [...path, 'inheritEnv'], message });
    return others;
  };

  const withoutForeignOverrides: SiftEntry = (entry, path) => {
    const { overrides, ...others } = entry;
    if (!areForeignOverrides(overrides)) return entry;
    const message = 'ignored. Expected an object by tool, such as {"create_issue": {"name": "file_bug"}}.';
    misfits.push({ path: [...path, 'overrides'], message });
    return others;
  };

  const siftServer: SiftEntry = (entry, path) => ({
    ...sift(withoutMisfits(withoutForeignOverrides(entry, path), path), path, 'entry', Object.keys(serverSchema.shape)),
    ...(isJsonObject(entry.oauth) && {
      oauth: sift(entry.oauth, [...path, 'oauth'], 'entry', Object.keys(upstreamOAuthSchema.shape)),
    }),
  });
  const siftCommand: SiftEntry = (entry, path) => ({
    ...entry,
    tools: siftTools(entry.tools, [...path, 'tools'], ignored),
  });

  const siftEntries = (config: JsonObject, parent: KeyPath, section: string, siftEntry: SiftEntry): JsonObject => {
    const entries = config[section];
    if (!isJsonObject(entries)) return config;
    const sifted = Object.entries(entries).map(([name, entry]) => [
      name,
      isJsonObject(entry) ? siftEntry(entry, [...parent, section, name]) : entry,
    ]);
    return { ...config, [section]: Object.fromEntries(sifted) };
  };

  // An API's entry is toolpier's own, so an unknown key is an error there.
  const siftApi: SiftEntry = (entry) => Object.fromEntries(Object.entries(entry).filter(([key]) => !NOTES.has(key)));

  const siftApis: SiftEntry = (holder, path) => {
    const { apis, ...others } = holder;
    const mayBeClients = [document.value, holder].some((one) => isJsonObject(one) && 'mcpServers' in one);
    if (!mayBeClients || !areForeignApis(apis)) return siftEntries(holder, path, 'apis', siftApi);
    const message = 'ignored. Expected an object by name, such as {"forge": {"spec": "forge.yaml"}}.';
    misfits.push({ path: [...path, 'apis'], message });
    return others;
  };

  const siftSections: SiftEntry = (holder, path) =>
    siftEntries(siftEntries(siftApis(holder, path), path, 'commands', siftCommand), path, 'mcpServers', siftServer);

  const siftProjects = (config: JsonObject): JsonObject => {
    if (hasForeignProjects(config, document.name)) {
      const { projects: _projects, ...others } = config;
      ignored.push(['projects']);
      return others;
    }
    // A project is toolpier's own, so an unknown key is an error there: it could be meant as a safeguard.
    return siftEntries(config, [], 'projects', (project, path) => {
      const kept = Object.entries(project).filter(([key]) => !NOTES.has(key));
      return siftSections(Object.fromEntries(kept), path);
    });
  };

  if (!isJsonObject(document.value)) return { document, problems, ignored };
  const config = siftProjects(siftSections(withServerLists(document.value), []));
  const value = sift(config, [], 'config', 'mcpServers' in config ? Object.keys(configSchema.shape) : undefined);
  return { document: { ...document, value }, problems, ignored, misfits };
}

/** A server that its user turned off in Gemini CLI's settings must not start here. */
export function withServerLists(config: JsonObject): JsonObject {
  if (!isJsonObject(config.mcpServers)) return config;
  const lists = isJsonObject(config.mcp) ? config.mcp : {};
  const setOf = (names: unknown): Set<unknown> => new Set(Array.isArray(names) ? names : []);
  const allowed = setOf(lists.allowed ?? config.allowMCPServers);
  const excluded = setOf(lists.excluded ?? config.excludeMCPServers);
  const listed = Object.entries(config.mcpServers).filter(
    ([name]) => (allowed.size === 0 || allowed.has(name)) && !excluded.has(name),
  );
  return { ...config, mcpServers: Object.fromEntries(listed) };
}

export function warnOfIgnored({ document, ignored, misfits = [] }: Omit<Sifted, 'problems'>, log: Logger): void {
  for (const misfit of misfits) log.warn(describeProblem(document, misfit));
  if (ignored.length === 0) return;
  const keys = listWithRest(ignored.map(spellPath), IGNORED_KEYS_SHOWN);
  log.warn(`${document.name}: ignoring keys that toolpier does not have: ${keys}.`);
}
