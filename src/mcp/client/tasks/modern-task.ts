// The extension's tasks, where `tasks/get` brings the input requests and the result.
import { INVALID_PARAMS, RpcError, TaskCancelledError, ToolError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { askClient } from '../ask-client.js';
import type { Calls } from '../calls.js';
import type { FollowedTask } from './followed-task.js';

const MAX_INPUT_REQUESTS = 1000;

export function followModernTask(task: FollowedTask, calls: Calls): Promise<JsonObject> {
  const questions = new Questions(task);
  return task.follow(async () => {
    try {
      for await (const { status, statusMessage, inputRequests, result, error } of task.states()) {
        task.isOver = status === 'completed' || status === 'failed' || status === 'cancelled';
        if (status === 'completed' && isJsonObject(result)) return result;
        if (status === 'failed' && isJsonObject(error)) throw calls.rpcError(error);
        if (status === 'cancelled') throw new TaskCancelledError(statusMessage);
        if (status !== 'working' && status !== 'input_required') break;
        questions.update(isJsonObject(inputRequests) ? inputRequests : {});
      }
      throw new ToolError("The server's task has neither a result nor an error, and is not running. It may have run.");
    } finally {
      questions.update({});
    }
  });
}

/** A task's input requests, each of which is put to the client once, however many polls show it. */
class Questions {
  readonly #seen = new Set<string>();
  readonly #open = new Map<string, AbortController>();
  #last: Promise<void> | undefined;

  constructor(private readonly task: FollowedTask) {}

  update(requests: JsonObject): void {
    for (const [key, withdrawal] of this.#open) {
      if (!Object.hasOwn(requests, key)) withdrawal.abort(new ToolError('The server withdrew its input request.'));
    }
    for (const [key, request] of Object.entries(requests)) {
      if (this.#seen.has(key)) continue;
      if (this.#seen.add(key).size > MAX_INPUT_REQUESTS)
        throw new ToolError(`The server's task asked for input more than ${MAX_INPUT_REQUESTS} times.`);
      const withdrawal = new AbortController();
      this.#open.set(key, withdrawal);
      const relay = (): Promise<void> => this.#relay(key, request, withdrawal.signal);
      // A client with a handle is shown all of them. Any other is asked one at a time, as a person answers.
      this.#last = this.task.hasHandle || !this.#last ? relay() : this.#last.then(relay);
    }
  }

  async #relay(key: string, request: unknown, withdrawal: AbortSignal): Promise<void> {
    try {
      for (let isDelivered = false; !isDelivered; ) {
        withdrawal.throwIfAborted();
        isDelivered = await this.#deliver(key, await askClient(request, this.task.request.context, withdrawal));
      }
      this.task.pollNow();
    } catch (error) {
      if (!withdrawal.aborted) this.task.giveUp(error);
    } finally {
      this.#open.delete(key);
    }
  }

  /** Returns whether the server took the response. A client with a handle may try again, as it could directly. */
  async #deliver(key: string, response: JsonObject): Promise<boolean> {
    try {
      await this.task.send('tasks/update', { inputResponses: { [key]: response } });
      return true;
    } catch (error) {
      if (this.task.hasHandle && error instanceof RpcError && error.code === INVALID_PARAMS) return false;
      throw error;
    }
  }
}
