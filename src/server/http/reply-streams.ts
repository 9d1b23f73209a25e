// In 2025-11-25 a client whose stream is cut asks for the rest of it, with a GET and the id of the last event that it read.
import { randomUUID } from 'node:crypto';
import { OwnedCache } from '../../core/owned-cache.js';
import { type Exchange, HttpError } from './exchange.js';

const ENDED_LIMITS = { ofOneCaller: { entries: 1000, size: 16 << 20 }, inAll: { entries: 20_000, size: 64 << 20 } };
const KEPT_MS = 5 * 60_000;
/** The stream's id, how many of its kept messages came so far, and a number that makes each event's id unique. */
const EVENT_ID = /^([\da-f-]{36})\/(\d{1,9})\/\d+$/;

interface Owner {
  readonly session: string;
  readonly caller: string;
}

/** The streams that can be resumed: those of running requests, and for a while those that have ended. */
export class ReplyStreams {
  readonly #running = new Map<string, ReplyStream>();
  readonly #ended = new OwnedCache<ReplyStream>(ENDED_LIMITS);

  /** False if the id is none of toolpier's. To any other session, a stream does not exist. */
  resume(eventId: string, { session, caller }: Owner, exchange: Exchange): boolean {
    const [, id, position] = EVENT_ID.exec(eventId) ?? [];
    if (id === undefined) return false;
    const stream = this.#running.get(id) ?? this.#ended.get(caller, id);
    if (stream?.owner.session !== session) {
      throw new HttpError(410, 'The stream of that Last-Event-ID is no longer kept. Its request may have run.');
    }
    stream.resume(Number(position), exchange);
    return true;
  }

  expire(): void {
    this.#ended.dropUnusedFor(KEPT_MS);
  }

  /** Returns the id of the stream. */
  add(stream: ReplyStream): string {
    const id = randomUUID();
    this.#running.set(id, stream);
    return id;
  }

  retire(id: string, stream: ReplyStream, size: number): void {
    this.#running.delete(id);
    this.#ended.set(stream.owner.caller, id, stream, size);
  }
}

/** What answers one POST. It keeps nothing unless the response becomes a stream, and never progress or log messages. */
export class ReplyStream {
  readonly #kept: string[] = [];
  #id: string | undefined;
  #events = 0;
  /** How many of the kept messages the present response has been given. */
  #position = 0;
  #isResumed = false;
  /** Undefined once the request has ended. */
  #exchange: Exchange | undefined;

  constructor(
    private readonly streams: ReplyStreams,
    readonly owner: Owner,
    exchange: Exchange,
  ) {
    this.#exchange = exchange;
    exchange.nextEventId = () => this.#nextEventId();
  }

  /** False if the client can neither get the message here nor come back for it. */
  send(json: string, isDispensable = false): boolean {
    const exchange = this.#exchange;
    if (!exchange?.acceptsEvents) return false;
    exchange.openEvents();
    if (isDispensable || this.#id === undefined) return exchange.event(json, isDispensable);
    this.#position = this.#kept.push(json);
    exchange.event(json);
    return true;
  }

  /** The POST's own response is left for its route to end. A cancelled request has no reply. */
  end(reply: string | undefined): void {
    const exchange = this.#exchange;
    this.#exchange = undefined;
    if (!exchange) return;
    if (this.#id === undefined) {
      exchange.nextEventId = undefined;
      return;
    }
    if (reply !== undefined) this.#position = this.#kept.push(reply);
    this.streams.retire(
      this.#id,
      this,
      this.#kept.reduce((size, json) => size + json.length, 0),
    );
    if (!this.#isResumed) return;
    if (reply !== undefined) exchange.event(reply);
    exchange.endEvents();
  }

  resume(position: number, exchange: Exchange): void {
    const earlier = this.#exchange;
    const missed = this.#kept.slice(position);
    // This status tells a client to stop reconnecting.
    if (!earlier && missed.length === 0) {
      exchange.empty(204);
      return;
    }
    earlier?.endEvents();
    if (earlier) this.#exchange = exchange;
    this.#isResumed = true;
    this.#position = this.#kept.length - missed.length;
    exchange.nextEventId = () => this.#nextEventId();
    exchange.openEvents();
    for (const json of missed) {
      this.#position++;
      exchange.event(json);
    }
    if (!earlier) exchange.endEvents();
  }

  #nextEventId(): string {
    this.#id ??= this.streams.add(this);
    return `${this.#id}/${this.#position}/${this.#events++}`;
  }
}
