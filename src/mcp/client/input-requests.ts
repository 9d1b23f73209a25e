import type { CallContext } from '../../core/call-context.js';
import type { ClientChannel, RequestChannel } from '../../core/client.js';
import { messageOf, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { INTERNAL_ERROR, METHOD_NOT_FOUND, URL_ELICITATION_REQUIRED } from '../wire/protocol.js';
import type { Call } from './call.js';
import { INPUT_REQUEST_METHODS } from './client-capabilities.js';
import type { ConnectOptions } from './connection.js';
import { OVERSIZE_REQUEST, tooLargeToSend } from './framing.js';
import type { RequestAttribution } from './request-attribution.js';
import type { Transport } from './transport.js';
import { UrlVisits } from './url-visits.js';

const MAX_OPEN_REQUESTS = 1000;

export const ELICITATION_COMPLETE = 'notifications/elicitation/complete';

/** The requests that a legacy server sends to its client. */
export class InputRequests {
  readonly #open = new Map<unknown, AbortController>();
  readonly #visits = new UrlVisits();

  constructor(
    private readonly transport: Transport,
    private readonly attribution: RequestAttribution,
    private readonly awaitOwner: ConnectOptions['awaitOwner'],
  ) {}

  async answer(id: unknown, method: string, params: JsonObject, stream: Call | undefined): Promise<void> {
    const withdrawal = new AbortController();
    this.#open.set(id, withdrawal);
    const reply = async (outcome: JsonObject): Promise<void> => {
      if (this.#open.get(id) === withdrawal) await this.transport.send({ jsonrpc: '2.0', id, ...outcome });
    };
    await this.#ask(method, params, stream, withdrawal)
      .then((result) => reply({ result }))
      .catch((error: unknown) => reply({ error: asWireError(error) }))
      .catch(() => {});
    if (this.#open.get(id) === withdrawal) this.#open.delete(id);
  }

  /** The server no longer wants an answer. */
  withdraw(id: unknown): void {
    this.#open.get(id)?.abort(new ToolError('The server withdrew its input request.'));
    this.#open.delete(id);
  }

  withdrawAll(): void {
    for (const id of this.#open.keys()) this.withdraw(id);
  }

  /** A call's error can send its client to URLs too. */
  noteFailure(error: unknown, context: CallContext | undefined): void {
    if (!context?.client || !(error instanceof RpcError) || error.code !== URL_ELICITATION_REQUIRED) return;
    const elicitations = isJsonObject(error.data) ? error.data.elicitations : undefined;
    if (!Array.isArray(elicitations)) return;
    for (const one of elicitations.filter(isJsonObject)) this.#noteVisit(one, context.client, context);
  }

  completeVisit(params: JsonObject): void {
    this.#visits.take(String(params.elicitationId))?.notify(ELICITATION_COMPLETE, params);
  }

  async #ask(
    method: string,
    params: JsonObject,
    stream: Call | undefined,
    withdrawal: AbortController,
  ): Promise<JsonObject> {
    if (method === 'ping') return {};
    if (method === OVERSIZE_REQUEST) throw tooLargeToSend();
    if (!INPUT_REQUEST_METHODS.has(method)) throw new RpcError(METHOD_NOT_FOUND, 'Method not found');
    if (this.#open.size > MAX_OPEN_REQUESTS)
      throw new ToolError(`${MAX_OPEN_REQUESTS} input requests are open already.`);
    // A quick server asks before the client has greeted, and may never ask again.
    const arrival = this.awaitOwner();
    if (arrival) await arrival.then(() => withdrawal.signal.throwIfAborted());
    const recipient =
      method === 'roots/list' ? this.attribution.rootsRecipient(stream) : this.attribution.recipient(stream);
    if ('refusal' in recipient) throw new ToolError(recipient.refusal);
    const { client, calls } = recipient;
    this.#noteVisit(params, client, calls[0]?.request.context);
    const onAbandoned = (): void => {
      if (!calls.some((call) => call.isOpen)) withdrawal.abort(new ToolError('The call was cancelled.'));
    };
    const resumes = calls.map((call) => call.pauseClock(onAbandoned));
    try {
      return await client.requestInput(method, params, withdrawal.signal);
    } finally {
      for (const resume of resumes) resume();
    }
  }

  #noteVisit({ elicitationId }: JsonObject, client: ClientChannel | RequestChannel, context?: CallContext): void {
    if (typeof elicitationId !== 'string') return;
    // The visit may outlast the request.
    const visitor = ('session' in client && client.session) || client;
    this.#visits.add(elicitationId, visitor, context?.caller.name ?? '');
  }
}

function asWireError(error: unknown): JsonObject {
  if (error instanceof RpcError) return { code: error.code, message: error.message, data: error.data };
  return { code: INTERNAL_ERROR, message: messageOf(error) };
}
