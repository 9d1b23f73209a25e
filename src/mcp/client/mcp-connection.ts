import { inspect } from 'node:util';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  Client,
  PROTOCOL_VERSION_META_KEY,
  SUBSCRIPTION_ID_META_KEY,
  type Transport,
} from '@modelcontextprotocol/client';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { log } from '../../system/log.js';
import type { Call } from './call.js';
import { Calls } from './calls.js';
import { ANY_CLIENT, relayable } from './client-capabilities.js';
import {
  type Connection,
  type ConnectOptions,
  NotDeliveredError,
  type RequestOptions,
  unavailable,
} from './connection.js';
import type { Dialect } from './dialect.js';
import { shakeHands } from './handshake.js';
import { ELICITATION_COMPLETE, Questions } from './input-requests.js';
import { ModernDialect, withoutMetaKey } from './modern-dialect.js';
import { OlderDialect } from './older-dialect.js';
import { CLIENT_METHODS, RequestAttribution } from './request-attribution.js';
import { Subscriptions } from './subscriptions.js';
import type { Link, Message } from './transport.js';

/** Speaks MCP over `link`, in whichever era the server does. The link is closed if that fails. */
export async function connectMcp(link: Link, options: ConnectOptions): Promise<Connection> {
  const connection = new McpConnection(link, options);
  const giveUp = (): void => void connection.close();
  // The SDK puts no limit on opening a transport.
  const timer = setTimeout(() => link.onLost?.(`It did not start within ${options.timeoutMs} ms.`), options.timeoutMs);
  options.signal.addEventListener('abort', giveUp);
  try {
    options.signal.throwIfAborted();
    await Promise.race([connection.open(), connection.closed.then((cause) => Promise.reject(unavailable(cause)))]);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', giveUp);
  }
}

class McpConnection implements Connection {
  readonly closed: Promise<string>;
  server: Connection['server'] = { capabilities: {}, instructions: undefined };
  protocol = '';
  readonly #calls: Calls;
  readonly #audience: RequestAttribution;
  readonly #questions: Questions;
  #dialect!: Dialect;
  #subscriptions: Subscriptions | undefined;
  #transport: Transport | undefined;
  #watching: Promise<unknown> = Promise.resolve();
  #announceClosed: (cause: string) => void = () => {};
  #cause: string | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly link: Link,
    private readonly options: ConnectOptions,
  ) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
    link.onLost = (cause) => void this.#end(cause);
    this.#calls = new Calls(link, (message, call) => this.#take(message, call));
    this.#audience = new RequestAttribution(options.owner, this.#calls);
    this.#questions = new Questions(link, this.#audience);
  }

  get mirrorsHeaders(): boolean {
    return this.link.hasStreams === true && this.#calls.envelope !== undefined;
  }

  async open(): Promise<void> {
    const capabilities = relayable(this.options.owner()?.capabilities ?? ANY_CLIENT);
    const client = new Client(identity, { capabilities });
    await shakeHands(client, this.link, {
      timeoutMs: this.options.timeoutMs,
      take: (message) => this.#take(message),
      onTransport: (transport) => {
        this.#transport = transport;
      },
      isGivenUp: () => this.#cause !== undefined,
    });
    this.server = { capabilities: client.getServerCapabilities() ?? {}, instructions: client.getInstructions() };
    this.protocol = `${this.link.kind} ${client.getNegotiatedProtocolVersion()}`;
    if (client.getProtocolEra() !== 'modern') {
      this.#dialect = new OlderDialect(this.#calls, this.#questions, this.server.capabilities);
      return;
    }
    this.#calls.envelope = {
      [PROTOCOL_VERSION_META_KEY]: client.getNegotiatedProtocolVersion(),
      [CLIENT_INFO_META_KEY]: identity,
      [CLIENT_CAPABILITIES_META_KEY]: capabilities,
    };
    this.#subscriptions = new Subscriptions(client, this.options);
    this.#dialect = new ModernDialect(this.#calls, this.#subscriptions);
    await this.#subscriptions.watchLists();
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    if (CLIENT_METHODS.has(method)) this.#audience.noteUse(options.client);
    return this.#dialect.request(method, params, options);
  }

  watchResources(uris: readonly string[], options: RequestOptions): Promise<void> {
    const watched = this.#watching.then(() => {
      if (this.#cause !== undefined) throw new NotDeliveredError(this.#cause);
      return this.#dialect.watchResources(uris, options);
    });
    this.#watching = watched.catch(() => {});
    return watched;
  }

  rootsChanged(): void {
    if (this.#calls.envelope || !this.options.owner()?.capabilities.roots) return;
    void this.#calls.notify('notifications/roots/list_changed', {});
  }

  close(): Promise<void> {
    return this.#end('It was stopped.');
  }

  /** Says false of what is the SDK's: the replies to its handshake, and the course of its subscriptions. */
  #take(message: Message, stream?: Call): boolean {
    const { id, method } = message;
    if (typeof method !== 'string') return this.#calls.settle(message);
    const params = isJsonObject(message.params) ? message.params : {};
    if (id !== undefined) void this.#questions.answer(id, method, params, stream);
    else if (method === 'notifications/progress') this.#calls.progress(params);
    else if (method === 'notifications/message') this.#relayLog(method, params, stream);
    else if (method === ELICITATION_COMPLETE) this.#questions.completeVisit(params);
    else if (method === 'notifications/subscriptions/acknowledged') return false;
    else if (method !== 'notifications/cancelled') {
      this.options.onNotification(method, withoutMetaKey(params, SUBSCRIPTION_ID_META_KEY));
    } else if (this.#calls.envelope) return false;
    else this.#questions.withdraw(params.requestId);
    return true;
  }

  #relayLog(method: string, params: JsonObject, stream: Call | undefined): void {
    const recipient = this.#audience.recipient(stream);
    if ('client' in recipient) recipient.client.notify(method, params);
    else log.debug(`A server's log message is for no one client: ${inspect(params.data)}`);
  }

  #end(cause: string): Promise<void> {
    this.#cause ??= cause;
    this.#announceClosed(this.#cause);
    this.#closing ??= this.#calls.end(this.#cause).then(async () => {
      this.#questions.withdrawAll();
      this.#subscriptions?.close();
      await this.link.close?.();
      await this.#transport?.close();
    });
    return this.#closing;
  }
}
