import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { CallContext } from '../../core/call-context.js';
import { messageOf, ToolError } from '../../core/errors.js';
import type { TextOutput } from '../../core/result.js';
import { describeExit } from '../../system/launcher/process.js';
import { runProcess } from '../../system/launcher/run-process.js';
import { Spool } from '../../system/spool.js';
import type { Invocation } from './invocation.js';
import type { Launch } from './launch.js';
import { prepareLaunch } from './launch.js';
import { LineProgress } from './line-progress.js';
import { plainTextDecoder } from './plain-text.js';
import type { Program } from './source.js';

const MAX_WAITING = 1000;

/** One for the process, so that the cap holds across commands and reloads. */
const slots = pLimit(1);

export interface Ending {
  /** What to say below the output. */
  words: string | undefined;
  isError: boolean;
}

/** Runs the program to its end, or until the call is aborted, and gives what it wrote either way. */
export function runCommand(
  program: Program,
  invocation: Invocation,
  context: CallContext,
  successCodes?: readonly number[],
): Promise<TextOutput> {
  const { signal, progress } = context;
  slots.concurrency = program.maxPrograms;
  if (slots.pendingCount >= MAX_WAITING)
    throw new ToolError(
      `${program.maxPrograms} programs run and ${MAX_WAITING} wait. Try again when some have ended.`,
      'unavailable',
    );
  return new Promise((resolve, reject) => {
    const leaveQueue = (): void =>
      reject(
        new ToolError(
          `${messageOf(signal.reason)} It never started: "maxPrograms" (${program.maxPrograms}) others were running.`,
        ),
      );
    signal.addEventListener('abort', leaveQueue);
    slots(async () => {
      signal.removeEventListener('abort', leaveQueue);
      signal.throwIfAborted();
      const output = { stdout: new Spool(), stderr: new Spool() };
      const lines = progress && new LineProgress(progress);
      const launch = await prepareLaunch(program, invocation, context);
      const { words, isError } = await execute(launch, signal, successCodes, (text, stream) => {
        output[stream].write(text);
        lines?.write(text);
      }).finally(() => lines?.end());
      return { parts: layOut(output.stdout, output.stderr, words), isError };
    }).then(resolve, reject);
  });
}

export async function execute(
  launch: Launch,
  signal: AbortSignal,
  successCodes: readonly number[] = [0],
  onText: (text: string, stream: 'stdout' | 'stderr') => void,
): Promise<Ending> {
  const [stdout, stderr] = [plainTextDecoder(), plainTextDecoder()];
  let firstWords = '';
  let warning: string | undefined;
  const exit = await runProcess(launch.command, launch.args, {
    ...launch,
    signal,
    onStdout: (chunk) => onText(stdout(chunk), 'stdout'),
    onStderr(chunk) {
      firstWords ||= chunk.toString('utf8', 0, 10);
      onText(stderr(chunk), 'stderr');
    },
  }).finally(() => {
    warning = launch.finish();
  });
  onText(stdout(), 'stdout');
  onText(stderr(), 'stderr');
  // Its own failure has exit code 1, which a tool may count as success.
  if (exit.code === 1 && basename(launch.command) === 'bwrap' && firstWords.startsWith('bwrap: '))
    warning = 'The sandbox could not be set up, so nothing was run.';
  const ending = signal.aborted ? messageOf(signal.reason) : exit.code === 0 ? undefined : describeExit(exit);
  return {
    words: [ending, warning].filter(Boolean).join('\n') || undefined,
    isError: signal.aborted || warning !== undefined || exit.code === null || !successCodes.includes(exit.code),
  };
}

function layOut(stdout: Spool, stderr: Spool, ending: string | undefined): TextOutput['parts'] {
  const parts: (string | Spool)[] = stdout.length > 0 ? [stdout] : [];
  const onNewLine = (text: string): string => {
    const last = parts.at(-1);
    return last instanceof Spool && last.read(last.length - 1, 1) !== '\n' ? `\n${text}` : text;
  };
  if (stderr.length > 0) parts.push(onNewLine('stderr:\n'), stderr);
  if (ending !== undefined) parts.push(onNewLine(ending));
  // Some model APIs refuse an empty text block.
  return parts.length > 0 ? parts : ['(no output)'];
}
