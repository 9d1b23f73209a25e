import { isDeepStrictEqual } from 'node:util';
import type { ServerSettings } from '../../config/settings.js';
import type { CallContext } from '../../core/call-context.js';
import type { JsonObject } from '../../core/json.js';
import { EMPTY_INVENTORY, type Inventory, type ListKind } from '../../core/relay.js';
import type { SourceHost, SourceStatus } from '../../core/source.js';
import type { ServerRequest } from '../../mcp/client/connection.js';
import type { Services } from '../../system/services.js';
import {
  type Definition,
  EMPTY_SERVER_INVENTORY,
  LISTS,
  type ListName,
  type ServerInventory,
} from './lists/inventory.js';
import { InventoryCache } from './lists/inventory-cache.js';
import { ToolWatch } from './lists/tool-watch.js';
import { Pool } from './supervision/pool.js';
import type { Subscription } from './supervision/subscriptions.js';

const STDERR_CHARS = 8000;

/** One server: what it lists, whether or not it runs, and the instances that take its calls. */
export class Upstream {
  inventory: Inventory = EMPTY_INVENTORY;
  readonly #pool: Pool;
  readonly #cache: InventoryCache | undefined;
  readonly #watch: ToolWatch;
  #lists = EMPTY_SERVER_INVENTORY;
  #hasListedTools = false;
  #stderr = '';
  #attempted = (): void => {};
  #markListed = (): void => {};
  /** Settles when each list has first come, or has failed to. */
  readonly listed = new Promise<void>((resolve) => {
    this.#markListed = resolve;
  });
  #phase: 'reading' | 'open' | 'closed' = 'reading';

  readonly #hosts = new Set<SourceHost>();
  #starting: Promise<void> | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
    /** The hosts of one toolpier instance share their audit log and their sole client, so the first one serves. */
    host: SourceHost,
  ) {
    this.#cache = settings.lazy ? new InventoryCache(settings, services) : undefined;
    this.#watch = new ToolWatch(settings, services, host, () => this.#publish(['tools']));
    this.#pool = new Pool(settings, services, host, {
      listed: (part) => this.#adopt(part),
      attempted: () => {
        this.#attempted();
        const { state } = this.status;
        if (state === 'down' || state === 'idle') this.#markListed();
      },
      onStderr: (text) => {
        // Twice what is shown, so that no half of a secret is.
        this.#stderr = (this.#stderr + text).slice(-2 * STDERR_CHARS);
      },
      learnt: () => {
        this.#markListed();
        this.#cache?.save(this.#lists);
      },
    });
  }

  /** Tells `host` of each change from now on, and takes over the limits that need no restart. */
  attach(host: SourceHost, { timeoutMs, idleMs, maxInstances }: ServerSettings): void {
    this.#hosts.add(host);
    Object.assign(this.settings, { timeoutMs, idleMs, maxInstances });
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
  start(): Promise<void> {
    this.#starting ??= this.#start();
    return this.#starting;
  }

  async #start(): Promise<void> {
    const stored = await this.#cache?.read();
    if (this.#phase === 'closed') return;
    this.#phase = 'open';
    if (stored) {
      this.#lists = stored;
      // Only a pin needs the stored tools looked at: they were reported when they were stored.
      if (this.settings.pin) this.#watch.see(stored.tools);
      this.#publish(['tools', 'prompts', 'resources']);
      this.#markListed();
    } else {
      await new Promise<void>((resolve) => {
        this.#attempted = resolve;
        this.#pool.start();
      });
    }
    await this.#watch.settled;
  }

  async send(request: ServerRequest & { context: CallContext }): Promise<JsonObject> {
    const { instance, release } = this.#pool.lease(request.context);
    try {
      return await instance.withConnection((connection) => connection.send(request), request.context.signal);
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

  restart(): void {
    for (const instance of this.#pool.instances) instance.restart();
    if (this.#phase === 'open' && this.#pool.instances.length === 0) this.#pool.start();
  }

  rootsChanged(session: string): void {
    for (const instance of this.#pool.instances) instance.rootsChanged(session);
  }

  async close(): Promise<void> {
    this.#phase = 'closed';
    this.#markListed();
    this.#attempted();
    await this.#pool.close();
    await Promise.all([this.#cache?.close(), this.#watch.close()]);
  }

  #adopt(part: Partial<ServerInventory>): void {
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
