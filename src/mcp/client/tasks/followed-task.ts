// A server's task is followed inside the request that made it. So the gateway sees one long call, whose result is
// shaped and audited as any is, and whose server stays up. The server's id for the task goes no further than here.
import type { Progress } from '../../../core/call-context.js';
import { Deadline } from '../../../core/deadline.js';
import { RpcError, ToolError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import { HEADER_MISMATCH } from '../../wire/protocol.js';
import { MAX_TASK_MS } from '../../wire/tasks.js';
import type { Calls } from '../calls.js';
import { NotDeliveredError, type ServerRequest, timedOut, unavailable } from '../connection.js';

const POLL_MS = { shortest: 50, usual: 1000, longest: 60_000 };
/** A task outlasts this many requests in a row that do not get through. */
export const MAX_FAILED_REQUESTS = 5;
const MAX_STATUS_CHARS = 2000;
const CANCEL_TIMEOUT_MS = 2000;

/** What following a task takes in either form. */
export class FollowedTask {
  readonly id: string;
  /** Whether the server has said that the task is over, so that there is nothing to cancel. */
  isOver = false;
  readonly #ending = new AbortController();
  /** Aborts when the task is no longer followed. */
  readonly signal: AbortSignal = this.#ending.signal;
  /** The limit on a task that shows no change. A client that holds a handle is not waiting, and so has none. */
  readonly #quiet: Deadline | undefined;
  #state: JsonObject = {};
  #pollMs = POLL_MS.usual;
  #progress = -1;
  #hasOwnProgress = false;
  #wake: (() => void) | undefined;

  constructor(
    private readonly calls: Calls,
    readonly request: ServerRequest,
    private readonly created: JsonObject,
    private readonly meta?: JsonObject,
  ) {
    if (typeof created.taskId !== 'string') throw new ToolError('The server started a task, but gave it no id.');
    this.id = created.taskId;
    if (this.hasHandle) return;
    this.#quiet = new Deadline(request.timeoutMs, () => {
      if (this.#state.status !== 'input_required') this.giveUp(timedOut(request.timeoutMs));
    });
  }

  get hasHandle(): boolean {
    return this.request.context?.client?.reportTask !== undefined;
  }

  /** Returns what `awaitResult` does. A task that is given up before its end is cancelled. */
  async follow(awaitResult: () => Promise<JsonObject>): Promise<JsonObject> {
    const signal = this.request.context?.signal;
    const cancel = (): void => this.giveUp(signal?.reason);
    const { timeoutMs, totalTimeoutMs = MAX_TASK_MS } = this.request;
    const totalMs = Math.min(Math.max(totalTimeoutMs, timeoutMs), MAX_TASK_MS);
    const tooLong = `The task had not ended after ${totalMs} ms. Its server's "totalTimeoutMs" sets the limit, up to a day.`;
    const limit = setTimeout(() => this.giveUp(new ToolError(tooLong)), totalMs).unref();
    signal?.addEventListener('abort', cancel);
    try {
      signal?.throwIfAborted();
      this.#see(this.created);
      return await new Promise((resolve, reject) => {
        this.signal.addEventListener('abort', () => reject(this.signal.reason));
        awaitResult().then(resolve, reject);
      });
    } catch (error) {
      this.giveUp(error);
      if (!this.isOver) await this.#cancel();
      throw invitesResending(error) ? unavailable(`Its task was lost, and may have run. ${error.message}`) : error;
    } finally {
      this.giveUp(new ToolError('The task has ended.'));
      signal?.removeEventListener('abort', cancel);
      clearTimeout(limit);
    }
  }

  giveUp(reason: unknown): void {
    this.#ending.abort(reason);
    this.#quiet?.cancel();
    this.pollNow();
  }

  async send(method: string, fields?: JsonObject): Promise<JsonObject> {
    const { timeoutMs, context } = this.request;
    return this.calls.start({ method, params: { taskId: this.id, ...fields }, timeoutMs, context }, this.meta).result;
  }

  /** The task's state, at once and then as often as the server suggests. It ends only by throwing. */
  async *states(): AsyncGenerator<JsonObject, never> {
    for (let failures = 0; ; await this.pause()) {
      try {
        const state = await this.send('tasks/get');
        this.signal.throwIfAborted();
        failures = 0;
        this.#see(state);
        yield state;
      } catch (error) {
        const isFinal = this.signal.aborted || this.calls.hasEnded || !mayPass(error);
        if (isFinal || ++failures === MAX_FAILED_REQUESTS) throw error;
      }
    }
  }

  /** Waits until the next poll is due. */
  async pause(): Promise<void> {
    this.signal.throwIfAborted();
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, this.#pollMs);
    });
    clearTimeout(timer);
    this.signal.throwIfAborted();
  }

  pollNow(): void {
    this.#wake?.();
  }

  /** The server's own progress, which takes the place of what is made from the status. */
  noteProgress(update: Progress): void {
    this.#hasOwnProgress = true;
    this.#quiet?.restart();
    this.#tellProgress(update);
  }

  #see(state: JsonObject): void {
    const { status, statusMessage, ttlMs = state.ttl, pollIntervalMs = state.pollInterval } = state;
    const hasChanged = ['status', 'statusMessage', 'lastUpdatedAt'].some((key) => state[key] !== this.#state[key]);
    this.#state = state;
    // Two polls fit in the limit, so that a change is seen in time.
    const longest = this.#quiet ? Math.min(POLL_MS.longest, this.request.timeoutMs / 2) : POLL_MS.longest;
    const suggested = typeof pollIntervalMs === 'number' ? pollIntervalMs : POLL_MS.usual;
    this.#pollMs = Math.max(POLL_MS.shortest, Math.min(suggested, longest));
    const message = typeof statusMessage === 'string' ? statusMessage.slice(0, MAX_STATUS_CHARS) : undefined;
    this.request.context?.client?.reportTask?.({
      statusMessage: message,
      ttlMs: typeof ttlMs === 'number' ? ttlMs : undefined,
      pollIntervalMs: this.#pollMs,
    });
    if (!hasChanged || !this.#quiet) return;
    this.#quiet.restart();
    if (!this.#hasOwnProgress) this.#tellProgress({ progress: this.#progress + 1, message: message ?? String(status) });
  }

  /** The protocol wants each figure to be above the last. */
  #tellProgress(update: Progress): void {
    if (update.progress <= this.#progress) return;
    this.#progress = update.progress;
    this.request.context?.progress?.(update);
  }

  async #cancel(): Promise<void> {
    const request = { method: 'tasks/cancel', params: { taskId: this.id }, timeoutMs: CANCEL_TIMEOUT_MS };
    try {
      await this.calls.start(request, this.meta).result;
    } catch {
      // The task has ended meanwhile, or its server has.
    }
  }
}

/** After these a call is sent again, which must not happen once its tool has run. */
function invitesResending(error: unknown): error is Error {
  return error instanceof NotDeliveredError || (error instanceof RpcError && error.code === HEADER_MISMATCH);
}

/** Whether a request failed on its way, and not because the server refused it. */
export function mayPass(error: unknown): boolean {
  return error instanceof ToolError && error.kind === 'unavailable';
}
