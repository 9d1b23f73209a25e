import { EventEmitter, once } from 'node:events';
import type { ServerSettings } from '../../../config/settings.js';
import { Deadline } from '../../../core/deadline.js';
import { messageOf, type ToolError } from '../../../core/errors.js';
import { type ConnectOptions, type ServerConnection, unavailable } from '../../../mcp/client/connection.js';
import type { Waits } from '../../../mcp/client/waits.js';
import type { Services } from '../../../system/services.js';
import { backoffMs, pause, pauseAfter, startTimeoutMs } from './retry.js';

/** A server that stayed up this long is not in a crash loop. */
const STEADY_MS = 10_000;
/** A waiting call cuts a longer backoff down to this. */
const HURRIED_PAUSE_MS = 500;
const SHORTEST_WAIT_MS = 10_000;

export interface SupervisorHooks extends Pick<ConnectOptions, 'owner' | 'awaitOwner' | 'onNotification' | 'onStderr'> {
  /** Readies a new connection before any call gets it. */
  prepare(connection: ServerConnection): Promise<void>;
  wentDown(): void;
}

/** Keeps one connection to a server open, until it is closed. */
export class Supervisor {
  connection: ServerConnection | undefined;
  /** Why there is no connection. Undefined during the first attempt. */
  failure: Error | undefined;
  attemptedAt = 0;
  /** Emits `attempted` when an attempt to connect has ended. Its listeners are the calls that wait. */
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #stopping = new AbortController();
  readonly #living: Promise<void>;
  readonly #waits: Waits = new Map();
  #latest: ServerConnection | undefined;
  #hurry: AbortController | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
    private readonly hooks: SupervisorHooks,
    notBefore: Promise<unknown>,
  ) {
    this.#living = notBefore.then(() => this.#live());
  }

  /** Waits for the next attempt, and throws the cause if that fails. */
  async nextConnection(signal: AbortSignal | undefined): Promise<ServerConnection> {
    signal?.throwIfAborted();
    if (this.#stopping.signal.aborted) throw unavailable('It was stopped.');
    const waitMs = Math.max(this.settings.timeoutMs, this.settings.startupTimeoutMs ?? 0, SHORTEST_WAIT_MS);
    const waiting = new AbortController();
    const giveUp = (): void => waiting.abort();
    const deadline = new Deadline(waitMs, giveUp);
    signal?.addEventListener('abort', giveUp);
    const attempted = once(this.#events, 'attempted', { signal: waiting.signal });
    this.#hurry?.abort();
    try {
      await attempted;
    } catch {
      signal?.throwIfAborted();
      throw unavailable(`It is still starting after ${waitMs} ms. The call was not sent: try again.`);
    } finally {
      deadline.cancel();
      signal?.removeEventListener('abort', giveUp);
    }
    if (!this.connection) throw unavailable(this.failure?.message ?? 'It was stopped.');
    return this.connection;
  }

  /** Sends no more calls to a connection that can carry none. */
  abandon(connection: ServerConnection): void {
    if (this.connection === connection) this.connection = undefined;
    void connection.close();
  }

  /** Settles when the next attempt has ended. `failure` says if it failed. */
  async restart(): Promise<void> {
    this.#waits.clear();
    if (this.connection) this.abandon(this.connection);
    await this.nextConnection(undefined).catch(() => {});
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    this.#hurry?.abort();
    this.connection = undefined;
    this.#events.emit('attempted');
    await Promise.all([this.#latest?.close(), this.#living]);
  }

  async #live(): Promise<void> {
    for (let failures = 1; !this.#stopping.signal.aborted; failures++) {
      let cause: unknown;
      try {
        const connection = await this.#connect();
        const since = performance.now();
        cause = await connection.closed;
        if (performance.now() - since > STEADY_MS) failures = 1;
        this.#goDown(cause, failures, connection.privateDetails);
      } catch (error) {
        cause = error;
        this.#goDown(cause, failures);
        this.#events.emit('attempted');
      }
      // Its successor may need the same port or lock file.
      await this.#latest?.close();
      await this.#backOff(cause, backoffMs(failures));
    }
  }

  async #connect(): Promise<ServerConnection> {
    const { signal } = this.#stopping;
    const { owner, awaitOwner, onNotification, onStderr, prepare } = this.hooks;
    // A lazy server may never need the client's code.
    const { connect } = await import('../connect.js');
    signal.throwIfAborted();
    this.attemptedAt = performance.now();
    const timeoutMs = startTimeoutMs(this.settings);
    const connection = await connect(this.settings, this.services, {
      diagnostics: this.services,
      signal,
      timeoutMs,
      waits: this.#waits,
      owner,
      awaitOwner,
      onNotification,
      onStderr,
    });
    this.#latest = connection;
    await prepare(connection);
    signal.throwIfAborted();
    if (this.failure) this.services.log.info(`Server "${this.settings.name}" is available.`);
    this.connection = connection;
    this.failure = undefined;
    this.#events.emit('attempted');
    return connection;
  }

  #goDown(cause: unknown, failures: number, privateDetails = ''): void {
    this.connection = undefined;
    if (!this.#stopping.signal.aborted) {
      this.failure = new Error(messageOf(cause), { cause });
      const { message } = serverUnavailable(this.settings.name, this.failure.message + privateDetails);
      if (failures === 1) this.services.log.warn(message);
    }
    this.hooks.wentDown();
  }

  async #backOff(cause: unknown, ms: number): Promise<void> {
    if (ms === 0) return;
    const { signal } = this.#stopping;
    await pause(Math.min(ms, HURRIED_PAUSE_MS), signal);
    if (ms <= HURRIED_PAUSE_MS || signal.aborted || this.#events.listenerCount('attempted') > 0) return;
    this.#hurry = new AbortController();
    await pauseAfter(cause, ms - HURRIED_PAUSE_MS, this.#hurry.signal);
  }
}

export function serverUnavailable(name: string, cause: string): ToolError {
  return unavailable(`Server "${name}" is unavailable. ${cause}`);
}
