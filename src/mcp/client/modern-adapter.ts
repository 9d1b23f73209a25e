import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallContext, InputRound } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { relayable } from '../extensions.js';
import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY, SERVER_INFO_META_KEY } from '../wire/protocol.js';
import type { Calls } from './calls.js';
import { INPUT_REQUEST_METHODS } from './client-capabilities.js';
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

const MAX_ROUNDS = 32;
/** Before a retry that the server wants without any answer. */
const EMPTY_ROUND_MS = 250;

/** Protocol version 2026-07-28, where each request says what its client can do, and an input request is a result. */
export class ModernAdapter implements RevisionAdapter {
  readonly #resources: ResourceStreams;

  constructor(
    private readonly calls: Calls,
    streams: ListenStreams,
  ) {
    this.#resources = new ResourceStreams(streams);
  }

  async send(request: ServerRequest): Promise<JsonObject> {
    if (!CLIENT_METHODS.has(request.method)) return withoutEnvelope(await this.calls.start(request).result);
    const { context } = request;
    const meta = {
      [CLIENT_CAPABILITIES_META_KEY]: relayable(context?.client?.capabilities ?? {}),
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
  for (const [key, request] of requests) responses.push([key, await ask(request, context)]);
  return { inputResponses: Object.fromEntries(responses), requestState };
}

function ask(inputRequest: unknown, context: CallContext | undefined): Promise<JsonObject> {
  const { method, params } = isJsonObject(inputRequest) ? inputRequest : ({} as JsonObject);
  if (typeof method !== 'string' || !INPUT_REQUEST_METHODS.has(method)) {
    throw new ToolError('The server asked for a kind of input that MCP does not have.');
  }
  if (!context?.client)
    throw new ToolError(`The server needs an answer (${method}), which only an MCP client can give.`);
  const given = isJsonObject(params) ? params : {};
  // The legacy versions require an id that 2026-07-28 dropped.
  const asked = given.mode === 'url' ? { elicitationId: randomUUID(), ...given } : given;
  return context.client.requestInput(method, asked, context.signal);
}

/** What describes this hop must not pass for toolpier's own on the next. */
function withoutEnvelope({ resultType: _, ...result }: JsonObject): JsonObject {
  return withoutMetaKey(result, SERVER_INFO_META_KEY);
}

export function withoutMetaKey({ _meta, ...fields }: JsonObject, key: string): JsonObject {
  const { [key]: _, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...fields, _meta: meta } : fields;
}
