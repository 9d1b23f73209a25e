import type { ServerSettings } from '../../../config/settings.js';
import { unavailable } from '../../../mcp/client/connection.js';

/** Stops its instance if that loses nothing, and returns the wait for its end. */
export type GiveWay = () => Promise<unknown> | undefined;

/** Holds all callers' instances of one server to its `maxInstances`. */
export class Seats {
  readonly #taken = new Set<GiveWay>();

  constructor(private readonly settings: ServerSettings) {}

  /** Returns what the new instance must wait for, or throws if there is no room. */
  take(holder: GiveWay): Promise<unknown> | undefined {
    const freed = this.#taken.size < this.settings.maxInstances ? undefined : this.#free();
    this.#taken.add(holder);
    return freed;
  }

  leave(holder: GiveWay): void {
    this.#taken.delete(holder);
  }

  #free(): Promise<unknown> {
    for (const giveWay of this.#taken) {
      const ended = giveWay();
      if (ended) return ended;
    }
    const { name, maxInstances, idleMs } = this.settings;
    throw unavailable(
      `Server "${name}" already runs for ${maxInstances} callers, which is its "maxInstances". ` +
        `${idleMs ? `Try again when one has been idle for ${idleMs} ms, or raise` : 'Raise'} the limit.`,
    );
  }
}
