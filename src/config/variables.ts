import { homedir } from 'node:os';
import { holdsHome } from '../system/paths/folders.js';
import { hideVariable } from './secret-values.js';

/** What keeps one entry from being used, while the others still serve. */
export class EntryProblem extends Error {}

// `${NAME}`, `${env:NAME}` or `${input:NAME}`, with a default that may hold one more, and with `$` before it to escape it.
const REFERENCE = /(\$?)\$\{(?:(env|input):([^{}:]+)|([A-Za-z_]\w*))(?::-((?:[^{}]|\{[^{}]*\})*))?\}/g;
// Gemini CLI's `$NAME`. Anywhere but as a whole value, it is more likely meant for a shell or part of a password.
const BARE_REFERENCE = /^((?:Bearer )?)(\$?)\$([A-Z_][A-Z0-9_]*)$/;

export function fill(text: string): string {
  return text.replace(REFERENCE, (reference, escaped, scope, scopedName, name, fallback?: string) => {
    if (escaped) return reference.slice(1);
    if (scope === 'input') {
      throw new EntryProblem(`\${input:${scopedName}} is a prompt that only VS Code shows. Use a variable: \${NAME}.`);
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

/** Text that `fill` gives back as it is. `isValue`: of `env` or `headers`. */
export function escaped(text: string, isValue: boolean): string {
  const plain = text.replace(REFERENCE, (reference) => `$${reference}`);
  return isValue && BARE_REFERENCE.exec(plain)?.[2] === '' ? plain.replace('$', () => '$$') : plain;
}

/** The environment variables that a text refers to. */
export function variablesIn(text: string): string[] {
  const names = [...text.matchAll(REFERENCE)].flatMap(([, isEscaped, scope, scoped, name]) =>
    isEscaped || scope === 'input' ? [] : (scoped ?? name ?? []),
  );
  return [...new Set(names)].filter((name) => name !== 'userHome' && name !== 'workspaceFolder');
}

/** For a value that cannot be empty: an empty path would mean the config's own folder. */
export function fillRequired(text: string, key: string): string {
  const filled = fill(text);
  if (filled === '') throw new EntryProblem(`${key} is empty once its variables are filled in. Give them a value.`);
  return filled;
}

function variable(name: string, fallback: string | undefined): string {
  const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  if (!value && fallback !== undefined) return fill(fallback);
  if (value === undefined) {
    throw new EntryProblem(`The variable ${name} is not set. Set it, or give a default: \${${name}:-value}.`);
  }
  hideVariable(name, value);
  return value;
}

function workingFolder(): string {
  const folder = process.cwd();
  if (holdsHome(folder)) {
    throw new EntryProblem(
      `\${workspaceFolder} would be ${folder}, which is too wide. Start toolpier in a project, or write the path.`,
    );
  }
  return folder;
}
