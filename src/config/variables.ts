import { homedir } from 'node:os';
import { isJsonObject } from '../core/json.js';
import { holdsHome } from '../system/paths/folders.js';

/** An error that keeps one entry from being used, while the others still serve. */
export class EntryError extends Error {}

/** Each returns undefined only for a secret that is optional and absent, and throws an EntryError otherwise. */
export interface SecretStores {
  file(path: string, isOptional: boolean): string | undefined;
  keychain(name: string, isOptional: boolean): string | undefined;
}

export interface Reference {
  kind: 'variable' | 'caller' | keyof SecretStores;
  name: string;
}

const VARIABLE = /(env|input|caller(?=:[A-Za-z_])):([^{}:]+)|([A-Za-z_]\w*)/;
// A shell's `${file:-x}`, `${file:?}` and `${file:0:3}` are about a variable named "file", and name no secret.
const STORED_SECRET = /(file|keychain):(?![-=?+]| +-|\d+[:}])((?:(?!:-)[^{}]|\{[^{}]*\})+)/;
const DEFAULT = /:-((?:[^{}]|\{[^{}]*\})*)/;
// `${NAME}` or `${scope:NAME}`, with a default that may hold one more, and with `$` before it to escape it.
const REFERENCE = new RegExp(
  String.raw`(\$?)\$\{(?:${VARIABLE.source}|${STORED_SECRET.source})(?:${DEFAULT.source})?\}`,
  'g',
);
// Gemini CLI's `$NAME`. Anywhere but as a whole value, it is more likely meant for a shell or part of a password.
const BARE_REFERENCE = /^((?:Bearer )?)(\$?)\$([A-Z_][A-Z0-9_]*)$/;

/** Set only while `withSecretStores` runs. A config is read without a pause, so no other instance can see it. */
let stores: SecretStores | undefined;

/** Runs `read`, which must be synchronous, with these as the source of `${file:}` and `${keychain:}`. */
export function withSecretStores<Value>(given: SecretStores, read: () => Value): Value {
  const outer = stores;
  stores = given;
  try {
    return read();
  } finally {
    stores = outer;
  }
}

export function fill(text: string): string {
  return text.replace(REFERENCE, (reference, escaped, scope, scopedName, name, store, key, fallback?: string) => {
    if (escaped) return reference.slice(1);
    if (store) return storedSecret(store, key, fallback);
    if (scope === 'input') {
      throw new EntryError(`\${input:${scopedName}} is a prompt that only VS Code shows. Use a variable: \${NAME}.`);
    }
    if (scope === 'caller') throw new EntryError(`\${caller:${scopedName}} cannot be used here.`);
    if (name === 'userHome') return homedir();
    if (name === 'workspaceFolder') return workingFolder();
    return variable(scopedName ?? name, fallback);
  });
}

/** Fills in the values of `env` or `headers`. */
export function fillValues(values: Record<string, string | number | boolean> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, fill(String(value).replace(BARE_REFERENCE, braced))]),
  );
}

export const namesCaller = (text: string): boolean => referencesIn(text).some(({ kind }) => kind === 'caller');

/** Whether a `${caller:NAME}` has a default, or lies inside another reference. */
export function hasCallerDefault(text: string): boolean {
  return [...text.matchAll(REFERENCE)].some(
    ([reference, , scope, , , , , fallback]) =>
      namesCaller(reference) && (scope !== 'caller' || fallback !== undefined),
  );
}

/** Fills in all but `${caller:NAME}`. The parts stay apart, so that no filled-in text is ever read as a reference. */
export function fillAroundCaller(text: string): (string | { variable: string })[] {
  const parts: (string | { variable: string })[] = [];
  let from = 0;
  for (const { 0: reference, 1: isEscaped, 2: scope, 3: variable = '', index } of text.matchAll(REFERENCE)) {
    if (isEscaped || scope !== 'caller') continue;
    parts.push(fill(text.slice(from, index)), { variable });
    from = index + reference.length;
  }
  return [...parts, fill(text.slice(from))];
}

const braced = (_: string, scheme: string, isEscaped: string, name: string): string =>
  isEscaped ? `${scheme}$${name}` : `${scheme}\${${name}}`;

/** Escapes text so that it is not filled in. `isValue` says that it is a value of `env` or `headers`. */
export function escaped(text: string, isValue: boolean): string {
  const plain = text.replace(REFERENCE, (reference) => `$${reference}`);
  return isValue && BARE_REFERENCE.exec(plain)?.[2] === '' ? plain.replace('$', () => '$$') : plain;
}

/**
 * Escapes each reference for which `isMeant` returns false, in text that a person typed for a program.
 * It gets the variable's name and the reference as typed. `isValue` is as for `escaped`.
 */
export function escapedUnless(
  isMeant: (name: string, typed: string) => boolean,
  text: string,
  isValue: boolean,
): string {
  const [, , isBareEscaped, bareName] = (isValue && BARE_REFERENCE.exec(text)) || [];
  if (bareName) return isBareEscaped || isMeant(bareName, `$${bareName}`) ? text : escaped(text, true);
  return text.replace(REFERENCE, (reference, isEscaped, _scope, _scopedName, name?: string) => {
    const isPlain = name !== undefined && name !== 'userHome' && name !== 'workspaceFolder';
    return isEscaped || !isPlain || isMeant(name, reference) ? reference : `$${reference}`;
  });
}

/** The environment variables that a config, or a part of one, refers to. */
export function variablesIn(value: unknown): string[] {
  return referencesIn(value).flatMap(({ kind, name }) => (kind === 'variable' ? name : []));
}

/** The variables, files and secrets of the keychain that a config, or a part of one, refers to. */
export function referencesIn(value: unknown, isValue = false): Reference[] {
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item));
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([key, item]) =>
      referencesIn(item, isValue || /^(env|headers|query)$/.test(key)),
    );
  if (typeof value !== 'string') return [];
  const references = [...(isValue ? value.replace(BARE_REFERENCE, braced) : value).matchAll(REFERENCE)];
  return references.flatMap(([, isEscaped, scope, scopedName = '', name = scopedName, store, key = '', fallback]) => {
    if (isEscaped || scope === 'input' || name === 'userHome' || name === 'workspaceFolder') return [];
    const reference: Reference =
      store === 'file' || store === 'keychain'
        ? { kind: store, name: key }
        : { kind: scope === 'caller' ? scope : 'variable', name };
    return [reference, ...referencesIn([key, fallback])];
  });
}

/** Fills in a value that cannot be empty. An empty path would mean the config's own folder. */
export function fillRequired(text: string, key: string): string {
  const filled = fill(text);
  if (filled === '') throw new EntryError(`${key} is empty once its variables are filled in. Give them a value.`);
  return filled;
}

export const environmentValue = (name: string): string | undefined =>
  Object.hasOwn(process.env, name) ? process.env[name] : undefined;

function variable(name: string, fallback: string | undefined): string {
  const value = environmentValue(name);
  if (!value && fallback !== undefined) return fill(fallback);
  if (value === undefined) {
    throw new EntryError(`The variable ${name} is not set. Set it, or give a default: \${${name}:-value}.`);
  }
  return value;
}

function storedSecret(store: keyof SecretStores, key: string, fallback: string | undefined): string {
  if (!stores) throw new EntryError(`\${${store}:${key}} cannot be used here. Write the value.`);
  return stores[store](key, fallback !== undefined) || fill(fallback ?? '');
}

function workingFolder(): string {
  const folder = process.cwd();
  if (holdsHome(folder)) {
    throw new EntryError(
      `\${workspaceFolder} would be ${folder}, which is too wide. Start toolpier in a project, or write the path.`,
    );
  }
  return folder;
}
