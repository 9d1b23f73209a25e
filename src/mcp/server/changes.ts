// How a client hears of changed lists and resources, in each era.
import { once } from 'node:events';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ListKind } from '../../core/relay.js';
import { SUBSCRIPTION_ID_META_KEY } from '../wire/protocol.js';
import type { McpRequest, Peer } from './request.js';
import { assertWithinLimits, Subscriptions } from './subscriptions.js';

const LIST_FILTERS = ['toolsListChanged', 'promptsListChanged', 'resourcesListChanged'];

const listChanged = (kind: ListKind): string => `notifications/${kind}/list_changed`;

/** An older client hears of every list, until its session ends. */
export function announceLists({ endpoint, session }: Peer): void {
  if (!session || session.closed.aborted) return;
  const stop = endpoint.onListChanged((kind) => session.announce(listChanged(kind)));
  session.closed.addEventListener('abort', stop);
}

export async function subscribe(request: McpRequest): Promise<JsonObject> {
  await request.peer.session?.subscriptions.add(uriOf(request), request);
  return {};
}

export function unsubscribe(request: McpRequest): JsonObject {
  request.peer.session?.subscriptions.remove(uriOf(request));
  return {};
}

/** A request that stays open, with changes as its notifications, until either side ends it. */
export async function listen(request: McpRequest): Promise<JsonObject> {
  const { signal, client } = request.origin;
  const { lists, uris } = filterOf(request.params);
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: request.id };
  // The acknowledgement must be the first message.
  let acknowledged = false;
  const tell = (method: string, params: JsonObject): void => {
    const stamped = { ...params, _meta: { ...(isJsonObject(params._meta) && params._meta), ..._meta } };
    if (acknowledged) client.notify(method, stamped);
  };
  const subscriptions = new Subscriptions((update) => tell('notifications/resources/updated', update));
  const stopLists = request.peer.endpoint.onListChanged((kind) => {
    if (lists.includes(`${kind}ListChanged`)) tell(listChanged(kind), {});
  });
  try {
    const outcomes = await Promise.allSettled(uris.map((uri) => subscriptions.add(uri, request)));
    const followed = uris.filter((_, at) => outcomes[at]?.status === 'fulfilled');
    const notifications = {
      ...Object.fromEntries(lists.map((filter) => [filter, true])),
      ...(followed.length > 0 && { resourceSubscriptions: followed }),
    };
    acknowledged = true;
    tell('notifications/subscriptions/acknowledged', { notifications });
    if (lists.length + followed.length > 0 && !signal.aborted) await once(signal, 'abort');
    return { _meta };
  } finally {
    stopLists();
    subscriptions.close();
  }
}

function filterOf({ notifications }: JsonObject): { lists: string[]; uris: string[] } {
  if (!isJsonObject(notifications)) {
    throw new RpcError(
      INVALID_PARAMS,
      'subscriptions/listen needs "notifications", such as {"toolsListChanged": true}.',
    );
  }
  const uris = notifications.resourceSubscriptions ?? [];
  if (!Array.isArray(uris) || !uris.every((uri) => typeof uri === 'string')) {
    throw new RpcError(INVALID_PARAMS, '"resourceSubscriptions" must be an array of URIs.');
  }
  assertWithinLimits(uris.length);
  return { lists: LIST_FILTERS.filter((filter) => notifications[filter] === true), uris: [...new Set(uris)] };
}

function uriOf({ params: { uri } }: McpRequest): string {
  if (typeof uri !== 'string') throw new RpcError(INVALID_PARAMS, 'A subscription needs a "uri" that is a string.');
  return uri;
}
