import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { InputRound } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import { stopping } from '../../core/cancellation.js';
import { INVALID_PARAMS, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { Tally } from '../../core/tally.js';
import { assertDeclared } from './capabilities.js';
import type { OpenRequestChannel } from './request-channel.js';
import type { SuspendableCall } from './suspendable-call.js';
import { handleOf } from './tasks/modern.js';
import { TaskStore } from './tasks/store.js';

/** Half of the calls that may be in flight, as which they count too. */
export const MAX_SUSPENDED_CALLS = 5000;
export const MAX_SUSPENDED_OF_ONE_CALLER = 1000;
export const SUSPENDED_MS = 10 * 60 * 1000;

/** Begins each state of ours. The rest is random, and names a call in memory, so there is nothing to forge. */
const OWN_STATE = 'toolpier.';
/** Goes before an upstream's state that looks like ours, as that of another toolpier does. */
const UPSTREAM_STATE = `${OWN_STATE}upstream.`;

/** The calls that wait in memory for a stateless client to come back with responses. */
export class SuspendedCalls {
  /** The calls that go on while their client is away. They end with the others when access does. */
  readonly tasks = new TaskStore();
  /** A `subject` is what a request must repeat to resume the call. */
  readonly #byState = new Map<string, { call: SuspendableCall; subject: unknown; expiry: NodeJS.Timeout }>();
  readonly #counts = new Tally();

  get size(): number {
    return this.#byState.size;
  }

  has(state: unknown): boolean {
    return typeof state === 'string' && this.#byState.has(state);
  }

  /** The call that a state of ours names. A state serves once, and a request that does not fit it leaves it good. */
  claim(state: unknown, subject: unknown): SuspendableCall | undefined {
    if (state === undefined) return undefined;
    if (typeof state !== 'string') throw invalidState('is not a string');
    if (!state.startsWith(OWN_STATE) || state.startsWith(UPSTREAM_STATE)) return undefined;
    if (isDeepStrictEqual(this.#byState.get(state)?.subject, subject)) return this.#remove(state);
    throw invalidState('has expired, was used already, or belongs to another request');
  }

  /** Runs a call until it has a result, or else returns `input_required` or the handle of a task. */
  async run(
    call: SuspendableCall,
    channel: OpenRequestChannel,
    responses: unknown,
    subject: unknown,
  ): Promise<JsonObject> {
    const turn = await call.takeTurn(channel, responses);
    if ('result' in turn) return withUpstreamState(turn.result, channel);
    if ('task' in turn) {
      this.tasks.add(turn.task);
      call.handOver(turn.task);
      return handleOf(turn.task);
    }
    const { name } = call.context.caller;
    const own = this.#counts.of(name);
    if (own >= MAX_SUSPENDED_OF_ONE_CALLER || this.size >= MAX_SUSPENDED_CALLS) {
      const waiting = own >= MAX_SUSPENDED_OF_ONE_CALLER ? `${own} of your calls` : `${this.size} calls`;
      const problem = `${waiting} already wait for input from clients. Try again when some have ended.`;
      const refusal = new ToolError(problem, 'unavailable');
      call.context.cancel(refusal);
      throw refusal;
    }
    const requestState = OWN_STATE + randomBytes(32).toString('base64url');
    const expire = (): void => {
      this.#remove(requestState);
      call.context.cancel(new ToolError(`The client did not answer in ${SUSPENDED_MS / 60_000} minutes.`));
    };
    this.#byState.set(requestState, { call, subject, expiry: setTimeout(expire, SUSPENDED_MS).unref() });
    this.#counts.add(name, 1);
    return { resultType: 'input_required', inputRequests: turn.inputRequests, requestState };
  }

  cancelOf(isMeant: (caller: Caller) => boolean, reason: Error): void {
    this.tasks.removeOf(isMeant, reason);
    for (const [state, { call }] of this.#byState) {
      if (isMeant(call.context.caller)) this.#remove(state)?.context.cancel(reason);
    }
  }

  close(): void {
    this.cancelOf(() => true, stopping());
  }

  #remove(state: string): SuspendableCall | undefined {
    const suspended = this.#byState.get(state);
    this.#byState.delete(state);
    clearTimeout(suspended?.expiry);
    if (suspended) this.#counts.add(suspended.call.context.caller.name, -1);
    return suspended?.call;
  }
}

/** What a client sent back for an upstream's own `input_required` result. */
export function inputRoundOf(inputResponses: unknown, state: unknown): InputRound | undefined {
  if (typeof state !== 'string') return inputResponses === undefined ? undefined : { inputResponses };
  return {
    inputResponses,
    requestState: state.startsWith(UPSTREAM_STATE) ? state.slice(UPSTREAM_STATE.length) : state,
  };
}

/** A source may return `input_required` itself. */
function withUpstreamState(result: JsonObject, { capabilities, revision }: OpenRequestChannel): JsonObject {
  const { resultType, inputRequests, requestState } = result;
  if (resultType !== 'input_required') return result;
  for (const { method, params } of Object.values(inputRequests ?? {}).filter(isJsonObject)) {
    assertDeclared(capabilities, String(method), isJsonObject(params) ? params : {}, revision);
  }
  const looksLikeOurs = typeof requestState === 'string' && requestState.startsWith(OWN_STATE);
  return looksLikeOurs ? { ...result, requestState: UPSTREAM_STATE + requestState } : result;
}

function invalidState(problem: string): RpcError {
  const message = `The requestState ${problem}. To start again, send the request without it.`;
  return new RpcError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}
