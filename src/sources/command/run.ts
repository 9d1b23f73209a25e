import { basename } from 'node:path';
import type { CallContext } from '../../core/call-context.js';
import { messageOf } from '../../core/errors.js';
import type { TextOutput } from '../../core/result.js';
import { describeExit } from '../../system/launcher/process.js';
import { runProcess } from '../../system/launcher/run-process.js';
import { SANDBOX_FIX } from '../../system/sandbox/trial.js';
import { Spool } from '../../system/spool.js';
import type { Invocation } from './invocation.js';
import { type Launch, type Program, prepareLaunch } from './launch.js';
import { LineProgress } from './line-progress.js';
import { plainTextDecoder } from './plain-text.js';
import { hidingProxyLogins } from './proxy-logins.js';

/** How a program ended. */
export interface Outcome {
  /** The text that goes below the output, such as the exit code. */
  summary: string | undefined;
  isError: boolean;
}

/** Runs the program to its end, or until the call is aborted, and returns what it wrote either way. */
export async function runCommand(
  program: Program,
  invocation: Invocation,
  context: CallContext,
  successCodes?: readonly number[],
): Promise<TextOutput> {
  const output = { stdout: new Spool(), stderr: new Spool() };
  const lines = context.progress && new LineProgress(context.progress);
  const launch = await prepareLaunch(program, invocation, context);
  const { summary, isError } = await execute(launch, context.signal, successCodes, (text, stream) => {
    output[stream].write(text);
    lines?.write(text);
  }).finally(() => lines?.end());
  return { parts: outputParts(output.stdout, output.stderr, summary), isError };
}

export async function execute(
  launch: Launch,
  signal: AbortSignal,
  successCodes: readonly number[] = [0],
  onText: (text: string, stream: 'stdout' | 'stderr') => void,
): Promise<Outcome> {
  const decodeStdout = hidingProxyLogins(plainTextDecoder());
  const decodeStderr = hidingProxyLogins(plainTextDecoder());
  let stderrStart = '';
  let warning: string | undefined;
  const exit = await runProcess(launch.command, launch.args, {
    ...launch,
    signal,
    onStdout: (chunk) => onText(decodeStdout(chunk), 'stdout'),
    onStderr(chunk) {
      stderrStart ||= chunk.toString('utf8', 0, 10);
      onText(decodeStderr(chunk), 'stderr');
    },
  }).finally(() => {
    warning = launch.finish();
  });
  onText(decodeStdout(), 'stdout');
  onText(decodeStderr(), 'stderr');
  // When bubblewrap itself fails, the exit code is 1, which a tool may count as success.
  if (exit.code === 1 && basename(launch.command) === 'bwrap' && stderrStart.startsWith('bwrap: '))
    warning = `The sandbox could not be set up, so nothing was run. ${SANDBOX_FIX}`;
  const exitText = exit.code === 0 ? undefined : describeExit(exit);
  const ending = signal.aborted ? messageOf(signal.reason) : exitText;
  return {
    summary: [ending, warning].filter(Boolean).join('\n') || undefined,
    isError: signal.aborted || warning !== undefined || exit.code === null || !successCodes.includes(exit.code),
  };
}

function outputParts(stdout: Spool, stderr: Spool, summary: string | undefined): TextOutput['parts'] {
  const parts: (string | Spool)[] = stdout.length > 0 ? [stdout] : [];
  const onNewLine = (text: string): string => {
    const last = parts.at(-1);
    return last instanceof Spool && last.read(last.length - 1, 1) !== '\n' ? `\n${text}` : text;
  };
  if (stderr.length > 0) parts.push(onNewLine('stderr:\n'), stderr);
  if (summary !== undefined) parts.push(onNewLine(summary));
  // Some model APIs refuse an empty text block.
  return parts.length > 0 ? parts : ['(no output)'];
}
