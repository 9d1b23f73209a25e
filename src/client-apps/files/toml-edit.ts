// Adds and removes one table by its lines, since writing the whole file anew would lose its comments.

import { parse, stringify } from 'smol-toml';
import type { JsonObject } from '../../core/json.js';
import { isJsonObject } from '../../core/json.js';

const HEADER = /^\s*\[.*\]\s*(#.*)?\s*$/;

export function withTomlTable(text: string, path: readonly string[], value: unknown): string {
  const rest = withoutTomlTable(text, path);
  const table = stringify(path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value) as JsonObject).trimEnd();
  const gap = rest === '' || /\n\r?\n$/.test(rest) ? '' : rest.endsWith('\n') ? '\n' : '\n\n';
  return rest + `${gap}${table}\n`.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
}

/** The comments right above the next table stay with it. */
export function withoutTomlTable(text: string, path: readonly string[]): string {
  const kept: string[] = [];
  let [table, comments]: [string[], string[]] = [[], []];
  const isOurs = (keys: string[]): boolean => path.every((key, at) => keys[at] === key);
  for (const line of text.split(/(?<=\n)/)) {
    const header = HEADER.test(line) ? keysOf(line) : undefined;
    if (header) {
      table = header;
      if (!isOurs(table)) kept.push(...comments);
    }
    // An entry may also be one line of the table above it.
    const isInside =
      isOurs(table) || (!header && table.length < path.length && isOurs([...table, ...(keysOf(line) ?? [])]));
    if (!isInside) kept.push(line);
    comments = isInside && line.trimStart().startsWith('#') ? [...comments, line] : [];
  }
  return kept.join('');
}

/** The keys that a line leads into, if it is TOML by itself. */
function keysOf(line: string): string[] | undefined {
  try {
    const keys: string[] = [];
    for (
      let inner: unknown = parse(line);
      isJsonObject(inner) && Object.keys(inner).length > 0;
      inner = Object.values(inner)[0]
    )
      keys.push(Object.keys(inner)[0] ?? '');
    return keys;
  } catch {
    return undefined;
  }
}
