import { messageOf, ToolError } from '../../core/errors.js';

/** Runs `task`. If the call is cancelled or times out meanwhile, the error also says what `state` that leaves. */
export async function ifInterrupted<Result>(
  signal: AbortSignal,
  state: string,
  task: () => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  try {
    return await task();
  } catch (error) {
    if (signal.aborted && error === signal.reason) throw new ToolError(`${messageOf(error)} ${state}`);
    throw error;
  }
}
