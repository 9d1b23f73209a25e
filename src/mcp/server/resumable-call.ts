// A 2026-07-28 client cannot be sent a request. It gets questions as a result, and sends its own request again with
// the answers. To a source, all those requests look like one call.
import { setMaxListeners } from 'node:events';
import type { RequestChannel } from '../../core/client.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { assertDeclared } from './capabilities.js';
import type { Origin } from './request.js';

/** How many notifications wait for the client's next request. Past it, the oldest is dropped. */
export const MAX_HELD_NOTIFICATIONS = 1000;

/** How one request of the client ends. */
export type Turn = { result: JsonObject } | { inputRequests: JsonObject };

interface Question {
  request: { method: string; params: JsonObject };
  answer(response: JsonObject): void;
}

export class ResumableCall {
  readonly #controller: AbortController;
  readonly #questions = new Map<string, Question>();
  readonly #held: ((origin: Origin) => void)[] = [];
  #count = 0;
  #latest: Origin;
  /** Ends the client's open request with the questions. Undefined while there is no such request. */
  #putQuestions: (() => void) | undefined;
  #outcome: Promise<Turn> | undefined;

  /** The call keeps the signal of its first request, since making one is a twentieth of its cost. */
  constructor(first: Origin, controller: AbortController) {
    this.#controller = controller;
    this.#latest = first;
  }

  start(run: (origin: Origin) => Promise<JsonObject>, round: RequestChannel['round']): Promise<Turn> {
    const first = this.#latest;
    const client: RequestChannel = {
      ...first.client,
      round,
      requestInput: (method, params, signal) => this.#ask(method, params, signal),
      notify: (method, params) => this.#tell((origin) => origin.client.notify(method, params)),
    };
    const progress: Origin['progress'] = (update) => this.#tell((origin) => origin.progress?.(update));
    const origin = { ...first, client, progress: first.progress && progress };
    this.#outcome = run(origin).then((result) => ({ result }));
    return this.resume(first, undefined);
  }

  /** Gives the call to this request of the client, until it ends or has questions. Those left open are put again. */
  async resume(origin: Origin, responses: unknown): Promise<Turn> {
    const cancel = (): void => this.abort(origin.signal.reason);
    this.#latest = origin;
    const later = origin.signal === this.#controller.signal ? undefined : origin.signal;
    later?.addEventListener('abort', cancel);
    try {
      return await new Promise<Turn>((resolve, reject) => {
        this.#putQuestions = () => {
          if (this.#questions.size === 0) return;
          const open = [...this.#questions].map(([key, { request }]) => [key, request]);
          resolve({ inputRequests: Object.fromEntries(open) });
        };
        this.#outcome?.then(resolve, reject);
        for (const deliver of this.#held.splice(0)) deliver(origin);
        for (const [key, { answer }] of this.#questions) {
          const response = isJsonObject(responses) && responses[key];
          if (isJsonObject(response)) answer(response);
        }
        if (this.#questions.size > 0) this.#putQuestionsSoon();
      });
    } finally {
      this.#putQuestions = undefined;
      later?.removeEventListener('abort', cancel);
    }
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  async #ask(method: string, params: JsonObject, withdrawal: AbortSignal | undefined): Promise<JsonObject> {
    assertDeclared(this.#latest.client.capabilities, method, params, 'modern');
    const signals = [this.#controller.signal, withdrawal ?? []].flat();
    for (const signal of signals) signal.throwIfAborted();
    setMaxListeners(0, this.#controller.signal);
    const key = `question-${++this.#count}`;
    return new Promise((resolve, reject) => {
      const close = (): void => {
        this.#questions.delete(key);
        for (const signal of signals) signal.removeEventListener('abort', withdraw);
      };
      const withdraw = (): void => {
        close();
        reject(signals.find(({ aborted }) => aborted)?.reason);
      };
      const answer = (response: JsonObject): void => {
        close();
        resolve(response);
      };
      for (const signal of signals) signal.addEventListener('abort', withdraw);
      this.#questions.set(key, { request: { method, params }, answer });
      this.#putQuestionsSoon();
    });
  }

  /** After this turn of the event loop, so that questions that are asked side by side go out together. */
  #putQuestionsSoon(): void {
    setImmediate(() => this.#putQuestions?.());
  }

  #tell(deliver: (origin: Origin) => void): void {
    if (this.#putQuestions) deliver(this.#latest);
    else if (this.#held.push(deliver) > MAX_HELD_NOTIFICATIONS) this.#held.shift();
  }
}
