// toolpier's own config, and so also a client's, read into settings.

import { UsageError } from '../core/errors.js';
import { addSecret } from '../system/redactor.js';
import type { Diagnostics } from '../system/services.js';
import { controlSettings } from './control.js';
import { type Document, type Fault, faultsError, type KeyPath, readDocument } from './document.js';
import { commandSettings, type Origin, ownFile, pathOf, searchSettings, serverSettings, urlOf } from './entries.js';
import { siftKeys, warnOfIgnored } from './foreign-keys.js';
import { remoteTransport } from './remote.js';
import { type CheckedConfig, type CommandEntry, configSchema, isOff } from './schema.js';
import type { RootSettings, TracingSettings } from './settings.js';
import { emptySettings, type HttpSettings, type Settings, WORKSPACE_FOLDER } from './settings.js';
import { type CommandTool, toolsFileSchema } from './tools-file.js';
import { siftToolsFile } from './tools-file-keys.js';
import { validate } from './validate.js';
import { isPort, PORT_EXPECTED } from './values.js';
import { EntryProblem, fill, fillRequired, fillValues } from './variables.js';

export function ownSettings(document: Document, base: string): Settings {
  const sifted = siftKeys(document);
  const config = validate(configSchema, sifted.document, sifted.faults);
  const { roots = [], git, files, search, tracing, commands = {}, mcpServers = {} } = config;
  const origin: Origin = { base, ownFiles: [] };
  const unusable: Settings['unusable'] = [];
  const errors: string[] = [];

  /** Gives the one value, or none if the entry is at fault. */
  const usable = <Value>(name: string, make: () => Value): Value[] => {
    try {
      return [make()];
    } catch (error) {
      if (error instanceof EntryProblem) unusable.push({ name, problem: error.message });
      else if (error instanceof UsageError) errors.push(error.message);
      else throw error;
      return [];
    }
  };
  const each = <Item, Value>(key: string, items: Item[] | undefined, make: (item: Item) => Value): Value[] =>
    (items ?? []).flatMap((item, index) => usable(`${key}[${index}]`, () => make(item)));
  const folderOf = (path: string): string =>
    path.replace(/\/\.?$/, '') === WORKSPACE_FOLDER ? WORKSPACE_FOLDER : pathOf(path, 'The path', base);

  const rootOf = (root: (typeof roots)[number]): RootSettings =>
    typeof root === 'string'
      ? { path: folderOf(root), readOnly: false }
      : { path: folderOf(root.path), readOnly: root.readOnly ?? false };

  const settings: Settings = {
    ...emptySettings(),
    ...usable('control', () => controlSettings(config, document, { base, rootOf }))[0],
    roots: each('roots', roots, rootOf),
    git: git !== false && { trusted: each('git.trusted', git === true ? [] : git?.trusted, folderOf) },
    files: files !== false && { unprotect: each('files.unprotect', files === true ? [] : files?.unprotect, fill) },
    echo: config.echo ?? false,
    search: search && usable('search', () => searchSettings(search))[0],
    commands: Object.entries(commands).flatMap(([name, entry]) =>
      usable(name, () => commandSettings(name, entry, toolsOf(entry, origin), origin)),
    ),
    servers: Object.entries(mcpServers).flatMap(([name, entry]) =>
      isOff(entry) ? [] : usable(name, () => serverSettings(name, entry, origin)),
    ),
    http: usable('http', () => httpSettings(config.http, document))[0] ?? emptySettings().http,
    drainMs: config.drainMs ?? emptySettings().drainMs,
    logFormat: config.logFormat ?? 'text',
    tracing: tracing && usable('tracing', () => tracingSettings(tracing))[0],
    maxPrograms: config.maxPrograms ?? emptySettings().maxPrograms,
    startupWaitMs: config.startupWaitMs ?? emptySettings().startupWaitMs,
    unusable,
    ownFiles: origin.ownFiles,
  };
  if (errors.length > 0) throw new UsageError([...new Set(errors)].join('\n'));
  warnOfIgnored(sifted);
  return { ...settings, servers: settings.servers.map((server) => ({ ...server, redis: settings.redis })) };
}

export function readToolsFile(path: string, _diagnostics?: Diagnostics): CommandTool[] {
  const document = readDocument(path);
  const ignored: KeyPath[] = [];
  const { tools } = validate(toolsFileSchema, { ...document, value: siftToolsFile(document.value, ignored) });
  warnOfIgnored({ document, ignored });
  return tools;
}

function toolsOf({ tools }: CommandEntry, origin: Origin): CommandTool[] | undefined {
  return typeof tools === 'string' ? readToolsFile(ownFile(tools, 'tools', origin)) : tools;
}

/** A fault here stops toolpier, which would otherwise listen somewhere that nobody asked for. */
function httpSettings(given: CheckedConfig['http'], document: Document): HttpSettings {
  const { host, port, allowedOrigins, allowedHosts } = emptySettings().http;
  const faults: Fault[] = [];
  const filled = (written: string, path: KeyPath, faultOf?: (value: string) => string | false): string => {
    try {
      const value = fillRequired(written, 'It');
      const message = faultOf?.(value);
      if (message) throw new EntryProblem(message);
      return value;
    } catch (error) {
      if (!(error instanceof EntryProblem)) throw error;
      faults.push({ path: ['http', ...path], message: error.message });
      return '';
    }
  };
  const page = given?.console;
  const token =
    typeof page === 'object'
      ? filled(page.token, ['console', 'token'], (value) => value.length < 16 && 'expected 16 characters or more.')
      : undefined;
  if (token) addSecret(token);
  const http: HttpSettings = {
    console: page !== false && { token },
    drainDelayMs: given?.drainDelayMs ?? 0,
    host: filled(given?.host ?? host, ['host']),
    port: Number(filled(String(given?.port ?? port), ['port'], (value) => !isPort(value) && PORT_EXPECTED)),
    allowedOrigins: (given?.allowedOrigins ?? allowedOrigins).map((origin, index) =>
      filled(origin, ['allowedOrigins', index], originFault).replace(/\/$/, ''),
    ),
    allowedHosts: (given?.allowedHosts ?? allowedHosts).map((name, index) => filled(name, ['allowedHosts', index])),
  };
  if (faults.length > 0) throw faultsError(document, faults);
  return http;
}

function tracingSettings({ endpoint, headers }: NonNullable<CheckedConfig['tracing']>): TracingSettings {
  const remote = remoteTransport('http', urlOf(endpoint), fillValues(headers));
  return { endpoint: remote.url, headers: remote.headers };
}

function originFault(origin: string): string | false {
  const isOrigin = /^[a-z][\w+.-]*:\/\/[^/*@?#\s]+\/?$/i.test(origin) && URL.canParse(origin);
  return !isOrigin && 'expected an origin with no path and no wildcard, such as "http://localhost:5173".';
}
