// Turns the words after `toolpier add NAME` into a config entry that means the same from any folder.
// No error here quotes a value, which may be a secret.
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { isSecretName } from '../config/secrets.js';
import { environmentValue, escaped, escapedUnless, referencesIn } from '../config/variables.js';
import { UsageError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';

export interface TypedOptions {
  env?: string[];
  header?: string[];
}

export interface TypedEntry {
  entry: JsonObject;
  /** How words that could be read two ways were read. */
  notes: string[];
  /** What to say once it has been tried. */
  nextSteps?: string[];
}

const URL_START = /^(https?:\/\/|\$\{[^}]+\}(\/mcp|\/sse)\/?$)/i;
const RELATIVE_FILE_REFERENCE = /(?<!\$)\$\{file:(?![-=?+/~$ ]|\d+[:}]|[A-Za-z]:\\)(\.\/)?/g;

/** `startsIn` is the folder in which a project's server would start. */
export function typedServer(words: readonly string[], options: TypedOptions, startsIn?: string): TypedEntry {
  const [first = '', ...rest] = words;
  if (first.trim() === '' || first.startsWith('-'))
    throw new UsageError('Give a name and then a URL, or a name, -- and a command: toolpier add NAME -- COMMAND...');
  if (!URL_START.test(first.trim())) return localServer(first, rest, options, startsIn);
  if (rest.length > 0) throw new UsageError("Nothing may follow a URL. Put a header in quotes: --header 'Name: value'");
  if (options.env) throw new UsageError('--env is for a command. A remote server takes --header.');
  const notes: string[] = [];
  const headers = valuesOf(options.header, ':', "--header takes 'Name: value', in quotes.", notes);
  return { entry: { url: withAbsoluteFiles(first.trim()), ...(headers && { headers }) }, notes };
}

function localServer(program: string, given: string[], options: TypedOptions, startsIn?: string): TypedEntry {
  if (program.includes('://')) throw new UsageError('A URL must start with http:// or https://.');
  if (options.header) throw new UsageError('--header is for a URL that starts with http:// or https://.');
  if (/\s/.test(program) && !existsSync(program) && !program.includes('${'))
    throw new UsageError('No shell splits the command. Write its words after --, with no quotes around them all.');
  const notes: string[] = [];
  const env = valuesOf(options.env, '=', '--env takes NAME=value.', notes);
  const isToolpiers = (name: string, typed: string): boolean => {
    const isKnown = environmentValue(name) !== undefined || (typed.includes(':-') && name === name.toUpperCase());
    if (isKnown && !Object.hasOwn(env ?? {}, name)) return true;
    notes.push(`\${${name}} reaches the program as typed. To have toolpier fill it in, write \${env:${name}}.`);
    return false;
  };
  const written = (word: string): string => withAbsoluteFiles(escapedUnless(isToolpiers, word, false));
  const isRelative = program.includes('/') && !isAbsolute(program) && !/^(~\/|\$\{)/.test(program);
  const command = isRelative ? escaped(resolve(program), false) : written(program);
  const args = given.map(written);
  const needsFolder = given.some(namesLocalPath) && startsIn !== process.cwd();
  if (needsFolder) notes.push(`An argument is a path from here, so the server always starts in ${process.cwd()}.`);
  const entry = {
    command,
    ...(args.length > 0 && { args }),
    ...(env && { env }),
    ...(needsFolder && { cwd: escaped(process.cwd(), false) }),
  };
  return { entry, notes };
}

/** A bare word such as `test` may be a folder by chance, and `.` means whichever project is open. */
function namesLocalPath(arg: string): boolean {
  const path = arg.replace(/^--[\w-]+=/, '');
  if (isAbsolute(path) || !existsSync(path)) return false;
  return /[^.]\/|\/./.test(path) || statSync(path).isFile();
}

export function valuesOf(
  pairs: readonly string[] | undefined,
  separator: '=' | ':',
  usage: string,
  notes: string[],
): Record<string, string> | undefined {
  if (!pairs) return undefined;
  // A password may start with `$`, so without braces it is a variable only if there is such a variable.
  const isMeant = (name: string, typed: string): boolean => typed.includes('{') || environmentValue(name) !== undefined;
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const at = pair.indexOf(separator);
    const name = pair.slice(0, at).trim();
    if (at < 0 || name === '' || /\s/.test(name)) throw new UsageError(usage);
    if (values.has(name)) throw new UsageError(`${name} is given twice. Keep one of them.`);
    const typed = separator === ':' ? pair.slice(at + 1).trim() : pair.slice(at + 1);
    const value = withAbsoluteFiles(escapedUnless(isMeant, typed, true));
    values.set(name, value);
    if (isSecretName(name) && referencesIn(value, true).length === 0)
      notes.push(
        `The value of ${name} is written in the config. To keep it out, use \${keychain:NAME} or \${file:PATH}.`,
      );
  }
  return Object.fromEntries(values);
}

/** In the config, a relative path would start at the config's folder. */
export function withAbsoluteFiles(text: string): string {
  return text.replace(RELATIVE_FILE_REFERENCE, () => `\${file:${process.cwd()}/`);
}
