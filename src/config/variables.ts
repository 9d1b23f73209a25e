import { homedir } from 'node:os';
import { isJsonObject } from '../core/json.js';
import { holdsHome } from '../system/paths/folders.js';

/** An error that keeps one entry from being used, while the others still serve. */
export class EntryError extends Error {}

// `${NAME}`, `${env:NAME}` or `${input:NAME}`, with a default that may hold one more, and with `$` before it to escape it.
const REFERENCE = /(\$?)\$\{(?:(env|input):([^{}:]+)|([A-Za-z_]\w*))(?::-((?:[^{}]|\{[^{}]*\})*))?\}/g;
// Gemini CLI's `$NAME`. Anywhere but as a whole value, it is more likely meant for a shell or part of a password.
const BARE_REFERENCE = /^((?:Bearer )?)(\$?)\$([A-Z_][A-Z0-9_]*)$/;

export function fill(text: string): string {
  return text.replace(REFERENCE, (reference, escaped, scope, scopedName, name, fallback?: string) => {
    if (escaped) return reference.slice(1);
    if (scope === 'input') {
      throw new EntryError(`\${input:${scopedName}} is a prompt that only VS Code shows. Use a variable: \${NAME}.`);
    }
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

const braced = (_: string, scheme: string, isEscaped: string, name: string): string =>
  isEscaped ? `${scheme}$${name}` : `${scheme}\${${name}}`;

/** Escapes text so that it is not filled in. `isValue` says that it is a value of `env` or `headers`. */
export function escaped(text: string, isValue: boolean): string {
  const plain = text.replace(REFERENCE, (reference) => `$${reference}`);
  return isValue && BARE_REFERENCE.exec(plain)?.[2] === '' ? plain.replace('$', () => '$$') : plain;
}

/** The environment variables that a config, or a part of one, refers to. */
export function variablesIn(value: unknown, isValue = false): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => variablesIn(item));
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([key, item]) => variablesIn(item, isValue || /^(env|headers)$/.test(key)));
  if (typeof value !== 'string') return [];
  const references = [...(isValue ? value.replace(BARE_REFERENCE, braced) : value).matchAll(REFERENCE)];
  return references.flatMap(([, isEscaped, scope, scopedName = '', name = scopedName, fallback]) => {
    if (isEscaped || scope === 'input' || name === 'userHome' || name === 'workspaceFolder') return [];
    return [name, ...variablesIn(fallback)];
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

function workingFolder(): string {
  const folder = process.cwd();
  if (holdsHome(folder)) {
    throw new EntryError(
      `\${workspaceFolder} would be ${folder}, which is too wide. Start toolpier in a project, or write the path.`,
    );
  }
  return folder;
}
