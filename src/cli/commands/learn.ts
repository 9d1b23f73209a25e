import { existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../../core/errors.js';
import { log } from '../log.js';
import { withConfigOption, withExamples } from '../options.js';
import { StatusLine } from '../status-line.js';
import { stopSignal } from '../stop-signal.js';
import { print } from '../terminal.js';

const MAX_DEPTH = 6;
const TOKENS = { least: 200, usual: 800, most: 1000 };

interface LearnFlags {
  depth: number;
  only: string[];
  confirm: string[];
  maxTokens: number;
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
    .option('--only <A,B>', 'just these subcommands', parseList, [])
    .option('--confirm <A,B>', 'give these subcommands the effect that is suggested for them', parseList, [])
    .option('--max-tokens <N>', 'what one tool may cost a model; rarer options are unlisted', parseTokens, TOKENS.usual)
    .option('-o, --output <FILE>', 'write here, and not to standard output')
    .option('--force', 'replace FILE if it exists');
  withExamples(
    withConfigOption(command),
    'learn docker -o docker.tools.json',
    'learn git --only log,stash',
    'learn --depth 0 -- python3 -m venv',
  );
  command.action(async (name: string, rest: string[], flags: LearnFlags) => {
    const { depth, only, output, force } = flags;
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
    const { text, summary } = await (await import('../learned-file.js')).learnedFile(learned, name, flags);
    if (output) {
      await mkdir(dirname(output), { recursive: true });
      await writeFile(output, text);
    } else print(text);
    log.info(summary);
  });
}

function parseDepth(text: string): number {
  if (/^\d$/.test(text) && Number(text) <= MAX_DEPTH) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${MAX_DEPTH}.`);
}

function parseTokens(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= TOKENS.least && Number(text) <= TOKENS.most) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${TOKENS.least} to ${TOKENS.most}.`);
}

const parseList = (list: string, earlier: string[]): string[] => [
  ...earlier,
  ...list.split(',').filter((name) => name.trim()),
];
