import { setTimeout as sleep } from 'node:timers/promises';
import { RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Calls } from './calls.js';
import {
  type ConnectOptions,
  PROMPTS_CHANGED,
  RESOURCE_UPDATED,
  RESOURCES_CHANGED,
  TOOLS_CHANGED,
  unavailable,
} from './connection.js';

const FIRST_RELISTEN_MS = 1000;
const LONGEST_RELISTEN_MS = 30_000;

const LIST_CHANGES = { tools: TOOLS_CHANGED, prompts: PROMPTS_CHANGED, resources: RESOURCES_CHANGED };

/** Under 2026-07-28 notifications come only by subscription, and a proxy may cut its stream at any time. */
export class ListenStreams {
  readonly #closing = new AbortController();

  constructor(
    private readonly calls: Calls,
    private readonly options: ConnectOptions,
  ) {}

  async watchLists(capabilities: JsonObject): Promise<void> {
    const kinds = (['tools', 'prompts', 'resources'] as const).filter(
      (kind) => isJsonObject(capabilities[kind]) && capabilities[kind].listChanged,
    );
    if (kinds.length === 0) return;
    const filter = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]));
    const first = await this.#listen(filter, this.#closing.signal, this.options.timeoutMs).catch(this.#logFailure);
    void this.#keep(first, filter, this.#closing.signal, () => {
      for (const kind of kinds) this.options.onNotification(LIST_CHANGES[kind], {});
    });
  }

  /** Keeps one stream open for these URIs, until the returned function is called. */
  async watchResources(uris: readonly string[], timeoutMs: number): Promise<() => void> {
    const stop = new AbortController();
    const filter = { resourceSubscriptions: uris };
    const first = await this.#listen(filter, stop.signal, timeoutMs);
    void this.#keep(first, filter, stop.signal, () => {
      for (const uri of uris) this.options.onNotification(RESOURCE_UPDATED, { uri });
    });
    return () => stop.abort();
  }

  /** The streams end with the connection's calls. This keeps them from being opened again. */
  close(): void {
    this.#closing.abort();
  }

  /** Settles when the server has acknowledged the subscription. */
  #listen(notifications: JsonObject, stop: AbortSignal, timeoutMs: number): Promise<OpenStream> {
    return new Promise((resolve, reject) => {
      const call = this.calls.start({ method: 'subscriptions/listen', params: { notifications }, timeoutMs });
      const abandon = (): void => call.abandon(stop.reason);
      stop.addEventListener('abort', abandon);
      const closed = call.result
        .then(() => reject(unavailable('It ended a subscription without acknowledging it.')), reject)
        .finally(() => stop.removeEventListener('abort', abandon));
      call.onAcknowledged = () => {
        call.pauseClock(() => {});
        resolve({ closed });
      };
    });
  }

  /** Opens the stream again whenever it ends, unless the server refuses it. `onGap`: a change may have gone unheard. */
  async #keep(first: Attempt, filter: JsonObject, stop: AbortSignal, onGap: () => void): Promise<void> {
    for (let attempt = first, delayMs = FIRST_RELISTEN_MS; attempt !== 'refused'; ) {
      if (attempt !== 'failed') await attempt.closed;
      delayMs = attempt === 'failed' ? Math.min(delayMs * 2, LONGEST_RELISTEN_MS) : FIRST_RELISTEN_MS;
      await sleep(delayMs, undefined, { ref: false });
      if (stop.aborted || this.#closing.signal.aborted) return;
      attempt = await this.#listen(filter, stop, this.options.timeoutMs).catch(this.#logFailure);
      if (typeof attempt === 'object') onGap();
    }
  }

  readonly #logFailure = (error: Error): Attempt => {
    this.options.diagnostics.log.debug(`A subscription failed: ${error.message}`);
    return error instanceof RpcError ? 'refused' : 'failed';
  };
}

type OpenStream = { closed: Promise<void> };
type Attempt = OpenStream | 'refused' | 'failed';
