// The requests that toolpier answers. Results are never parsed against a schema, so unknown fields survive.
import type { RequestChannel } from '../../core/client.js';
import type { CallMethod, Endpoint, ListName, OpenCall } from '../../core/endpoint.js';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { withApps } from '../extensions/apps.js';
import { SKILLS } from '../extensions/skills.js';
import type { Revision } from '../revisions/revision.js';
import { supportedVersions } from '../revisions/table.js';
import type { RequestId } from '../wire/messages.js';
import { LATEST_LEGACY_VERSION, LEGACY_VERSIONS, LOG_LEVELS, METHOD_NOT_FOUND } from '../wire/protocol.js';
import { withTasksDeclared } from '../wire/tasks.js';
import { listen } from './listen.js';
import type { McpSession } from './session.js';
import type { SuspendedCalls } from './suspended-calls.js';
import * as legacyTasks from './tasks/legacy.js';
import * as modernTasks from './tasks/modern.js';
import type { TaskStore } from './tasks/store.js';

/** What lasts from one request of a client to the next. */
export interface Peer {
  readonly endpoint: Endpoint;
  readonly session: McpSession | undefined;
  readonly suspended: SuspendedCalls;
  /** Returns what a request must wait for, if anything. `canAsk` says whether it may send input requests. */
  readonly prepare?: ((client: RequestChannel | undefined, canAsk: boolean) => Promise<void> | undefined) | undefined;
}

export interface Method {
  name: string;
  handle(params: JsonObject, context: OpenCall, peer: Peer, id: RequestId): JsonObject | Promise<JsonObject>;
  /** Set for a method that only the stateless revisions have, or only the others. */
  isStateless?: boolean;
  /** In a stateless revision, its result says how long it may be kept. */
  isCacheable?: boolean;
  /** In a stateless revision, its result may be `input_required`. */
  canSuspend?: boolean;
  /** It may come before the handshake is over, and so is not prepared for. */
  isEarly?: boolean;
  /** It reads `inputResponses` itself. */
  takesResponses?: boolean;
  /** The request ends only when it is cancelled. */
  isEndless?: boolean;
  /** The parameter that the `Mcp-Name` header repeats. */
  namedBy?: string;
}

/** All of them are declared whatever is configured, since a reload can add a server. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
  extensions: { [SKILLS]: { directoryRead: true } },
};

const METHODS: readonly Method[] = [
  { name: 'tools/call', handle: callTool, canSuspend: true, namedBy: 'name' },
  { ...callMethod('prompts/get'), canSuspend: true, namedBy: 'name' },
  { ...callMethod('resources/read'), canSuspend: true, namedBy: 'uri', isCacheable: true },
  callMethod('completion/complete'),
  listMethod('tools/list', 'tools'),
  listMethod('prompts/list', 'prompts'),
  listMethod('resources/list', 'resources'),
  listMethod('resources/templates/list', 'resourceTemplates'),
  listMethod('skills/list', 'skills'),
  { ...callMethod('skills/get'), isCacheable: true },
  { ...callMethod('resources/directory/read'), isCacheable: true },
  { name: 'initialize', handle: initialize, isStateless: false, isEarly: true },
  { name: 'ping', handle: () => ({}), isStateless: false, isEarly: true },
  { name: 'logging/setLevel', handle: setLogLevel, isStateless: false, isEarly: true },
  { name: 'resources/subscribe', handle: subscribe, isStateless: false },
  { name: 'resources/unsubscribe', handle: unsubscribe, isStateless: false },
  { name: 'server/discover', handle: discover, isStateless: true, isCacheable: true },
  {
    name: 'subscriptions/listen',
    handle(params, context, { endpoint }, id) {
      if (isJsonObject(params.notifications) && params.notifications.taskIds) modernTasks.assertTasksDeclared(context);
      return listen(params, context, endpoint, id);
    },
    isStateless: true,
    isEndless: true,
  },
  taskMethod('tasks/get', modernTasks.getTask, true),
  taskMethod('tasks/cancel', modernTasks.cancelTask, true),
  { ...taskMethod('tasks/update', modernTasks.updateTask, true), takesResponses: true },
  taskMethod('tasks/get', legacyTasks.getTask, false),
  taskMethod('tasks/cancel', legacyTasks.cancelTask, false),
  taskMethod('tasks/list', legacyTasks.listTasks, false),
  taskMethod('tasks/result', legacyTasks.taskResult, false),
];

export function methodNamed(name: string, { isStateless }: Revision): Method {
  const method = METHODS.find((candidate) => candidate.name === name && candidate.isStateless !== !isStateless);
  if (method) return method;
  throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${name.slice(0, 100)}`);
}

function callMethod(name: CallMethod): Method {
  return { name, handle: (params, context) => context.run(name, params) };
}

/** Under 2026-07-28 the server decides on a task, and `task` means nothing. */
function callTool(params: JsonObject, context: OpenCall, peer: Peer): JsonObject | Promise<JsonObject> {
  if (params.task === undefined || params.task === null || context.client?.isStateless)
    return context.run('tools/call', params);
  return legacyTasks.startTask(params, context, peer.endpoint, peer.suspended.tasks);
}

function taskMethod(
  name: string,
  handle: (params: JsonObject, context: OpenCall, tasks: TaskStore) => JsonObject | Promise<JsonObject>,
  isStateless: boolean,
): Method {
  return {
    name,
    isStateless,
    namedBy: 'taskId',
    handle: (params, context, { suspended }) => handle(params, context, suspended.tasks),
  };
}

function listMethod(name: string, list: ListName): Method {
  return {
    name,
    isCacheable: true,
    handle: async (_params, { caller, client }, { endpoint }) => ({
      [list]: await endpoint.list(list, caller, client?.capabilities),
    }),
  };
}

async function initialize(params: JsonObject, { caller }: OpenCall, peer: Peer): Promise<JsonObject> {
  const { endpoint, session } = peer;
  const { protocolVersion, capabilities } = params;
  if (typeof protocolVersion !== 'string') {
    throw new RpcError(INVALID_PARAMS, `initialize needs a "protocolVersion", such as "${LATEST_LEGACY_VERSION}".`);
  }
  if (session) session.capabilities = isJsonObject(capabilities) ? capabilities : {};
  // A client with roots cannot be asked for them until it has this reply.
  if (!session?.capabilities.roots) await peer.prepare?.(undefined, false);
  const instructions = await endpoint.instructions(caller);
  if (session && !session.isInitialized && !session.closed.aborted) {
    session.isInitialized = true;
    const stop = endpoint.onListChanged((kind) => session.announce(`notifications/${kind}/list_changed`), caller);
    session.closed.addEventListener('abort', stop);
  }
  const agreed = LEGACY_VERSIONS.includes(protocolVersion) ? protocolVersion : LATEST_LEGACY_VERSION;
  return {
    protocolVersion: agreed,
    capabilities: {
      ...withApps(CAPABILITIES),
      ...(agreed === LATEST_LEGACY_VERSION && { tasks: legacyTasks.LEGACY_TASKS_CAPABILITY }),
    },
    serverInfo: identity,
    instructions,
  };
}

async function discover(_params: JsonObject, { caller }: OpenCall, { endpoint }: Peer): Promise<JsonObject> {
  const instructions = await endpoint.instructions(caller);
  return {
    supportedVersions: supportedVersions(true),
    capabilities: withTasksDeclared(withApps(CAPABILITIES)),
    instructions,
  };
}

function setLogLevel({ level }: JsonObject, _context: OpenCall, { session }: Peer): JsonObject {
  if (typeof level !== 'string' || !LOG_LEVELS.includes(level)) {
    throw new RpcError(INVALID_PARAMS, `"level" must be one of ${LOG_LEVELS.join(', ')}.`);
  }
  if (session) session.logLevel = level;
  return {};
}

async function subscribe(params: JsonObject, context: OpenCall, { session }: Peer): Promise<JsonObject> {
  await session?.subscriptions.add(uriIn(params), context);
  return {};
}

function unsubscribe(params: JsonObject, _context: OpenCall, { session }: Peer): JsonObject {
  session?.subscriptions.remove(uriIn(params));
  return {};
}

function uriIn({ uri }: JsonObject): string {
  if (typeof uri !== 'string') throw new RpcError(INVALID_PARAMS, 'A subscription needs a "uri" that is a string.');
  return uri;
}
