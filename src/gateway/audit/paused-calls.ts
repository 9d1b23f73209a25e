import type { Cluster } from '../../system/state/shared-state.js';
import type { AuditEntry } from './entry.js';

const PAUSED_MS = 10 * 60_000;
/** Past either, the caller's own oldest paused call counts as cancelled. */
const MAX_OF_ONE_CALLER = 1000;
const MAX_IN_ALL = 20_000;
/** A call is counted anew after this many pauses, so that input requests are no way round a rate limit. */
const PAUSES_FOR_ONE_COUNT = 32;

/** A type, not an interface, so that it is a JsonObject. */
type Ticket = { beganAt: number; pauses: number };

interface Paused {
  key: string;
  ticket: Ticket;
  /** What the audit log gets if the client never comes back. */
  entry: AuditEntry;
  /** The cluster that has the ticket, since the client may come back to another replica. */
  sharedWith?: Cluster | undefined;
  expiry: NodeJS.Timeout;
}

/** The calls whose upstream returned `input_required` to a stateless client, and of which nothing runs meanwhile. */
export class PausedCalls {
  /** By the caller's name, the oldest first. */
  readonly #byCaller = new Map<string, Set<Paused>>();
  readonly #byKey = new Map<string, Paused[]>();
  #count = 0;

  constructor(
    private readonly cluster: () => Cluster | undefined,
    private readonly onAbandoned: (entry: AuditEntry) => void,
  ) {}

  async add(key: string, entry: AuditEntry, pauses: number): Promise<void> {
    const ticket = { beganAt: Date.now() - entry.ms, pauses };
    const paused: Paused = { key, ticket, entry, expiry: setTimeout(() => this.#abandon(paused), PAUSED_MS).unref() };
    const own = this.#byCaller.get(entry.caller) ?? new Set();
    this.#byCaller.set(entry.caller, own.add(paused));
    this.#byKey.set(key, [...(this.#byKey.get(key) ?? []), paused]);
    const [oldest] = own;
    this.#count++;
    if (oldest && (own.size > MAX_OF_ONE_CALLER || this.#count > MAX_IN_ALL)) void this.#abandon(oldest);
    if (!own.has(paused)) return;
    const cluster = this.cluster();
    try {
      await cluster?.putTicket(key, ticket, 2 * PAUSED_MS);
      paused.sharedWith = cluster;
    } catch {
      // While Redis is down, only this replica knows the call.
    }
  }

  /** Each pause is resumed once. */
  async take(key: string): Promise<(Ticket & { isCountedAgain: boolean }) | undefined> {
    const local = this.#byKey.get(key)?.[0];
    const ticket = local
      ? await this.#redeem(local)
      : await this.cluster()
          ?.takeTicket(key)
          .catch(() => undefined);
    if (!ticket) return undefined;
    const pauses = Number(ticket.pauses);
    return { beganAt: Number(ticket.beganAt), pauses, isCountedAgain: pauses % PAUSES_FOR_ONE_COUNT === 0 };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byKey.values()].flat().map((paused) => this.#abandon(paused)));
  }

  async #abandon(paused: Paused): Promise<void> {
    if (await this.#redeem(paused)) this.onAbandoned(paused.entry);
  }

  /** Forgets the call. Returns its ticket, unless another replica has resumed it. */
  async #redeem(paused: Paused): Promise<Partial<Ticket> | undefined> {
    const { key, entry, ticket, sharedWith } = paused;
    clearTimeout(paused.expiry);
    const own = this.#byCaller.get(entry.caller);
    if (own?.delete(paused)) this.#count--;
    if (own?.size === 0) this.#byCaller.delete(entry.caller);
    const others = this.#byKey.get(key)?.filter((other) => other !== paused) ?? [];
    if (others.length > 0) this.#byKey.set(key, others);
    else this.#byKey.delete(key);
    return sharedWith ? sharedWith.takeTicket(key).catch(() => ticket) : ticket;
  }
}
