import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, messageOf } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { parseJsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import { writeAtomically } from '../atomic-write.js';
import { KeyedQueue } from '../keyed-queue.js';
import { withLock } from '../lock.js';
import { warnOfUnwritable, whyUnwritable } from './unwritable.js';

/** Small JSON documents of one kind, shared by all of a user's toolpier processes. */
export interface StateStore<Value> {
  /** Undefined when nothing is stored. Throws a StateError for a damaged document, or one of another version. */
  read(key: string): Promise<Value | undefined>;
  /**
   * Stores what `change` makes of the current value, and returns that; undefined removes the document. No other update
   * of the key runs meanwhile, in any process. Throws as `read` does, and then changes nothing. A change that cannot
   * be written throws a StateError too, unless it may stay in memory.
   */
  update(key: string, change: Change<Value>, options?: UpdateOptions): Promise<Value | undefined>;
  /** The keys of all documents, for a kind whose keys are digests. */
  digests(): Promise<string[]>;
}

interface UpdateOptions {
  /** If the folder cannot be written, this store keeps the value until the file changes. By default only a cache does. */
  mayStayInMemory?: boolean;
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
  /** In Redis it is encrypted, if there is a `redisKey`. */
  isSecret?: boolean;
}

export class StateError extends Error {
  override name = 'StateError';
}

const LONGEST_NAME = 200;

/** Keeps each document in a file that only its owner can read. A key may be any text. */
export function stateStore<Value>(kind: StateKind<Value>, folder: string, log?: Logger): StateStore<Value> {
  return new FileStore(kind, folder, log);
}

class FileStore<Value> implements StateStore<Value> {
  /** Values that could not be written, by path, each with the text that the file had then. */
  readonly #unwritten = new Map<string, { value: Value | undefined; over: string | undefined }>();
  /** Keeps this store's updates apart when there is no lock to be had. */
  readonly #turns = new KeyedQueue();

  constructor(
    private readonly kind: StateKind<Value>,
    private readonly folder: string,
    private readonly log: Logger | undefined,
  ) {}

  readonly read = async (key: string): Promise<Value | undefined> => this.#current(this.#pathOf(key)).value;

  update(key: string, change: Change<Value>, options: UpdateOptions = {}): Promise<Value | undefined> {
    const path = this.#pathOf(key);
    const { mayStayInMemory = this.kind.isCache } = options;
    const apply = async (write: (value: Value | undefined) => Promise<void>): Promise<Value | undefined> => {
      const { value: current, text } = this.#current(path);
      const value = await change(current);
      try {
        await write(value);
        this.#unwritten.delete(path);
      } catch (error) {
        if (codeOf(error) === undefined) throw error;
        if (this.log) warnOfUnwritable(this.folder, error, this.log);
        // What is stored already needs no write, so a pin that has not changed holds in a read-only folder.
        const isStored = text === (value === undefined ? undefined : documentOf(value, this.kind));
        if (isStored) this.#unwritten.delete(path);
        else if (mayStayInMemory) this.#unwritten.set(path, { value, over: text });
        else throw new StateError(whyUnwritable(this.folder, error));
      }
      return value;
    };
    return this.#turns.run(path, async () => {
      let isLocked = false;
      try {
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        return await withLock(path, () => {
          isLocked = true;
          return apply((value) => this.#write(path, value));
        });
      } catch (error) {
        if (isLocked || codeOf(error) === undefined) throw error;
        // Without the lock nothing may be written.
        return apply(() => Promise.reject(error));
      }
    });
  }

  async digests(): Promise<string[]> {
    const names = await readdir(join(this.folder, this.kind.name)).catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT') return [];
      throw new StateError(`${this.folder} cannot be read (${messageOf(error)}). Check its owner and its permissions.`);
    });
    return names.flatMap((name) => /^([\da-f]{64})\.json$/.exec(name)?.[1] ?? []);
  }

  #pathOf(key: string): string {
    return join(this.folder, this.kind.name, `${fileName(key)}.json`);
  }

  #current(path: string): { value: Value | undefined; text: string | undefined } {
    const text = this.#textAt(path);
    const unwritten = this.#unwritten.get(path);
    if (unwritten && unwritten.over === text) return { value: unwritten.value, text };
    return { value: parseStored(text, path, this.kind, this.log), text };
  }

  #textAt(path: string): string | undefined {
    try {
      // The read is synchronous because the documents are small, and a start reads one for each lazy server.
      return readFileSync(path, 'utf8');
    } catch (error) {
      if (this.kind.isCache || codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
      // A home folder that is closed to this user holds no state of theirs.
      if (codeOf(error) === 'EACCES' && !existsSync(this.folder)) return undefined;
      throw new StateError(`${path} cannot be read (${messageOf(error)}). Check its owner and its permissions.`);
    }
  }

  #write(path: string, value: Value | undefined): Promise<void> {
    if (value === undefined) return rm(path, { force: true });
    return writeAtomically(path, documentOf(value, this.kind), { mode: 0o600 });
  }
}

/** Capitals are escaped too, since some file systems ignore case. */
function fileName(key: string): string {
  const escaped = key.replace(/[^a-z0-9_-]/g, (char) => `%${char.charCodeAt(0).toString(16)}.`);
  if (escaped.length <= LONGEST_NAME) return escaped;
  return `=${createHash('sha256').update(key).digest('hex')}`;
}

export const documentOf = <Value>(value: Value, { version }: StateKind<Value>): string =>
  stringifyExact({ version, value });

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
