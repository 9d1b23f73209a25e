// Tasks as a client of 2025-11-25 sees them.
import { once } from 'node:events';
import { Cancellation } from '../../../core/cancellation.js';
import type { RequestChannel } from '../../../core/client.js';
import type { Endpoint, OpenCall } from '../../../core/endpoint.js';
import { INVALID_PARAMS, RpcError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { legacy } from '../../revisions/legacy.js';
import { withRelatedTask } from '../../wire/tasks.js';
import { toolCallOf } from '../../wire/tool-call.js';
import type { OpenInputRequest } from '../open-input-requests.js';
import type { OpenRequestChannel } from '../request-channel.js';
import { LegacyTaskChannel } from './legacy-channel.js';
import type { TaskStore } from './store.js';
import type { Task } from './task.js';

export const LEGACY_TASKS_CAPABILITY = { list: {}, cancel: {}, requests: { tools: { call: {} } } };

/** Those that an open `tasks/result` has sent to the client. */
const beingAsked = new WeakSet<OpenInputRequest>();

/** Answers a `tools/call` that has `task`. Any tool can run so, whatever its server knows of tasks. */
export function startTask(
  { task: wish, ...params }: JsonObject,
  { caller, client }: OpenCall,
  endpoint: Endpoint,
  tasks: TaskStore,
): JsonObject {
  toolCallOf(params);
  const ttl = isJsonObject(wish) ? (wish.ttl ?? undefined) : null;
  if (ttl !== undefined && (typeof ttl !== 'number' || ttl < 0)) {
    throw new RpcError(INVALID_PARAMS, '"task" must be an object, such as {} or {"ttl": 60000} in milliseconds.');
  }
  const { task, session } = new LegacyTaskChannel(endpoint, caller, client as OpenRequestChannel, ttl);
  tasks.add(task);
  task.on('change', () => session?.notify('notifications/tasks/status', describe(task)));
  task.follow(task.context.run('tools/call', params), endpoint);
  return { task: describe(task) };
}

export function getTask({ taskId }: JsonObject, { caller }: OpenCall, tasks: TaskStore): JsonObject {
  return describe(tasks.find(taskId, caller));
}

/** Callers without a credential share one name, so each of their sessions is shown only its own. */
export function listTasks(_params: JsonObject, { caller, client }: OpenCall, tasks: TaskStore): JsonObject {
  const isShown = ({ context }: Task) => caller.profile !== undefined || context.client?.session === client?.session;
  return { tasks: tasks.of(caller).filter(isShown).map(describe) };
}

export function cancelTask({ taskId }: JsonObject, { caller }: OpenCall, tasks: TaskStore): JsonObject {
  const task = tasks.find(taskId, caller);
  if (task.ending) throw new RpcError(INVALID_PARAMS, 'The task has ended already, so it cannot be cancelled.');
  task.cancel(new Cancellation());
  return describe(task);
}

/** Waits for the end, and meanwhile sends the task's input requests. Giving up this request leaves the task running. */
export async function taskResult({ taskId }: JsonObject, context: OpenCall, tasks: TaskStore): Promise<JsonObject> {
  const { caller, client, signal } = context;
  const task = tasks.find(taskId, caller);
  while (!task.ending) {
    for (const request of task.inputRequests.all()) if (client) void relay(request, task, client, signal);
    await once(task, 'change', { signal }).catch(() => signal.throwIfAborted());
  }
  if (task.ending.status === 'failed') throw task.ending.error;
  if (task.ending.status === 'cancelled')
    throw new RpcError(INVALID_PARAMS, `The task has no result. ${task.summary.statusMessage}`);
  return withRelatedTask(legacy.adaptResult(task.ending.result, { name: 'tools/call' }), task.id);
}

async function relay(request: OpenInputRequest, task: Task, client: RequestChannel, left: AbortSignal): Promise<void> {
  if (beingAsked.has(request)) return;
  beingAsked.add(request);
  const withdrawal = new AbortController();
  for (const signal of [left, request.closed])
    signal.addEventListener('abort', () => withdrawal.abort(), { signal: withdrawal.signal });
  try {
    const params = withRelatedTask(request.params, task.id);
    request.respond(await client.requestInput(request.method, params, withdrawal.signal));
  } catch (error) {
    // The client's refusal is an answer. If the client has only left, its next `tasks/result` is asked again.
    if (error instanceof RpcError) request.fail(error);
  } finally {
    withdrawal.abort();
    beingAsked.delete(request);
  }
}

function describe({ summary, ending, ttlMs, pollIntervalMs }: Task): JsonObject {
  const hasToolFailed = ending?.status === 'completed' && ending.result.isError === true;
  return { ...summary, ...(hasToolFailed && { status: 'failed' }), ttl: ttlMs, pollInterval: pollIntervalMs };
}
