import { waitAtMost } from '../../core/cancellation.js';
import { type Exit, type ProcessOptions, startProcess } from './process.js';

export interface RunOptions extends ProcessOptions {
  /** Standard input, which is closed after it. */
  input?: string | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

// A process that left the group can hold the pipes open for ever.
const DRAIN_MS = 500;

/**
 * Runs a program to its end, and ends whatever it left running. When `signal` aborts, the tree is ended and this
 * still resolves, so that the caller keeps the output so far.
 */
export async function runProcess(command: string, args: readonly string[], options: RunOptions): Promise<Exit> {
  options.signal?.throwIfAborted();
  const { child, exited, stop } = await startProcess(command, args, options);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const abort = (): void => void stop();
  options.signal?.addEventListener('abort', abort);
  if (options.signal?.aborted) abort();
  child.stdout.on('data', options.onStdout);
  child.stderr.on('data', options.onStderr);
  child.stdin.end(options.input);

  const exit = await exited;
  options.signal?.removeEventListener('abort', abort);
  await waitAtMost(DRAIN_MS, closed);
  // Not awaited after a natural end: a group counts as alive until init has reaped it, which can take a second.
  const stopped = stop();
  if (options.signal?.aborted) await stopped;
  child.stdout.destroy();
  child.stderr.destroy();
  return exit;
}
