// The tasks of 2025-11-25, where `tasks/result` blocks until the end and carries the input requests.
import { TaskCancelledError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { withoutMetaKey } from '../../wire/meta.js';
import { MAX_TASK_MS, RELATED_TASK_META_KEY } from '../../wire/tasks.js';
import type { Call } from '../call.js';
import type { Calls } from '../calls.js';
import type { ServerRequest } from '../connection.js';
import { FollowedTask, MAX_FAILED_REQUESTS, mayPass } from './followed-task.js';

export function runsToolsAsTasks({ tasks }: JsonObject): boolean {
  const requests = isJsonObject(tasks) ? tasks.requests : undefined;
  return isJsonObject(requests) && isJsonObject(requests.tools) && Boolean(requests.tools.call);
}

/** Where the tool leaves the choice, a task is only worth its requests to a client that takes a handle. */
export function wantsTask({ taskSupport, context }: ServerRequest): boolean {
  return taskSupport === 'required' || (taskSupport === 'optional' && context?.client?.reportTask !== undefined);
}

export async function callAsLegacyTask(request: ServerRequest, calls: Calls): Promise<JsonObject> {
  const ttl = request.context?.client?.taskTtlMs;
  const creation = calls.start(request, undefined, { task: { ttl } });
  const created = await creation.result;
  if (!isJsonObject(created.task)) return created;
  const task = new FollowedTask(calls, request, created.task);
  let waiting: Call | undefined;
  let failures = 0;

  async function watch(): Promise<void> {
    for await (const { status, statusMessage } of task.states()) {
      task.isOver = status === 'completed' || status === 'failed' || status === 'cancelled';
      if (status === 'cancelled') throw new TaskCancelledError(statusMessage);
      if (task.isOver) return;
      // A proxy may cut a quiet stream any number of times while the task runs.
      failures = 0;
    }
  }

  async function awaitResult(): Promise<JsonObject> {
    const params = { taskId: task.id };
    for (; ; await task.pause()) {
      waiting = calls.start({ method: 'tasks/result', params, timeoutMs: MAX_TASK_MS, context: request.context });
      waiting.continues = { id: creation.id, onProgress: (update) => task.noteProgress(update) };
      try {
        return withoutMetaKey(await waiting.result, RELATED_TASK_META_KEY);
      } catch (error) {
        if (!mayPass(error) || ++failures === MAX_FAILED_REQUESTS) throw error;
      }
    }
  }

  task.signal.addEventListener('abort', () => waiting?.abandon(task.signal.reason));
  return task.follow(() => {
    const result = awaitResult();
    // A server may drop a task as it hands over the result, so a poll that it refuses decides nothing.
    watch().catch((error: unknown) => {
      if (error instanceof TaskCancelledError || mayPass(error)) task.giveUp(error);
    });
    return result;
  });
}
