// The sessions of HTTP clients that begin with `initialize`.

import { randomUUID } from 'node:crypto';
import type { Caller } from '../../core/caller.js';
import { stopping } from '../../core/cancellation.js';
import type { Endpoint } from '../../core/endpoint.js';
import { ToolError } from '../../core/errors.js';
import type { Revision } from '../../mcp/revisions/revision.js';
import { ClientConnection } from '../../mcp/server/connection.js';
import type { Outlet } from '../../mcp/server/session.js';
import type { SuspendedCalls } from '../../mcp/server/suspended-calls.js';
import type { Batch, Reply, Send } from '../../mcp/wire/messages.js';
import { type Exchange, HttpError } from './exchange.js';
import { ReplyStream, ReplyStreams } from './reply-streams.js';

export const MAX_SESSIONS = 50_000;
/** Lower, so that a flood from one caller ends only its own. */
export const MAX_SESSIONS_OF_ONE_CALLER = 5000;
/** Long, because most clients do not start a new session by themselves. */
export const SESSION_IDLE_MS = 24 * 60 * 60 * 1000;
/** While all sessions are taken they expire sooner, since the abandoned must not lock out the new. */
export const CROWDED_IDLE_MS = 60 * 60 * 1000;
/** How many different changes wait for a session's stream to open. */
export const MAX_UNHEARD_CHANGES = 2000;
const SWEEP_MS = 60_000;
/** A client of an earlier version may fail on the empty event that begins a resumable stream. */
const FIRST_RESUMING_VERSION = '2025-11-25';

export class Sessions {
  readonly #byId = new Map<string, Session>();
  /** By the caller's name. The one used longest ago comes first. */
  readonly #byCaller = new Map<string, Set<Session>>();
  readonly #replyStreams = new ReplyStreams();
  readonly #sweeper = setInterval(() => this.#expire(), SWEEP_MS).unref();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly suspended: SuspendedCalls,
  ) {}

  get size(): number {
    return this.#byId.size;
  }

  open(caller: Caller): Session {
    const count = this.#byCaller.get(caller.name)?.size ?? 0;
    if (count >= MAX_SESSIONS_OF_ONE_CALLER) this.#makeRoom(caller, `${count} of your`);
    else if (this.size >= MAX_SESSIONS) this.#makeRoom(caller, String(MAX_SESSIONS));
    const session = new Session(this.endpoint, this.suspended, caller, this.#replyStreams);
    this.#byId.set(session.id, session);
    this.#byCaller.set(caller.name, (this.#byCaller.get(caller.name) ?? new Set<Session>()).add(session));
    return session;
  }

  /** To any other caller, a session does not exist. */
  find(id: string, caller: Caller): Session {
    const session = this.#byId.get(id);
    const owner = session?.connection.caller;
    if (!session || owner?.name !== caller.name || owner.profile !== caller.profile) {
      throw new HttpError(404, 'Session not found: it ended, or toolpier restarted. Send "initialize" again.');
    }
    const own = this.#byCaller.get(caller.name);
    own?.delete(session);
    own?.add(session);
    return session;
  }

  end(session: Session, reason = new ToolError('The session ended before the call did.')): void {
    const { name } = session.connection.caller;
    const own = this.#byCaller.get(name);
    own?.delete(session);
    if (own?.size === 0) this.#byCaller.delete(name);
    this.#byId.delete(session.id);
    session.close(reason);
  }

  endOf(isMeant: (caller: Caller) => boolean, reason: ToolError): void {
    for (const session of this.#byId.values()) if (isMeant(session.connection.caller)) this.end(session, reason);
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.endOf(() => true, stopping());
  }

  /** Few clients end their sessions, so a caller's new one takes the place of its own longest idle. */
  #makeRoom({ name }: Caller, all: string): void {
    for (const session of this.#byCaller.get(name) ?? []) {
      if (session.idleMs === undefined) continue;
      this.end(session);
      return;
    }
    throw new HttpError(503, `All ${all} sessions are in use. Try again when a client has left.`);
  }

  #expire(): void {
    this.#replyStreams.expire();
    const longest = this.size >= MAX_SESSIONS ? CROWDED_IDLE_MS : SESSION_IDLE_MS;
    for (const session of this.#byId.values()) if ((session.idleMs ?? 0) >= longest) this.end(session);
  }
}

export class Session implements Outlet {
  readonly id = randomUUID();
  readonly connection: ClientConnection;
  /** The GET stream, for messages that belong to no open request. */
  #stream: Exchange | undefined;
  readonly #unheard = new Set<string>();
  /** Settle when the replies that are due on the stream have been sent. */
  readonly #replying = new Set<Promise<void>>();
  readonly #owner: ReplyStream['owner'];
  #requests = 0;
  #lastUsed = Date.now();
  readonly send: Send = (json, isDispensable) => this.#stream?.event(json, isDispensable) ?? false;

  constructor(
    endpoint: Endpoint,
    suspended: SuspendedCalls,
    caller: Caller,
    private readonly replyStreams: ReplyStreams,
  ) {
    this.connection = new ClientConnection(endpoint, suspended, caller, this);
    this.#owner = { session: this.id, caller: caller.name };
  }

  /** Undefined while a request runs or the stream is open. */
  get idleMs(): number | undefined {
    return this.#requests > 0 || this.#stream ? undefined : Date.now() - this.#lastUsed;
  }

  /** In the legacy versions a dropped request is not a cancelled one: the call goes on. */
  async receive(batch: Batch, revision: Revision, exchange: Exchange): Promise<Reply | undefined> {
    this.#requests++;
    const canResume = (exchange.header('mcp-protocol-version') ?? '') >= FIRST_RESUMING_VERSION;
    const stream = canResume ? new ReplyStream(this.replyStreams, this.#owner, exchange) : undefined;
    const reply = await this.connection.receive(
      batch,
      revision,
      (json, isDispensable) =>
        (stream ? stream.send(json, isDispensable) : exchange.event(json, isDispensable)) ||
        this.send(json, isDispensable),
    );
    stream?.end(reply?.json);
    this.#requests--;
    this.#lastUsed = Date.now();
    return reply;
  }

  /** In 2024-11-05 the reply goes on the stream too. */
  receiveForStream(batch: Batch, revision: Revision, { principal }: Exchange): void {
    // This stream cannot be opened again, so it lasts as long as the client's newest token.
    if (this.#stream) this.#stream.principal = principal;
    const replied = this.connection.receive(batch, revision, this.send).then((reply) => {
      if (reply) this.send(reply.json);
      this.#replying.delete(replied);
    });
    this.#replying.add(replied);
  }

  /** Goes on with the stream of a POST, if this GET names an event of one. */
  resume(exchange: Exchange): boolean {
    return this.replyStreams.resume(exchange.header('last-event-id') ?? '', this.#owner, exchange);
  }

  /** A new stream replaces the old, which the client may have lost without our knowing. */
  listen(exchange: Exchange): void {
    this.#stream?.endEvents();
    this.#stream = exchange;
    exchange.openEvents();
    exchange.response.on('close', () => {
      if (this.#stream === exchange) this.#stream = undefined;
      this.#lastUsed = Date.now();
    });
    for (const json of [...this.#unheard]) this.announce(json);
  }

  /** Tells of a change now, or when the client opens its stream. */
  announce(json: string): void {
    if (this.send(json)) this.#unheard.delete(json);
    else if (this.#unheard.size < MAX_UNHEARD_CHANGES) this.#unheard.add(json);
  }

  close(reason: Error): void {
    this.connection.close(reason);
    void Promise.all(this.#replying).then(() => this.#stream?.endEvents());
  }
}
