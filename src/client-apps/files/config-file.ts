import { existsSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { parseDocument, spellPath } from '../../config/document.js';
import { readTextFile } from '../../config/text-file.js';
import { UsageError } from '../../core/errors.js';
import { canonicalJson, isJsonObject, type JsonObject } from '../../core/json.js';
import { writeAtomically } from '../../system/atomic-write.js';
import { type ClientApp, userFileOf } from '../client-apps.js';
import { withJsonItem, withJsonKey, withoutJsonKey } from './jsonc-edit.js';
import { withoutTomlTable, withTomlTable } from './toml-edit.js';

const BYTE_ORDER_MARK = '\ufeff';

/** A JSON or TOML config that a person keeps, in which a change leaves all else as it is. */
export class ConfigFile {
  private constructor(
    readonly path: string,
    private readonly body: string,
    private readonly mark: string,
    readonly value: JsonObject = parsed(path, body),
  ) {}

  /** A file that does not exist is read as empty. `from` is where its content is, if not at `path`. */
  static read(path: string, from = path): ConfigFile {
    if (!existsSync(from)) return ConfigFile.of(path, '');
    const body = readTextFile(from);
    return new ConfigFile(path, body, statSync(from).size > Buffer.byteLength(body) ? BYTE_ORDER_MARK : '');
  }

  static of(path: string, body: string): ConfigFile {
    return new ConfigFile(path, body, '');
  }

  get text(): string {
    return this.mark + this.body;
  }

  at(keys: readonly string[]): unknown {
    let value: unknown = this.value;
    for (const key of keys) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return value;
  }

  /** Returns a copy with this value at `keys`. An undefined value removes the key. */
  with(keys: readonly string[], value: unknown): ConfigFile {
    if (canonicalJson(this.at(keys)) === canonicalJson(value)) return this;
    const [set, remove] = isToml(this.path) ? [withTomlTable, withoutTomlTable] : [withJsonKey, withoutJsonKey];
    const body = value === undefined ? remove(this.body, keys) : set(this.body, keys, value);
    return this.#edited(body, keys, value);
  }

  /** Returns a copy with one more item in the JSON array at `keys`, which keeps the comments among its items. */
  withItem(keys: readonly string[], item: unknown): ConfigFile {
    return this.#edited(withJsonItem(this.body, keys, item), keys, [...this.#itemsAt(keys), item]);
  }

  withoutItems(keys: readonly string[], isUnwanted: (item: unknown) => boolean): ConfigFile {
    const items = this.#itemsAt(keys);
    const index = items.findIndex(isUnwanted);
    if (index < 0) return this;
    const body = withoutJsonKey(this.body, [...keys, index]);
    return this.#edited(body, keys, items.toSpliced(index, 1)).withoutItems(keys, isUnwanted);
  }

  #itemsAt(keys: readonly string[]): unknown[] {
    const items = this.at(keys) ?? [];
    if (Array.isArray(items)) return items;
    throw new UsageError(`${spellPath(keys)} in ${this.path} must be an array.`);
  }

  /** Checks that `body` has `value` at `keys`, and differs in nothing else. */
  #edited(body: string, keys: readonly string[], value: unknown): ConfigFile {
    try {
      const edited = new ConfigFile(this.path, body, this.mark);
      if (canonicalJson(edited.at(keys)) === canonicalJson(value) && edited.#apartFrom(keys) === this.#apartFrom(keys))
        return edited;
    } catch {
      // The same refusal as for an edit that changed too much.
    }
    throw new Error(
      `${spellPath(keys)} in ${this.path} is written in a way that cannot be changed safely. Change it by hand.`,
    );
  }

  /** Follows a link, and keeps the mode. A new file is its owner's alone, as it may hold secrets. */
  async save(path = this.path): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    await writeAtomically(path, this.text, existsSync(path) ? {} : { mode: 0o600 });
  }

  #apartFrom(keys: readonly string[]): string | undefined {
    const without = (value: unknown, [key, ...deeper]: readonly string[]): unknown => {
      if (key === undefined || !isJsonObject(value)) return undefined;
      const rest = { ...value, [key]: without(value[key], deeper) };
      return Object.values(rest).some((inner) => inner !== undefined) ? rest : undefined;
    };
    return canonicalJson(without(this.value, keys));
  }
}

const isToml = (path: string): boolean => path.toLowerCase().endsWith('.toml');

function parsed(path: string, text: string): JsonObject {
  try {
    if (isToml(path)) return parseToml(text, { integersAsBigInt: false });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line, since the rest quotes the file.
    throw new UsageError(`${path}:${error.line}:${error.column}: ${error.message.split('\n')[0]}`);
  }
  const errors: Parameters<typeof parseJsonc>[1] = [];
  const isBlank =
    !/[{[]/.test(text) && parseJsonc(text, errors, { allowEmptyContent: true }) === undefined && errors.length === 0;
  const { value } = isBlank ? { value: {} } : parseDocument(text, path, 'last wins');
  if (isJsonObject(value)) return value;
  throw new UsageError(`${path}:1:1: expected a JSON object.`);
}

/** The text to paste into a client's file. */
export function snippetOf(client: ClientApp, entry: JsonObject): string {
  return ConfigFile.of(userFileOf(client), '').with([client.key, 'toolpier'], JSON.parse(JSON.stringify(entry))).text;
}
