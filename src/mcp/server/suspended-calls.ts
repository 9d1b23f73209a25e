// Calls that wait for a 2026-07-28 client to come back with answers.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { stopping } from '../../core/cancellation.js';
import type { RequestChannel } from '../../core/client.js';
import { INVALID_PARAMS, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { assertDeclared } from './capabilities.js';
import type { McpRequest } from './request.js';
import { ResumableCall, type Turn } from './resumable-call.js';

export const MAX_SUSPENDED_CALLS = 1000;
export const SUSPENDED_MS = 10 * 60 * 1000;

/** Begins each state of ours. The rest is random, and names a call in memory, so there is nothing to forge. */
const OURS = 'toolpier.';
/** Goes before an upstream's state that looks like ours, as that of another toolpier does. */
const PASSED_ON = `${OURS}upstream.`;

interface Parked {
  call: ResumableCall;
  subject: unknown;
  expiry: NodeJS.Timeout;
}

export class SuspendedCalls {
  readonly #byState = new Map<string, Parked>();

  /** Starts a call, or resumes the one that the request names. Gives its result, or else `input_required`. */
  async run(request: McpRequest, handle: (request: McpRequest) => Promise<JsonObject>): Promise<JsonObject> {
    const { inputResponses, requestState } = request.retry;
    if (requestState !== undefined && typeof requestState !== 'string') throw badState('is not a string');
    if (requestState?.startsWith(OURS) && !requestState.startsWith(PASSED_ON)) {
      const call = this.#claim(requestState, request);
      return this.#resultOf(await call.resume(request.origin, inputResponses), call, request);
    }
    const call = new ResumableCall(request.origin, request.controller);
    const turn = await call.start((origin) => handle({ ...request, origin }), roundOf(inputResponses, requestState));
    return this.#resultOf(turn, call, request);
  }

  close(): void {
    for (const state of this.#byState.keys()) this.#remove(state)?.abort(stopping());
  }

  #resultOf(turn: Turn, call: ResumableCall, request: McpRequest): JsonObject {
    if ('result' in turn) return passedUp(turn.result, request.origin.client);
    if (this.#byState.size >= MAX_SUSPENDED_CALLS) {
      const problem = `${MAX_SUSPENDED_CALLS} calls already wait for answers from clients. Try again when some have ended.`;
      const refusal = new ToolError(problem, 'unavailable');
      call.abort(refusal);
      throw refusal;
    }
    const requestState = OURS + randomBytes(32).toString('base64url');
    const expire = (): void =>
      this.#remove(requestState)?.abort(
        new ToolError(`The client did not answer in ${SUSPENDED_MS / 60_000} minutes.`),
      );
    const expiry = setTimeout(expire, SUSPENDED_MS).unref();
    this.#byState.set(requestState, { call, subject: subjectOf(request), expiry });
    return { resultType: 'input_required', inputRequests: turn.inputRequests, requestState };
  }

  /** A state serves once. A request that does not fit it leaves it good for the one that does. */
  #claim(state: string, request: McpRequest): ResumableCall {
    const fits = isDeepStrictEqual(this.#byState.get(state)?.subject, subjectOf(request));
    const call = fits && this.#remove(state);
    if (!call) throw badState('has expired, was used already, or belongs to another request');
    return call;
  }

  #remove(state: string): ResumableCall | undefined {
    const parked = this.#byState.get(state);
    this.#byState.delete(state);
    clearTimeout(parked?.expiry);
    return parked?.call;
  }
}

function subjectOf({ peer, method, params }: McpRequest): unknown {
  return [peer.caller.name, peer.caller.profile, method, params.name, params.uri, params.arguments ?? {}];
}

function roundOf(inputResponses: unknown, state: string | undefined): RequestChannel['round'] {
  const requestState = state?.startsWith(PASSED_ON) ? state.slice(PASSED_ON.length) : state;
  return {
    ...(inputResponses !== undefined && { inputResponses }),
    ...(requestState !== undefined && { requestState }),
  };
}

/** A source may answer `input_required` itself. */
function passedUp(result: JsonObject, { capabilities }: RequestChannel): JsonObject {
  const { resultType, inputRequests, requestState } = result;
  if (resultType !== 'input_required') return result;
  for (const { method, params } of Object.values(inputRequests ?? {}).filter(isJsonObject)) {
    assertDeclared(capabilities, String(method), isJsonObject(params) ? params : {}, 'modern');
  }
  const looksOurs = typeof requestState === 'string' && requestState.startsWith(OURS);
  return looksOurs ? { ...result, requestState: PASSED_ON + requestState } : result;
}

function badState(problem: string): RpcError {
  const message = `The requestState ${problem}. To start again, send the request without it.`;
  return new RpcError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}
