import { inspect } from 'node:util';
import { Deadline } from '../../core/deadline.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { withApps } from '../extensions/apps.js';
import { relayable } from '../extensions.js';
import { withoutMetaKey } from '../wire/meta.js';
import { SUBSCRIPTION_ID_META_KEY } from '../wire/protocol.js';
import { declaresTasks, RELATED_TASK_META_KEY, relatedTaskOf } from '../wire/tasks.js';
import type { Call } from './call.js';
import { Calls } from './calls.js';
import { ANY_CLIENT } from './client-capabilities.js';
import {
  type ConnectOptions,
  NotDeliveredError,
  type RevisionAdapter,
  type ServerConnection,
  type ServerRequest,
  type SubscribeRequest,
  unavailable,
} from './connection.js';
import { shakeHands } from './handshake.js';
import { ELICITATION_COMPLETE, InputRequests } from './input-requests.js';
import { LegacyAdapter } from './legacy-adapter.js';
import { ListenStreams } from './listen-streams.js';
import { ModernAdapter } from './modern-adapter.js';
import { CLIENT_METHODS, RequestAttribution } from './request-attribution.js';
import type { Transport } from './transport.js';

/** Speaks MCP over `transport`, in whichever protocol version the server does. The transport is closed if that fails. */
export async function connectMcp(transport: Transport, options: ConnectOptions): Promise<ServerConnection> {
  const connection = new McpConnection(transport, options);
  const giveUp = (): void => void connection.close();
  const { timeoutMs } = options;
  const deadline = new Deadline(timeoutMs, () => transport.onLost?.(`It did not start within ${timeoutMs} ms.`));
  options.signal.addEventListener('abort', giveUp);
  try {
    options.signal.throwIfAborted();
    const cause = await Promise.race([connection.closed, connection.open()]);
    if (cause !== undefined) throw unavailable(cause);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  } finally {
    deadline.cancel();
    options.signal.removeEventListener('abort', giveUp);
  }
}

class McpConnection implements ServerConnection {
  readonly closed: Promise<string>;
  server: ServerConnection['server'] = { capabilities: {}, instructions: undefined };
  protocol = '';
  privateDetails = '';
  ownerCapabilities: JsonObject | undefined;
  readonly #calls: Calls;
  readonly #attribution: RequestAttribution;
  readonly #inputRequests: InputRequests;
  #adapter!: RevisionAdapter;
  #listenStreams: ListenStreams | undefined;
  #announceClosed: (cause: string) => void = () => {};
  #cause: string | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly options: ConnectOptions,
  ) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
    transport.onMessage = (message) => this.#take(message);
    transport.onLost = (cause, stderr) => void this.#end(cause, stderr);
    this.#calls = new Calls(transport, options.diagnostics.redactor, (message, call) => this.#take(message, call));
    this.#attribution = new RequestAttribution(options.owner, this.#calls);
    this.#inputRequests = new InputRequests(transport, this.#attribution, options.awaitOwner);
  }

  get mirrorsHeaders(): boolean {
    return this.transport.hasStreams === true && this.#calls.envelope !== undefined;
  }

  async open(): Promise<void> {
    this.ownerCapabilities = this.options.owner()?.capabilities;
    // Lists are shared and stored, so they must hold the pages even if the present client shows none.
    const capabilities = withApps(relayable(this.ownerCapabilities ?? ANY_CLIENT));
    this.server = await shakeHands(this.transport, this.#calls, capabilities, this.options);
    this.protocol = `${this.transport.kind} ${this.transport.protocolVersion}`;
    if (!this.#calls.envelope) {
      this.#adapter = new LegacyAdapter(this.#calls, this.#inputRequests, this.server.capabilities);
      return;
    }
    this.#listenStreams = new ListenStreams(this.#calls, this.options);
    this.#adapter = new ModernAdapter(this.#calls, this.#listenStreams, declaresTasks(this.server.capabilities));
    await this.#listenStreams.watchLists(this.server.capabilities);
  }

  send(request: ServerRequest): Promise<JsonObject> {
    if (CLIENT_METHODS.has(request.method)) this.#attribution.noteUse(request.context);
    return this.#adapter.send(request);
  }

  async subscribe(request: SubscribeRequest): Promise<void> {
    if (this.#cause !== undefined) throw new NotDeliveredError(this.#cause);
    this.#attribution.noteCaller(request.caller);
    await this.#adapter.subscribe(request);
  }

  unsubscribe(uri: string, timeoutMs: number): Promise<void> {
    return this.#adapter.unsubscribe(uri, timeoutMs);
  }

  rootsChanged(): void {
    if (this.#calls.envelope || !this.options.owner()?.capabilities.roots) return;
    void this.#calls.notify('notifications/roots/list_changed', {});
  }

  close(): Promise<void> {
    return this.#end('It was stopped.');
  }

  #take(message: JsonObject, cameOn?: Call): void {
    const { id, method } = message;
    const given = isJsonObject(message.params) ? message.params : {};
    // A message that names its task shows whom it is for, as a stream does.
    const taskId = relatedTaskOf(given);
    const stream = taskId === undefined ? cameOn : (this.#calls.awaitingTask(taskId) ?? cameOn);
    const params = taskId === undefined ? given : withoutMetaKey(given, RELATED_TASK_META_KEY);
    if (typeof method !== 'string') this.#calls.settle(message);
    else if (id !== undefined) void this.#inputRequests.answer(id, method, params, stream);
    else if (method === 'notifications/progress') this.#calls.progress(params);
    else if (method === 'notifications/message') this.#relayLog(method, params, stream);
    else if (method === ELICITATION_COMPLETE) this.#inputRequests.completeVisit(params);
    else if (method === 'notifications/subscriptions/acknowledged') this.#calls.acknowledge(params);
    else if (method === 'notifications/cancelled' && this.#calls.envelope) this.#calls.endListening(params.requestId);
    else if (method === 'notifications/cancelled') this.#inputRequests.withdraw(params.requestId);
    else this.options.onNotification(method, withoutMetaKey(params, SUBSCRIPTION_ID_META_KEY));
  }

  #relayLog(method: string, params: JsonObject, stream: Call | undefined): void {
    const recipient = this.#attribution.logRecipient(stream);
    if ('client' in recipient) recipient.client.notify(method, params);
    else this.options.diagnostics.log.debug(`A server's log message is for no one client: ${inspect(params.data)}`);
  }

  /** A process writes on stderr about all that it does, so only a caller for whom it did all of that is shown it. */
  #end(cause: string, stderr = ''): Promise<void> {
    if (this.#closing) return this.#closing;
    const details = stderr && ` Its last lines on stderr:\n${stderr}`;
    const { callerCount } = this.#attribution;
    if (callerCount > 0) this.privateDetails = details;
    this.#cause = callerCount === 0 ? cause + details : cause;
    this.#announceClosed(this.#cause);
    this.#closing = this.#calls.end(this.#cause, callerCount === 1 ? details : '').then(async () => {
      this.#inputRequests.withdrawAll();
      this.#listenStreams?.close();
      await this.transport.close();
    });
    return this.#closing;
  }
}
