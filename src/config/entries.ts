// One checked entry of a config, made ready to start. Each function may throw an EntryProblem.

import { parseEnv } from 'node:util';
import { messageOf } from '../core/errors.js';
import { absolutePath } from '../system/paths/folders.js';
import { addSecret } from '../system/redactor.js';
import { remoteTransport } from './remote.js';
import type { CheckedConfig, CommandEntry, ServerEntry } from './schema.js';
import { hideInArguments, hideInUrl, hideVariable } from './secret-values.js';
import type { SandboxSettings, UpstreamOAuthSettings } from './settings.js';
import {
  type CommandSettings,
  type RemoteTransportSettings,
  SERVER_DEFAULTS,
  type SearchSettings,
  type ServerSettings,
  STRICT_SANDBOX,
  type StdioTransportSettings,
} from './settings.js';
import { readTextFile } from './text-file.js';
import type { CommandTool } from './tools-file.js';
import { HEADER_VALUE_EXPECTED, isHeaderValue, isHttpUrl, URL_EXPECTED } from './values.js';
import { EntryProblem, fill, fillRequired, fillValues } from './variables.js';

/** The config that an entry stands in. */
export interface Origin {
  /** Where relative paths start. */
  base: string;
  /** Gains each file that an entry names and whose content decides what runs. */
  ownFiles: string[];
}

export function commandSettings(
  name: string,
  entry: CommandEntry,
  tools: CommandTool[] | undefined,
  { base }: Origin,
): CommandSettings {
  return {
    name,
    command: programOf(entry.command ?? name, base),
    tools,
    rawTool: `${name}_run`,
    prefix: entry.prefix,
    cwd: entry.cwd && pathOf(entry.cwd, 'cwd', base),
    env: hidden(fillValues(entry.env)),
    inheritEnv: false,
    timeoutMs: entry.timeoutMs,
    cwdArgument: entry.cwdArgument ?? entry.cwd === undefined,
    sandbox: sandboxOf(entry, base),
  };
}

function sandboxOf({ sandbox }: CommandEntry, base: string): SandboxSettings | undefined {
  if (typeof sandbox !== 'object') return sandbox ? STRICT_SANDBOX : undefined;
  const { network = false, read = [], write = [], capabilities = [], wrapper } = sandbox;
  return {
    network,
    read: read.map((path) => pathOf(path, 'sandbox.read', base)),
    write: write.map((path) => pathOf(path, 'sandbox.write', base)),
    capabilities,
    wrapper: wrapper?.map((word, at) => (at === 0 ? programOf(word, base) : fill(word))),
  };
}

export function serverSettings(name: string, entry: ServerEntry, origin: Origin): ServerSettings {
  const transport = entry.command === undefined ? remoteOf(entry) : stdioOf(entry.command, entry, origin);
  return {
    name,
    prefix: entry.prefix,
    timeoutMs: entry.timeoutMs ?? SERVER_DEFAULTS.timeoutMs,
    trustHints: entry.trustHints ?? SERVER_DEFAULTS.trustHints,
    includeTools: entry.includeTools ?? entry.enabledTools,
    excludeTools: [...(entry.excludeTools ?? []), ...(entry.disabledTools ?? [])],
    pin: entry.pin ?? SERVER_DEFAULTS.pin,
    lazy: entry.lazy ?? SERVER_DEFAULTS.lazy,
    isolate: entry.isolate ?? SERVER_DEFAULTS.isolate,
    idleMs: entry.idleMs ?? SERVER_DEFAULTS.idleMs,
    maxInstances: entry.maxInstances ?? SERVER_DEFAULTS.maxInstances,
    transport,
    oauth: transport.type === 'stdio' ? undefined : oauthOf(entry, transport),
  };
}

export function searchSettings(entry: NonNullable<CheckedConfig['search']>): SearchSettings {
  const apiKey = entry.apiKey && fillRequired(entry.apiKey, 'apiKey').trim();
  if (apiKey) addSecret(apiKey);
  const url = entry.url && urlOf(entry.url);
  if (url) hideInUrl(url);
  const engineId = entry.engineId && fillRequired(entry.engineId, 'engineId');
  return { provider: entry.provider, url, apiKey, engineId };
}

export function pathOf(written: string, key: string, base: string): string {
  return absolutePath(fillRequired(written, key), base);
}

export function ownFile(written: string, key: string, origin: Origin): string {
  const path = pathOf(written, key, origin.base);
  if (!origin.ownFiles.includes(path)) origin.ownFiles.push(path);
  return path;
}

function stdioOf(command: string, entry: ServerEntry, origin: Origin): StdioTransportSettings {
  const fromFile = entry.envFile ? readEnvFile(ownFile(entry.envFile, 'envFile', origin)) : {};
  const args = (entry.args ?? []).map((arg) => fill(String(arg)));
  hideInArguments(args);
  return {
    type: 'stdio',
    command: programOf(command, origin.base),
    args,
    env: hidden({ ...fromFile, ...fillValues(entry.env) }),
    cwd: entry.cwd && pathOf(entry.cwd, 'cwd', origin.base),
  };
}

function remoteOf(entry: ServerEntry): RemoteTransportSettings {
  const headers = fillValues(entry.headers);
  for (const [name, value] of Object.entries(headers)) {
    if (!isHeaderValue(value)) throw new EntryProblem(`headers.${name}, once filled in: ${HEADER_VALUE_EXPECTED}`);
  }
  return remoteTransport(remoteTypeOf(entry), urlOf(entry.url ?? entry.serverUrl ?? entry.httpUrl ?? ''), headers);
}

function oauthOf({ oauth }: ServerEntry, { headers }: RemoteTransportSettings): UpstreamOAuthSettings | undefined {
  if (oauth === false || Object.keys(headers).some((name) => /^authorization$/i.test(name))) return undefined;
  const given = typeof oauth === 'object' ? oauth : {};
  const filled = (
    key: 'clientId' | 'clientSecret' | 'clientMetadataUrl' | 'issuer' | 'redirectUri',
  ): string | undefined => given[key] && fillRequired(given[key], `oauth.${key}`).trim();
  const clientSecret = filled('clientSecret');
  if (clientSecret) addSecret(clientSecret);
  return {
    grant: given.grant ?? 'authorization_code',
    clientId: filled('clientId'),
    clientSecret,
    clientMetadataUrl: filled('clientMetadataUrl'),
    issuer: filled('issuer'),
    scope: [given.scope ?? given.scopes ?? []].flat().join(' ') || undefined,
    redirectUri:
      filled('redirectUri') ?? (given.callbackPort ? `http://localhost:${given.callbackPort}/callback` : undefined),
  };
}

function remoteTypeOf({ type, httpUrl }: ServerEntry): RemoteTransportSettings['type'] {
  if (type === 'sse' || type === 'rest') return type;
  return type || httpUrl ? 'http' : 'http-or-sse';
}

export function urlOf(written: string): string {
  const url = fill(written).trim();
  if (!isHttpUrl(url)) throw new EntryProblem(`url, once filled in: ${URL_EXPECTED}`);
  return url;
}

/** A bare name is left for PATH to find. */
function programOf(written: string, base: string): string {
  const program = fillRequired(written.trim(), 'command');
  return program.includes('/') ? absolutePath(program, base) : program;
}

function readEnvFile(path: string): Record<string, string> {
  try {
    return parseEnv(readTextFile(path)) as Record<string, string>;
  } catch (error) {
    throw new EntryProblem(messageOf(error));
  }
}

function hidden(env: Record<string, string>): Record<string, string> {
  for (const [name, value] of Object.entries(env)) hideVariable(name, value);
  return env;
}
