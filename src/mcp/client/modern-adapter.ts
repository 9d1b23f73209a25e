import { setTimeout as sleep } from 'node:timers/promises';
import type { CallContext, InputRound } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { relayable } from '../extensions.js';
import { withoutMetaKey } from '../wire/meta.js';
import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY, SERVER_INFO_META_KEY } from '../wire/protocol.js';
import { withTasksDeclared } from '../wire/tasks.js';
import { askClient } from './ask-client.js';
import type { Calls } from './calls.js';
import {
  NotDeliveredError,
  type RevisionAdapter,
  type ServerRequest,
  type SubscribeRequest,
  unavailable,
} from './connection.js';
import type { ListenStreams } from './listen-streams.js';
import { CLIENT_METHODS } from './request-attribution.js';
import { ResourceStreams } from './resource-streams.js';
import { FollowedTask } from './tasks/followed-task.js';
import { followModernTask } from './tasks/modern-task.js';

const MAX_ROUNDS = 32;
/** Before a retry that the server wants without any answer. */
const EMPTY_ROUND_MS = 250;

/** Protocol version 2026-07-28, where each request says what its client can do, and an input request is a result. */
export class ModernAdapter implements RevisionAdapter {
  readonly #resources: ResourceStreams;

  constructor(
    private readonly calls: Calls,
    streams: ListenStreams,
    private readonly hasTasks: boolean,
  ) {
    this.#resources = new ResourceStreams(streams);
  }

  async send(request: ServerRequest): Promise<JsonObject> {
    if (!CLIENT_METHODS.has(request.method)) return withoutEnvelope(await this.calls.start(request).result);
    const { context } = request;
    const capabilities = relayable(context?.client?.capabilities ?? {});
    // toolpier follows a task itself, so it can take one whatever its client can.
    const takesTask = request.method === 'tools/call' && (this.hasTasks || context?.client?.reportTask !== undefined);
    const meta = {
      [CLIENT_CAPABILITIES_META_KEY]: takesTask ? withTasksDeclared(capabilities) : capabilities,
      [LOG_LEVEL_META_KEY]: context?.client?.logLevel,
    };
    let round: InputRound | JsonObject | undefined = context?.inputRound;
    for (let count = 1; ; count++) {
      let result: JsonObject;
      try {
        result = await this.calls.start(request, meta, round).result;
      } catch (error) {
        // The earlier rounds did run.
        throw count > 1 && error instanceof NotDeliveredError ? unavailable(error.message) : error;
      }
      if (result.resultType === 'task' && request.method === 'tools/call') {
        const declaration = { [CLIENT_CAPABILITIES_META_KEY]: withTasksDeclared(capabilities) };
        const task = new FollowedTask(this.calls, request, result, declaration);
        return withoutEnvelope(await followModernTask(task, this.calls));
      }
      if (result.resultType !== 'input_required') return withoutEnvelope(result);
      if (context?.canReturnInputRequired) return { ...withoutEnvelope(result), resultType: result.resultType };
      if (count === MAX_ROUNDS) throw new ToolError(`The server still asked for input after ${MAX_ROUNDS} rounds.`);
      round = await answerRound(result, context);
    }
  }

  subscribe({ uri, timeoutMs }: SubscribeRequest): Promise<void> {
    return this.#resources.add(uri, timeoutMs);
  }

  unsubscribe(uri: string, timeoutMs: number): Promise<void> {
    return this.#resources.remove(uri, timeoutMs);
  }
}

async function answerRound({ inputRequests, requestState }: JsonObject, context?: CallContext): Promise<JsonObject> {
  const requests = Object.entries(isJsonObject(inputRequests) ? inputRequests : {});
  if (requests.length === 0) return sleep(EMPTY_ROUND_MS, { requestState });
  // A person answers one at a time, and so none is left open when another fails.
  const responses: [string, JsonObject][] = [];
  for (const [key, request] of requests) responses.push([key, await askClient(request, context)]);
  return { inputResponses: Object.fromEntries(responses), requestState };
}

/** What describes this hop must not pass for toolpier's own on the next. */
function withoutEnvelope({ resultType: _, ...result }: JsonObject): JsonObject {
  return withoutMetaKey(result, SERVER_INFO_META_KEY);
}
