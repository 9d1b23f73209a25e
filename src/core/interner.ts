/** Keeps one object for each key, for as long as somebody else holds it. */
export class Interner<Value extends object> {
  readonly #known = new Map<string, WeakRef<Value>>();
  readonly #cleaner = new FinalizationRegistry<string>((key) => {
    if (!this.#known.get(key)?.deref()) this.#known.delete(key);
  });

  get(key: string, make: () => Value): Value {
    const known = this.#known.get(key)?.deref();
    if (known) return known;
    const value = make();
    this.#known.set(key, new WeakRef(value));
    this.#cleaner.register(value, key);
    return value;
  }
}
