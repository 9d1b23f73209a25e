import { NOTES } from '../config/tools-file-keys.js';
import { isJsonObject, type JsonObject } from '../core/json.js';

/**
 * A server's entry as its client has it. It notes which keys were taken, so that a key which nobody understood is
 * known at the end. Such a key may be a safeguard.
 */
export class GivenEntry {
  readonly #untaken: Map<string, unknown>;
  readonly #parts: GivenEntry[] = [];

  constructor(
    readonly value: JsonObject,
    private readonly prefix = '',
  ) {
    this.#untaken = new Map(Object.entries(value).filter(([key, item]) => item !== null && !NOTES.has(key)));
  }

  /** Takes the first of these spellings that the entry has. A second one stays untaken. */
  take(...spellings: string[]): unknown {
    const key = spellings.find((spelling) => this.#untaken.has(spelling));
    if (key === undefined) return undefined;
    this.#untaken.delete(key);
    return this.value[key];
  }

  /** Takes a key only if `isUnderstood` accepts its value. */
  takeIf<Value>(key: string, isUnderstood: (value: unknown) => value is Value): Value | undefined {
    const value = this.#untaken.get(key);
    if (!isUnderstood(value)) return undefined;
    this.take(key);
    return value;
  }

  /** Takes a length of time, which people also write in quotes, and gives it in milliseconds. */
  takeDuration(key: string, unitMs = 1): number | undefined {
    const isPositive = (value: unknown): value is number | string => typeof value !== 'boolean' && Number(value) > 0;
    const value = this.takeIf(key, isPositive);
    return value === undefined ? undefined : Math.ceil(Number(value) * unitMs);
  }

  /** Takes an object, whose own keys must be taken in turn. */
  part(key: string): GivenEntry {
    const part = new GivenEntry(this.takeIf(key, isJsonObject) ?? {}, `${this.prefix}${key}.`);
    this.#parts.push(part);
    return part;
  }

  /** For keys that change nothing about what a server may do. */
  ignore(...keys: string[]): void {
    for (const key of keys) this.#untaken.delete(key);
  }

  /** For a key that is harmless only with this value. */
  ignoreValue(key: string, harmless: unknown): void {
    if (this.#untaken.get(key) === harmless) this.ignore(key);
  }

  get untaken(): string[] {
    const own = [...this.#untaken.keys()].map((key) => this.prefix + key);
    return [...own, ...this.#parts.flatMap((part) => part.untaken)];
  }
}
