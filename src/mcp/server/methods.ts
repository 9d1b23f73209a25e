// The requests that toolpier answers. Results are never parsed against a schema, so unknown fields survive.

import { RpcError, ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { RelayedMethod } from '../../core/relay.js';
import { textResult } from '../../core/result.js';
import type { Era } from '../wire/messages.js';
import { METHOD_NOT_FOUND } from '../wire/protocol.js';
import { toolCallOf } from '../wire/tool-call.js';
import { listen, subscribe, unsubscribe } from './changes.js';
import { modernError, modernResult, olderListing, olderResult, withPagesVisited } from './eras.js';
import { discover, initialize } from './lifecycle.js';
import { setLevel } from './logging.js';
import type { McpRequest } from './request.js';

export interface Method {
  handle(request: McpRequest): JsonObject | Promise<JsonObject>;
  /** The one era that has it. */
  era?: Era;
  /** In 2026-07-28 its result says how long it may be kept. */
  cacheable?: boolean;
  /** In 2026-07-28 its result may be `input_required`. */
  resumable?: boolean;
  /** It ends only when it is aborted. */
  endless?: boolean;
  /** The parameter that the `Mcp-Name` header repeats. */
  namedBy?: string;
  /** Makes a ToolError a result, which a model gets to read. */
  failure?(error: ToolError): JsonObject;
}

const METHODS = new Map<string, Method>([
  ['initialize', { handle: initialize, era: 'older' }],
  ['ping', { handle: () => ({}), era: 'older' }],
  ['logging/setLevel', { handle: setLevel, era: 'older' }],
  ['resources/subscribe', { handle: subscribe, era: 'older' }],
  ['resources/unsubscribe', { handle: unsubscribe, era: 'older' }],
  ['server/discover', { handle: discover, era: 'modern', cacheable: true }],
  ['subscriptions/listen', { handle: listen, era: 'modern', endless: true }],
  ['tools/list', { handle: listTools, cacheable: true }],
  ['tools/call', { handle: callTool, resumable: true, namedBy: 'name', failure: failedCall }],
  ['prompts/list', { handle: listOf('prompts'), cacheable: true }],
  ['prompts/get', { handle: relayed('prompts/get'), resumable: true, namedBy: 'name' }],
  ['resources/list', { handle: listOf('resources'), cacheable: true }],
  ['resources/templates/list', { handle: listOf('resourceTemplates'), cacheable: true }],
  ['resources/read', { handle: relayed('resources/read'), cacheable: true, resumable: true, namedBy: 'uri' }],
  ['completion/complete', { handle: relayed('completion/complete') }],
]);

export function methodNamed(name: string, era: Era): Method {
  const method = METHODS.get(name);
  if (method && (method.era ?? era) === era) return method;
  throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${name.slice(0, 100)}`);
}

/** Runs a method, and gives its result or error the form that the client's era wants. */
export async function runMethod(method: Method, request: McpRequest): Promise<JsonObject> {
  const { handle, resumable, failure, cacheable = false } = method;
  const isOlder = request.era === 'older';
  const inEra = (result: JsonObject) => (isOlder ? olderResult(result) : modernResult(result, cacheable));
  try {
    if (isOlder || !resumable) return inEra(await handle(request));
    return inEra(await request.peer.parked.run(request, (resumed) => withPagesVisited(resumed, handle)));
  } catch (error) {
    if (failure && error instanceof ToolError) return inEra(failure(error));
    throw isOlder ? error : modernError(error);
  }
}

async function listTools({ peer, era }: McpRequest): Promise<JsonObject> {
  const tools = await peer.endpoint.list(peer.caller);
  return { tools: era === 'older' ? tools.map(olderListing) : tools };
}

function callTool({ params, peer, origin }: McpRequest): Promise<JsonObject> {
  const { name, arguments: args } = toolCallOf(params);
  return peer.endpoint.call({ name, arguments: args, ...origin });
}

function failedCall({ message }: ToolError): JsonObject {
  return textResult(message, true);
}

function listOf(kind: 'prompts' | 'resources' | 'resourceTemplates'): Method['handle'] {
  return async ({ peer }) => ({ [kind]: await peer.endpoint.relay.list(kind, peer.caller) });
}

function relayed(method: RelayedMethod): Method['handle'] {
  return ({ params, peer, origin }) => peer.endpoint.relay.request(method, params, origin);
}
