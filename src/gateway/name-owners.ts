import type { Source } from '../core/source.js';

/** From a public name to the name of the server that has it. */
export type Owners = ReadonlyMap<string, string>;

/**
 * Decides who gets a public name while one catalog is built. The first server to ask gets it, unless callers already
 * know it as another's: a call must not reach a different server because one was slow to start.
 */
export class NameOwners {
  readonly owners = new Map<string, string>();

  constructor(private readonly served: Owners) {}

  /** Whether callers know `name` as a server's. If so, it stays that server's. */
  wasServed(name: string): boolean {
    const owner = this.served.get(name);
    if (owner !== undefined) this.owners.set(name, owner);
    return owner !== undefined;
  }

  /** Claims `name` for `source`. Returns the name of another server instead, if that one keeps it. */
  claim(name: string, source: Source): string | undefined {
    // A source that needs no start is never late, and comes before every server.
    if (!source.start) return undefined;
    const owner = this.owners.get(name) ?? this.served.get(name) ?? source.name;
    this.owners.set(name, owner);
    return owner === source.name ? undefined : owner;
  }
}
