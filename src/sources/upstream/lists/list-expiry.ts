import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { LISTS, type ListName } from './inventory.js';

/** So that a flood of lists or of unknown names is no flood upstream. */
const SHORTEST_TTL_MS = 250;
/** While nobody asks, an expired list is fetched no more often than this. */
const SHORTEST_POLL_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Knows when each list of a connection has outlived its `ttlMs`, which no notification tells. */
export class ListExpiry {
  readonly #expiries = new Map<ListName, { at: number; poll: NodeJS.Timeout | undefined }>();

  constructor(
    private readonly capabilities: JsonObject,
    private readonly fetchAgain: (list: ListName) => void,
  ) {}

  hasExpired(list: ListName): boolean {
    return performance.now() >= (this.#expiries.get(list)?.at ?? Infinity);
  }

  noteFetched(list: ListName, givenMs: number | undefined): void {
    this.forget(list);
    const isSkills = list === 'skills';
    const capability = this.capabilities[LISTS[list].kind];
    const isAnnounced = !isSkills && isJsonObject(capability) && capability.listChanged === true;
    const ttlMs = isSkills ? (givenMs ?? 0) : givenMs;
    // SDKs write 0 by default, so beside a promise of notifications it says nothing.
    if (ttlMs === undefined || (ttlMs === 0 && isAnnounced)) return;
    // toolpier's own clients were promised notifications, and may never ask again without one.
    const pollMs = Math.min(Math.max(ttlMs, SHORTEST_POLL_MS), LONGEST_TIMER_MS);
    const poll = isAnnounced || isSkills ? undefined : setTimeout(() => this.fetchAgain(list), pollMs).unref();
    this.#expiries.set(list, { at: performance.now() + Math.max(ttlMs, SHORTEST_TTL_MS), poll });
  }

  forget(list: ListName): void {
    clearTimeout(this.#expiries.get(list)?.poll);
    this.#expiries.delete(list);
  }
}
