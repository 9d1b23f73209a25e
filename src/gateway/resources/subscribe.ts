import type { CallContext } from '../../core/call-context.js';
import { INVALID_PARAMS, messageOf, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import type { CatalogView } from '../catalog-view.js';
import type { Resolver } from '../resolver.js';
import type { SourceManager } from '../source-manager.js';
import type { Located } from './resource-map.js';
import { publicUri } from './uris.js';

/** Subscribes at the source that has a resource, and at its successor after a reload, which a client cannot know of. */
export async function subscribeToResource(
  uri: string,
  context: CallContext,
  listener: (update: JsonObject) => void,
  { sources, resolver, view, log }: { sources: SourceManager; resolver: Resolver; view: CatalogView; log: Logger },
): Promise<() => void> {
  const target = await resolver.locateResource(uri);
  const decision = target.decide(view.profileOf(context.caller));
  if (decision.verdict === 'deny') {
    throw new RpcError(INVALID_PARAMS, `${target.name.slice(0, 200)} is not allowed: ${decision.rule}`);
  }

  async function subscribeAt({ source, ownUri }: Located): Promise<() => void> {
    if (!source.relay?.subscribe) throw new RpcError(INVALID_PARAMS, `${uri} cannot be subscribed to.`);
    // An update may name a part of the resource.
    const updatedUri = (own: unknown): string => (own === ownUri ? uri : publicUri(source, String(own)));
    return source.relay.subscribe(ownUri, context, (update) => listener({ ...update, uri: updatedUri(update.uri) }));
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
    const successor = sources.all.includes(source) ? undefined : resolver.resources.locate(sources.all, uri);
    if (successor)
      follow(successor).catch((error) => log.warn(`A subscription ended with a reload: ${messageOf(error)}`));
  });
  return () => {
    hasEnded = true;
    stopFollowing();
    unsubscribe();
  };
}
