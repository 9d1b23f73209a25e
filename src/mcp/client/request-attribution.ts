// Which client is an input request or a log message for? Only a request's own HTTP stream says so. Elsewhere it is deduced, never guessed.
import type { CallContext } from '../../core/call-context.js';
import type { ClientChannel, ClientSession } from '../../core/client.js';
import type { Call } from './call.js';
import type { Calls } from './calls.js';

/** Any other request, such as a list, is toolpier's own. */
export const CLIENT_METHODS = new Set([
  'tools/call',
  'prompts/get',
  'resources/read',
  'completion/complete',
  'skills/get',
  'resources/directory/read',
]);

const ISOLATE = 'Set "isolate": true for this server in the config of toolpier, so that each client has its own.';
const SEVERAL = `Several clients share this server, and toolpier cannot tell which of them is meant. ${ISOLATE}`;
const SEVERAL_CALLERS = `Several callers have used this server, and toolpier cannot tell which of them is meant. ${ISOLATE}`;
const SHARED_ROOTS = `Clients share this server, so it is not given the roots of one to keep. ${ISOLATE}`;
const NOBODY = 'No client is there to answer.';

/** A client, with the calls of which one caused the message; or why there is none. */
export type Recipient = { client: ClientChannel; calls: Call[] } | { refusal: string };

export class RequestAttribution {
  #soleUser: ClientSession | 'none' | 'several' = 'none';
  readonly #callers = new Set<string>();
  #keepsRoots = false;

  constructor(
    private readonly owner: () => ClientSession | undefined,
    private readonly calls: Pick<Calls, 'all' | 'hasAnswered' | 'unfinished'>,
  ) {}

  /** How many callers the server has worked for, counted up to two. */
  get callerCount(): number {
    return this.#callers.size;
  }

  noteCaller(name: string): void {
    if (this.#callers.size < 2) this.#callers.add(name);
  }

  noteUse(context: CallContext | undefined): void {
    if (context) this.noteCaller(context.caller.name);
    const user = context?.client?.session ?? 'several';
    this.#soleUser = this.#soleUser === 'none' || this.#soleUser === user ? user : 'several';
  }

  /** `stream` is the call on whose stream the message came. */
  recipient(stream: Call | undefined): Recipient {
    if (stream && isForClient(stream)) return behind([stream]);
    const owner = this.owner();
    const calls = this.calls.all().filter(isForClient);
    if (owner) return calls.some((call) => call.isOpen) ? behind(calls) : { client: owner, calls: [] };
    if (this.#callers.size > 1 && !this.#worksForOneCaller(calls)) return { refusal: SEVERAL_CALLERS };
    if (new Set(calls.map(clientOf)).size > 1) return { refusal: SEVERAL };
    if (calls.length > 0) return behind(calls);
    if (this.#soleUser === 'several') return { refusal: SEVERAL };
    return this.#soleUser === 'none' ? { refusal: NOBODY } : { client: this.#soleUser, calls: [] };
  }

  /** Unlike an input request, a log message needs no call, so it may be about any caller that was ever served. */
  logRecipient(stream: Call | undefined): Recipient {
    const isAttributed = this.owner() || (stream && isForClient(stream));
    return isAttributed || this.#callers.size <= 1 ? this.recipient(stream) : { refusal: SEVERAL_CALLERS };
  }

  /** A server that asks for roots as it starts, or between calls, keeps them, and would use them for every client. */
  rootsRecipient(stream: Call | undefined): Recipient {
    if (this.owner() || (stream && isForClient(stream))) return this.recipient(stream);
    this.#keepsRoots ||= !this.calls.hasAnswered || !this.calls.all().some(isForClient);
    return this.#keepsRoots ? { refusal: SHARED_ROOTS } : this.recipient(stream);
  }

  #worksForOneCaller(calls: readonly Call[]): boolean {
    const caller = calls.find((call) => call.isOpen)?.request.context?.caller.name;
    return caller !== undefined && !this.calls.unfinished.mayBeForOthersThan(caller);
  }
}

function isForClient(call: Call): boolean {
  return CLIENT_METHODS.has(call.request.method) || call.continues !== undefined;
}

/** Without a session, nothing shows that two requests come from one client. */
function clientOf(call: Call): object {
  return call.request.context?.client?.session ?? call.request.context?.client ?? call;
}

function behind(calls: Call[]): Recipient {
  const open = calls.filter((call) => call.isOpen);
  const client = open.at(-1)?.request.context?.client;
  return client ? { client, calls: open } : { refusal: NOBODY };
}
