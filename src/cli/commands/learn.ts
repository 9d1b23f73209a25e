import { existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../../core/errors.js';
import { listWithRest } from '../../core/wording.js';
import type { Learned } from '../../learn/learn.js';
import type { LearnedTool } from '../../learn/to-tool.js';
import { commandLine } from '../../system/command-line.js';
import { log } from '../log.js';
import { withConfigOption, withExamples } from '../options.js';
import { StatusLine } from '../status-line.js';
import { stopSignal } from '../stop-signal.js';
import { print } from '../terminal.js';

const MAX_DEPTH = 6;
const RUNS_PROGRAMS =
  /(^|[-_])(command|cmd|exec|execdir|program|shell|editor|pager|pre|rsh|entrypoint|pack|action|eval|script)$/;

interface LearnFlags {
  depth: number;
  only: string[];
  output?: string;
  force?: boolean;
}

export function addLearn(program: Command): void {
  const command = program
    .command('learn')
    .description("write a tools file from a program's help")
    .argument('<PROGRAM>', 'a name on PATH, or a path')
    .argument('[WORD...]', 'a subcommand to start at; put -- before the program if a word starts with -')
    .option('--depth <N>', 'levels of subcommands; 0 is that command alone', parseDepth, 3)
    .option(
      '--only <A,B>',
      'just these subcommands',
      (list: string, earlier: string[]) => [...earlier, ...list.split(',').filter((name) => name.trim())],
      [],
    )
    .option('-o, --output <FILE>', 'write here, and not to standard output')
    .option('--force', 'replace FILE if it exists');
  withExamples(
    withConfigOption(command),
    'learn docker -o docker.tools.json',
    'learn git --only log,stash',
    'learn --depth 0 -- python3 -m venv',
  );
  command.action(async (name: string, rest: string[], { depth, only, output, force }: LearnFlags) => {
    if (only.some((word) => word.trim().startsWith('-')))
      throw new UsageError('--only takes subcommands, not options.');
    if (output && !force && existsSync(output) && statSync(output).isFile() && statSync(output).size > 0)
      throw new UsageError(`${output} exists, and may hold your edits. Choose another file, or add --force.`);
    const { learn } = await import('../../learn/learn.js');
    const interruption = new AbortController();
    const status = new StatusLine();
    void stopSignal().then(() => interruption.abort(new Error('Interrupted.')));
    status.show(`reading the help of ${name}`);
    const onProgress = (read: string, done: number, found: number): void => status.show(`${done}/${found} ${read}`);
    const learned = await learn([name, ...rest], { depth, only, signal: interruption.signal, onProgress }).finally(() =>
      status.clear(),
    );
    if (learned.tools.length === 0)
      throw new UsageError(`${name} has no such subcommand: ${only.join(', ')}. Leave --only out to see them all.`);
    const text = fileText(learned.tools);
    if (output) await writeFile(output, text);
    else print(text);
    log.info(summaryOf(learned, name, output));
  });
}

function parseDepth(text: string): number {
  if (/^\d$/.test(text) && Number(text) <= MAX_DEPTH) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${MAX_DEPTH}.`);
}

/** Each parameter gets one line, so that a person can easily delete some. */
function fileText(tools: readonly LearnedTool[]): string {
  const entries = tools.map(({ parameters, ...tool }) => {
    const fields = Object.entries(tool).map(([key, value]) => `      "${key}": ${JSON.stringify(value)},\n`);
    const rows = parameters.map((parameter) => `\n        ${JSON.stringify(parameter)}`);
    return `    {\n${fields.join('')}      "parameters": [${rows.join(',')}\n      ]\n    }`;
  });
  return `{\n  "tools": [\n${entries.join(',\n')}\n  ]\n}\n`;
}

function summaryOf({ tools, isSandboxed, skipped }: Learned, program: string, file = 'FILE'): string {
  const options = tools.flatMap(({ parameters }) => parameters.filter(({ flag }) => flag));
  const flagsWithValues = options.filter(({ type }) => type !== 'boolean').map(({ flag = '' }) => flag);
  const risky = [...new Set(flagsWithValues.filter((flag) => RUNS_PROGRAMS.test(flag)))];
  const some = (names: string[]): string => listWithRest(names, 8);
  return [
    `learned ${tools.length} tool${tools.length === 1 ? '' : 's'} with ${options.length} options, ${isSandboxed ? 'in the sandbox' : 'with no sandbox, since bubblewrap is not available'}.`,
    skipped.withoutHelp.length > 0 && `Left out, as they gave no help: ${some(skipped.withoutHelp)}.`,
    skipped.overLimit.length > 0 &&
      `Left out, past the limit of time or count: ${some(skipped.overLimit)}. Narrow it with --only.`,
    'Every tool is "destructive" until you say otherwise. Read the file before a model gets it:',
    `options such as --to-command run programs${risky.length > 0 ? ` (here, look at ${some(risky)})` : ''}. Delete those that you do not want.`,
    `Serve it with: ${commandLine(['toolpier', 'wrap', program, file])}`,
  ]
    .filter(Boolean)
    .join('\n');
}
