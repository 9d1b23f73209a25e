import { messageOf } from '../../core/errors.js';
import type { Logger } from '../../core/logger.js';

/** Each instance has its own log, and so gets its own warning. */
const warned = new WeakSet<Logger>();

export function whyUnwritable(folder: string, error: unknown): string {
  const variable = process.platform === 'linux' ? 'XDG_STATE_HOME' : 'HOME';
  const fix = `Make it a writable folder with room on its disk, or set ${variable} to one.`;
  return `The state folder ${folder} cannot be written (${messageOf(error)}). ${fix}`;
}

/** Warns once, however many parts find the folder unwritable. */
export function warnOfUnwritable(folder: string, error: unknown, log: Logger): void {
  if (warned.has(log)) return;
  warned.add(log);
  const effect = 'Calls go on, but no pin, approval or login can be stored, and the audit log waits in memory.';
  log.warn(`${whyUnwritable(folder, error)} ${effect}`);
}

/** The folder was written again, so its next failure is news. */
export function noteWritable(log: Logger): void {
  warned.delete(log);
}
