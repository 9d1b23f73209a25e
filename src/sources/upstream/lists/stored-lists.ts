import { isJsonObject } from '../../../core/json.js';
import { isServerInventory, LIST_NAMES, LISTS, type ServerInventory } from './inventory.js';

const KINDS_OF_CLIENT_KEPT = 8;

/** What is kept of a server between runs. */
export interface StoredLists extends ServerInventory {
  /** Whether it was slow to start, so that no first list should wait for it. */
  readonly isSlow?: boolean;
  /** Digests of the credentials that it inherited, by the variables' names. */
  readonly credentials?: Readonly<Record<string, string>>;
  /** The shorter lists that it gave to some clients, by the digest of their capabilities. */
  readonly byClient?: Readonly<Record<string, ServerInventory>>;
}

export function isStoredLists(value: unknown): value is StoredLists {
  if (!isServerInventory(value)) return false;
  const { byClient = {} } = value as StoredLists;
  return isJsonObject(byClient) && Object.values(byClient).every(isServerInventory);
}

export function listsFor(stored: StoredLists, client: string | undefined): ServerInventory {
  const { isSlow, credentials, byClient, ...lists } = stored;
  return (client && byClient?.[client]) || lists;
}

/** A server may hide tools from a client that cannot do sampling, say. Other clients must not lose them for that. */
export function withLists(
  stored: StoredLists | undefined,
  lists: ServerInventory,
  client: string | undefined,
): StoredLists {
  if (!stored || !client || !lacksItemsOf(lists, stored)) return lists;
  const others = Object.entries(stored.byClient ?? {}).filter(([digest]) => digest !== client);
  return { ...stored, byClient: Object.fromEntries([...others, [client, lists]].slice(-KINDS_OF_CLIENT_KEPT)) };
}

function lacksItemsOf(lists: ServerInventory, earlier: ServerInventory): boolean {
  return LIST_NAMES.some((list) => {
    const { key } = LISTS[list];
    const kept = new Set(lists[list]?.map((item) => item[key]));
    return earlier[list]?.some((item) => !kept.has(item[key]));
  });
}
