import type { CallContext } from '../../core/call-context.js';
import { INVALID_PARAMS, messageOf, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import { Tally } from '../../core/tally.js';
import type { CatalogView } from '../catalog-view.js';
import type { SourceManager } from '../source-manager.js';
import type { ResourceAccess } from './access.js';
import type { Located } from './resource-map.js';
import { publicUri } from './uris.js';

export const MAX_SUBSCRIPTIONS_OF_ONE_CALLER = 20_000;
export const MAX_SUBSCRIPTIONS_IN_ALL = 200_000;

type Listener = (update: JsonObject) => void;

/** The subscriptions of all callers, over all their sessions and streams. */
export class Subscriptions {
  readonly #counts = new Tally();
  #countInAll = 0;

  constructor(
    private readonly sources: SourceManager,
    private readonly access: ResourceAccess,
    private readonly view: CatalogView,
    private readonly log: Logger,
  ) {}

  /** Returns the function that ends the subscription. */
  async add(uri: string, context: CallContext, listener: Listener): Promise<() => void> {
    const release = this.#count(context.caller.name);
    try {
      const end = await this.#subscribe(uri, context, listener);
      return () => {
        release();
        end();
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  #count(caller: string): () => void {
    const own = this.#counts.of(caller);
    if (own >= MAX_SUBSCRIPTIONS_OF_ONE_CALLER || this.#countInAll >= MAX_SUBSCRIPTIONS_IN_ALL) {
      const held = own >= MAX_SUBSCRIPTIONS_OF_ONE_CALLER ? `You have ${own}` : `All callers have ${this.#countInAll}`;
      throw new RpcError(INVALID_PARAMS, `${held} subscriptions, which is the limit. End some first.`);
    }
    const change = (by: number): void => {
      this.#counts.add(caller, by);
      this.#countInAll += by;
    };
    change(1);
    return () => change(-1);
  }

  /** Subscribes at the source that has a resource, and at its successor after a reload, which a client cannot know of. */
  async #subscribe(uri: string, context: CallContext, listener: Listener): Promise<() => void> {
    const { sources, access, view, log } = this;
    const { caller } = context;
    const target = await access.locate(uri, caller);
    const decision = access.decide(target, view.profileOf(caller));
    if (decision.verdict === 'deny') {
      throw new RpcError(INVALID_PARAMS, `${uri.slice(0, 200)} is not allowed: ${decision.rule}`);
    }

    async function subscribeAt({ source, ownUri }: Located): Promise<() => void> {
      if (!source.relay?.subscribe) throw new RpcError(INVALID_PARAMS, `${uri} cannot be subscribed to.`);
      return source.relay.subscribe(ownUri, context, (update) => {
        // An update may name a part of the resource, and the rules may have changed since the subscription was made.
        const updated = String(update.uri);
        if (!access.mayRead({ source, ownUri }, caller) || !access.mayRead({ source, ownUri: updated }, caller)) return;
        listener({ ...update, uri: updated === ownUri ? uri : publicUri(source, updated) });
      });
    }

    let { source } = target;
    let unsubscribe = await subscribeAt(target);
    let hasEnded = false;

    async function follow(successor: Located): Promise<void> {
      unsubscribe();
      source = successor.source;
      await sources.start([source]);
      unsubscribe = await subscribeAt(successor);
      if (hasEnded) unsubscribe();
    }

    const stopFollowing = sources.onChange(() => {
      const successor = sources.all.includes(source.origin ?? source) ? undefined : access.locateNow(uri, caller);
      if (successor)
        follow(successor).catch((error) => log.warn(`A subscription ended with a reload: ${messageOf(error)}`));
    });
    return () => {
      hasEnded = true;
      stopFollowing();
      unsubscribe();
    };
  }
}
