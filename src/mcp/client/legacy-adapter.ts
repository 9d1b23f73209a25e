import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LOG_LEVELS } from '../wire/protocol.js';
import type { Calls } from './calls.js';
import type { RevisionAdapter, ServerRequest, SubscribeRequest } from './connection.js';
import type { InputRequests } from './input-requests.js';
import { callAsLegacyTask, runsToolsAsTasks, wantsTask } from './tasks/legacy-task.js';

const SET_LEVEL_TIMEOUT_MS = 2000;

/** The protocol versions with `initialize`, where the log level and subscriptions are state in the server. */
export class LegacyAdapter implements RevisionAdapter {
  readonly #hasLogging: boolean;
  readonly #hasTasks: boolean;
  #level = LOG_LEVELS.length;
  #settingLevel: Promise<unknown> | undefined;

  constructor(
    private readonly calls: Calls,
    private readonly inputRequests: InputRequests,
    capabilities: JsonObject,
  ) {
    this.#hasLogging = isJsonObject(capabilities.logging);
    this.#hasTasks = runsToolsAsTasks(capabilities);
  }

  async send(request: ServerRequest): Promise<JsonObject> {
    if (this.#hasLogging) await this.#lowerLevel(request.context?.client?.logLevel);
    try {
      if (this.#hasTasks && wantsTask(request)) return await callAsLegacyTask(request, this.calls);
      return await this.calls.start(request).result;
    } catch (error) {
      this.inputRequests.noteFailure(error, request.context);
      throw error;
    }
  }

  async subscribe({ uri, timeoutMs, context }: SubscribeRequest): Promise<void> {
    await this.calls.start({ method: 'resources/subscribe', params: { uri }, timeoutMs, context }).result;
  }

  async unsubscribe(uri: string, timeoutMs: number): Promise<void> {
    await this.calls.start({ method: 'resources/unsubscribe', params: { uri }, timeoutMs }).result;
  }

  /** The server has one level for all, so it gets the lowest that any client has wanted. Each client filters by its own. */
  #lowerLevel(level: string | undefined): Promise<unknown> | undefined {
    const rank = LOG_LEVELS.indexOf(level ?? '');
    if (rank !== -1 && rank < this.#level) {
      this.#level = rank;
      const request = { method: 'logging/setLevel', params: { level }, timeoutMs: SET_LEVEL_TIMEOUT_MS };
      this.#settingLevel = Promise.resolve(this.#settingLevel)
        .then(() => this.calls.start(request).result)
        .catch(() => {});
    }
    return this.#settingLevel;
  }
}
