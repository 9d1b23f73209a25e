import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { TaskReport } from '../../../core/client.js';
import type { Endpoint, OpenCall } from '../../../core/endpoint.js';
import { RpcError, TaskCancelledError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import { textResult } from '../../../core/result.js';
import { MAX_TASK_MS } from '../../wire/tasks.js';
import type { OpenInputRequests } from '../open-input-requests.js';

/** Asking toolpier costs the server nothing, so a client is never told to wait longer. */
const LONGEST_POLL_MS = 1000;

type Ending =
  { status: 'completed'; result: JsonObject } | { status: 'failed'; error: RpcError } | { status: 'cancelled' };

/** A call that goes on after its request was answered with a handle. */
export class Task extends EventEmitter<{ change: []; end: []; expire: [] }> {
  /** It names a call in this process's memory, and so holds nothing to read or to forge. */
  readonly id = randomBytes(32).toString('base64url');
  ending: Ending | undefined;
  ttlMs = MAX_TASK_MS;
  pollIntervalMs = LONGEST_POLL_MS;
  readonly #createdAt = Date.now();
  #updatedAt = this.#createdAt;
  #statusMessage: string | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(
    readonly context: OpenCall,
    readonly inputRequests: OpenInputRequests,
  ) {
    super();
    this.setMaxListeners(0);
    inputRequests.onChange = () => this.#changed();
  }

  /** The fields that both forms of a task have. */
  get summary(): JsonObject {
    return {
      taskId: this.id,
      status: this.ending?.status ?? (this.inputRequests.size > 0 ? 'input_required' : 'working'),
      statusMessage: this.#statusMessage,
      createdAt: new Date(this.#createdAt).toISOString(),
      lastUpdatedAt: new Date(this.#updatedAt).toISOString(),
    };
  }

  /** Ends as `outcome` does. A tool's failure is a result, as it is without a task. */
  follow(outcome: Promise<JsonObject>, endpoint: Endpoint): void {
    this.#expireInTime();
    outcome.then(
      (result) => this.#end({ status: 'completed', result }, this.#statusMessage),
      (thrown: unknown) => {
        if (this.ending) return;
        const error = endpoint.presentable(thrown);
        if (thrown instanceof TaskCancelledError) this.#end({ status: 'cancelled' }, error.message);
        else if (error instanceof RpcError) this.#end({ status: 'failed', error }, error.message);
        else this.#end({ status: 'completed', result: textResult(error.message, true) }, error.message);
      },
    );
  }

  report({ statusMessage, ttlMs, pollIntervalMs }: TaskReport): void {
    if (this.ending) return;
    this.pollIntervalMs = Math.ceil(Math.min(pollIntervalMs, LONGEST_POLL_MS));
    const allowedMs = Math.ceil(Math.max(0, Math.min(ttlMs ?? MAX_TASK_MS, MAX_TASK_MS)));
    if (allowedMs !== this.ttlMs) {
      this.ttlMs = allowedMs;
      if (this.#expiry) this.#expireInTime();
    }
    if (statusMessage === this.#statusMessage) return;
    this.#statusMessage = statusMessage;
    this.#changed();
  }

  cancel(reason: Error): void {
    if (this.ending) return;
    this.#end({ status: 'cancelled' }, reason.message);
    this.context.cancel(reason);
  }

  /** Cancels it if it runs, and lets go of its timer. */
  discard(reason: Error): void {
    this.cancel(reason);
    clearTimeout(this.#expiry);
  }

  #expireInTime(): void {
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(
      () => this.emit('expire'),
      Math.max(0, this.#createdAt + this.ttlMs - Date.now()),
    ).unref();
  }

  #end(ending: Ending, statusMessage: string | undefined): void {
    if (this.ending) return;
    this.inputRequests.onChange = undefined;
    this.ending = ending;
    this.#statusMessage = statusMessage;
    this.#changed();
    this.emit('end');
  }

  #changed(): void {
    this.#updatedAt = Date.now();
    this.emit('change');
  }
}
