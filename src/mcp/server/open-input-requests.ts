import { isJsonObject, type JsonObject } from '../../core/json.js';

export interface OpenInputRequest {
  readonly method: string;
  readonly params: JsonObject;
  /** Aborts when the request is no longer open. */
  readonly closed: AbortSignal;
  respond(response: JsonObject): void;
  fail(reason: unknown): void;
}

/** The input requests of one call, while they wait for the client to come and fetch them. */
export class OpenInputRequests {
  onChange: (() => void) | undefined;
  readonly #byKey = new Map<string, OpenInputRequest>();
  #count = 0;

  get size(): number {
    return this.#byKey.size;
  }

  all(): OpenInputRequest[] {
    return [...this.#byKey.values()];
  }

  /** As the protocol's `inputRequests`. */
  byKey(): JsonObject {
    return Object.fromEntries([...this.#byKey].map(([key, { method, params }]) => [key, { method, params }]));
  }

  /** Settles with the response. Any of the signals withdraws the request. */
  add(method: string, params: JsonObject, signals: readonly AbortSignal[]): Promise<JsonObject> {
    for (const signal of signals) signal.throwIfAborted();
    const key = `input-${++this.#count}`;
    const closing = new AbortController();
    return new Promise((resolve, reject) => {
      const closeThen =
        <Value>(settle: (value: Value) => void) =>
        (value: Value): void => {
          this.#byKey.delete(key);
          for (const signal of signals) signal.removeEventListener('abort', withdraw);
          closing.abort();
          settle(value);
          this.onChange?.();
        };
      const fail = closeThen(reject);
      const withdraw = (): void => fail(signals.find(({ aborted }) => aborted)?.reason);
      for (const signal of signals) signal.addEventListener('abort', withdraw);
      this.#byKey.set(key, { method, params, closed: closing.signal, respond: closeThen(resolve), fail });
      this.onChange?.();
    });
  }

  /** Takes the protocol's `inputResponses`. A key that is not open is ignored. */
  respond(responses: unknown): void {
    if (!isJsonObject(responses)) return;
    for (const [key, { respond }] of this.#byKey) if (isJsonObject(responses[key])) respond(responses[key]);
  }
}
