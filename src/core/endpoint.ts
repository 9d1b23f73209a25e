// All that a way in (MCP, REST, the terminal, the library) knows of the gateway.

import type { CallOrigin } from './call-context.js';
import type { Caller } from './caller.js';
import type { ClientSession } from './client.js';
import type { JsonObject } from './json.js';
import type { ListKind, RelayedMethod } from './relay.js';
import type { ToolResult } from './result.js';

export interface ToolDefinition extends JsonObject {
  name: string;
  description?: string;
  inputSchema: JsonObject;
}

export interface CallRequest extends CallOrigin {
  name: string;
  arguments: JsonObject;
}

export interface Endpoint {
  /** The caller's tools in a stable order, spelt for its way in. The first list waits briefly for sources. */
  list(caller: Caller): Promise<readonly ToolDefinition[]>;
  /** One tool as it is listed, by either spelling. Like `call`, it waits for a source that could bring the tool. */
  find(name: string, caller: Caller): Promise<ToolDefinition | undefined>;
  /**
   * Gives the tool's result, which may have `isError`. Throws UnknownToolError, an upstream's RpcError, the
   * signal's reason after a cancellation, or a ToolError, which MCP shows as a result with `isError`.
   */
  call(request: CallRequest): Promise<ToolResult>;
  /** Calls `listener` when a list changes, until the returned function is called. */
  onListChanged(listener: (kind: ListKind) => void): () => void;
  readonly relay: RelayEndpoint;
}

/** What the sources have besides tools, under public names and URIs. */
export interface RelayEndpoint {
  /** Like the lists, this waits briefly for sources that are starting. */
  instructions(caller: Caller): Promise<string | undefined>;
  list(kind: 'prompts' | 'resources' | 'resourceTemplates', caller: Caller): Promise<readonly JsonObject[]>;
  /** `params` has no `_meta`, `inputResponses` or `requestState`: `origin` carries those. Throws as `call` does. */
  request(method: RelayedMethod, params: JsonObject, origin: CallOrigin): Promise<JsonObject>;
  /** Gives `listener` the params of each update, until the returned function is called. */
  subscribe(uri: string, origin: CallOrigin, listener: (update: JsonObject) => void): Promise<() => void>;
  /** Names the one client that a stdio server has, once its capabilities are known. */
  attach(session: ClientSession): void;
  rootsChanged(session: ClientSession): void;
}
