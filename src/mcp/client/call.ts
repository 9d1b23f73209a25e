import type { Progress } from '../../core/call-context.js';
import { Deadline } from '../../core/deadline.js';
import type { JsonObject } from '../../core/json.js';
import { type ServerRequest, timedOut, tookTooLong } from './connection.js';

const DEFAULT_TOTAL_MS = 24 * 60 * 60 * 1000;

/** One request to a server, from its sending until it is answered or given up. */
export class Call {
  /** `sending`: the transport may yet say that it never arrived. `abandoned`: cancelled or timed out. */
  state: 'sending' | 'sent' | 'ended' | 'abandoned' = 'sending';
  readonly result: Promise<JsonObject>;
  /** Called when the server acknowledges a `subscriptions/listen`. */
  onAcknowledged: (() => void) | undefined;
  id = 0;
  /** Set on the wait for a task's result, since progress still names the request that made the task. */
  continues: { id: number; onProgress(update: Progress): void } | undefined;
  #resolve!: (result: JsonObject) => void;
  #reject!: (reason: unknown) => void;
  #pauses: Set<() => void> | undefined;
  readonly #deadline: Deadline;
  readonly #beganAt = performance.now();
  #totalDeadline: Deadline | undefined;

  constructor(
    readonly request: ServerRequest,
    private readonly onEnd: () => void,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#deadline = new Deadline(request.timeoutMs, () => {
      if (!this.#pauses?.size) this.#end('abandoned', timedOut(request.timeoutMs));
    });
    request.context?.signal?.addEventListener('abort', this.#cancel);
  }

  get isOpen(): boolean {
    return this.state === 'sending' || this.state === 'sent';
  }

  succeed(result: JsonObject): void {
    this.#resolve(result);
    this.#end('ended');
  }

  fail(reason: unknown): void {
    this.#end('ended', reason);
  }

  abandon(reason: unknown): void {
    this.#end('abandoned', reason);
  }

  /** Progress starts the clock anew. Only then does the call need a second one, for its whole length. */
  noteProgress(): void {
    this.restartClock();
    if (this.#totalDeadline || !this.isOpen) return;
    const totalMs = Math.max(this.request.totalTimeoutMs ?? DEFAULT_TOTAL_MS, this.request.timeoutMs);
    const leftMs = Math.max(0, totalMs - (performance.now() - this.#beganAt));
    this.#totalDeadline = new Deadline(leftMs, () => this.#end('abandoned', tookTooLong(totalMs)));
  }

  restartClock(): void {
    if (this.isOpen) this.#deadline.restart();
  }

  /** Stops the clock until the returned function is called. `onAbandoned` hears if the call is given up meanwhile. */
  pauseClock(onAbandoned: () => void): () => void {
    this.#pauses ??= new Set();
    this.#pauses.add(onAbandoned);
    return () => {
      this.#pauses?.delete(onAbandoned);
      this.restartClock();
    };
  }

  readonly #cancel = (): void => this.#end('abandoned', this.request.context?.signal?.reason);

  #end(state: 'ended' | 'abandoned', reason?: unknown): void {
    if (!this.isOpen) return;
    this.state = state;
    this.#deadline.cancel();
    this.#totalDeadline?.cancel();
    this.request.context?.signal?.removeEventListener('abort', this.#cancel);
    if (reason !== undefined) this.#reject(reason);
    this.onEnd();
    if (state === 'abandoned') for (const onAbandoned of this.#pauses ?? []) onAbandoned();
  }
}
