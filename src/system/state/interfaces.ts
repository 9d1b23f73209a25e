import type { JsonObject } from '../../core/json.js';
import type { Room } from '../../core/owned-cache.js';
import type { LongText } from '../../core/result.js';
import type { Spool } from '../spool.js';
import type { StateKind, StateStore } from './file-store.js';

/** What toolpier processes have in common: through the state folder on one machine, or through Redis. */
export interface SharedState {
  store<Value>(kind: StateKind<Value>): StateStore<Value>;
  /** Counts a call. Returns the milliseconds until the next is allowed, or 0 if this one is. */
  limiter(name: string, calls: number, seconds: number): (key: string) => Promise<number>;
  /** A store in the state folder even with Redis, for what holds only on this machine. */
  localStore<Value>(kind: StateKind<Value>): StateStore<Value>;
  close(): Promise<void>;
  /** Only with Redis. */
  readonly cluster?: Cluster;
}

export interface TextLimits {
  ttlMs: number;
  ofOneCaller: Room;
  inAll: Room;
}

/** What only replicas need. */
export interface Cluster {
  publish(message: JsonObject): void;
  /** Gets the other replicas' messages, until the returned function is called. */
  subscribe(listener: (message: JsonObject) => void): () => void;
  /** Pushes out the owner's least recently read texts as needed. Keeps nothing if the other owners' leave no room. */
  keepText(key: string, owner: string, text: LongText, limits: TextLimits): Promise<void>;
  /** Notes that the owner has read the text. */
  renewText(key: string, owner: string, text: LongText, ttlMs: number): Promise<void>;
  /** Copies a text that some replica kept for this owner into `sink`. False if there is none. */
  fetchText(key: string, owner: string, sink: Spool): Promise<boolean>;
  /** Adds a ticket under `key`. All tickets of that key expire `ttlMs` after the last was added. */
  putTicket(key: string, value: JsonObject, ttlMs: number): Promise<void>;
  /** Removes the oldest ticket under `key` and returns it, so that only one replica gets it. */
  takeTicket(key: string): Promise<JsonObject | undefined>;
  /** Why Redis cannot be used just now. */
  problem(): Promise<string | undefined>;
}
