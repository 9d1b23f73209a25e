import { isDeepStrictEqual } from 'node:util';
import type { ServerSettings } from '../../config/settings.js';
import type { CallContext } from '../../core/call-context.js';
import type { JsonObject } from '../../core/json.js';
import { EMPTY_INVENTORY, type Inventory, type ListKind } from '../../core/relay.js';
import type { SourceHost, SourceStatus } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import { redact } from '../../system/redactor.js';
import { LISTS, type ListName, NO_LISTINGS, type ServerInventory } from './lists/inventory.js';
import { InventoryCache } from './lists/inventory-cache.js';
import { ToolWatch } from './lists/tool-watch.js';
import { relayedTool } from './relayed-tool.js';
import { Pool } from './supervision/pool.js';

const STDERR_CHARS = 8000;

/** One configured server: what it lists, whether or not it runs, and the way to it. */
export class Upstream {
  /** Kept while the server is down, so that a call is told why it fails. */
  tools: readonly Tool[] = [];
  inventory: Inventory = EMPTY_INVENTORY;
  readonly #pool: Pool;
  readonly #stored: InventoryCache | undefined;
  readonly #watch: ToolWatch;
  #listings = NO_LISTINGS;
  #hasListedTools = false;
  #stderr = '';
  #attempted = (): void => {};
  #phase: 'reading' | 'open' | 'closed' = 'reading';

  constructor(
    private readonly settings: ServerSettings,
    private readonly host: SourceHost,
  ) {
    this.#stored = settings.lazy ? new InventoryCache(settings) : undefined;
    this.#watch = new ToolWatch(settings, host, () => this.#publish(['tools']));
    this.#pool = new Pool(settings, host, {
      listed: (part) => this.#adopt(part),
      attempted: () => this.#attempted(),
      onStderr: (text) => {
        // Twice what is shown, so that no half of a secret is.
        this.#stderr = (this.#stderr + text).slice(-2 * STDERR_CHARS);
      },
      learnt: () => this.#stored?.save(this.#listings),
    });
  }

  /** That of its healthiest instance. */
  get status(): SourceStatus {
    const all = this.#pool.instances.map(({ status }) => status);
    const best = all.find(({ state }) => state === 'ready') ?? all.find(({ state }) => state === 'starting') ?? all[0];
    return best ?? { state: this.#phase === 'reading' ? 'starting' : 'idle' };
  }

  /** Settles when the first attempt ends. */
  async start(): Promise<void> {
    const stored = await this.#stored?.read();
    if (this.#phase === 'closed') return;
    this.#phase = 'open';
    if (stored) {
      this.#listings = stored;
      // Only a pin needs the stored tools looked at: they were reported when they were stored.
      if (this.settings.pin) this.#watch.see(stored.tools);
      this.#publish(['tools', 'prompts', 'resources']);
    } else {
      await new Promise<void>((resolve) => {
        this.#attempted = resolve;
        this.#pool.start();
      });
    }
    await this.#watch.settled;
  }

  async request(
    method: string,
    params: JsonObject,
    origin: CallContext,
    headers?: Record<string, string>,
  ): Promise<JsonObject> {
    const { instance, release } = this.#pool.lease(origin);
    try {
      return await instance.request(method, params, origin, headers);
    } finally {
      release();
    }
  }

  async subscribe(uri: string, origin: CallContext, listener: (update: JsonObject) => void): Promise<() => void> {
    const { instance, release } = this.#pool.lease(origin);
    try {
      const endings = [await instance.subscribe({ uri, listener }, origin), release];
      return () => {
        for (const end of endings.splice(0)) end();
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  get stderr(): string {
    return redact(this.#stderr).slice(-STDERR_CHARS);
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
    this.#attempted();
    await this.#pool.close();
    await Promise.all([this.#stored?.close(), this.#watch.close()]);
  }

  #adopt(part: Partial<ServerInventory>): void {
    const fields = Object.keys(part) as (keyof ServerInventory)[];
    const changed = fields.filter((field) => !isDeepStrictEqual(part[field], this.#listings[field]));
    if (part.tools && (changed.includes('tools') || !this.#hasListedTools)) this.#watch.see(part.tools);
    this.#hasListedTools ||= part.tools !== undefined;
    if (changed.length === 0) return;
    this.#listings = { ...this.#listings, ...part };
    this.#publish(changed.flatMap((field) => LISTS[field as ListName]?.kind ?? []));
  }

  #publish(kinds: readonly ListKind[]): void {
    const { tools, ...inventory } = this.#listings;
    if (!isDeepStrictEqual(inventory, this.inventory)) this.inventory = inventory;
    if (kinds.includes('tools')) {
      const call = this.request.bind(this, 'tools/call');
      const { includeTools, excludeTools } = this.settings;
      this.tools = tools
        .filter(({ name }) => includeTools?.includes(name) !== false && !excludeTools?.includes(name))
        .map((definition) => ({
          ...relayedTool(definition, this.settings, call),
          withheld: this.#watch.whyWithheld(definition.name),
        }));
    }
    for (const kind of kinds) this.host.changed(kind);
  }
}
