// Adds and removes one table by its lines, since writing the whole file anew would lose its comments.

import { parse, stringify } from 'smol-toml';
import { entriesOf } from '../../config/values.js';

const HEADER = /^\s*\[.*\]\s*(#.*)?\s*$/;

export function withTomlTable(text: string, path: readonly string[], value: unknown): string {
  const rest = withoutTomlTable(text, path);
  const nested = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  return rest + `${gapAfter(rest)}${stringify(nested).trimEnd()}\n`.replaceAll('\n', lineEnd);
}

function gapAfter(text: string): string {
  if (text === '' || /\n\r?\n$/.test(text)) return '';
  return text.endsWith('\n') ? '\n' : '\n\n';
}

/** The comments right above the next table stay with it. */
export function withoutTomlTable(text: string, path: readonly string[]): string {
  const kept: string[] = [];
  let table: string[] = [];
  let comments: string[] = [];
  const isOurs = (keys: string[]): boolean => path.every((key, at) => keys[at] === key);
  for (const line of text.split(/(?<=\n)/)) {
    const header = HEADER.test(line) ? keysOf(line) : undefined;
    if (header) {
      table = header;
      if (!isOurs(table)) kept.push(...comments);
    }
    // An entry may also be one line of the table above it.
    const isInline = !header && table.length < path.length && isOurs([...table, ...(keysOf(line) ?? [])]);
    const isInside = isOurs(table) || isInline;
    if (!isInside) kept.push(line);
    comments = isInside && line.trimStart().startsWith('#') ? [...comments, line] : [];
  }
  return kept.join('');
}

/** Returns the key path that a line defines, if the line is valid TOML by itself. */
function keysOf(line: string): string[] | undefined {
  try {
    return firstKeyPath(parse(line));
  } catch {
    return undefined;
  }
}

function firstKeyPath(value: unknown): string[] {
  const [first] = entriesOf(value);
  return first ? [first[0], ...firstKeyPath(first[1])] : [];
}
