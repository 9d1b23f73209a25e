export interface Room {
  entries: number;
  size: number;
}

interface Entry<Value> {
  owner: string;
  key: string;
  value: Value;
  size: number;
  usedAt: number;
}

interface Share<Value> {
  /** The one used longest ago comes first. */
  entries: Map<string, Entry<Value>>;
  size: number;
}

/** A bounded cache in which each caller sees only its own entries, and pushes out only its own. */
export class OwnedCache<Value> {
  readonly #shares = new Map<string, Share<Value>>();
  /** The one used longest ago comes first. */
  readonly #all = new Set<Entry<Value>>();
  #size = 0;

  constructor(
    private readonly limits: { ofOneCaller: Room; inAll: Room },
    private readonly dispose?: (value: Value) => void,
  ) {}

  get(owner: string, key: string): Value | undefined {
    const entry = this.#shares.get(owner)?.entries.get(key);
    if (!entry) return undefined;
    this.#unlink(entry);
    this.#link(entry);
    return entry.value;
  }

  /** False, and nothing changes, if the other callers' entries leave no room for this one. */
  set(owner: string, key: string, value: Value, size: number): boolean {
    const { ofOneCaller, inAll } = this.limits;
    const share = this.#shares.get(owner) ?? { entries: new Map<string, Entry<Value>>(), size: 0 };
    const mostEntries = Math.min(ofOneCaller.entries, inAll.entries - (this.#all.size - share.entries.size));
    const mostSize = Math.min(ofOneCaller.size, inAll.size - (this.#size - share.size));
    if (mostEntries < 1 || size > mostSize) return false;
    const replaced = share.entries.get(key);
    if (replaced) this.#drop(replaced);
    for (const oldest of share.entries.values()) {
      if (share.entries.size < mostEntries && share.size + size <= mostSize) break;
      this.#drop(oldest);
    }
    this.#link({ owner, key, value, size, usedAt: 0 });
    return true;
  }

  dropUnusedFor(ms: number): void {
    for (const entry of this.#all) {
      if (Date.now() - entry.usedAt < ms) return;
      this.#drop(entry);
    }
  }

  clear(): void {
    for (const entry of this.#all) this.#drop(entry);
  }

  #drop(entry: Entry<Value>): void {
    this.#unlink(entry);
    this.dispose?.(entry.value);
  }

  #link(entry: Entry<Value>): void {
    const share = this.#shares.get(entry.owner) ?? { entries: new Map<string, Entry<Value>>(), size: 0 };
    this.#shares.set(entry.owner, share);
    entry.usedAt = Date.now();
    share.entries.set(entry.key, entry);
    share.size += entry.size;
    this.#all.add(entry);
    this.#size += entry.size;
  }

  #unlink(entry: Entry<Value>): void {
    const share = this.#shares.get(entry.owner);
    if (!share) return;
    share.entries.delete(entry.key);
    share.size -= entry.size;
    if (share.entries.size === 0) this.#shares.delete(entry.owner);
    this.#all.delete(entry);
    this.#size -= entry.size;
  }
}
