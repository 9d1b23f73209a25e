import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Calls } from './calls.js';
import type { RequestOptions } from './connection.js';
import type { Dialect } from './dialect.js';
import type { Questions } from './input-requests.js';

const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];
const SET_LEVEL_TIMEOUT_MS = 2000;

/** The revisions with `initialize`, where the log level and subscriptions are state in the server. */
export class OlderDialect implements Dialect {
  readonly #watched = new Set<string>();
  readonly #hasLogging: boolean;
  #level = LOG_LEVELS.length;
  #settingLevel: Promise<unknown> | undefined;

  constructor(
    private readonly calls: Calls,
    private readonly questions: Questions,
    capabilities: JsonObject,
  ) {
    this.#hasLogging = isJsonObject(capabilities.logging);
  }

  async request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    if (this.#hasLogging) await this.#lowerLevel(options.client?.logLevel);
    try {
      return await this.calls.request(method, params, options);
    } catch (error) {
      this.questions.noteFailure(error, options.client);
      throw error;
    }
  }

  /** One URI that is refused does not keep the others from being watched. */
  async watchResources(uris: readonly string[], options: RequestOptions): Promise<void> {
    const wanted = new Set(uris);
    const dropped = [...this.#watched].filter((uri) => !wanted.has(uri));
    const added = [...wanted].filter((uri) => !this.#watched.has(uri));
    const outcomes = await Promise.allSettled([
      ...dropped.map((uri) => {
        this.#watched.delete(uri);
        return this.calls.request('resources/unsubscribe', { uri }, options).catch(() => {});
      }),
      ...added.map(async (uri) => {
        await this.calls.request('resources/subscribe', { uri }, options);
        this.#watched.add(uri);
      }),
    ]);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  /** The server has one level for all, so it gets the lowest that any client has wanted. Each client filters by its own. */
  #lowerLevel(level: string | undefined): Promise<unknown> | undefined {
    const rank = LOG_LEVELS.indexOf(level ?? '');
    if (rank !== -1 && rank < this.#level) {
      this.#level = rank;
      const set = (): Promise<unknown> =>
        this.calls.request('logging/setLevel', { level }, { timeoutMs: SET_LEVEL_TIMEOUT_MS }).catch(() => {});
      this.#settingLevel = Promise.resolve(this.#settingLevel).then(set);
    }
    return this.#settingLevel;
  }
}
