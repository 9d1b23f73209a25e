import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY, SERVER_INFO_META_KEY } from '@modelcontextprotocol/client';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Calls } from './calls.js';
import { QUESTION_METHODS, relayable } from './client-capabilities.js';
import { NotDeliveredError, type RequestOptions, unavailable } from './connection.js';
import type { Dialect } from './dialect.js';
import { CLIENT_METHODS } from './request-attribution.js';
import type { Subscriptions } from './subscriptions.js';

const MAX_ROUNDS = 32;
/** Before a retry that the server wants without any answer. */
const EMPTY_ROUND_MS = 250;

/** Revision 2026-07-28, where each request says what its client can do, and a question is a result. */
export class ModernDialect implements Dialect {
  constructor(
    private readonly calls: Calls,
    private readonly subscriptions: Subscriptions,
  ) {}

  async request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    if (!CLIENT_METHODS.has(method)) return withoutEnvelope(await this.calls.request(method, params, options));
    const { client } = options;
    const meta = {
      [CLIENT_CAPABILITIES_META_KEY]: relayable(client?.capabilities ?? {}),
      [LOG_LEVEL_META_KEY]: client?.logLevel,
    };
    let round: JsonObject | undefined = client?.round;
    for (let count = 1; ; count++) {
      const result = await this.calls
        .request(method, { ...params, ...round }, options, meta)
        .catch((error: unknown) => {
          // The earlier rounds did run.
          throw count > 1 && error instanceof NotDeliveredError ? unavailable(error.message) : error;
        });
      if (result.resultType !== 'input_required') return withoutEnvelope(result);
      if (client?.round) return { ...withoutEnvelope(result), resultType: result.resultType };
      if (count === MAX_ROUNDS) throw new ToolError(`The server still asked for input after ${MAX_ROUNDS} rounds.`);
      round = await answerRound(result, options);
    }
  }

  watchResources(uris: readonly string[], options: RequestOptions): Promise<void> {
    return this.subscriptions.watchResources(uris, options);
  }
}

async function answerRound({ inputRequests, requestState }: JsonObject, options: RequestOptions): Promise<JsonObject> {
  const questions = Object.entries(isJsonObject(inputRequests) ? inputRequests : {});
  if (questions.length === 0) return sleep(EMPTY_ROUND_MS, { requestState });
  // One at a time: a person answers them so, and none is left open when another fails.
  const answers: [string, JsonObject][] = [];
  for (const [key, question] of questions) answers.push([key, await ask(question, options)]);
  return { inputResponses: Object.fromEntries(answers), requestState };
}

function ask(question: unknown, { client, signal }: RequestOptions): Promise<JsonObject> {
  const { method, params } = isJsonObject(question) ? question : ({} as JsonObject);
  if (typeof method !== 'string' || !QUESTION_METHODS.has(method)) {
    throw new ToolError('The server asked for a kind of input that MCP does not have.');
  }
  if (!client) throw new ToolError(`The server needs an answer (${method}), which only an MCP client can give.`);
  const asked = isJsonObject(params) ? params : {};
  // The older era requires an id that 2026-07-28 dropped.
  return client.requestInput(method, asked.mode === 'url' ? { elicitationId: randomUUID(), ...asked } : asked, signal);
}

/** What describes this hop must not pass for toolpier's own on the next. */
function withoutEnvelope({ resultType: _, ...result }: JsonObject): JsonObject {
  return withoutMetaKey(result, SERVER_INFO_META_KEY);
}

export function withoutMetaKey({ _meta, ...fields }: JsonObject, key: string): JsonObject {
  const { [key]: _, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...fields, _meta: meta } : fields;
}
