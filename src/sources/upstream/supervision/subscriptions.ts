import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import type { Logger } from '../../../core/logger.js';
import { Tally } from '../../../core/tally.js';
import type { ServerConnection } from '../../../mcp/client/connection.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';

const MAX_URIS = 50_000;
/** This limit is lower, so that one caller leaves room for the others. */
const MAX_URIS_OF_ONE_CALLER = 10_000;
/** How many changes of one caller are on their way at once. On HTTP each holds a socket. */
const LANES = 32;

export interface Subscription {
  readonly uri: string;
  readonly caller: string;
  listener(update: JsonObject): void;
}

interface Resource {
  readonly subscriptions: Set<Subscription>;
  readonly callers: Tally;
}

/** The subscriptions of all clients at one server. The server sees one for each URI, on each new connection. */
export class ResourceSubscriptions {
  readonly #byUri = new Map<string, Resource>();
  readonly #urisByCaller = new Tally();
  readonly #urisByLength = new Tally();
  /** What each connection has accepted. */
  readonly #accepted = new WeakMap<ServerConnection, Set<string>>();
  readonly #lanes = new KeyedQueue();
  readonly #turnsByUri = new KeyedQueue();
  #changes = 0;

  constructor(
    private readonly server: ServerSettings,
    private readonly log: Logger,
  ) {}

  async add(subscription: Subscription, connection: ServerConnection, context: CallContext): Promise<void> {
    const { uri, caller } = subscription;
    if (!this.#byUri.get(uri)?.subscriptions.has(subscription)) this.#note(subscription);
    await this.#tellServer(uri, connection, caller, context);
  }

  remove(subscription: Subscription, connection: ServerConnection | undefined): void {
    const { uri, caller } = subscription;
    const resource = this.#byUri.get(uri);
    if (!resource?.subscriptions.delete(subscription)) return;
    resource.callers.add(caller, -1);
    if (resource.callers.of(caller) === 0) this.#urisByCaller.add(caller, -1);
    if (resource.subscriptions.size > 0) return;
    this.#byUri.delete(uri);
    this.#urisByLength.add(String(uri.length), -1);
    if (!connection) return;
    this.#tellServer(uri, connection, caller).catch((error) =>
      this.log.debug(`${this.server.name}: ${messageOf(error)}`),
    );
  }

  /** One resource that is gone does not cost the others. */
  async restore(connection: ServerConnection): Promise<void> {
    const restoring = [...this.#byUri].map(([uri, { subscriptions }]) => {
      const [first] = subscriptions;
      return first && this.#tellServer(uri, connection, first.caller);
    });
    const outcomes = await Promise.allSettled(restoring);
    const lost = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (!lost[0]) return;
    const cause = messageOf(lost[0].reason);
    this.log.warn(`Server "${this.server.name}" did not restore ${lost.length} of its subscriptions: ${cause}`);
  }

  /** An update may name a part of a resource, so each start of its URI is looked up. */
  deliver(update: JsonObject): void {
    const updated = String(update.uri);
    for (let length = 1; length <= updated.length; length++) {
      if (!endsPart(updated, length) || this.#urisByLength.of(String(length)) === 0) continue;
      for (const { listener } of this.#byUri.get(updated.slice(0, length))?.subscriptions ?? []) listener(update);
    }
  }

  #note(subscription: Subscription): void {
    const { uri, caller } = subscription;
    const { name } = this.server;
    const known = this.#byUri.get(uri);
    const isNewToCaller = !known?.callers.of(caller);
    if (isNewToCaller && this.#urisByCaller.of(caller) >= MAX_URIS_OF_ONE_CALLER)
      throw new ToolError(
        `Server "${name}" already has ${MAX_URIS_OF_ONE_CALLER} subscriptions of yours. End some first.`,
      );
    if (!known && this.#byUri.size >= MAX_URIS)
      throw new ToolError(`Server "${name}" already has ${MAX_URIS} subscriptions. Try again when some have ended.`);

    const resource = known ?? { subscriptions: new Set(), callers: new Tally() };
    resource.subscriptions.add(subscription);
    resource.callers.add(caller, 1);
    this.#byUri.set(uri, resource);
    if (isNewToCaller) this.#urisByCaller.add(caller, 1);
    if (!known) this.#urisByLength.add(String(uri.length), 1);
  }

  /** Subscribes or unsubscribes, by whether anybody wants the URI when its turn comes. */
  #tellServer(uri: string, connection: ServerConnection, caller: string, context?: CallContext): Promise<void> {
    const accepted = this.#accepted.get(connection) ?? new Set<string>();
    this.#accepted.set(connection, accepted);
    const change = async (): Promise<void> => {
      const { timeoutMs } = this.server;
      if (!this.#byUri.has(uri)) {
        if (accepted.delete(uri)) await connection.unsubscribe(uri, timeoutMs);
      } else if (!accepted.has(uri)) {
        await connection.subscribe({ uri, caller, timeoutMs, context });
        accepted.add(uri);
      }
    };
    const lane = `${this.#changes++ % LANES} ${caller}`;
    return this.#lanes.run(lane, () => this.#turnsByUri.run(uri, change));
  }
}

/** Whether the first `length` characters of a URI name it, or a resource that it is a part of. */
function endsPart(uri: string, length: number): boolean {
  return length === uri.length || uri[length - 1] === '/' || '/?#'.includes(uri.charAt(length));
}
