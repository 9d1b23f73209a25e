// `subscriptions/listen`: how a stateless client hears of changed lists and resources.
import { once } from 'node:events';
import type { CallContext } from '../../core/call-context.js';
import type { Endpoint } from '../../core/endpoint.js';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { RequestId } from '../wire/messages.js';
import { SUBSCRIPTION_ID_META_KEY } from '../wire/protocol.js';
import { assertWithinLimits, ResourceSubscriptions } from './subscriptions.js';

const LIST_FILTERS = ['toolsListChanged', 'promptsListChanged', 'resourcesListChanged'];

/** The request stays open, with changes as its notifications, until either side ends it. */
export async function listen(
  params: JsonObject,
  context: CallContext,
  endpoint: Endpoint,
  id: RequestId,
): Promise<JsonObject> {
  const { signal, client } = context;
  const { lists, uris } = filterOf(params);
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
  // The acknowledgement must be the first message.
  let isAcknowledged = false;
  const tell = (method: string, fields: JsonObject): void => {
    const own = isJsonObject(fields._meta) ? fields._meta : {};
    if (isAcknowledged) client?.notify(method, { ...fields, _meta: { ...own, ..._meta } });
  };
  const subscriptions = new ResourceSubscriptions(endpoint, (update) =>
    tell('notifications/resources/updated', update),
  );
  const stopLists = endpoint.onListChanged((kind) => {
    if (lists.includes(`${kind}ListChanged`)) tell(`notifications/${kind}/list_changed`, {});
  }, context.caller);
  try {
    const outcomes = await Promise.allSettled(uris.map((uri) => subscriptions.add(uri, context)));
    const followed = uris.filter((_, index) => outcomes[index]?.status === 'fulfilled');
    const notifications: JsonObject = Object.fromEntries(lists.map((filter) => [filter, true]));
    if (followed.length > 0) notifications.resourceSubscriptions = followed;
    isAcknowledged = true;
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
    const message = 'subscriptions/listen needs "notifications", such as {"toolsListChanged": true}.';
    throw new RpcError(INVALID_PARAMS, message);
  }
  const uris = notifications.resourceSubscriptions ?? [];
  if (!Array.isArray(uris) || !uris.every((uri) => typeof uri === 'string')) {
    throw new RpcError(INVALID_PARAMS, '"resourceSubscriptions" must be an array of URIs.');
  }
  for (const uri of uris) assertWithinLimits(uris.length, uri);
  return { lists: LIST_FILTERS.filter((filter) => notifications[filter] === true), uris: [...new Set(uris)] };
}
