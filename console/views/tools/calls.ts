// The page's calls. They belong to no component, so they go on while another view or tool is shown.

import { messageOf } from '../../../src/core/errors.js';
import { parseExact } from '../../../src/core/exact-json.js';
import type { JsonObject } from '../../../src/core/json.js';
import type { CallEvent } from '../../../src/server/console/shapes/tools.js';
import { request } from '../../api.js';
import { Kept } from './kept.js';

/** A browser opens six connections to a host. Each call holds one, and the page needs the others. */
const MOST_RUNNING = 4;
const BROKEN_OFF = 'The connection to toolpier broke before the call ended. Look in Activity before you call again.';

export interface Call extends CallEvent {
  readonly args: JsonObject;
  readonly began: number;
  readonly ended?: number;
  readonly isCancelled?: boolean;
  /** Why there is no result. */
  readonly problem?: string;
  cancel(): void;
}

/** The latest call of each tool, by the tool's name. */
export const calls = new Kept<Call>();

export const isRunning = (call: Call | undefined): boolean => call !== undefined && call.ended === undefined;
const runningCount = (): number => [...calls.values.values()].filter(isRunning).length;

// Closing or reloading the page cancels its calls, so the browser asks first.
addEventListener('beforeunload', (event) => {
  if (runningCount() > 0) event.preventDefault();
});

export async function startCall(name: string, args: JsonObject): Promise<void> {
  const controller = new AbortController();
  let call: Call = { args, began: performance.now(), cancel: () => controller.abort() };
  const update = (changes: Partial<Call>): void => {
    call = { ...call, ...changes };
    calls.set(name, call);
  };
  try {
    if (runningCount() >= MOST_RUNNING)
      throw new Error(`Nothing was sent, since ${MOST_RUNNING} calls are running. Wait for one, or cancel it.`);
    update({});
    const response = await request('watched-call', { name, arguments: args }, controller.signal);
    for await (const event of eventsOf(response)) {
      if (!event.progress) return update({ ...event, ended: performance.now() });
      update(event);
    }
    throw new Error(BROKEN_OFF);
  } catch (error) {
    const isCancelled = controller.signal.aborted;
    update({ ended: performance.now(), ...(isCancelled ? { isCancelled } : { problem: messageOf(error) }) });
  }
}

/** Ends when the stream does, or breaks. */
async function* eventsOf({ body }: Response): AsyncGenerator<CallEvent> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (;;) {
    const { value: chunk } = (await reader?.read().catch(() => undefined)) ?? {};
    if (chunk === undefined) return;
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data: ')) yield parseExact(line.slice('data: '.length)) as CallEvent;
  }
}
