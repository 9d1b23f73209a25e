import type { JsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import type { LongText } from '../../core/result.js';
import type { Spool } from '../spool.js';
import type { StateKind, StateStore } from './file-store.js';
import { stateStore } from './file-store.js';

/** What toolpier processes have in common: through the state folder on one machine, or through Redis. */
export interface SharedState {
  store<Value>(kind: StateKind<Value>): StateStore<Value>;
  /** Counts a call. Gives the milliseconds until the next is allowed, or 0 if this one is. */
  limiter(name: string, calls: number, seconds: number): (key: string) => Promise<number>;
  /** A store in the state folder even with Redis, for what holds only on this machine. */
  localStore<Value>(kind: StateKind<Value>): StateStore<Value>;
  close(): Promise<void>;
  /** Only with Redis. */
  readonly cluster?: Cluster;
}

/** What only replicas need. */
export interface Cluster {
  publish(message: JsonObject): void;
  /** Gets the other replicas' messages, until the returned function is called. */
  subscribe(listener: (message: JsonObject) => void): () => void;
  keepText(key: string, owner: string, text: LongText, ttlMs: number): Promise<void>;
  /** Copies a text that some replica kept for this owner into `sink`. False if there is none. */
  fetchText(key: string, owner: string, sink: Spool): Promise<boolean>;
  /** Adds a ticket under `key`. All tickets of that key expire `ttlMs` after the last was added. */
  putTicket(key: string, value: JsonObject, ttlMs: number): Promise<void>;
  /** Removes the oldest ticket under `key` and returns it, so that only one replica gets it. */
  takeTicket(key: string): Promise<JsonObject | undefined>;
  /** Why Redis cannot be used just now. */
  problem(): Promise<string | undefined>;
}

const EMBEDDED: SharedState = {
  store: (kind) => stateStore(kind),
  localStore: (kind) => stateStore(kind),
  async close() {},
  limiter(_name, points, duration) {
    const loading = import('./memory-limiter.js').then(
      ({ RateLimiterMemory }) => new RateLimiterMemory({ points, duration }),
    );
    return async (key) => waitAfter((await loading).consume(key));
  },
};

const byUrl = new Map<string, Promise<SharedState>>();

/** One for each URL in a process. An idle connection does not keep the process running. */
export async function openSharedState(redisUrl: string | undefined, _log?: Logger): Promise<SharedState> {
  if (redisUrl === undefined) return EMBEDDED;
  const state = byUrl.get(redisUrl) ?? import('./redis.js').then(({ redisState }) => redisState(redisUrl));
  byUrl.set(redisUrl, state);
  return state;
}

/** A store that can be made without waiting for its backing to load. */
export function sharedStore<Value>(kind: StateKind<Value>, redisUrl: string | undefined): StateStore<Value> {
  const store = async (): Promise<StateStore<Value>> => (await openSharedState(redisUrl)).store(kind);
  return {
    read: async (key) => (await store()).read(key),
    update: async (key, change) => (await store()).update(key, change),
  };
}

/** The library refuses by rejecting with something that is no Error. */
export function waitAfter(consuming: Promise<unknown>): Promise<number> {
  return consuming.then(
    () => 0,
    (refusal: { msBeforeNext: number }) =>
      refusal instanceof Error ? Promise.reject(refusal) : Math.max(1, refusal.msBeforeNext),
  );
}
