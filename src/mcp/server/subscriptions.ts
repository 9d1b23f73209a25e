import type { CallContext } from '../../core/call-context.js';
import type { Endpoint } from '../../core/endpoint.js';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';

export const MAX_SUBSCRIPTIONS = 1000;
export const MAX_SUBSCRIBED_URI_CHARS = 16_384;

/** The resources that one session, or one `subscriptions/listen`, follows. */
export class ResourceSubscriptions {
  /** The function that ends each subscription. One that is still being made counts. */
  readonly #byUri = new Map<string, Promise<() => void>>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly onUpdate: (update: JsonObject) => void,
  ) {}

  async add(uri: string, context: CallContext): Promise<void> {
    context.signal.throwIfAborted();
    let made = this.#byUri.get(uri);
    if (!made) {
      assertWithinLimits(this.#byUri.size + 1, uri);
      made = this.endpoint.subscribe(uri, context, (update) => this.#byUri.has(uri) && this.onUpdate(update));
      this.#byUri.set(uri, made);
    }
    try {
      await made;
    } catch (error) {
      if (this.#byUri.get(uri) === made) this.#byUri.delete(uri);
      throw error;
    }
  }

  remove(uri: string): void {
    // `add` reports a failure.
    this.#byUri.get(uri)?.then(
      (end) => end(),
      () => {},
    );
    this.#byUri.delete(uri);
  }

  close(): void {
    for (const uri of this.#byUri.keys()) this.remove(uri);
  }
}

export function assertWithinLimits(count: number, uri = ''): void {
  if (count > MAX_SUBSCRIPTIONS) {
    throw new RpcError(INVALID_PARAMS, `At most ${MAX_SUBSCRIPTIONS} resources can be subscribed to. Leave some out.`);
  }
  if (uri.length > MAX_SUBSCRIBED_URI_CHARS) {
    throw new RpcError(INVALID_PARAMS, `A URI of over ${MAX_SUBSCRIBED_URI_CHARS} characters cannot be subscribed to.`);
  }
}
