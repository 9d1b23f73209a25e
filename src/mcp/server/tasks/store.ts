import type { Caller } from '../../../core/caller.js';
import { INVALID_PARAMS, messageOf, RpcError, ToolError } from '../../../core/errors.js';
import { Tally } from '../../../core/tally.js';
import { encode } from '../../wire/messages.js';
import type { Task } from './task.js';

/** Tasks that have ended count too, but make way for new ones. */
export const MAX_TASKS = 10_000;
export const MAX_TASKS_OF_ONE_CALLER = 1000;
/** The results of all callers together, as JSON. */
const MAX_KEPT_CHARS = 128 * 2 ** 20;

/** The tasks that clients hold handles for. */
export class TaskStore {
  /** Oldest first. `chars` is the size of a result. */
  readonly #byId = new Map<string, { task: Task; chars: number }>();
  readonly #counts = new Tally();
  readonly #chars = new Tally();
  #allChars = 0;

  get size(): number {
    return this.#byId.size;
  }

  has(id: unknown): boolean {
    return typeof id === 'string' && this.#byId.has(id);
  }

  /** Throws, and cancels the task, if there is no room for it. */
  add(task: Task): void {
    const { name } = task.context.caller;
    const isOwnLimit = this.#counts.of(name) >= MAX_TASKS_OF_ONE_CALLER;
    if (isOwnLimit || this.size >= MAX_TASKS) {
      const weigh = (owner: string): number => (isOwnLimit ? Number(owner === name) : this.#counts.of(owner));
      if (!this.#dropEnded(weigh)) {
        const running = isOwnLimit ? `${MAX_TASKS_OF_ONE_CALLER} of your tasks` : `${MAX_TASKS} tasks`;
        const problem = `${running} are running, so this one was cancelled. Try again when some have ended.`;
        const refusal = new ToolError(problem, 'unavailable');
        task.discard(refusal);
        throw refusal;
      }
    }
    this.#byId.set(task.id, { task, chars: 0 });
    this.#counts.add(name, 1);
    task.once('end', () => this.#keepResult(task));
    task.once('expire', () => this.remove(task, new ToolError(`The task expired after ${task.ttlMs} ms.`)));
  }

  /** Another caller's task looks like one that never was. The rules are asked again, since they may have changed. */
  find(id: unknown, caller: Caller): Task {
    const task = typeof id === 'string' ? this.#byId.get(id)?.task : undefined;
    if (!task || !belongsTo(task, caller)) {
      const causes = 'It has expired, or was started by another caller or another process of toolpier';
      throw new RpcError(INVALID_PARAMS, `No task has this "taskId". ${causes}. Call the tool again.`);
    }
    try {
      task.context.reauthorize?.();
    } catch (error) {
      this.remove(task, new ToolError(messageOf(error), 'denied'));
      throw new RpcError(INVALID_PARAMS, messageOf(error));
    }
    return task;
  }

  of(caller: Caller): Task[] {
    return [...this.#byId.values()].map(({ task }) => task).filter((task) => belongsTo(task, caller));
  }

  removeOf(isMeant: (caller: Caller) => boolean, reason: Error): void {
    for (const { task } of this.#byId.values()) if (isMeant(task.context.caller)) this.remove(task, reason);
  }

  remove(task: Task, reason: Error): void {
    const kept = this.#byId.get(task.id);
    if (!kept) return;
    this.#byId.delete(task.id);
    this.#counts.add(task.context.caller.name, -1);
    this.#countChars(task, -kept.chars);
    task.discard(reason);
  }

  #keepResult(task: Task): void {
    const kept = this.#byId.get(task.id);
    if (!kept || task.ending?.status !== 'completed') return;
    kept.chars = encode({ result: task.ending.result }).length;
    this.#countChars(task, kept.chars);
    while (this.#allChars > MAX_KEPT_CHARS) if (!this.#dropEnded((owner) => this.#chars.of(owner), task)) return;
  }

  #countChars(task: Task, chars: number): void {
    this.#chars.add(task.context.caller.name, chars);
    this.#allChars += chars;
  }

  /** The caller that weighs most loses its oldest ended task, so that a flood costs nobody else. */
  #dropEnded(weigh: (owner: string) => number, spared?: Task): boolean {
    let chosen: { task?: Task; weight: number } = { weight: 0 };
    for (const { task } of this.#byId.values()) {
      const weight = task.ending && task !== spared ? weigh(task.context.caller.name) : 0;
      if (weight > chosen.weight) chosen = { task, weight };
    }
    if (chosen.task) this.remove(chosen.task, new ToolError('The task made way for a newer one.'));
    return chosen.task !== undefined;
  }
}

function belongsTo({ context }: Task, { name, profile }: Caller): boolean {
  return context.caller.name === name && context.caller.profile === profile;
}
