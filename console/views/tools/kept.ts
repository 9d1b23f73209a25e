import { useLayoutEffect, useState } from 'preact/hooks';

/** Values by name that outlive the components which show them, for as long as the page is open. */
export class Kept<Value> {
  readonly values = new Map<string, Value>();
  readonly #listeners = new Set<() => void>();

  /** Returns a function that ends the watch. */
  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  set(name: string, value: Value): void {
    this.values.set(name, value);
    for (const listener of this.#listeners) listener();
  }

  delete(name: string): void {
    this.values.delete(name);
    for (const listener of this.#listeners) listener();
  }
}

/** Renders the component again at each change. */
export function useKept<Value>(kept: Kept<Value>): ReadonlyMap<string, Value> {
  const [, setVersion] = useState(0);
  useLayoutEffect(() => kept.watch(() => setVersion((version) => version + 1)), [kept]);
  return kept.values;
}
