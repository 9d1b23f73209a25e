// The thread that searches the audit log, so that parsing it holds up no call.
import { parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import type { AuditSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { stringifyExact } from '../../../core/exact-json.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import type { Found } from './found.js';
import type { AuditQuery } from './query.js';
import { AuditSearch } from './search.js';

const SEARCHES_KEPT = 16;

export interface Task {
  settings: AuditSettings;
  query: AuditQuery;
}
/** Without a task, it aborts the one of that id. */
export type Order = { id: number; task?: Task };
/** In JSON, since a message would not keep an ExactNumber. */
export type Answer = { id: number } & ({ json: string } | { problem: string });

const searches = new LRUCache<string, AuditSearch>({ max: SEARCHES_KEPT });
const turns = new KeyedQueue();
const running = new Map<number, AbortController>();

parentPort?.on('message', async ({ id, task }: Order) => {
  if (!task) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  const key = JSON.stringify(task);
  const answer: Answer = await turns
    .run(key, async () => ({ id, json: stringifyExact(await find(key, task, controller.signal)) }))
    .catch((error: unknown) => ({ id, problem: messageOf(error) }));
  running.delete(id);
  parentPort?.postMessage(answer);
});

async function find(key: string, { settings, query }: Task, signal: AbortSignal): Promise<Found> {
  const search = searches.get(key) ?? new AuditSearch(settings, query);
  searches.set(key, search);
  try {
    const found = await search.update(signal);
    if (!search.isOutdated) return found;
  } catch (error) {
    // Unlike an abort, a failure may have come in the middle of a batch.
    if (!signal.aborted) searches.delete(key);
    throw error;
  }
  searches.delete(key);
  return find(key, { settings, query }, signal);
}
