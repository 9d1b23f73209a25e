// Requests that go the other way: from toolpier to a legacy client.
import { RpcError, ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { encode, type Message, type RequestId, type Send } from '../wire/messages.js';

interface Waiting {
  resolve(answer: JsonObject): void;
  reject(reason: unknown): void;
}

/** The input requests that one client has yet to answer. */
export class InputRequests {
  readonly #waiting = new Map<RequestId, Waiting>();
  #count = 0;
  #closed = false;

  async send(method: string, params: JsonObject, send: Send, signal: AbortSignal): Promise<JsonObject> {
    signal.throwIfAborted();
    const id = `toolpier-${++this.#count}`;
    if (this.#closed || !send(encode({ id, method, params }))) {
      throw new ToolError(`The client cannot be sent ${method}, as no stream to it is open.`);
    }
    const withdraw = () => {
      send(encode({ method: 'notifications/cancelled', params: { requestId: id } }));
      this.fail(id, signal.reason);
    };
    signal.addEventListener('abort', withdraw);
    try {
      return await new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    } finally {
      this.#waiting.delete(id);
      signal.removeEventListener('abort', withdraw);
    }
  }

  answer({ id, result = {}, error }: Message): void {
    if (id === undefined) return;
    if (error) this.fail(id, new RpcError(error.code, error.message, error.data));
    else this.#waiting.get(id)?.resolve(result);
  }

  /** Says whether `id` was that of an open input request. */
  fail(id: RequestId, reason: unknown): boolean {
    this.#waiting.get(id)?.reject(reason);
    return this.#waiting.has(id);
  }

  /** No more answers can come. */
  close(): void {
    this.#closed = true;
    for (const { reject } of this.#waiting.values()) reject(new ToolError('The client left without answering.'));
  }
}
