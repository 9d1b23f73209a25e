// toolpier's own config, and so also a client's, read into settings.

import { UsageError } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import type { Diagnostics } from '../system/services.js';
import { apiSettings, sharedNameProblems } from './apis.js';
import { callerProblems, callerSettings, loginProblems } from './callers.js';
import { type Document, type KeyPath, problemsError } from './document.js';
import {
  commandSettings,
  type EntryContext,
  folderOf,
  rootOf,
  searchSettings,
  serverSettings,
  upstreamOAuthOf,
  urlOf,
} from './entries.js';
import { siftKeys, warnOfIgnored } from './foreign-keys.js';
import { ownCredentialVariables } from './inherited-variables.js';
import { policySettings } from './policy.js';
import { projectSettings } from './project-entries.js';
import { remoteTransport } from './remote.js';
import { type CheckedConfig, configSchema, isOff } from './schema.js';
import { declareSecrets, declareVariables } from './secrets.js';
import { emptySettings, type HttpSettings, type Settings, type TracingSettings } from './settings.js';
import { StoredSecrets } from './stored-secrets.js';
import { toolsOf } from './tools-in-file.js';
import { ProblemList, validate } from './validate.js';
import { isHttpUrl, isPort, PORT_EXPECTED } from './values.js';
import {
  EntryError,
  environmentValue,
  fill,
  fillRequired,
  fillValues,
  variablesIn,
  withSecretStores,
} from './variables.js';

export function ownSettings(document: Document, base: string, diagnostics: Diagnostics): Settings {
  // Each project has stores of its own, so that the keychain is asked for no other project's secrets.
  const outsideProjects = isJsonObject(document.value) && { ...document.value, projects: undefined };
  const secrets = new StoredSecrets(outsideProjects, base, diagnostics.redactor);
  return withSecretStores(secrets, () => {
    const settings = settingsIn(document, base, diagnostics);
    const secretFiles = [...new Set([...secrets.files(), ...settings.secretFiles])];
    return { ...settings, secretFiles, ownFiles: [...new Set([...settings.ownFiles, ...secretFiles])] };
  });
}

function settingsIn(document: Document, base: string, { log, redactor }: Diagnostics): Settings {
  const sifted = siftKeys(document);
  const config = validate(configSchema, sifted.document, sifted.problems);
  const misplaced = [...callerProblems(config), ...loginProblems(config), ...sharedNameProblems(config)];
  if (misplaced.length > 0) throw problemsError(document, misplaced);
  // Variables come first, so that a secret is known by its variable's name and is hidden in the errors below.
  for (const name of variablesIn(config)) declareVariables({ [name]: environmentValue(name) }, redactor);
  const { roots, git, files, search, tracing, commands = {}, mcpServers = {}, apis = {} } = config;
  const context: EntryContext = { base, ownFiles: [], withheld: ownCredentialVariables(config), log };
  const defaults = emptySettings();
  const unusable: Settings['unusable'] = [];
  const errors: string[] = [];

  /** Returns undefined, and records why, if the entry cannot be used. */
  const usable = <Value>(name: string, read: () => Value): Value | undefined => {
    try {
      return read();
    } catch (error) {
      if (error instanceof EntryError) unusable.push({ name, problem: error.message });
      else if (error instanceof UsageError) errors.push(error.message);
      else throw error;
      return undefined;
    }
  };
  const usableItems = <Item, Value>(key: string, items: Item[] | undefined, read: (item: Item) => Value): Value[] =>
    (items ?? []).flatMap((item, index) => usable(`${key}[${index}]`, () => read(item)) ?? []);
  const entries = [...Object.entries(commands), ...Object.entries(mcpServers), ...Object.entries(apis)];
  const trusted = typeof git === 'object' ? git.trusted : [];
  const unprotect = typeof files === 'object' ? files.unprotect : [];

  const settings: Settings = {
    ...defaults,
    ...usable('policy', () => policySettings(config, document, context)),
    callers: callerSettings(config, { log, redactor }),
    roots: usableItems('roots', roots, (root) => rootOf(root, base)),
    git: git !== false && { trusted: usableItems('git.trusted', trusted, (path) => folderOf(path, base)) },
    files: files !== false && { unprotect: usableItems('files.unprotect', unprotect, fill) },
    echo: config.echo ?? defaults.echo,
    search: search && usable('search', () => searchSettings(search)),
    commands: Object.entries(commands)
      .filter(([, entry]) => !isOff(entry))
      .flatMap(
        ([name, entry]) => usable(name, () => commandSettings(name, entry, toolsOf(entry, context), context)) ?? [],
      ),
    servers: Object.entries(mcpServers)
      .filter(([, entry]) => !isOff(entry))
      .flatMap(([name, entry]) => usable(name, () => serverSettings(name, entry, context)) ?? []),
    apis: Object.entries(apis)
      .filter(([, entry]) => !isOff(entry))
      .flatMap(([name, entry]) => usable(name, () => apiSettings(name, entry, context)) ?? []),
    ...usable('projects', () => projectSettings(config, document, { ...context, redactor })),
    http: usable('http', () => httpSettings(config.http, document)) ?? defaults.http,
    drainMs: config.drainMs ?? defaults.drainMs,
    logFormat: config.logFormat ?? defaults.logFormat,
    tracing: tracing && usable('tracing', () => tracingSettings(tracing)),
    maxPrograms: config.maxPrograms ?? defaults.maxPrograms,
    maxProgramsInAll: config.maxProgramsInAll,
    startupWaitMs: config.startupWaitMs ?? defaults.startupWaitMs,
    unusable,
    entryNames: {
      on: entries.flatMap(([name, entry]) => (isOff(entry) ? [] : name)),
      off: entries.flatMap(([name, entry]) => (isOff(entry) ? name : [])),
    },
    ownFiles: context.ownFiles,
  };
  declareSecrets(settings, redactor);
  if (errors.length > 0) throw new UsageError([...new Set(errors)].join('\n'));
  warnOfIgnored(sifted, log);
  return settings;
}

/** An error here stops toolpier, which would otherwise listen somewhere that nobody asked for. */
function httpSettings(given: CheckedConfig['http'], document: Document): HttpSettings {
  const defaults = emptySettings().http;
  const problems = new ProblemList(document);
  const filled = (written: string, path: KeyPath, problemWith?: (value: string) => string | false): string =>
    problems.at(['http', ...path], () => {
      const value = fillRequired(written, 'The value');
      const problem = problemWith?.(value);
      if (problem) throw new EntryError(problem);
      return value;
    }) ?? '';
  const token =
    typeof given?.console === 'object' ? filled(given.console.token, ['console', 'token'], tokenProblem) : undefined;
  const http: HttpSettings = {
    console: given?.console !== false && { token },
    drainDelayMs: given?.drainDelayMs ?? defaults.drainDelayMs,
    host: filled(given?.host ?? defaults.host, ['host']),
    port: Number(filled(String(given?.port ?? defaults.port), ['port'], (value) => !isPort(value) && PORT_EXPECTED)),
    allowedOrigins: (given?.allowedOrigins ?? []).map((origin, index) =>
      filled(origin, ['allowedOrigins', index], originProblem).replace(/\/$/, ''),
    ),
    allowedHosts: (given?.allowedHosts ?? []).map((name, index) => filled(name, ['allowedHosts', index])),
    publicUrl: given?.publicUrl && filled(given.publicUrl, ['publicUrl'], publicUrlProblem).trim().replace(/\/+$/, ''),
    signIn: given?.signIn && problems.at(['http', 'signIn'], () => upstreamOAuthOf(given.signIn ?? {})),
  };
  problems.throwIfAny();
  return http;
}

function tracingSettings({ endpoint, headers }: NonNullable<CheckedConfig['tracing']>): TracingSettings {
  const remote = remoteTransport('http', urlOf(endpoint), fillValues(headers));
  return { endpoint: remote.url, headers: remote.headers };
}

const tokenProblem = (token: string): string | false => token.length < 16 && 'expected 16 characters or more.';

function publicUrlProblem(url: string): string | false {
  const isBase = isHttpUrl(url.trim()) && !/[?#@;]|\/mcp\/?$/.test(url.trim());
  return !isBase && 'expected the address before /mcp, with no query or password, such as "https://tools.example.com".';
}

function originProblem(origin: string): string | false {
  const isOrigin = /^[a-z][\w+.-]*:\/\/[^/*@?#\s]+\/?$/i.test(origin) && URL.canParse(origin);
  return !isOrigin && 'expected an origin with no path and no wildcard, such as "http://localhost:5173".';
}
