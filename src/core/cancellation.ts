// The two reasons for which an interface aborts a call.
import { Deadline } from './deadline.js';
import { ToolError } from './errors.js';

/** How long interrupted calls get to send their last reply. */
export const LAST_REPLY_MS = 1000;

/** The client wants no reply, or can no longer get one. */
export class Cancellation extends Error {
  override name = 'Cancellation';

  constructor() {
    super('The client cancelled the call.');
  }
}

export function stopping(): ToolError {
  return new ToolError('toolpier stopped before the call ended.', 'unavailable');
}

/** Waits for `work`, but no longer than `ms`. */
export function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const deadline = new Deadline(ms, resolve);
    const done = () => resolve(deadline.cancel());
    work.then(done, done);
  });
}
