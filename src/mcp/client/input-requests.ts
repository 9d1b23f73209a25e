import { INTERNAL_ERROR, METHOD_NOT_FOUND } from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import type { ClientChannel, RequestChannel } from '../../core/client.js';
import { messageOf, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Call } from './call.js';
import { QUESTION_METHODS } from './client-capabilities.js';
import { OVERLONG_REQUEST, tooLargeToSend } from './message-limit.js';
import type { RequestAttribution } from './request-attribution.js';
import type { Link } from './transport.js';

const MAX_OPEN_QUESTIONS = 1000;
const URL_ELICITATION_REQUIRED = -32042;

export const ELICITATION_COMPLETE = 'notifications/elicitation/complete';

/** The requests that a server of the older era sends to its client. */
export class Questions {
  readonly #open = new Map<unknown, AbortController>();
  /** Who was sent to a URL, by the elicitation's id. */
  readonly #visitors = new LRUCache<string, ClientChannel>({ max: MAX_OPEN_QUESTIONS });

  constructor(
    private readonly link: Link,
    private readonly audience: RequestAttribution,
  ) {}

  async answer(id: unknown, method: string, params: JsonObject, stream: Call | undefined): Promise<void> {
    const withdrawal = new AbortController();
    this.#open.set(id, withdrawal);
    const reply = async (outcome: JsonObject): Promise<void> => {
      if (this.#open.get(id) === withdrawal) await this.link.send({ jsonrpc: '2.0', id, ...outcome });
    };
    await this.#ask(method, params, stream, withdrawal)
      .then((result) => reply({ result }))
      .catch((error: unknown) => reply({ error: asWireError(error) }))
      .catch(() => {});
    if (this.#open.get(id) === withdrawal) this.#open.delete(id);
  }

  /** The server no longer wants an answer. */
  withdraw(id: unknown): void {
    this.#open.get(id)?.abort(new ToolError('The server withdrew its question.'));
    this.#open.delete(id);
  }

  withdrawAll(): void {
    for (const id of this.#open.keys()) this.withdraw(id);
  }

  /** A call's error can send its client to URLs too. */
  noteFailure(error: unknown, client: ClientChannel | undefined): void {
    if (!client || !(error instanceof RpcError) || error.code !== URL_ELICITATION_REQUIRED) return;
    const elicitations = isJsonObject(error.data) ? error.data.elicitations : undefined;
    if (Array.isArray(elicitations)) for (const one of elicitations.filter(isJsonObject)) this.#noteVisit(one, client);
  }

  completeVisit(params: JsonObject): void {
    const id = String(params.elicitationId);
    this.#visitors.get(id)?.notify(ELICITATION_COMPLETE, params);
    this.#visitors.delete(id);
  }

  async #ask(
    method: string,
    params: JsonObject,
    stream: Call | undefined,
    withdrawal: AbortController,
  ): Promise<JsonObject> {
    if (method === 'ping') return {};
    if (method === OVERLONG_REQUEST) throw tooLargeToSend();
    if (!QUESTION_METHODS.has(method)) throw new RpcError(METHOD_NOT_FOUND, 'Method not found');
    if (this.#open.size > MAX_OPEN_QUESTIONS) throw new ToolError(`${MAX_OPEN_QUESTIONS} questions are open already.`);
    const recipient = method === 'roots/list' ? this.audience.rootsRecipient(stream) : this.audience.recipient(stream);
    if ('refusal' in recipient) throw new ToolError(recipient.refusal);
    const { client, calls } = recipient;
    this.#noteVisit(params, client);
    const onAbandoned = (): void => {
      if (!calls.some((call) => call.isOpen)) withdrawal.abort(new ToolError('The call was cancelled.'));
    };
    const resumes = calls.map((call) => call.awaitAnswer(onAbandoned));
    try {
      return await client.requestInput(method, params, withdrawal.signal);
    } finally {
      for (const resume of resumes) resume();
    }
  }

  #noteVisit({ elicitationId }: JsonObject, client: ClientChannel | RequestChannel): void {
    if (typeof elicitationId !== 'string') return;
    // The visit may outlast the request.
    this.#visitors.set(elicitationId, ('session' in client && client.session) || client);
  }
}

function asWireError(error: unknown): JsonObject {
  if (error instanceof RpcError) return { code: error.code, message: error.message, data: error.data };
  return { code: INTERNAL_ERROR, message: messageOf(error) };
}
