import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import type { Logger } from '../../../core/logger.js';
import type { ServerConnection } from '../../../mcp/client/connection.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';

const MAX_URIS = 10_000;

export interface Subscription {
  readonly uri: string;
  listener(update: JsonObject): void;
}

/** The subscriptions of all clients at one server. The server sees one for each URI, on each new connection. */
export class ResourceSubscriptions {
  readonly #byUri = new Map<string, Set<Subscription>>();
  /** What each connection has accepted. */
  readonly #watched = new WeakMap<ServerConnection, readonly string[]>();
  readonly #turns = new KeyedQueue();

  constructor(
    private readonly server: ServerSettings,
    private readonly log: Logger,
  ) {}

  async add(subscription: Subscription, connection: ServerConnection, context: CallContext): Promise<void> {
    const { uri } = subscription;
    if (!this.#byUri.has(uri) && this.#byUri.size >= MAX_URIS)
      throw new ToolError(`Server "${this.server.name}" already has ${MAX_URIS} subscriptions. End some first.`);
    this.#byUri.set(uri, (this.#byUri.get(uri) ?? new Set<Subscription>()).add(subscription));
    await this.#watch([uri], connection, context);
  }

  remove(subscription: Subscription, connection: ServerConnection | undefined): void {
    const sharing = this.#byUri.get(subscription.uri);
    if (!sharing?.delete(subscription) || sharing.size > 0) return;
    this.#byUri.delete(subscription.uri);
    if (connection)
      this.#watch([], connection).catch((error) => this.log.debug(`${this.server.name}: ${messageOf(error)}`));
  }

  async restore(connection: ServerConnection): Promise<void> {
    const uris = [...this.#byUri.keys()];
    const lost = (error: unknown): void =>
      this.log.warn(`Server "${this.server.name}" did not restore a subscription: ${messageOf(error)}`);
    await this.#watch(uris, connection).catch(async () => {
      // One resource that is gone must not cost the others.
      for (const uri of uris) await this.#watch([uri], connection).catch(lost);
    });
  }

  deliver(update: JsonObject): void {
    const updated = String(update.uri);
    for (const [uri, sharing] of this.#byUri)
      if (isWithin(updated, uri)) for (const { listener } of sharing) listener(update);
  }

  /** Has `connection` watch these as well, and no longer what nobody wants. */
  #watch(more: readonly string[], connection: ServerConnection, context?: CallContext): Promise<void> {
    return this.#turns.run('', async () => {
      const before = this.#watched.get(connection) ?? [];
      const uris = [...new Set([...before, ...more])].filter((uri) => this.#byUri.has(uri));
      if (uris.length === before.length && uris.every((uri, index) => uri === before[index])) return;
      await connection.watchResources(uris, this.server.timeoutMs, context);
      this.#watched.set(connection, uris);
    });
  }
}

/** An update may name a part of the resource. */
function isWithin(updated: string, uri: string): boolean {
  return updated.startsWith(uri) && (uri.endsWith('/') || /^($|[/?#])/.test(updated.slice(uri.length)));
}
