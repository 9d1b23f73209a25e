// mcp-config.json and its variables. The file may come from a folder that nobody has vetted, so it can
// name no program and no root, and nothing in it is filled in from the environment.
import * as z from 'zod';
import { isJsonObject } from '../core/json.js';
import type { Logger } from '../core/logger.js';
import { didYouMean } from '../core/nearest.js';
import type { Diagnostics } from '../system/services.js';
import { callerProblemsOfRestEntry } from './callers.js';
import { type ConfigProblem, type Document, describeProblem, type KeyPath, parseDocument } from './document.js';
import { areForeignApis } from './foreign-apis.js';
import { remoteTransport } from './remote.js';
import { isReserved, type Level, refusalOf } from './reserved-keys.js';
import { configSchema } from './schema.js';
import { declareSecrets, declareVariables } from './secrets.js';
import { emptySettings, SERVER_DEFAULTS, type SearchSettings, type ServerSettings, type Settings } from './settings.js';
import { validate } from './validate.js';
import {
  entriesOf,
  HEADER_VALUE_EXPECTED,
  headerName,
  isHeaderValue,
  isHttpUrl,
  isPort,
  listOf,
  mapOf,
  PORT_EXPECTED,
  URL_EXPECTED,
} from './values.js';

export const REST_CONFIG_NAME = 'mcp-config.json';
const WARNINGS_SHOWN = 8;

const NO_STDIO = `expected "http" or "sse". ${REST_CONFIG_NAME} starts no programs: put a stdio server under "mcpServers" in toolpier's own config.`;

const portSchema = z
  .union([z.string(), z.number()])
  .transform((port) => String(port).trim().replace(/^:/, ''))
  .refine((port) => port === '' || isPort(port), `${PORT_EXPECTED} Write ":3333" or "3333".`);

const serverSchema = z
  .object({
    name: z.string().nullish(),
    url: z.string().nullish(),
    transport: z.string().nullish(),
    enabled: z.boolean().nullish(),
    prefix: z.string().nullish(),
    auth: mapOf(headerName, z.string().refine(isHeaderValue, HEADER_VALUE_EXPECTED)).nullish(),
  })
  .superRefine(({ name, url, transport, enabled }, context) => {
    if (!enabled) return;
    const report = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (!name) report('name', 'missing; expected a string.');
    if (transport === 'stdio') return report('transport', NO_STDIO);
    if (transport && !['http', 'sse'].includes(transport)) report('transport', 'expected "http" or "sse".');
    if (!isHttpUrl(url ?? '')) report('url', URL_EXPECTED);
  });

const serversSchema = listOf(serverSchema).superRefine((servers, context) => {
  const names = new Set<unknown>();
  for (const [index, { name, enabled }] of servers.entries()) {
    if (!enabled || !name) continue;
    if (names.has(name)) {
      context.addIssue({ code: 'custom', path: [index, 'name'], message: 'an earlier server has this name.' });
    }
    names.add(name);
  }
});

const googleSchema = z.object({
  enabled: z.boolean().nullish(),
  api_key: z.string().nullish(),
  search_engine_id: z.string().nullish(),
});

export const restFileSchema = z.object({
  port: portSchema.nullish(),
  google_pse: googleSchema.nullish(),
  servers: serversSchema.nullish(),
});

/** Settings from the file, if there is one, and from the variables for whatever it leaves out. */
export function restSettings(document: Document | undefined, { log, redactor }: Diagnostics): Settings {
  const file = document ? validate(restFileSchema, document, checkFileKeys(document, log)) : {};
  const defaults = emptySettings();
  const settings: Settings = {
    ...defaults,
    echo: true,
    search: googleSettings(file.google_pse ?? {}, { log, redactor }),
    servers: (file.servers ?? serversVariable(log)).filter((server) => server.enabled).map(serverSettings),
    http: { ...defaults.http, port: Number(file.port || portVariable() || defaults.http.port) },
  };
  declareSecrets(settings, redactor);
  return settings;
}

/** Tells the formats apart by their keys, since GitHub Copilot's file of `mcpServers` has this name too. */
export function isRestFormat({ value }: Document, hasItsName: boolean): boolean {
  if (!isJsonObject(value)) return hasItsName;
  const hasItsKeys = Array.isArray(value.servers) || 'google_pse' in value || 'port' in value;
  // A file of this format could always hold a `projects` or an `apis` of its own.
  const isForeign = (key: string): boolean =>
    key === 'apis' ? hasItsKeys || areForeignApis(value.apis) : hasItsKeys && key === 'projects';
  const hasOurKeys = Object.keys(value).some((key) => isOwnKey(key) && !isForeign(key));
  return hasOurKeys ? hasItsName && hasItsKeys : hasItsName || hasItsKeys;
}

const isOwnKey = (key: string): boolean => key !== '$schema' && Object.hasOwn(configSchema.shape, key);

function serverSettings({ name, url, transport, prefix, auth }: z.output<typeof serverSchema>): ServerSettings {
  return {
    name: name ?? '',
    prefix: prefix ?? undefined,
    ...SERVER_DEFAULTS,
    transport: remoteTransport(transport === 'sse' ? 'sse' : 'http-or-rest', url ?? '', auth ?? {}),
  };
}

function googleSettings(
  google: z.output<typeof googleSchema>,
  { log, redactor }: Diagnostics,
): SearchSettings | undefined {
  const apiKey = (google.api_key || process.env.GOOGLE_PSE_API_KEY)?.trim();
  const engineId = (google.search_engine_id || process.env.GOOGLE_PSE_SEARCH_ENGINE_ID)?.trim();
  // The key is a secret even while search is off.
  declareVariables({ GOOGLE_PSE_API_KEY: apiKey }, redactor);
  if (google.enabled === false) return undefined;
  if (apiKey && engineId) return { provider: 'google', apiKey, engineId };
  if (google.enabled || apiKey || engineId) {
    log.warn('web search is off: Google needs both an API key and a search engine ID.');
  }
  return undefined;
}

function portVariable(): string | undefined {
  const name = ['MCP_PORT', 'MCP_SERVER_PORT'].find((candidate) => process.env[candidate]);
  return name && validate(portSchema, { name, value: process.env[name] });
}

function serversVariable(log: Logger): z.output<typeof serversSchema> {
  const text = process.env.MCP_SERVERS?.trim();
  if (!text) return [];
  const document = parseDocument(text, 'MCP_SERVERS');
  return validate(serversSchema, document, checkKeys(document, serverObjects(document.value, []), log));
}

interface KeyedObject {
  value: unknown;
  path: KeyPath;
  known: string[];
  level: Level;
}

function checkFileKeys(document: Document, log: Logger): ConfigProblem[] {
  const { value } = document;
  if (!isJsonObject(value)) return [];
  const objects: KeyedObject[] = [
    { value, path: [], known: Object.keys(restFileSchema.shape), level: 'restConfig' },
    { value: value.google_pse, path: ['google_pse'], known: Object.keys(googleSchema.shape), level: 'entry' },
    ...serverObjects(value.servers, ['servers']),
  ];
  return checkKeys(document, objects, log);
}

function serverObjects(servers: unknown, parent: KeyPath): KeyedObject[] {
  const known = Object.keys(serverSchema.shape);
  if (!Array.isArray(servers)) return [];
  return servers.map((value, index) => ({ value, path: [...parent, index], known, level: 'entry' }));
}

/** This format ignores unknown keys. One that was clearly meant to count gets a warning, or is refused if reserved. */
function checkKeys(document: Document, objects: KeyedObject[], log: Logger): ConfigProblem[] {
  const problems: ConfigProblem[] = [];
  const warnings: ConfigProblem[] = [];
  for (const { value, path: parent, known, level } of objects) {
    if (level === 'entry') problems.push(...callerProblemsOfRestEntry(value, parent));
    for (const [key, given] of entriesOf(value)) {
      if (known.includes(key)) continue;
      const path = [...parent, key];
      const refusal = isReserved(key, level) && refusalOf(key, given, level);
      const hint = isOwnKey(key) ? " It belongs in toolpier's own config." : didYouMean(key, known);
      if (refusal) problems.push({ path, message: refusal });
      else if (hint) warnings.push({ path, message: `unknown key, ignored.${hint}` });
    }
  }
  for (const warning of warnings.slice(0, WARNINGS_SHOWN)) log.warn(describeProblem(document, warning));
  return problems;
}
