// Translates one server in a client app's config into an entry of toolpier's config.

import { basename, posix } from 'node:path';
import { serverSchema, upstreamOAuthSchema } from '../config/schema.js';
import { WORKSPACE_FOLDER } from '../config/settings.js';
import { validate } from '../config/validate.js';
import { entriesOf, MAX_TIMEOUT_MS } from '../config/values.js';
import { messageOf } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { type Dialect, hasAddress, type Particulars, type ServerPlace } from './dialects/dialect.js';
import { GivenEntry } from './given-entry.js';
import { ReferenceRewriter } from './references.js';

/** These describe a server to people, or spare them a question. Without them nothing more is allowed. */
const HARMLESS_KEYS = ['name', 'title', 'description', 'icon', 'autoApprove', 'alwaysAllow'];
const REMOTE_TYPES = /^(remote|sse|http|streamable[-_]?http)$/i;
const LOCAL_TYPES = /^(stdio|local)$/;

export interface Translation {
  /** What the user wrote for the server, in toolpier's keys. It is undefined if there is nothing to run. */
  entry: JsonObject | undefined;
  /** The references that the user must fill in, such as `${input:key}`. */
  blanks: string[];
  /** Why the server must stay in its client. */
  obstacles: string[];
}

export function translate(value: unknown, dialect: Dialect, place: ServerPlace): Translation {
  if (!isJsonObject(value)) return untranslatable('it is not an object');
  if (!hasAddress(value)) return untranslatable('it has no command or URL, as when an extension provides it');
  const given = new GivenEntry(flattened(value));
  const references = new ReferenceRewriter(dialect.syntax(place.file), place.file.path, place.project);
  const particulars = dialect.particulars?.(given, place) ?? {};
  const type = given.takeIf('type', isKnownType) ?? given.takeIf('transport', isKnownType) ?? '';
  const hasUrl = hasAddress({ ...value, command: undefined });
  const isRemote = value.command === undefined || (hasUrl && (REMOTE_TYPES.test(type) || dialect.prefersUrl === true));
  const remote = remoteKeys(given, type, particulars, references);
  const stdio = stdioKeys(given, particulars, references, place.project);
  const isDisabled = given.takeIf('disabled', isBoolean) === true;
  const entry = withoutEmptyKeys({
    ...(isRemote ? remote : stdio),
    timeoutMs: withinLimit(particulars.timeoutMs),
    startupTimeoutMs: withinLimit(particulars.startupTimeoutMs),
    includeTools: particulars.includeTools ?? given.take('includeTools', 'enabledTools', 'enabled_tools'),
    excludeTools: given.take('excludeTools', 'disabledTools', 'disabled_tools'),
    enabled: given.takeIf('enabled', isBoolean) === false || isDisabled ? false : undefined,
  });
  given.ignore(...HARMLESS_KEYS);
  try {
    // One bad entry must not make the whole config unreadable.
    validate(serverSchema, { name: 'it is not valid', value: entry });
  } catch (error) {
    return untranslatable(messageOf(error));
  }
  const { untaken } = given;
  const obstacles = untaken.length > 0 ? [`toolpier cannot carry over ${untaken.join(', ')}`] : [];
  return { entry, blanks: [...references.blanks], obstacles };
}

const untranslatable = (reason: string): Translation => ({ entry: undefined, blanks: [], obstacles: [reason] });
const isBoolean = (value: unknown): value is boolean => typeof value === 'boolean';
const isFalse = (value: unknown): value is false => value === false;
const isKnownType = (type: unknown): type is string =>
  REMOTE_TYPES.test(String(type)) || LOCAL_TYPES.test(String(type));
export const withinLimit = (ms: number | undefined): number | undefined => ms && Math.min(ms, MAX_TIMEOUT_MS);

/** Zed once nested the program's keys under `command`. */
function flattened(entry: JsonObject): JsonObject {
  if (!isJsonObject(entry.command)) return entry;
  const { path, ...others } = entry.command;
  return { ...entry, ...others, command: path };
}

function stdioKeys(
  given: GivenEntry,
  { inheritEnv }: Particulars,
  references: ReferenceRewriter,
  project: string | undefined,
): JsonObject {
  // opencode puts the whole command line under `command`.
  const words = [...asList(given.take('command')), ...asList(given.take('args'))];
  const [command, ...args] = words.map((word) => references.rewrite(word));
  const base = project ?? WORKSPACE_FOLDER;
  const cwd = anchored(references.rewrite(given.take('cwd')), base);
  const isPath = typeof command === 'string' && command.includes('/');
  return {
    command: isPath ? anchored(command, typeof cwd === 'string' ? cwd : base) : command,
    args,
    env: rewriteValues(given.takeIf('env', isJsonObject) ?? given.takeIf('environment', isJsonObject), references),
    inheritEnv,
    envFile: anchored(references.rewrite(given.take('envFile')), base),
    // A project's programs start in its folder anyway.
    cwd: cwd === project ? undefined : cwd,
  };
}

/** A client starts a relative path at the open project, whereas toolpier would start it at its config. */
function anchored(path: unknown, base: string): unknown {
  if (typeof path !== 'string' || /^([/~$]|[A-Za-z]:[\\/])/.test(path)) return path;
  const relative = posix.normalize(path).replace(/\/$/, '');
  if (relative === '.') return base;
  return base.startsWith('/') ? posix.join(base, relative) : `${base}/${relative}`;
}

function remoteKeys(given: GivenEntry, type: string, own: Particulars, references: ReferenceRewriter): JsonObject {
  const isHttp = given.value.httpUrl !== undefined || /http/i.test(type);
  const headers = given.takeIf('headers', isJsonObject) ?? given.takeIf('http_headers', isJsonObject);
  return {
    type: (isHttp && 'http') || (type === 'sse' ? 'sse' : own.type),
    url: references.rewrite(given.take('httpUrl', 'serverUrl', 'url')),
    headers: { ...rewriteValues(headers, references), ...own.headers },
    oauth: given.takeIf('oauth', isFalse) ?? oauthKeys(given.part('oauth'), own.oauth ?? {}, references),
  };
}

function oauthKeys(given: GivenEntry, own: JsonObject, references: ReferenceRewriter): JsonObject {
  given.ignore('enabled');
  const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const keys = Object.keys(upstreamOAuthSchema.shape);
  const values = keys.map((key) => [key, references.rewrite(given.take(key, snakeCase(key)) ?? own[key])]);
  return withoutEmptyKeys(Object.fromEntries(values));
}

function rewriteValues(values: unknown, references: ReferenceRewriter): JsonObject {
  const present = entriesOf(values).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name, references.rewrite(value, true)]));
}

/** An empty `includeTools` is kept, since it means that no tool is served. */
export function withoutEmptyKeys(entry: JsonObject): JsonObject {
  const hasContent = ([key, value]: [string, unknown]): boolean => {
    if (value === undefined || value === null) return false;
    return key === 'includeTools' || typeof value !== 'object' || Object.keys(value).length > 0;
  };
  return Object.fromEntries(Object.entries(entry).filter(hasContent));
}

export function asList(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export const isOwnProgram = (word: unknown): boolean => /^toolpier(\.c?js|@.*)?$/.test(basename(String(word)));

/** Tells whether an entry starts toolpier, or points at its default address. */
export function isToolpier(name: string, { command, args, url }: JsonObject): boolean {
  const program = asList(args).find((arg) => !/^(-|exec$|dlx$)/.test(String(arg)));
  const isRunner = /^(node|npx|npm|pnpm|yarn|bunx?)(\.\w+)?$/.test(basename(String(command)));
  const isOurAddress = /^http:\/\/(127\.0\.0\.1|localhost):3333\/(mcp|sse)/.test(String(url));
  return name === 'toolpier' || isOwnProgram(command) || (isRunner && isOwnProgram(program)) || isOurAddress;
}
