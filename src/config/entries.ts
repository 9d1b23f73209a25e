// One checked entry of a config, made ready to start. Each function may throw an EntryError.

import { messageOf } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { absolutePath } from '../system/paths/folders.js';
import { readEnvFile } from './env-file.js';
import { programVariables } from './inherited-variables.js';
import { overridesOf } from './overrides.js';
import { hasAuthorization, remoteTransport } from './remote.js';
import type { CheckedConfig, CommandEntry, ServerEntry } from './schema.js';
import {
  type CallerValues,
  type CommandSettings,
  MAX_CALLERS,
  type RemoteTransportSettings,
  type RootSettings,
  type SandboxSettings,
  SERVER_DEFAULTS,
  type SearchSettings,
  type ServerSettings,
  STRICT_SANDBOX,
  type StdioTransportSettings,
  type UpstreamOAuthSettings,
  WORKSPACE_FOLDER,
} from './settings.js';
import { restoredVariables } from './terminal-variables.js';
import type { ToolsFile } from './tools-file.js';
import { HEADER_VALUE_EXPECTED, isHeaderValue, isHttpUrl, URL_EXPECTED } from './values.js';
import { EntryError, fill, fillAroundCaller, fillRequired, fillValues, namesCaller } from './variables.js';

/** What an entry needs from the config that contains it. */
export interface EntryContext {
  /** Where relative paths start. */
  base: string;
  /** Collects each file that an entry names and whose content decides what runs. */
  ownFiles: string[];
  /** The variables that `inheritEnv: true` leaves out. */
  withheld: readonly string[];
  log: Logger;
}

export function commandSettings(
  name: string,
  entry: CommandEntry,
  file: ToolsFile | undefined,
  { base, withheld }: EntryContext,
): CommandSettings {
  const command = programOf(entry.command ?? name, base);
  const variables = programVariables(entry.inheritEnv, fillValues(entry.env), withheld);
  const ofTerminal = file?.terminalEnv && restoredVariables(file.terminalEnv, command, withheld);
  return {
    name,
    command,
    tools: file?.tools,
    rawTool: `${name}_run`,
    prefix: entry.prefix,
    cwd: entry.cwd && pathOf(entry.cwd, 'cwd', base),
    ...variables,
    ...(ofTerminal && { inheritedEnv: { ...variables.inheritedEnv, ...ofTerminal } }),
    inheritEnv: false,
    timeoutMs: entry.timeoutMs,
    cwdArgument: entry.cwdArgument ?? entry.cwd === undefined,
    sandbox: sandboxOf(entry, base),
    ...(entry.overrides && { overrides: overridesOf(entry.overrides) }),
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

export function serverSettings(name: string, written: ServerEntry, context: EntryContext): ServerSettings {
  const { entry, callerValues } = withoutCallerValues(written);
  const { perCaller } = entry;
  const mostCallers = entry.command === undefined ? MAX_CALLERS.ofRemote : MAX_CALLERS.ofProgram;
  const transport = entry.command === undefined ? remoteOf(entry) : stdioOf(entry.command, entry, context);
  return {
    name,
    prefix: entry.prefix,
    timeoutMs: entry.timeoutMs ?? SERVER_DEFAULTS.timeoutMs,
    totalTimeoutMs: entry.totalTimeoutMs,
    repairSchemas: entry.repairSchemas,
    trustHints: entry.trustHints ?? SERVER_DEFAULTS.trustHints,
    includeTools: entry.includeTools ?? entry.enabledTools,
    excludeTools: [...(entry.excludeTools ?? []), ...(entry.disabledTools ?? [])],
    ...(entry.overrides && { overrides: overridesOf(entry.overrides) }),
    pin: entry.pin ?? SERVER_DEFAULTS.pin,
    lazy: entry.lazy ?? SERVER_DEFAULTS.lazy,
    isolate: entry.isolate ?? SERVER_DEFAULTS.isolate,
    idleMs: entry.idleMs ?? SERVER_DEFAULTS.idleMs,
    startupTimeoutMs: entry.startupTimeoutMs,
    maxInstances: entry.maxInstances ?? (perCaller || callerValues ? mostCallers : SERVER_DEFAULTS.maxInstances),
    ...(perCaller && { perCaller }),
    ...(callerValues && { callerValues }),
    transport,
    oauth: transport.type === 'stdio' ? undefined : oauthOf(entry, transport),
  };
}

function withoutCallerValues(entry: ServerEntry): { entry: ServerEntry; callerValues?: CallerValues } {
  const key = entry.command === undefined ? 'headers' : 'env';
  const { shared, own: callerValues } = splitByCaller(entry[key]);
  if (!callerValues) return { entry };
  // A refusal of the caller's credential must not bring the operator's login into play.
  const oauth = !hasAuthorization(callerValues) && (entry.oauth ?? entry.perCaller ?? false);
  return { entry: { ...entry, [key]: shared, oauth }, callerValues };
}

type Values = NonNullable<ServerEntry['headers']>;

/** Sets apart the values that have a `${caller:NAME}`. The others are left as they are written. */
export function splitByCaller(written: Values = {}): { shared: Values; own?: CallerValues } {
  const values = Object.entries(written);
  const own = values.filter(([, value]) => namesCaller(String(value)));
  if (own.length === 0) return { shared: written };
  return {
    shared: Object.fromEntries(values.filter((value) => !own.includes(value))),
    own: Object.fromEntries(own.map(([name, value]) => [name, fillAroundCaller(String(value))])),
  };
}

export function searchSettings(entry: NonNullable<CheckedConfig['search']>): SearchSettings {
  const apiKey = entry.apiKey && fillRequired(entry.apiKey, 'apiKey').trim();
  const url = entry.url && urlOf(entry.url);
  const engineId = entry.engineId && fillRequired(entry.engineId, 'engineId');
  return { provider: entry.provider, url, apiKey, engineId };
}

export function pathOf(written: string, key: string, base: string): string {
  return absolutePath(fillRequired(written, key), base);
}

/** Keeps `${workspaceFolder}` as it is when it is the whole path, because each client resolves it. */
export function folderOf(written: string, base: string): string {
  return written.replace(/\/\.?$/, '') === WORKSPACE_FOLDER ? WORKSPACE_FOLDER : pathOf(written, 'The path', base);
}

export function rootOf(root: NonNullable<CheckedConfig['roots']>[number], base: string): RootSettings {
  const { path, readOnly = false } = typeof root === 'string' ? { path: root } : root;
  return { path: folderOf(path, base), readOnly };
}

export function ownFile(written: string, key: string, context: EntryContext): string {
  const path = pathOf(written, key, context.base);
  if (!context.ownFiles.includes(path)) context.ownFiles.push(path);
  return path;
}

function stdioOf(command: string, entry: ServerEntry, context: EntryContext): StdioTransportSettings {
  const fromFile = entry.envFile ? envFileVariables(entry.envFile, context) : {};
  const args = (entry.args ?? []).map((arg) => fill(String(arg)));
  return {
    type: 'stdio',
    command: programOf(command, context.base),
    args,
    ...programVariables(entry.inheritEnv, { ...fromFile, ...fillValues(entry.env) }, context.withheld),
    cwd: entry.cwd && pathOf(entry.cwd, 'cwd', context.base),
  };
}

export function filledHeaders(written: Values | undefined): Record<string, string> {
  const headers = fillValues(written);
  for (const [name, value] of Object.entries(headers)) {
    if (!isHeaderValue(value)) throw new EntryError(`headers.${name}, once filled in: ${HEADER_VALUE_EXPECTED}`);
  }
  return headers;
}

function remoteOf(entry: ServerEntry): RemoteTransportSettings {
  const headers = filledHeaders(entry.headers);
  return remoteTransport(remoteTypeOf(entry), urlOf(entry.url ?? entry.serverUrl ?? entry.httpUrl ?? ''), headers);
}

function oauthOf({ oauth }: ServerEntry, { headers }: RemoteTransportSettings): UpstreamOAuthSettings | undefined {
  if (oauth === false || hasAuthorization(headers)) return undefined;
  return upstreamOAuthOf(typeof oauth === 'object' ? oauth : {});
}

export function upstreamOAuthOf(given: Exclude<ServerEntry['oauth'], boolean | undefined>): UpstreamOAuthSettings {
  const filled = (
    key: 'clientId' | 'clientSecret' | 'clientMetadataUrl' | 'issuer' | 'redirectUri',
  ): string | undefined => given[key] && fillRequired(given[key], `oauth.${key}`).trim();
  const scopes = given.scope ?? given.scopes;
  return {
    grant: given.grant ?? 'authorization_code',
    clientId: filled('clientId'),
    clientSecret: filled('clientSecret'),
    clientMetadataUrl: filled('clientMetadataUrl'),
    issuer: filled('issuer'),
    scope: (Array.isArray(scopes) ? scopes.join(' ') : scopes) || undefined,
    exactScope: given.exactScope,
    resource: given.resource && fillRequired(given.resource, 'oauth.resource').trim(),
    parameters:
      given.parameters &&
      Object.fromEntries(
        Object.entries(given.parameters).map(([name, value]) => [
          name,
          fillRequired(value, `oauth.parameters.${name}`),
        ]),
      ),
    redirectUri:
      filled('redirectUri') ?? (given.callbackPort ? `http://localhost:${given.callbackPort}/callback` : undefined),
  };
}

function remoteTypeOf({ type, httpUrl }: ServerEntry): RemoteTransportSettings['type'] {
  if (type === 'sse' || type === 'rest') return type;
  return type || httpUrl ? 'http' : 'http-or-sse';
}

export function urlOf(written: string, key = 'url'): string {
  const url = fill(written).trim();
  if (!isHttpUrl(url)) throw new EntryError(`${key}, once filled in: ${URL_EXPECTED}`);
  return url;
}

/** A bare name is left for PATH to find. */
function programOf(written: string, base: string): string {
  const program = fillRequired(written.trim(), 'command');
  return program.includes('/') ? absolutePath(program, base) : program;
}

function envFileVariables(written: string, context: EntryContext): Record<string, string> {
  const path = ownFile(written, 'envFile', context);
  try {
    return readEnvFile(path, context.log);
  } catch (error) {
    throw new EntryError(messageOf(error));
  }
}
