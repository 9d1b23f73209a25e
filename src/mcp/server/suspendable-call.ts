// A stateless client cannot be sent a request. It gets input requests as a result, and repeats its own request with
// the responses. To the gateway and its sources, all those requests are one call.
import { setMaxListeners } from 'node:events';
import type { InputRound } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import type { RequestChannel, TaskReport } from '../../core/client.js';
import type { Endpoint, OpenCall } from '../../core/endpoint.js';
import type { JsonObject } from '../../core/json.js';
import { declaresTasks } from '../wire/tasks.js';
import { assertDeclared } from './capabilities.js';
import { OpenInputRequests } from './open-input-requests.js';
import type { OpenRequestChannel } from './request-channel.js';
import { Task } from './tasks/task.js';

/** How many notifications wait for the client's next request. Past it, the oldest is dropped. */
export const MAX_HELD_NOTIFICATIONS = 1000;

/** How one request of the client ends. */
export type Turn = { result: JsonObject } | { inputRequests: JsonObject } | { task: Task };

export class SuspendableCall implements RequestChannel {
  readonly context: OpenCall;
  readonly isStateless = true;
  readonly capabilities: JsonObject;
  readonly session: RequestChannel['session'];
  readonly logLevel: string | undefined;
  readonly reportTask: RequestChannel['reportTask'];
  readonly #inputRequests = new OpenInputRequests();
  readonly #held: ((channel: OpenRequestChannel) => void)[] = [];
  /** Set once a server has made a task of the call. */
  #task: Task | undefined;
  /** Ends the client's open request with the input requests. It is undefined while there is no such request. */
  #suspend: (() => void) | undefined;
  #outcome: Promise<JsonObject> | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    caller: Caller,
    private channel: OpenRequestChannel,
    inputRound: InputRound | undefined,
    private readonly run: (context: OpenCall) => JsonObject | Promise<JsonObject>,
  ) {
    this.capabilities = channel.capabilities;
    this.session = channel.session;
    this.logLevel = channel.logLevel;
    this.reportTask = declaresTasks(this.capabilities) ? (report) => this.#becomeTask(report) : undefined;
    this.context = endpoint.openCall(caller, {
      client: this,
      meta: channel.meta,
      progress: channel.progress && ((update) => this.#tell((latest) => latest.progress?.(update))),
      canReturnInputRequired: true,
      inputRound,
    });
  }

  /** Starts or resumes the call for one request of the client. An input request that it leaves open is sent again. */
  async takeTurn(channel: OpenRequestChannel, responses: unknown): Promise<Turn> {
    if (this.#outcome) await this.#cancelIfDenied(this.#outcome);
    this.channel = channel;
    channel.signal = this.context.signal;
    try {
      return await new Promise<Turn>((resolve, reject) => {
        this.#suspend = () => {
          if (this.#task) resolve({ task: this.#task });
          else if (this.#inputRequests.size > 0) resolve({ inputRequests: this.#inputRequests.byKey() });
        };
        for (const deliver of this.#held.splice(0)) deliver(channel);
        this.#inputRequests.respond(responses);
        if (this.#task || this.#inputRequests.size > 0) this.#suspendSoon();
        this.#outcome ??= Promise.resolve(this.run(this.context));
        this.#outcome.then((result) => resolve({ result }), reject);
      });
    } finally {
      this.#suspend = undefined;
    }
  }

  ask(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    return this.requestInput(method, params, signal);
  }

  notify(method: string, params: JsonObject): void {
    this.#tell((channel) => channel.notify(method, params));
  }

  async requestInput(method: string, params: JsonObject, withdrawal?: AbortSignal): Promise<JsonObject> {
    assertDeclared(this.channel.capabilities, method, params, this.channel.revision);
    const signals = withdrawal ? [this.context.signal, withdrawal] : [this.context.signal];
    setMaxListeners(0, this.context.signal);
    this.#suspendSoon();
    return this.#inputRequests.add(method, params, signals);
  }

  /** Has the task end as the call does, once the task has found room. */
  handOver(task: Task): void {
    if (this.#outcome) task.follow(this.#outcome, this.endpoint);
  }

  #becomeTask(report: TaskReport): void {
    this.#task ??= new Task(this.context, this.#inputRequests);
    this.#task.report(report);
    this.#suspend?.();
  }

  /** The rules may have changed while the client was away. */
  async #cancelIfDenied(outcome: Promise<unknown>): Promise<void> {
    try {
      this.context.reauthorize?.();
    } catch (refusal) {
      this.context.cancel(refusal);
      await outcome;
      throw refusal;
    }
  }

  /** Waits out this turn of the event loop, so that input requests that are made side by side go out together. */
  #suspendSoon(): void {
    setImmediate(() => this.#suspend?.());
  }

  #tell(deliver: (channel: OpenRequestChannel) => void): void {
    if (this.#suspend) deliver(this.channel);
    else if (!this.#task) this.#held.push(deliver);
    if (this.#held.length > MAX_HELD_NOTIFICATIONS) this.#held.shift();
  }
}
