// What both halves of the protocol know of tasks.
import { isJsonObject, type JsonObject } from '../../core/json.js';

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
export const RELATED_TASK_META_KEY = 'io.modelcontextprotocol/related-task';
/** No task is followed or kept for longer. */
export const MAX_TASK_MS = 24 * 60 * 60 * 1000;

/** Whether the capabilities of a client or a server have the extension. */
export function declaresTasks({ extensions }: JsonObject): boolean {
  return isJsonObject(extensions) && isJsonObject(extensions[TASKS_EXTENSION]);
}

export function withTasksDeclared(capabilities: JsonObject): JsonObject {
  const extensions = isJsonObject(capabilities.extensions) ? capabilities.extensions : {};
  return { ...capabilities, extensions: { ...extensions, [TASKS_EXTENSION]: {} } };
}

/** The task of 2025-11-25 that a message belongs to. */
export function relatedTaskOf({ _meta }: JsonObject): unknown {
  const related = isJsonObject(_meta) ? _meta[RELATED_TASK_META_KEY] : undefined;
  return isJsonObject(related) ? related.taskId : undefined;
}

export function withRelatedTask(fields: JsonObject, taskId: string): JsonObject {
  const meta = isJsonObject(fields._meta) ? fields._meta : {};
  return { ...fields, _meta: { ...meta, [RELATED_TASK_META_KEY]: { taskId } } };
}
