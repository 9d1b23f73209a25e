import { isDeepStrictEqual } from 'node:util';
import type { ServerSettings } from '../../config/settings.js';
import type { CallContext } from '../../core/call-context.js';
import { waitAtMost } from '../../core/cancellation.js';
import type { JsonObject } from '../../core/json.js';
import { Latch } from '../../core/latch.js';
import { EMPTY_INVENTORY, type Inventory, type ListKind } from '../../core/relay.js';
import type { SourceHost, SourceStatus } from '../../core/source.js';
import type { ServerConnection, ServerRequest } from '../../mcp/client/connection.js';
import { digestOf } from '../../system/digest.js';
import type { Services } from '../../system/services.js';
import type { SharedLists } from './callers/shared-lists.js';
import {
  type Definition,
  EMPTY_SERVER_INVENTORY,
  LISTS,
  type ListName,
  type ServerInventory,
} from './lists/inventory.js';
import { InventoryCache } from './lists/inventory-cache.js';
import { listsFor, type StoredLists, withLists } from './lists/stored-lists.js';
import { ToolWatch } from './lists/tool-watch.js';
import { Pool } from './supervision/pool.js';
import type { Seats } from './supervision/seats.js';
import type { Subscription } from './supervision/subscriptions.js';

const STDERR_CHARS = 8000;
/** A server whose lists are stored is waited for no longer than this, since clients give a handshake little time. */
const SLOW_START_MS = 1000;

/** What the upstreams of one entry's callers have in common. */
export interface CallerShare {
  readonly seats: Seats;
  readonly lists: SharedLists;
}

/** One server: what it lists, whether or not it runs, and the instances that take its calls. */
export class Upstream {
  inventory: Inventory = EMPTY_INVENTORY;
  readonly #pool: Pool;
  /** A caller's own lists are stored only if they save a start. */
  readonly #cache: InventoryCache | undefined;
  readonly #watch: ToolWatch;
  #lists = EMPTY_SERVER_INVENTORY;
  /** What the running server has said, as against what is stored. */
  #listedSoFar: Partial<ServerInventory> = {};
  #stored: StoredLists | undefined;
  #hasListedTools = false;
  #hasAttempted = false;
  #stderr = '';
  readonly #attempt = new Latch();
  readonly #listed = new Latch();
  /** Settles when each list has first come, or has failed to. */
  readonly listed = this.#listed.opened;
  readonly #listable = new Latch();
  /** Settles when it shows its stored lists, because its start takes long. */
  readonly listable = this.#listable.opened;
  #phase: 'reading' | 'open' | 'closed' = 'reading';

  readonly #hosts = new Set<SourceHost>();
  #starting: Promise<void> | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
    /** The hosts of one toolpier instance share their audit log and their sole client, so the first one serves. */
    private readonly host: SourceHost,
    private readonly share?: CallerShare,
  ) {
    this.#cache = share && !settings.lazy ? undefined : new InventoryCache(settings, services);
    this.#watch = new ToolWatch(settings, services, host, () => this.#publish(['tools']));
    this.#pool = new Pool(settings, services, host, share?.seats, {
      listed: (part) => this.#adopt(share?.lists.share(part) ?? part),
      attempted: () => {
        const { state } = this.status;
        // The stored lists stood in for a start, which has failed.
        if (state === 'down' && !settings.lazy && !this.#hasListedTools) this.#show(EMPTY_SERVER_INVENTORY);
        this.#hasAttempted = true;
        this.#attempt.open();
        if (state === 'down' || state === 'idle') this.#listed.open();
      },
      onStderr: (text) => {
        // Twice what is shown, so that no half of a secret is.
        this.#stderr = (this.#stderr + text).slice(-2 * STDERR_CHARS);
      },
      learnt: (connection) => {
        this.#listed.open();
        this.#store(connection);
      },
    });
  }

  /** Tells `host` of each change from now on, and takes over the limits that need no restart. */
  attach(host: SourceHost, { timeoutMs, startupTimeoutMs, idleMs, maxInstances }: ServerSettings): void {
    this.#hosts.add(host);
    Object.assign(this.settings, { timeoutMs, startupTimeoutMs, idleMs, maxInstances });
  }

  /** Returns how many hosts are left. */
  detach(host: SourceHost): number {
    this.#hosts.delete(host);
    return this.#hosts.size;
  }

  /** They are kept while the server is down, so that a call is told why it fails. */
  get definitions(): readonly Definition[] {
    // Until the pins are read, a call finds no tool and waits, where a withheld one would be refused.
    return this.#watch.hasVerdict ? this.#lists.tools : [];
  }

  get hasLists(): boolean {
    return this.#hasListedTools || this.#stored !== undefined;
  }

  whyWithheld(tool: string): string | undefined {
    return this.#watch.whyWithheld(tool);
  }

  /** The status of its healthiest instance. */
  get status(): SourceStatus {
    const all = this.#pool.instances.map(({ status }) => status);
    const best = all.find(({ state }) => state === 'ready') ?? all.find(({ state }) => state === 'starting') ?? all[0];
    return best ?? { state: this.#phase === 'reading' ? 'starting' : 'idle' };
  }

  /** Settles when the first attempt ends. */
  start({ usesStoredLists = true } = {}): Promise<void> {
    this.#starting ??= this.#start(usesStoredLists);
    return this.#starting;
  }

  async #start(usesStoredLists: boolean): Promise<void> {
    if (usesStoredLists) this.#stored = await this.#cache?.read();
    if (this.#stored && this.share) this.#stored = this.share.lists.share(this.#stored);
    if (this.#phase === 'closed') return;
    this.#phase = 'open';
    if (this.#stored && this.settings.lazy) {
      this.showStoredLists();
      this.#listed.open();
    } else {
      this.#pool.start();
      if (this.#stored) await this.#bridge(this.#stored.isSlow ? 0 : SLOW_START_MS);
      await this.#attempt.opened;
    }
    await this.#watch.settled;
  }

  /** Shows the stored lists until the server has its own. Those of a quick server are worth a short wait. */
  async #bridge(waitMs: number): Promise<void> {
    await waitAtMost(waitMs, this.#attempt.opened);
    if (!this.#stored || this.#hasAttempted || this.#hasListedTools || this.#phase === 'closed') return;
    this.#show({ ...this.#forClient(this.#stored), ...this.#listedSoFar });
    await this.#watch.settled;
    this.#listable.open();
  }

  /** Until a lazy server runs, its lists are those that it last gave to a client like the present one. */
  showStoredLists(): void {
    if (!this.#stored || !this.settings.lazy || this.#hasListedTools) return;
    this.#show(this.#forClient(this.#stored));
  }

  #forClient(stored: StoredLists): ServerInventory {
    const capabilities = this.host.soleClient()?.capabilities;
    return listsFor(stored, capabilities && digestOf(capabilities));
  }

  /** `confirm` runs once the running server's tools are known, and throws if the request must not be sent. */
  async send(request: ServerRequest & { context: CallContext }, confirm?: () => void): Promise<JsonObject> {
    const { instance, release } = this.#pool.lease(request.context);
    const sendConfirmed = async (connection: ServerConnection): Promise<JsonObject> => {
      await instance.awaitTools();
      await this.#watch.settled;
      confirm?.();
      return connection.send(request);
    };
    try {
      const send = confirm ? sendConfirmed : (connection: ServerConnection) => connection.send(request);
      return await instance.withConnection(send, request.context.signal);
    } finally {
      release();
    }
  }

  async subscribe(subscription: Subscription, context: CallContext): Promise<() => void> {
    const { instance, release } = this.#pool.lease(context);
    try {
      const endings = [await instance.subscribe(subscription, context), release];
      return () => {
        for (const end of endings.splice(0)) end();
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  get stderr(): string {
    return this.services.redactor.redact(this.#stderr).slice(-STDERR_CHARS);
  }

  async restart(): Promise<void> {
    if (this.#phase === 'open' && this.#pool.instances.length === 0) this.#pool.start();
    await Promise.all(this.#pool.instances.map((instance) => instance.restart()));
  }

  async recheckLogin(): Promise<void> {
    await Promise.all(this.#pool.instances.map((instance) => instance.recheckLogin()));
  }

  /** Fetches a list again if its time to live is over. A server that is not running is not started for it. */
  async refresh(list: ListName, { evenIfFresh = false } = {}): Promise<void> {
    await Promise.all(this.#pool.instances.map((instance) => instance.refresh(list, evenIfFresh)));
    if (list === 'tools') await this.#watch.settled;
  }

  rootsChanged(session: string): void {
    for (const instance of this.#pool.instances) instance.rootsChanged(session);
  }

  /** Settles when no call or subscription uses it. */
  drained(): Promise<void> {
    return this.#pool.drained();
  }

  /** Returns whether its lists are stored for the next start. */
  async close(): Promise<boolean> {
    this.#phase = 'closed';
    this.#listed.open();
    this.#attempt.open();
    await this.#pool.close();
    const [areListsStored] = await Promise.all([this.#cache?.close() ?? false, this.#watch.close()]);
    return areListsStored;
  }

  #show(lists: ServerInventory): void {
    if (isDeepStrictEqual(lists, this.#lists)) return;
    this.#lists = lists;
    // Only a pin needs the stored tools looked at: they were reported when they were stored.
    if (this.settings.pin && lists !== EMPTY_SERVER_INVENTORY) this.#watch.see(lists.tools);
    this.#publish(['tools', 'prompts', 'resources']);
  }

  #store({ ownerCapabilities }: ServerConnection): void {
    if (!this.#cache) return;
    const lists = withLists(this.#stored, this.#lists, ownerCapabilities && digestOf(ownerCapabilities));
    this.#stored = { ...lists, isSlow: (this.status.startMs ?? 0) > SLOW_START_MS };
    this.#cache.save(this.#stored);
  }

  #adopt(part: Partial<ServerInventory>): void {
    Object.assign(this.#listedSoFar, part);
    const fields = Object.keys(part) as (keyof ServerInventory)[];
    const changed = fields.filter((field) => !isDeepStrictEqual(part[field], this.#lists[field]));
    if (part.tools && (changed.includes('tools') || !this.#hasListedTools)) this.#watch.see(part.tools);
    this.#hasListedTools ||= part.tools !== undefined;
    if (changed.length === 0) return;
    this.#lists = { ...this.#lists, ...part };
    this.#publish(changed.flatMap((field) => LISTS[field as ListName]?.kind ?? []));
  }

  #publish(kinds: readonly ListKind[]): void {
    const { tools, ...inventory } = this.#lists;
    if (!isDeepStrictEqual(inventory, this.inventory)) this.inventory = inventory;
    for (const kind of kinds) for (const host of this.#hosts) host.changed(kind);
  }
}
