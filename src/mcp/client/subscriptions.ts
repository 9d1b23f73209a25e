import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, McpSubscription, SubscriptionFilter } from '@modelcontextprotocol/client';
import { RpcError } from '../../core/errors.js';
import { log } from '../../system/log.js';
import {
  type ConnectOptions,
  PROMPTS_CHANGED,
  RESOURCE_UPDATED,
  RESOURCES_CHANGED,
  type RequestOptions,
  TOOLS_CHANGED,
} from './connection.js';
import { fromSdkError } from './sdk-errors.js';

const FIRST_RELISTEN_MS = 1000;
const LONGEST_RELISTEN_MS = 30_000;

const LIST_CHANGES = { tools: TOOLS_CHANGED, prompts: PROMPTS_CHANGED, resources: RESOURCES_CHANGED };

/** Under 2026-07-28 notifications come only by subscription, and a proxy may cut its stream at any time. */
export class Subscriptions {
  readonly #lists = new AbortController();
  /** A stream for each URI would hold a socket for each, so one has them all and is replaced when they change. */
  #resources = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly options: ConnectOptions,
  ) {}

  async watchLists(): Promise<void> {
    const capabilities = this.client.getServerCapabilities();
    const kinds = (['tools', 'prompts', 'resources'] as const).filter((kind) => capabilities?.[kind]?.listChanged);
    if (kinds.length === 0) return;
    const filter = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]));
    const first = await this.#listen(filter, this.#lists.signal, this.options.timeoutMs).catch(logFailure);
    void this.#keep(first, filter, this.#lists.signal, () => {
      for (const kind of kinds) this.options.onNotification(LIST_CHANGES[kind], {});
    });
  }

  /** The old stream closes only once the new one is open, so that no update falls between them. */
  async watchResources(uris: readonly string[], { timeoutMs }: RequestOptions): Promise<void> {
    const stop = new AbortController();
    if (uris.length > 0) {
      const filter = { resourceSubscriptions: [...uris] };
      const first = await this.#listen(filter, stop.signal, timeoutMs);
      void this.#keep(first, filter, stop.signal, () => {
        for (const uri of uris) this.options.onNotification(RESOURCE_UPDATED, { uri });
      });
    }
    this.#resources.abort();
    this.#resources = stop;
  }

  close(): void {
    this.#lists.abort();
    this.#resources.abort();
  }

  #listen(filter: SubscriptionFilter, signal: AbortSignal, timeout: number): Promise<McpSubscription> {
    return this.client
      .listen(filter, { signal, timeout })
      .catch((error) => Promise.reject(fromSdkError(error, timeout)));
  }

  /** Opens the stream again whenever it ends, unless the server refuses it. `onGap`: a change may have gone unheard. */
  async #keep(first: Attempt, filter: SubscriptionFilter, stop: AbortSignal, onGap: () => void): Promise<void> {
    for (let attempt = first, delayMs = FIRST_RELISTEN_MS; attempt !== 'refused'; ) {
      if (attempt !== 'failed') await attempt.closed;
      delayMs = attempt === 'failed' ? Math.min(delayMs * 2, LONGEST_RELISTEN_MS) : FIRST_RELISTEN_MS;
      await sleep(delayMs, undefined, { ref: false });
      if (stop.aborted || this.#lists.signal.aborted) return;
      attempt = await this.#listen(filter, stop, this.options.timeoutMs).catch(logFailure);
      if (typeof attempt === 'object') onGap();
    }
  }
}

type Attempt = McpSubscription | 'refused' | 'failed';

function logFailure(error: Error): Attempt {
  log.debug(`A subscription failed: ${error.message}`);
  return error instanceof RpcError ? 'refused' : 'failed';
}
