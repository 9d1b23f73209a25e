/**
 * Holds what comes and goes with every call. A Map that is emptied and filled leaves a chain of outgrown tables, which
 * keeps each entry alive until a full collection: that was a quarter of a call's CPU.
 */
export class InFlight<Item> {
  readonly #items: Record<number, Item> = {};
  #nextId: number;
  size = 0;

  constructor(firstId = 0) {
    this.#nextId = firstId;
  }

  /** Returns its id, which is never used again. */
  add(item: Item): number {
    this.#items[this.#nextId] = item;
    this.size++;
    return this.#nextId++;
  }

  get(id: unknown): Item | undefined {
    return typeof id === 'number' ? this.#items[id] : undefined;
  }

  delete(id: number): void {
    if (id in this.#items) this.size--;
    delete this.#items[id];
  }

  /** The oldest first. */
  all(): Item[] {
    return Object.values(this.#items);
  }
}
