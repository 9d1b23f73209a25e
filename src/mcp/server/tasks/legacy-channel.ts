import { setMaxListeners } from 'node:events';
import type { Progress } from '../../../core/call-context.js';
import type { Caller } from '../../../core/caller.js';
import type { RequestChannel, TaskReport } from '../../../core/client.js';
import type { Endpoint } from '../../../core/endpoint.js';
import type { JsonObject } from '../../../core/json.js';
import { legacy } from '../../revisions/legacy.js';
import { withRelatedTask } from '../../wire/tasks.js';
import { assertDeclared } from '../capabilities.js';
import { OpenInputRequests } from '../open-input-requests.js';
import type { OpenRequestChannel } from '../request-channel.js';
import { Task } from './task.js';

/** The way from a task back to a client of 2025-11-25, whose request has been answered. */
export class LegacyTaskChannel implements RequestChannel {
  readonly task: Task;
  readonly isStateless = false;
  readonly capabilities: JsonObject;
  readonly session: RequestChannel['session'];
  readonly logLevel: string | undefined;
  readonly taskTtlMs: number | undefined;

  constructor(endpoint: Endpoint, caller: Caller, request: OpenRequestChannel, ttlMs: number | undefined) {
    const { meta, progressToken } = request;
    this.capabilities = request.capabilities;
    this.session = request.session;
    this.logLevel = request.logLevel;
    const tell = (update: Progress): void => this.notify('notifications/progress', { ...update, progressToken });
    const context = endpoint.openCall(caller, { client: this, meta, progress: request.progress && tell });
    setMaxListeners(0, context.signal);
    this.task = new Task(context, new OpenInputRequests());
    this.task.report({ ttlMs, pollIntervalMs: this.task.pollIntervalMs });
    this.taskTtlMs = ttlMs === undefined ? undefined : this.task.ttlMs;
  }

  reportTask(report: TaskReport): void {
    this.task.report(report);
  }

  async requestInput(method: string, params: JsonObject, withdrawal?: AbortSignal): Promise<JsonObject> {
    assertDeclared(this.capabilities, method, params, legacy);
    const { inputRequests, context } = this.task;
    return inputRequests.add(method, params, withdrawal ? [context.signal, withdrawal] : [context.signal]);
  }

  ask(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    return this.requestInput(method, params, signal);
  }

  notify(method: string, params: JsonObject): void {
    if (!this.task.ending) this.session?.notify(method, withRelatedTask(params, this.task.id));
  }
}
