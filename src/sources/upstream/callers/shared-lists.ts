import { Interner } from '../../../core/interner.js';
import { digestOf } from '../../../system/digest.js';

/** Equal lists of different callers become one object, so that each is held, and made into tools, once. */
export class SharedLists {
  readonly #lists = new Interner<object>();
  readonly #digests = new WeakMap<object, string>();

  digestOf(list: object): string {
    const digest = this.#digests.get(list) ?? digestOf(list);
    this.#digests.set(list, digest);
    return digest;
  }

  /** The same fields, with each list replaced by the first that was equal to it. */
  share<Lists extends object>(lists: Lists): Lists {
    const shared = (value: unknown): unknown =>
      Array.isArray(value) ? this.#lists.get(this.digestOf(value), () => value) : value;
    return Object.fromEntries(Object.entries(lists).map(([field, value]) => [field, shared(value)])) as Lists;
  }
}
