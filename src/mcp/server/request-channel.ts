import type { Progress } from '../../core/call-context.js';
import type { RequestChannel } from '../../core/client.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Revision } from '../revisions/revision.js';
import type { Send } from '../wire/messages.js';
import * as protocol from '../wire/protocol.js';
import { assertDeclared } from './capabilities.js';
import { type McpSession, sendNotification } from './session.js';

/** The way back to a client while one of its requests is open. It is the same in every revision and transport. */
export class OpenRequestChannel implements RequestChannel {
  readonly capabilities: JsonObject;
  readonly isStateless: boolean;
  /** The request's `_meta`, without the protocol's envelope and progress token. */
  readonly meta: JsonObject | undefined;
  /** Undefined when the client did not ask for progress. */
  readonly progress: ((update: Progress) => void) | undefined;
  readonly progressToken: unknown;
  /** The signal of the call that this channel serves. */
  signal: AbortSignal | undefined;
  readonly #requestedLogLevel: string | undefined;

  constructor(
    readonly session: McpSession | undefined,
    readonly revision: Revision,
    _meta: unknown,
    private readonly send: Send,
  ) {
    const {
      progressToken,
      [protocol.CLIENT_CAPABILITIES_META_KEY]: declared,
      [protocol.CLIENT_INFO_META_KEY]: _clientInfo,
      [protocol.LOG_LEVEL_META_KEY]: logLevel,
      [protocol.PROTOCOL_VERSION_META_KEY]: _version,
      ...meta
    } = isJsonObject(_meta) ? _meta : {};
    const capabilities = revision.isStateless ? declared : session?.capabilities;
    this.capabilities = isJsonObject(capabilities) ? capabilities : {};
    this.isStateless = revision.isStateless;
    this.meta = Object.keys(meta).length > 0 ? meta : undefined;
    this.#requestedLogLevel = typeof logLevel === 'string' ? logLevel : undefined;
    this.progressToken = progressToken;
    if (progressToken !== undefined) {
      this.progress = (update) => this.notify('notifications/progress', { ...update, progressToken });
    }
  }

  get logLevel(): string | undefined {
    return this.isStateless ? this.#requestedLogLevel : this.session?.logLevel;
  }

  async requestInput(method: string, params: JsonObject, signal = this.signal): Promise<JsonObject> {
    assertDeclared(this.capabilities, method, params, this.revision);
    if (this.isStateless || !this.session) {
      throw new ToolError(`A client of MCP ${this.revision.versions[0]} cannot be sent ${method} during this request.`);
    }
    return this.session.inputRequests.send(method, params, this.send, signal ?? this.session.closed);
  }

  ask(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    return this.requestInput(method, params, signal);
  }

  notify(method: string, params: JsonObject): void {
    if (!this.signal?.aborted) sendNotification(this.send, method, params, this.logLevel);
  }
}
