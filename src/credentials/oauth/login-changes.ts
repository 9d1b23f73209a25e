import { messageOf } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import type { Services } from '../../system/services.js';
import type { StateStore } from '../../system/state/file-store.js';

/** Every process has heard of a change after this long. */
export const CHANGE_POLL_MS = 500;
const REMEMBERED = 100;

/** How many changes there have been, and the keys of the latest. */
interface Journal {
  count: number;
  latest: string[];
}

const instances = new WeakMap<Services, LoginChanges>();

export function loginChangesOf(services: Services): LoginChanges {
  const changes = instances.get(services) ?? new LoginChanges(services);
  instances.set(services, changes);
  return changes;
}

/**
 * Tells every process who has logged in or out. They poll one small document, whatever the number of callers, since a
 * message can be lost in an outage and the state folder has none. With Redis a message makes them look at once.
 */
class LoginChanges {
  readonly #store: StateStore<Journal>;
  readonly #listeners = new Map<string, Set<() => void>>();
  #seen: number | undefined;
  #stopLooking: (() => void) | undefined;

  constructor(private readonly services: Services) {
    this.#store = services.state.store({ name: 'login-changes', version: 1, isValid: isJournal, isCache: true });
  }

  async announce(key: string): Promise<void> {
    await this.#store.update('all', ({ count, latest } = { count: 0, latest: [] }) => ({
      count: count + 1,
      latest: [...latest, key].slice(-REMEMBERED),
    }));
    this.services.state.cluster?.publish({ logins: true });
    await this.#look();
  }

  /** `listener` may also be called when nothing has changed. Returns the function that stops it. */
  watch(key: string, listener: () => void): () => void {
    const listeners = this.#listeners.get(key) ?? new Set();
    this.#listeners.set(key, listeners.add(listener));
    this.#stopLooking ??= this.#keepLooking();
    return () => {
      if (!listeners.delete(listener)) return;
      if (listeners.size === 0) this.#listeners.delete(key);
      if (this.#listeners.size > 0) return;
      this.#stopLooking?.();
      this.#stopLooking = undefined;
    };
  }

  #keepLooking(): () => void {
    const look = (): void => void this.#look();
    const timer = setInterval(look, CHANGE_POLL_MS).unref();
    const unsubscribe = this.services.state.cluster?.subscribe(({ logins }) => logins && look());
    look();
    return () => {
      clearInterval(timer);
      unsubscribe?.();
    };
  }

  async #look(): Promise<void> {
    try {
      const { count = 0, latest = [] } = (await this.#store.read('all')) ?? {};
      const missed = count - (this.#seen ?? Number.NEGATIVE_INFINITY);
      this.#seen = count;
      if (missed === 0) return;
      const keys = missed > 0 && missed <= latest.length ? latest.slice(-missed) : this.#listeners.keys();
      for (const key of new Set(keys)) for (const listener of [...(this.#listeners.get(key) ?? [])]) listener();
    } catch (error) {
      this.services.log.debug(`Changes to logins cannot be read: ${messageOf(error)}`);
    }
  }
}

function isJournal(value: unknown): value is Journal {
  return isJsonObject(value) && typeof value.count === 'number' && Array.isArray(value.latest);
}
