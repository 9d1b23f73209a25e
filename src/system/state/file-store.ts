import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../core/errors.js';
import { parseJsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import { writeAtomically } from '../atomic-write.js';
import { withLock } from '../lock.js';

/** Small JSON documents of one kind, shared by all of a user's toolpier processes. */
export interface StateStore<Value> {
  /** Undefined when nothing is stored. Throws a StateError for a damaged document, or one of another version. */
  read(key: string): Promise<Value | undefined>;
  /**
   * Stores what `change` makes of the current value, and returns that; undefined removes the document. No other update
   * of the key runs meanwhile, in any process. Throws as `read` does, and then changes nothing.
   */
  update(key: string, change: Change<Value>): Promise<Value | undefined>;
}

type Change<Value> = (current: Value | undefined) => Value | undefined | Promise<Value | undefined>;

export interface StateKind<Value> {
  /** Also the name of its folder. */
  name: string;
  version: number;
  /** A document that fails this counts as damaged. */
  isValid?(value: unknown): value is Value;
  /** It can be made again, so a damaged document counts as absent, with a warning. */
  isCache?: boolean;
}

export class StateError extends Error {
  override name = 'StateError';
}

const LONGEST_NAME = 200;

/** Keeps each document in a file that only its owner can read. A key may be any text. Only a cache logs. */
export function stateStore<Value>(kind: StateKind<Value>, folder: string, log?: Logger): StateStore<Value> {
  const pathOf = (key: string): string => join(folder, kind.name, `${fileName(key)}.json`);
  return {
    read: (key) => readDocument(pathOf(key), kind, log),
    async update(key, change) {
      const path = pathOf(key);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      return withLock(path, async () => {
        const value = await change(await readDocument(path, kind, log));
        if (value === undefined) await rm(path, { force: true });
        else await writeAtomically(path, documentOf(value, kind), { mode: 0o600 });
        return value;
      });
    },
  };
}

/** Capitals are escaped too, since some file systems ignore case. */
function fileName(key: string): string {
  const escaped = key.replace(/[^a-z0-9_-]/g, (char) => `%${char.charCodeAt(0).toString(16)}.`);
  if (escaped.length <= LONGEST_NAME) return escaped;
  return `=${createHash('sha256').update(key).digest('hex')}`;
}

async function readDocument<Value>(path: string, kind: StateKind<Value>, log?: Logger): Promise<Value | undefined> {
  try {
    // The read is synchronous because the documents are small, and a start reads one for each lazy server.
    return parseStored(readFileSync(path, 'utf8'), path, kind, log);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export const documentOf = <Value>(value: Value, { version }: StateKind<Value>): string =>
  JSON.stringify({ version, value });

/** `path` is what an error calls the document. */
export function parseStored<Value>(
  text: string | undefined,
  path: string,
  kind: StateKind<Value>,
  log?: Logger,
): Value | undefined {
  if (text === undefined) return undefined;
  const { version, value } = parseJsonObject(text) ?? {};
  if (typeof version === 'number' && version > kind.version)
    throw new StateError(`${path} was written by a newer toolpier. Upgrade, or delete it.`);
  if (version === kind.version && value !== undefined && kind.isValid?.(value) !== false) return value as Value;
  if (!kind.isCache) throw new StateError(`${path} is damaged. Restore it, or delete it.`);
  log?.warn(`${path} is damaged, and will be replaced.`);
  return undefined;
}
