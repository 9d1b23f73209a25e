import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import spawn from 'cross-spawn';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { clearAtEnd } from '../leftovers/watcher.js';
import type { Environment } from './environment.js';
import { endGroups, groupsIn } from './process-tree.js';

export interface ProcessOptions {
  cwd?: string | undefined;
  /** The whole environment; nothing is inherited. */
  env: Environment;
  /** How long the program may go on after toolpier has ended, because stopping it half way would do harm. */
  finishMs?: number | undefined;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface RunningProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles when the program itself ends. Its pipes may still hold output. */
  readonly exited: Promise<Exit>;
  /** Ends the program and all that it started: SIGTERM, then SIGKILL after `graceMs`. */
  stop(graceMs?: number): Promise<void>;
}

const GRACE_MS = 1000;

/** Starts a program with no shell and no terminal, or throws a ToolError that says why it could not start. */
export async function startProcess(
  command: string,
  args: readonly string[],
  { cwd, env, finishMs }: ProcessOptions,
): Promise<RunningProcess> {
  let child: ChildProcessWithoutNullStreams;
  try {
    // In a session of its own, the whole tree can be signalled, and nothing in it can prompt on our terminal.
    const detached = process.platform !== 'win32';
    child = spawn(command, args, { cwd, env, detached, windowsHide: true }) as ChildProcessWithoutNullStreams;
    if (child.pid === undefined) await once(child, 'spawn');
  } catch (error) {
    throw new ToolError(whyNotStarted(command, cwd, error), 'unavailable');
  }
  const pid = child.pid as number;
  const forget = clearAtEnd({ tree: pid, finishMs });
  // A program may end without reading its input.
  child.stdin.on('error', () => {});
  let stopping: Promise<void> | undefined;
  return {
    child,
    exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve({ code, signal }))),
    stop(graceMs = GRACE_MS) {
      // Searching the session would cost more than a short program does, so one that ended by itself is spared that.
      const hasEnded = child.exitCode !== null;
      stopping ??= endGroups(hasEnded ? [pid] : [...new Set([pid, ...groupsIn([pid])])], graceMs).finally(forget);
      return stopping;
    },
  };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `ended by ${signal}` : `exit code ${code}`;
}

function whyNotStarted(command: string, cwd: string | undefined, error: unknown): string {
  if (cwd !== undefined && !existsSync(cwd)) return `Cannot run ${command}: its working folder ${cwd} does not exist.`;
  switch (codeOf(error)) {
    case 'ENOENT':
      return `Cannot run ${command}: the program was not found. Install it, or give its full path.`;
    case 'EACCES':
      return `Cannot run ${command}: permission denied. Check that it is an executable file.`;
    case 'E2BIG':
      return `Cannot run ${command}: the arguments are too long for the system. Pass the text in a file or on standard input.`;
    case 'ERR_INVALID_ARG_VALUE':
      return `Cannot run ${command}: its name is empty, or an argument holds a NUL character. Remove it.`;
    default:
      return `Cannot run ${command}: ${messageOf(error)}`;
  }
}
