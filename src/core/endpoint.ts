// All that an interface (MCP, REST, the terminal, the console, the library) knows of the gateway.
import type { CallContext } from './call-context.js';
import type { Caller } from './caller.js';
import type { ClientSession } from './client.js';
import type { RpcError, ToolError } from './errors.js';
import type { JsonObject } from './json.js';
import type { Logger } from './logger.js';
import type { ListKind, ListName, RelayedMethod } from './relay.js';

export interface ToolDefinition extends JsonObject {
  name: string;
  description?: string;
  inputSchema: JsonObject;
}

export type CallMethod = 'tools/call' | RelayedMethod;
export type { ListName };

export interface CallOptions extends Pick<CallContext, 'client' | 'meta' | 'progress' | 'parent' | 'inputRound'> {
  canReturnInputRequired?: boolean;
  /** Cancels the call. */
  signal?: AbortSignal | undefined;
  /** As in `CallContext`. The data arrives as `structuredContent`. */
  wantsData?: boolean | undefined;
  /** A tool that has its answer as a value beside its text returns both. */
  addsData?: boolean | undefined;
}

/** A call as the interface that opened it holds it. */
export interface OpenCall extends CallContext {
  /** Why the caller gave the call up, if it has. A time-out aborts the signal too, but leaves this unset. */
  readonly cancellation: { reason: unknown } | undefined;
  cancel(reason: unknown): void;
  /** Throws if the caller's profile has come to deny the call. Undefined until the call has first been authorized. */
  readonly reauthorize: (() => void) | undefined;
  /**
   * Runs the call through the pipeline. A tool's result may have `isError`. Throws an RpcError, the reason of a
   * cancellation, or a ToolError, which MCP shows as a result with `isError`.
   */
  run(method: CallMethod, params: JsonObject): Promise<JsonObject>;
}

export interface Endpoint {
  readonly log: Logger;
  openCall(caller: Caller, options?: CallOptions): OpenCall;
  /** What the caller may use, in a stable order and under public names. It waits briefly for sources that start. */
  list(name: ListName, caller: Caller, clientCapabilities?: JsonObject): Promise<readonly JsonObject[]>;
  /** One tool as it is listed, by either spelling. Like a call, it waits for a source that could bring the tool. */
  findTool(name: string, caller: Caller): Promise<ToolDefinition | undefined>;
  instructions(caller: Caller): Promise<string | undefined>;
  /** Hands `listener` the params of each update of a resource, until the returned function is called. */
  subscribe(uri: string, context: CallContext, listener: (update: JsonObject) => void): Promise<() => void>;
  /** Calls `listener` when a list of all callers or of `caller` changes, until the returned function is called. */
  onListChanged(listener: (kind: ListKind) => void, caller?: Caller): () => void;
  /** Names the one client that a stdio server has, once its capabilities are known. */
  attachSoleClient(session: ClientSession): void;
  rootsChanged(session: ClientSession): void;
  /** Turns whatever was thrown into an error of a known class with no secret in it, and logs an unforeseen one. */
  presentable(error: unknown): ToolError | RpcError;
}
