import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { messageOf } from '../../core/errors.js';
import type { Call } from '../call.js';
import type { ApprovalNeeded } from '../policy/approve.js';
import { CALLS_AT_ONCE, SLEEPING_MINUTES, STRAGGLER_SECONDS } from './limits.js';
import type { CallRequest, Ending, Turn } from './protocol.js';
import { Sandbox } from './sandbox.js';
import { type CallOutcome, type CallState, makeCall } from './script-call.js';
import type { ThreadPool } from './thread.js';

const SLEEPING_MS = SLEEPING_MINUTES * 60_000;

export interface MadeCall {
  request: CallRequest;
  state: CallState;
}

/** A call that was refused for want of an approval, so that its tool has not run. */
export interface HeldCall {
  request: CallRequest;
  approval: ApprovalNeeded;
}

/**
 * One script, from its start to its end. It runs during a call of `run_code`, and between two such calls it is
 * suspended: its engine is kept as it stands, and none of its calls is under way.
 */
export class Script {
  readonly id = randomBytes(8).toString('hex');
  /** In the order in which they began. */
  readonly made = new Set<MadeCall>();
  held: HeldCall[] = [];
  /** Undefined while it runs or is suspended. */
  ending: Ending | undefined;
  unhandled: string | undefined;
  readonly #sandbox: Sandbox;
  readonly #controller = new AbortController();
  #queue: CallRequest[] = [];
  #running = 0;
  #answered = 0;
  #wakeAt: number | undefined;
  #sleepingSince: number | undefined;
  #sleptMs = 0;
  #timer: NodeJS.Timeout | undefined;
  #stragglers: NodeJS.Timeout | undefined;
  /** The call of `run_code` that it runs in. */
  #current: { call: Call; pause(): void } | undefined;

  constructor(
    pool: ThreadPool,
    readonly code: string,
  ) {
    this.#sandbox = new Sandbox(pool, (turn) => this.#onTurn(turn));
    setMaxListeners(0, this.#controller.signal);
  }

  /** Whether it has more to do, once the held calls are approved. */
  get isSuspended(): boolean {
    return this.held.length > 0 && !this.#hasFailed;
  }

  /** Returns what was logged since this was last called. */
  takeLog(): string {
    const { logged } = this.#sandbox;
    this.#sandbox.logged = '';
    return logged;
  }

  /** Settles when the script has ended or is suspended. */
  start(call: Call, toolNames: readonly string[]): Promise<void> {
    return this.#runIn(call, () => this.#sandbox.start(this.code, toolNames));
  }

  /** Makes the held calls whose approvals are among `open`. The others throw in the script. */
  resume(call: Call, open: ReadonlySet<string>): Promise<void> {
    return this.#runIn(call, () => {
      this.#sandbox.resume();
      const held = this.held.splice(0);
      this.#queue.unshift(...held.filter(({ approval }) => open.has(approval.id)).map(({ request }) => request));
      for (const { request } of held.filter(({ approval }) => !open.has(approval.id))) {
        const text = `${request.name} was not run: the user denied it, or the approval expired.`;
        this.#sandbox.reply({ id: request.id, kind: 'error', text });
      }
      this.#sandbox.wake();
    });
  }

  /** Ends it now, and cancels the calls that are under way. */
  abort(reason: unknown): void {
    this.#fail(messageOf(reason));
    this.#finish(reason);
  }

  get #hasFailed(): boolean {
    return this.ending !== undefined && 'failure' in this.ending;
  }

  async #runIn(call: Call, begin: () => void): Promise<void> {
    const abort = (): void => this.abort(call.signal.reason);
    call.script = { id: this.id, signal: this.#controller.signal };
    call.signal.addEventListener('abort', abort);
    await new Promise<void>((pause) => {
      this.#current = { call, pause };
      if (call.signal.aborted) abort();
      else if (this.#hasFailed) this.#finish();
      else begin();
    });
    call.signal.removeEventListener('abort', abort);
  }

  #onTurn({ calls, wakeInMs, ending, unhandled }: Turn): void {
    this.#queue.push(...calls);
    this.#wakeAt = wakeInMs === undefined ? undefined : performance.now() + wakeInMs;
    this.ending = ending;
    this.unhandled = unhandled;
    if (this.#hasFailed) this.#sandbox.close();
    this.#advance();
  }

  #onOutcome(made: MadeCall, { state, reply, approval }: CallOutcome): void {
    if (!this.#current) return;
    const { call } = this.#current;
    this.#running--;
    made.state = state;
    this.#stragglers?.refresh();
    // The process of a terminal's call ends with it, so nothing could be resumed.
    if (approval && call.caller.via !== 'terminal') {
      this.made.delete(made);
      this.held.push({ request: made.request, approval });
    } else {
      made.request = { ...made.request, json: made.request.json.slice(0, 1000) };
      this.#sandbox.reply(reply);
      call.progress?.({ progress: ++this.#answered, message: made.request.name });
    }
    this.#advance();
  }

  /** Decides what comes next, after each turn and each call. */
  #advance(): void {
    if (!this.#current) return;
    this.#stopTimer();
    this.#startCalls(this.#current.call);
    if (this.#sandbox.isBusy) return;
    if (this.#running > 0) {
      if (this.ending) this.#stragglers ??= setTimeout(() => this.#giveUpOnCalls(), STRAGGLER_SECONDS * 1000);
      if (this.#wakeAt !== undefined && !this.#hasFailed) this.#wakeLater(this.#wakeAt);
    } else if (this.isSuspended) {
      this.#sandbox.suspend();
      this.#pause();
    } else if (this.ending) this.#finish();
    else if (this.#wakeAt === undefined) this.abort('It waits for a promise that nothing will settle.');
    else if (this.#sleptMs + this.#wakeAt - performance.now() > SLEEPING_MS)
      this.abort(`It would wait for timers for more than ${SLEEPING_MINUTES} minutes in all.`);
    else {
      this.#sleepingSince = performance.now();
      this.#wakeLater(this.#wakeAt);
    }
  }

  /** None starts while one is held, so that the script comes to rest. */
  #startCalls(call: Call): void {
    while (this.#running < CALLS_AT_ONCE && this.held.length === 0 && !this.#hasFailed) {
      const request = this.#queue.shift();
      if (!request) return;
      const made: MadeCall = { request, state: 'running' };
      this.made.add(made);
      this.#running++;
      void makeCall(request, call).then((outcome) => this.#onOutcome(made, outcome));
    }
  }

  #wakeLater(at: number): void {
    this.#timer = setTimeout(() => this.#sandbox.wake(), Math.min(Math.ceil(at - performance.now()), SLEEPING_MS));
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    if (this.#sleepingSince !== undefined) this.#sleptMs += performance.now() - this.#sleepingSince;
    this.#sleepingSince = undefined;
  }

  #giveUpOnCalls(): void {
    this.held = [];
    this.#finish(new Error('The script that made this call has ended.'));
  }

  #fail(message: string): void {
    if (!this.#hasFailed) this.ending = { failure: { message } };
  }

  #finish(reason?: unknown): void {
    this.#sandbox.close();
    this.#pause();
    if (this.#running > 0) this.#controller.abort(reason);
  }

  #pause(): void {
    this.#stopTimer();
    clearTimeout(this.#stragglers);
    this.#stragglers = undefined;
    this.#current?.pause();
    this.#current = undefined;
  }

  /** How many calls the script asked for that never began. */
  get unstarted(): number {
    return this.#queue.length;
  }
}
