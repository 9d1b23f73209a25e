// Tasks as a client of the extension sees them.
import { Cancellation } from '../../../core/cancellation.js';
import type { OpenCall } from '../../../core/endpoint.js';
import { INVALID_PARAMS, RpcError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { modern } from '../../revisions/modern.js';
import { MISSING_CLIENT_CAPABILITY } from '../../wire/protocol.js';
import { declaresTasks, TASKS_EXTENSION, withTasksDeclared } from '../../wire/tasks.js';
import type { TaskStore } from './store.js';
import type { Task } from './task.js';

export function handleOf(task: Task): JsonObject {
  return { resultType: 'task', ...describe(task) };
}

export function getTask({ taskId }: JsonObject, context: OpenCall, tasks: TaskStore): JsonObject {
  const task = find(taskId, context, tasks);
  const { ending, inputRequests } = task;
  const fields = describe(task);
  if (ending?.status === 'completed') fields.result = { resultType: 'complete', ...ending.result };
  else if (ending?.status === 'failed') {
    const { code, message, data } = modern.adaptError(ending.error) as RpcError;
    fields.error = { code, message, data };
  } else if (!ending && inputRequests.size > 0) fields.inputRequests = inputRequests.byKey();
  return fields;
}

export function updateTask({ taskId, inputResponses }: JsonObject, context: OpenCall, tasks: TaskStore): JsonObject {
  const task = find(taskId, context, tasks);
  if (!isJsonObject(inputResponses)) {
    throw new RpcError(INVALID_PARAMS, 'tasks/update needs "inputResponses", with the keys of "inputRequests".');
  }
  task.inputRequests.respond(inputResponses);
  return {};
}

export function cancelTask({ taskId }: JsonObject, context: OpenCall, tasks: TaskStore): JsonObject {
  find(taskId, context, tasks).cancel(new Cancellation());
  return {};
}

export function assertTasksDeclared({ client }: OpenCall): void {
  if (client && declaresTasks(client.capabilities)) return;
  const message = `This request must declare the extension "${TASKS_EXTENSION}".`;
  throw new RpcError(MISSING_CLIENT_CAPABILITY, message, { requiredCapabilities: withTasksDeclared({}) });
}

function find(taskId: unknown, context: OpenCall, tasks: TaskStore): Task {
  assertTasksDeclared(context);
  return tasks.find(taskId, context.caller);
}

function describe({ summary, ttlMs, pollIntervalMs }: Task): JsonObject {
  return { ...summary, ttlMs, pollIntervalMs };
}
