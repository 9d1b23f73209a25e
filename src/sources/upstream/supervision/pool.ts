import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import type { ClientSession } from '../../../core/client.js';
import { Deadline } from '../../../core/deadline.js';
import { Latch } from '../../../core/latch.js';
import type { SourceHost } from '../../../core/source.js';
import { unavailable } from '../../../mcp/client/connection.js';
import type { Services } from '../../../system/services.js';
import { Instance, type InstanceEvents } from './instance.js';
import type { GiveWay, Seats } from './seats.js';
import { serverUnavailable } from './supervisor.js';

/** The instance that belongs to no client: the only one, or with `isolate` the one that is asked for the lists. */
const COMMON = 'common';
/** A lazy server that was started for its lists waits this long for a first call. */
const FIRST_CALL_WAIT_MS = 1000;

interface Member {
  readonly instance: Instance;
  /** Calls in flight, and subscriptions. */
  users: number;
  /** Whether it has ever had one, and so may hold state. */
  wasUsed?: boolean;
  idleDeadline?: Deadline;
  forgetSession(): void;
  readonly giveWay: GiveWay;
}

export interface Lease {
  readonly instance: Instance;
  release(): void;
}

/** Decides which instances of a server run, and which one a client gets. */
export class Pool {
  readonly #members = new Map<string, Member>();
  readonly #retiring = new Set<Promise<void>>();
  #hasStartedCommon = false;
  #closed = false;
  #drained: Latch | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
    private readonly host: SourceHost,
    /** Set if these are one caller's instances, among those of other callers. */
    private readonly seats: Seats | undefined,
    private readonly events: InstanceEvents,
  ) {}

  get instances(): Instance[] {
    return [...this.#members.values()].map(({ instance }) => instance);
  }

  /** Starts the server before anybody calls it. */
  start(): void {
    if (!this.#members.has(COMMON)) this.#add(COMMON, undefined);
  }

  /** The instance for this client, which is not stopped for idleness until it is released. */
  lease({ caller, client }: CallContext): Lease {
    const session = this.settings.isolate ? client?.session : undefined;
    if (this.#closed) throw serverUnavailable(this.settings.name, 'It was stopped.');
    if (session?.closed.aborted) throw unavailable('The session has ended. Open a new one.');
    const ownKey = session ? `session ${session.id}` : `caller ${caller.name}`;
    const key = this.settings.isolate ? ownKey : COMMON;
    const member = this.#members.get(key) ?? this.#add(key, session);
    member.users++;
    member.wasUsed = true;
    member.idleDeadline?.cancel();
    const release = (): void => {
      member.users--;
      this.#noteIfDrained();
      this.#retireWhenIdle(key, member, this.settings.idleMs);
    };
    return { instance: member.instance, release };
  }

  drained(): Promise<void> {
    this.#drained ??= new Latch();
    this.#noteIfDrained();
    return this.#drained.opened;
  }

  #noteIfDrained(): void {
    if (this.#drained && [...this.#members.values()].every(({ users }) => users === 0)) this.#drained.open();
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const [key, member] of this.#members) this.#retire(key, member);
    await Promise.all(this.#retiring);
  }

  #add(key: string, session: ClientSession | undefined): Member {
    if (key !== COMMON) this.#checkRoom();
    // One that was started only for its lists holds no state.
    const giveWay: GiveWay = () => {
      if (member.wasUsed || instance.status.state === 'starting') return undefined;
      this.#retire(key, member);
      return Promise.all(this.#retiring);
    };
    const seatFreed = this.seats?.take(giveWay);
    if (key === COMMON) this.#hasStartedCommon = true;
    const isPrivate = key !== COMMON && !this.host.soleClient();
    const { isolate, lazy, idleMs } = this.settings;
    const instance = new Instance(this.settings, this.services, {
      ...this.events,
      listed: (part) => {
        this.events.listed(part);
        // A private instance lists no resources, so the stored ones of a lazy server would never be renewed.
        if (isPrivate && part.capabilities?.resources && !this.#hasStartedCommon && !this.#closed && !this.seats)
          this.start();
      },
      attempted: () => {
        this.events.attempted();
        // Nobody may come back to a caller's server that does not start.
        const isAbandoned = this.seats && !member.idleDeadline && instance.status.state === 'down';
        if (isAbandoned) this.#retireWhenIdle(key, member, idleMs);
      },
      learnt: (connection) => {
        this.events.learnt(connection);
        if (member.idleDeadline || member.wasUsed) return;
        this.#retireWhenIdle(
          key,
          member,
          isolate ? 0 : lazy ? Math.min(idleMs || Infinity, FIRST_CALL_WAIT_MS) : idleMs,
        );
      },
      owner: () => session ?? this.host.soleClient(),
      awaitOwner: () => this.host.awaitSoleClient?.(),
      isPrivate,
      // So the cap holds for processes, and a lazy server never runs twice.
      notBefore: Promise.all([...this.#retiring, seatFreed]),
    });
    const retire = (): void => this.#retire(key, member);
    session?.closed.addEventListener('abort', retire);
    const member: Member = {
      instance,
      users: 0,
      giveWay,
      forgetSession: () => session?.closed.removeEventListener('abort', retire),
    };
    this.#members.set(key, member);
    return member;
  }

  #checkRoom(): void {
    const { name, maxInstances, idleMs } = this.settings;
    if (this.#members.size - Number(this.#members.has(COMMON)) < maxInstances) return;
    throw unavailable(
      `Server "${name}" already runs for ${maxInstances} clients, which is its "maxInstances". ` +
        `Try again when one has left${idleMs ? ` or has been idle for ${idleMs} ms` : ''}, or raise the limit.`,
    );
  }

  #retireWhenIdle(key: string, member: Member, afterMs: number | false): void {
    if (afterMs === false || member.users > 0 || !(this.settings.lazy || this.settings.isolate || this.seats)) return;
    member.idleDeadline = new Deadline(afterMs, () => this.#retire(key, member)).unref();
  }

  #retire(key: string, member: Member): void {
    if (this.#members.get(key) !== member) return;
    this.#members.delete(key);
    member.idleDeadline?.cancel();
    member.forgetSession();
    this.seats?.leave(member.giveWay);
    this.#noteIfDrained();
    const closing = member.instance.close().finally(() => this.#retiring.delete(closing));
    this.#retiring.add(closing);
  }
}
