import { text as readAll } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Progress } from '../../core/call-context.js';
import { messageOf, UnknownToolError, UsageError } from '../../core/errors.js';
import { parseExact, stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ContentBlock } from '../../core/result.js';
import { log } from '../log.js';
import { type CommonOptions, withCommonOptions, withExamples, withRootOption } from '../options.js';
import { print, withApp } from '../terminal.js';

export function addCall(program: Command): void {
  const command = program
    .command('call')
    .description('call one tool and print its result')
    .argument('<TOOL>', 'a name from "toolpier tools"')
    .argument('[JSON]', 'the arguments as a JSON object, or - to read them from standard input')
    .option('--json', 'print the whole result as JSON');
  withExamples(
    withCommonOptions(withRootOption(command)),
    'call git_status',
    `call read_text_file '{"path": "README.md"}'`,
  );
  command.action(async (name: string, json: string | undefined, options: CommonOptions & { json?: boolean }) => {
    const args = parseArguments(json === '-' ? await readAll(process.stdin) : (json ?? '{}'));
    await withApp(options, async (app) => {
      const progress = process.stderr.isTTY ? showProgress : undefined;
      const result = await app.gateway
        .callTool(app.callerVia('terminal'), { name, arguments: args }, { progress })
        .catch(unknownToolAsUsage);
      print(options.json ? `${stringifyExact(result, null, 2)}\n` : (result.content ?? []).map(linesOf).join(''));
      if (result.isError) process.exitCode = 1;
    });
  });
}

function parseArguments(json: string): JsonObject {
  const fix = `Give one JSON object in single quotes, such as '{"path": "README.md"}'.`;
  let args: unknown;
  try {
    args = parseExact(json);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON (${messageOf(error)}). ${fix}`);
  }
  if (!isJsonObject(args)) throw new UsageError(`The arguments are not an object. ${fix}`);
  return args;
}

function unknownToolAsUsage(error: unknown): never {
  throw error instanceof UnknownToolError ? new UsageError(`${error.message} "toolpier tools" lists them.`) : error;
}

function showProgress({ progress, total, message }: Progress): void {
  log.info(`${progress}${total === undefined ? '' : `/${total}`} ${message?.replace(/\p{Cc}/gu, ' ') ?? ''}`);
}

function linesOf({ type, text }: ContentBlock): string {
  if (typeof text !== 'string') return `[${type} content; --json shows it]\n`;
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
