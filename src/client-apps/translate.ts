// Translates one server in a client app's config into an entry of toolpier's config.

import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { serverSchema, upstreamOAuthSchema } from '../config/schema.js';
import { validate } from '../config/validate.js';
import { entriesOf } from '../config/values.js';
import { escaped } from '../config/variables.js';
import { messageOf } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { absolutePath } from '../system/paths/folders.js';
import type { ClientApp } from './client-apps.js';

const KNOWN_REFERENCE = /^\$\{((env:[^{}:]+|[A-Za-z_]\w*)(:-.*)?)\}$/;
const EDITOR_NAMES = /^\$\{(userHome|workspaceFolder|env:.*|[A-Z][A-Z\d_]*(:-.*)?)\}$/;

export interface Translation {
  /** The entry is undefined if there is nothing to run. */
  entry: JsonObject | undefined;
  /** These parts could not be translated. */
  untranslated: string[];
}

/** Rewrites the variables in a string to toolpier's syntax. `isValue` marks a value of `env` or `headers`. */
type Rewrite = (value: unknown, isValue?: boolean) => unknown;

/** `folder` is the project that the entry belongs to, if any. */
export function translate(given: unknown, client: ClientApp, folder: string | undefined): Translation {
  if (!isJsonObject(given)) return untranslatable('it is not an object');
  const untranslated = new Set<string>();
  const rewrite: Rewrite = (value, isValue = false) =>
    typeof value === 'string' ? inOurSyntax(value, client, isValue, untranslated) : value;
  // Zed once nested these keys under `command`, and opencode puts the whole command line there.
  const server = isJsonObject(given.command) ? { ...given, ...given.command, command: given.command.path } : given;
  const words = Array.isArray(server.command) ? server.command : [server.command];
  const [command, ...args] = [...words, ...asList(server.args)].map((word) => rewrite(word));
  const url = rewrite(server.url ?? server.serverUrl ?? server.httpUrl);
  if (command === undefined && url === undefined)
    return untranslatable('it has no command or URL, as when an extension provides it');

  const stdio = stdioKeys(server, command, args, folder, rewrite);
  const remote = { type: remoteTypeOf(server, client), url, ...credentialKeys(server, rewrite) };
  if (server.headersHelper) untranslated.add('headersHelper, a program that makes its headers');
  const entry = withoutEmptyKeys({
    ...(command === undefined ? remote : stdio),
    timeoutMs: timeoutOf(server, client),
    includeTools: server.includeTools ?? server.enabledTools ?? server.enabled_tools,
    excludeTools: server.excludeTools ?? server.disabledTools ?? server.disabled_tools,
    enabled: server.enabled === false || server.disabled === true ? false : undefined,
  });
  try {
    // One bad entry must not make the whole config unreadable.
    validate(serverSchema, { name: 'it is not valid', value: entry });
    return { entry, untranslated: [...untranslated] };
  } catch (error) {
    return untranslatable(messageOf(error));
  }
}

const untranslatable = (reason: string): Translation => ({ entry: undefined, untranslated: [reason] });

function stdioKeys(
  server: JsonObject,
  command: unknown,
  args: unknown[],
  folder: string | undefined,
  rewrite: Rewrite,
): JsonObject {
  const pathOf = (path: unknown): unknown =>
    folder && typeof path === 'string' ? inProject(path, folder) : rewrite(path);
  const inherited = asList(server.env_vars).map((name) => String(isJsonObject(name) ? name.name : name));
  const references = Object.fromEntries(inherited.map((name) => [name, `\${${name}:-}`]));
  const namesProjectFile = folder && args.some((arg) => isFileIn(folder, arg));
  return {
    command: folder && isRelative(command) ? resolve(folder, command) : command,
    args,
    env: { ...references, ...rewriteValues(server.env ?? server.environment, rewrite) },
    envFile: pathOf(server.envFile),
    cwd: pathOf(server.cwd) ?? (namesProjectFile ? folder : undefined),
  };
}

function credentialKeys(server: JsonObject, rewrite: Rewrite): JsonObject {
  const headers = rewriteValues(server.headers ?? server.http_headers, rewrite);
  for (const [header, name] of entriesOf(server.env_http_headers)) headers[header] = `\${${name}}`;
  if (typeof server.bearer_token_env_var === 'string')
    headers.Authorization = `Bearer \${${server.bearer_token_env_var}}`;
  if (server.oauth === false) return { headers, oauth: false };
  const known = entriesOf(server.oauth).filter(([key]) => key in upstreamOAuthSchema.shape);
  return { headers, oauth: Object.fromEntries(known.map(([key, value]) => [key, rewrite(value)])) };
}

function remoteTypeOf({ type, httpUrl }: JsonObject, client: ClientApp): string | undefined {
  if (type === 'sse') return 'sse';
  return httpUrl || /http/i.test(String(type)) || client.id === 'codex' ? 'http' : undefined;
}

function timeoutOf(server: JsonObject, client: ClientApp): unknown {
  const seconds = Number(server.tool_timeout_sec);
  if (seconds > 0) return Math.ceil(seconds * 1000);
  return client.id === 'gemini' ? server.timeout : undefined;
}

function rewriteValues(values: unknown, rewrite: Rewrite): JsonObject {
  const present = entriesOf(values).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name, rewrite(value, true)]));
}

/** An empty `includeTools` is kept, since it means that no tool is served. */
function withoutEmptyKeys(entry: JsonObject): JsonObject {
  const hasContent = ([key, value]: [string, unknown]): boolean => {
    if (value === undefined || value === null) return false;
    return key === 'includeTools' || typeof value !== 'object' || Object.keys(value).length > 0;
  };
  return Object.fromEntries(Object.entries(entry).filter(hasContent));
}

function asList(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

function inOurSyntax(text: string, { variableSyntax }: ClientApp, isValue: boolean, untranslated: Set<string>): string {
  if (variableSyntax === 'none') return escaped(text, isValue);
  if (variableSyntax === 'opencode') {
    for (const [reference] of text.matchAll(/\{file:[^{}]*\}/g)) untranslated.add(reference);
    return escaped(text, isValue).replace(/\{env:([^{}]+)\}/g, '${$1}');
  }
  const braced =
    variableSyntax === 'shell'
      ? text.replace(/\$([A-Za-z_]\w*)/g, '${$1}')
      : text.replace(/\$\{(pathSeparator|\/)\}/g, sep);
  for (const [reference] of braced.matchAll(/\$\{[^{}]*\}/g))
    if (!(variableSyntax === 'editor' ? EDITOR_NAMES : KNOWN_REFERENCE).test(reference)) untranslated.add(reference);
  return braced;
}

/** Tells whether an entry starts toolpier, or points at its default address. */
export function isToolpier(name: string, { command, args, url }: JsonObject): boolean {
  const isOurs = (word: unknown): boolean => /^toolpier(\.c?js|@.*)?$/.test(basename(String(word)));
  const program = asList(args).find((arg) => !/^(-|exec$|dlx$)/.test(String(arg)));
  const isRunner = /^(node|npx|npm|pnpm|yarn|bunx?)(\.\w+)?$/.test(basename(String(command)));
  const isOurAddress = /^http:\/\/(127\.0\.0\.1|localhost):3333\/(mcp|sse)/.test(String(url));
  return name === 'toolpier' || isOurs(command) || (isRunner && isOurs(program)) || isOurAddress;
}

const isRelative = (path: unknown): path is string =>
  typeof path === 'string' && path.includes('/') && !/^[/~$]/.test(path);

const isFileIn = (folder: string, arg: unknown): boolean =>
  typeof arg === 'string' && /^[\w.]/.test(arg) && arg !== '.' && existsSync(join(folder, arg));

function inProject(path: string, folder: string): string {
  const startsWithOtherVariable = /^\$\{(?!workspaceFolder\})/.test(path);
  if (startsWithOtherVariable) return path;
  const filled = path.replace('${workspaceFolder}', () => folder);
  return absolutePath(filled, folder);
}
