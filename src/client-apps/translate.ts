// One server of a client's config, as an entry of toolpier's.

import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { serverSchema, upstreamOAuthSchema } from '../config/schema.js';
import { validate } from '../config/validate.js';
import { escaped } from '../config/variables.js';
import { messageOf } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { isJsonObject } from '../core/json.js';
import { absolutePath } from '../system/paths/folders.js';
import type { ClientApp } from './client-apps.js';

const KNOWN_REFERENCE = /^\$\{((env:[^{}:]+|[A-Za-z_]\w*)(:-.*)?)\}$/;
const EDITOR_NAMES = /^\$\{(userHome|workspaceFolder|env:.*|[A-Z][A-Z\d_]*(:-.*)?)\}$/;

export interface Translation {
  /** Undefined if there is nothing to run. */
  entry: JsonObject | undefined;
  /** What could not be carried over. */
  untranslated: string[];
}

/** `folder` is the project that the entry belongs to, if any. */
export function translate(given: unknown, client: ClientApp, folder: string | undefined): Translation {
  if (!isJsonObject(given)) return { entry: undefined, untranslated: ['it is not an object'] };
  const untranslated = new Set<string>();
  const text = (value: unknown, isValue = false): unknown =>
    typeof value === 'string' ? inOurSyntax(value, client, isValue, untranslated) : value;
  const values = (map: unknown): JsonObject =>
    Object.fromEntries(
      Object.entries(isJsonObject(map) ? map : {}).flatMap(([key, value]) =>
        value === null ? [] : [[key, text(value, true)]],
      ),
    );

  // Zed once nested these under `command`, and opencode gives the whole command line there.
  const own = isJsonObject(given.command) ? { ...given, ...given.command, command: given.command.path } : given;
  const [command, ...args] = [own.command, own.args ?? []].flat().map((word) => text(word));
  const url = text(own.url ?? own.serverUrl ?? own.httpUrl);
  if (command === undefined && url === undefined)
    return { entry: undefined, untranslated: ['it has no command or URL, as when an extension provides it'] };

  const handedOn = [own.env_vars ?? []].flat().map((name) => String(isJsonObject(name) ? name.name : name));
  const local = {
    command: folder && isRelative(command) ? resolve(folder, command) : command,
    args,
    env: {
      ...Object.fromEntries(handedOn.map((name) => [name, `\${${name}:-}`])),
      ...values(own.env ?? own.environment),
    },
    envFile: folder && typeof own.envFile === 'string' ? inProject(own.envFile, folder) : text(own.envFile),
    cwd:
      folder && typeof own.cwd === 'string'
        ? inProject(own.cwd, folder)
        : (text(own.cwd) ?? (folder && args.some((arg) => isFileIn(folder, arg)) ? folder : undefined)),
  };
  const remote = {
    type:
      own.type === 'sse'
        ? 'sse'
        : own.httpUrl || /http/i.test(String(own.type)) || client.id === 'codex'
          ? 'http'
          : undefined,
    url,
    headers: {
      ...values(own.headers ?? own.http_headers),
      ...Object.fromEntries(
        Object.entries(isJsonObject(own.env_http_headers) ? own.env_http_headers : {}).map(([header, name]) => [
          header,
          `\${${name}}`,
        ]),
      ),
      ...(typeof own.bearer_token_env_var === 'string' && { Authorization: `Bearer \${${own.bearer_token_env_var}}` }),
    },
    oauth: isJsonObject(own.oauth)
      ? Object.fromEntries(
          Object.entries(own.oauth).flatMap(([key, value]) =>
            key in upstreamOAuthSchema.shape ? [[key, text(value)]] : [],
          ),
        )
      : own.oauth === false
        ? false
        : undefined,
  };
  if (own.headersHelper) untranslated.add('headersHelper, a program that makes its headers');
  const entry = {
    ...(command === undefined ? remote : local),
    timeoutMs:
      Number(own.tool_timeout_sec) > 0
        ? Math.ceil(Number(own.tool_timeout_sec) * 1000)
        : client.id === 'gemini'
          ? own.timeout
          : undefined,
    includeTools: own.includeTools ?? own.enabledTools ?? own.enabled_tools,
    excludeTools: own.excludeTools ?? own.disabledTools ?? own.disabled_tools,
    enabled: own.enabled === false || own.disabled === true ? false : undefined,
  };
  const isEmpty = (key: string, value: unknown): boolean =>
    value === undefined ||
    value === null ||
    (key !== 'includeTools' && typeof value === 'object' && Object.keys(value).length === 0);
  return checked(Object.fromEntries(Object.entries(entry).filter(([key, value]) => !isEmpty(key, value))), [
    ...untranslated,
  ]);
}

/** One bad entry must not make the whole config unreadable. */
function checked(entry: JsonObject, untranslated: string[]): Translation {
  try {
    validate(serverSchema, { name: 'it is not valid', value: entry });
    return { entry, untranslated };
  } catch (error) {
    return { entry: undefined, untranslated: [messageOf(error)] };
  }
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

/** An entry that starts toolpier, or points at its default address. */
export function isToolpier(name: string, { command, args = [], url }: JsonObject): boolean {
  const isOurs = (word: unknown): boolean => /^toolpier(\.c?js|@.*)?$/.test(basename(String(word)));
  const program = [args].flat().find((arg) => !/^(-|exec$|dlx$)/.test(String(arg)));
  const isRunner = /^(node|npx|npm|pnpm|yarn|bunx?)(\.\w+)?$/.test(basename(String(command)));
  return (
    name === 'toolpier' ||
    isOurs(command) ||
    (isRunner && isOurs(program)) ||
    /^http:\/\/(127\.0\.0\.1|localhost):3333\/(mcp|sse)/.test(String(url))
  );
}

const isRelative = (path: unknown): path is string =>
  typeof path === 'string' && path.includes('/') && !/^[/~$]/.test(path);

const isFileIn = (folder: string, arg: unknown): boolean =>
  typeof arg === 'string' && /^[\w.]/.test(arg) && arg !== '.' && existsSync(join(folder, arg));

function inProject(path: string, folder: string): string {
  return /^\$\{(?!workspaceFolder\})/.test(path)
    ? path
    : absolutePath(
        path.replace('${workspaceFolder}', () => folder),
        folder,
      );
}
