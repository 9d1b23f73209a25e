import { parseEnv } from 'node:util';
import type { Logger } from '../core/logger.js';
import { listWithRest } from '../core/wording.js';
import { readTextFile } from './text-file.js';

/** One line, or several if a quoted value spans them. It captures the name, the value and whatever is left over. */
const ENTRY = /[ \t]*(?:(?!#)([^=\n]*)=( *(?:"[^"]*"|'[^']*'|`[^`]*`|[^\n]*)))?([^\n]*)\n?/g;

/** Node.js parses only the values, because it joins any line that has no "=" to the name on the next line. */
export function readEnvFile(path: string, log: Logger): Record<string, string> {
  const text = readTextFile(path).replace(/\r{1,2}\n|\r/g, '\n');
  const variables = new Map<string, string>();
  const unreadLines: string[] = [];
  let line = 1;
  for (const [entry, key = '', value, rest = ''] of text.matchAll(ENTRY)) {
    const name = key.replace(/^export\s/, '').trim();
    if (name) variables.set(name, parseEnv(`VALUE=${value}\n`).VALUE ?? '');
    if ((!name && value) || /^\s*[^\s#]/.test(rest)) unreadLines.push(String(line));
    line += entry.split('\n').length - 1;
  }
  if (unreadLines.length > 0)
    log.warn(`${path}: ignoring text that is not NAME=value or a comment, on line ${listWithRest(unreadLines, 8)}.`);
  return Object.fromEntries(variables);
}
