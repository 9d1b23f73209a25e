import type { ServerSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import { Latch } from '../../../core/latch.js';
import type { Logger } from '../../../core/logger.js';
import type { ListKind } from '../../../core/relay.js';
import type { ServerConnection } from '../../../mcp/client/connection.js';
import { servesSkills } from '../../../mcp/extensions/skills.js';
import { backoffMs, pause, pauseAfter, startTimeoutMs } from '../supervision/retry.js';
import { LISTS, type ListName, type ServerInventory } from './inventory.js';
import { ListExpiry } from './list-expiry.js';

const RELIST_PAUSE_MS = 100;
/** How long the first list of tools waits for the other lists. */
const STRAGGLER_MS = 500;

export interface InventoryEvents {
  listed(part: Partial<ServerInventory>): void;
  /** The tools are listed, or have failed to be, and the other lists have had a moment. */
  attempted(): void;
  /** The tools are listed, and each other list has come or failed. */
  learnt(connection: ServerConnection): void;
}

/** Keeps the lists of one connection current. Each goes its own way, so that one that fails harms no other. */
export class InventorySync {
  hasTools = false;
  /** When the tools first came. */
  listedAt: number | undefined;
  /** Why there are no tools yet. */
  failure: Error | undefined;
  /** Opens when the tools have first come, or have failed to. */
  readonly toolsAttempt = new Latch();
  readonly #stale = new Set<ListName>();
  readonly #busy = new Set<ListName>();
  readonly #awaited: Set<ListName>;
  readonly #lists: readonly ListName[];
  readonly #expiry: ListExpiry;
  /** Each opens when the next fetch of its list has ended. */
  readonly #nextFetches = new Map<ListName, Latch>();
  readonly #ended = new AbortController();

  constructor(
    private readonly connection: ServerConnection,
    private readonly settings: ServerSettings,
    private readonly log: Logger,
    private readonly events: InventoryEvents,
    lists: readonly ListName[],
  ) {
    const { capabilities } = connection.server;
    this.#lists = lists.filter((list) => list !== 'skills' || servesSkills(capabilities));
    this.#awaited = new Set(this.#lists);
    this.#expiry = new ListExpiry(capabilities, (list) => void this.#follow(list));
    void connection.closed.then(() => this.#end());
    void connection.closed.then(this.toolsAttempt.open);
    events.listed({ ...connection.server });
    for (const list of this.#lists) void this.#follow(list);
  }

  changed(kind: ListKind): void {
    for (const list of this.#lists) if (LISTS[list].kind === kind) void this.#follow(list);
  }

  /** Fetches a list that has expired, and settles when that has ended, well or not. */
  refresh(list: ListName, evenIfFresh: boolean): Promise<void> | undefined {
    if (this.#ended.signal.aborted || !(evenIfFresh || this.#expiry.hasExpired(list))) return undefined;
    const fetched = this.#nextFetches.get(list) ?? new Latch();
    this.#nextFetches.set(list, fetched);
    void this.#follow(list);
    return fetched.opened;
  }

  #end(): void {
    this.#ended.abort();
    for (const list of this.#lists) this.#expiry.forget(list);
    for (const fetched of this.#nextFetches.values()) fetched.open();
  }

  /** One request at a time, so that a flood of notices costs little and an old list never replaces a newer one. */
  async #follow(list: ListName): Promise<void> {
    this.#stale.add(list);
    if (this.#busy.has(list)) return;
    this.#busy.add(list);
    const { signal } = this.#ended;
    for (let failures = 0; !signal.aborted && this.#stale.delete(list); ) {
      let cause: unknown;
      const fetched = this.#nextFetches.get(list);
      this.#nextFetches.delete(list);
      try {
        this.events.listed({ [list]: await this.#fetch(list) });
        if (list === 'tools') {
          this.hasTools = true;
          this.failure = undefined;
          this.listedAt ??= performance.now();
        }
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        cause = error;
        this.#failed(list, error, ++failures);
      } finally {
        fetched?.open();
      }
      this.#settled(list);
      await pauseAfter(cause, Math.max(RELIST_PAUSE_MS, backoffMs(failures)), signal);
    }
    this.#busy.delete(list);
  }

  async #fetch(list: ListName): Promise<JsonObject[]> {
    // Servers forget to declare their tools, but may not survive another method that they did not declare.
    if (list !== 'tools' && !this.connection.server.capabilities[LISTS[list].kind]) return [];
    const { listItems } = await import('./list-items.js');
    const timeoutMs = startTimeoutMs(this.settings);
    const { items, ttlMs } = await listItems(this.connection, list, this.settings.name, timeoutMs, this.log);
    if (!this.#ended.signal.aborted) this.#expiry.noteFetched(list, ttlMs);
    return items;
  }

  #failed(list: ListName, error: unknown, failures: number): void {
    const problem = `It did not list its ${list}. ${messageOf(error)}`;
    if (list === 'tools' && !this.hasTools) this.failure = new Error(problem, { cause: error });
    if (failures === 1) this.log.warn(`Server "${this.settings.name}": ${problem}`);
    this.#expiry.forget(list);
    this.#stale.add(list);
  }

  #settled(list: ListName): void {
    if (list === 'tools') this.toolsAttempt.open();
    if (this.#awaited.delete(list) && list === 'tools') void pause(STRAGGLER_MS).then(this.events.attempted);
    if (this.#awaited.size > 0) return;
    this.events.attempted();
    if (this.hasTools) this.events.learnt(this.connection);
  }
}
