// Tools files written for other wrappers hold nulls and keys of their own, which are set aside before the schema sees them.
// A near miss of one of ours, or a key that asks for a safeguard, is left in for the schema to report.
import { isJsonObject } from '../core/json.js';
import { nearest } from '../core/nearest.js';
import type { KeyPath } from './document.js';
import { isReserved } from './reserved-keys.js';
import { parameterSchema } from './tool-parameter.js';
import { commandToolSchema, toolsFileSchema } from './tools-file.js';

/** Keys that people write notes under. */
export const NOTES = new Set(['description', 'comment', '$comment', '//']);

/** The keys that an object may have, and the list in it whose items have keys of their own. */
interface Layout {
  keys: string[];
  /** Keys that came after the first release. A near miss of one was ignored then, so it cannot be an error now. */
  later?: string[];
  list?: { key: string; item: Layout };
}

const PARAMETER: Layout = {
  keys: Object.keys(parameterSchema.shape),
  later: ['oneOrMany', 'beforeWord', 'passedAfter', 'unlisted', 'risk'],
};
const TOOL: Layout = {
  keys: Object.keys(commandToolSchema.shape),
  later: ['suggestedEffect'],
  list: { key: 'parameters', item: PARAMETER },
};
const FILE: Layout = {
  keys: Object.keys(toolsFileSchema.shape),
  later: ['terminalEnv'],
  list: { key: 'tools', item: TOOL },
};

/** Returns the file's value without those keys, and adds to `ignored` the ones that deserve a warning. */
export function siftToolsFile(value: unknown, ignored: KeyPath[]): unknown {
  return siftObject(value, FILE, [], ignored);
}

/** Does the same for tools that are written inline in a config, at `path`. */
export function siftTools(tools: unknown, path: KeyPath, ignored: KeyPath[]): unknown {
  return siftList(tools, TOOL, path, ignored);
}

function siftList(list: unknown, item: Layout, path: KeyPath, ignored: KeyPath[]): unknown {
  return Array.isArray(list) ? list.map((value, index) => siftObject(value, item, [...path, index], ignored)) : list;
}

function siftObject(object: unknown, { keys, later = [], list }: Layout, path: KeyPath, ignored: KeyPath[]): unknown {
  if (!isJsonObject(object)) return object;
  const released = keys.filter((key) => !later.includes(key));
  const kept = Object.entries(object).flatMap(([key, value]) => {
    if (value === null || (!keys.includes(key) && NOTES.has(key))) return [];
    if (key === list?.key) return [[key, siftList(value, list.item, [...path, key], ignored)]];
    if (keys.includes(key) || nearest(key, released) || (isReserved(key, 'entry') && value !== false))
      return [[key, value]];
    ignored.push([...path, key]);
    return [];
  });
  return Object.fromEntries(kept);
}
