import { basename } from 'node:path';
import * as z from 'zod';
import { type Parameter, type ParameterValue, valueSchema } from '../../config/tool-parameter.js';
import type { CommandTool } from '../../config/tools-file.js';
import type { CallContext } from '../../core/call-context.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { Effect, PathArgument, Tool } from '../../core/tool.js';
import { entryAt } from '../../system/paths/real-path.js';
import type { Values } from './invocation.js';
import { invocationOf } from './invocation.js';
import { pathArguments, withConfinedPaths } from './paths.js';
import { runCommand } from './run.js';
import type { Program } from './source.js';

const DEFAULT_TIMEOUT_MS = 60_000;

export function typedTool(declared: CommandTool, program: Program): Tool {
  const { name, parameters, subcommand = '', effect = 'destructive', successCodes, timeoutMs } = declared;
  const jobs = declared.background ? program.jobs : undefined;
  const folder = folderArgument(
    program,
    effect,
    parameters.some((parameter) => parameter.name === 'cwd'),
  );
  const paths = pathArguments(parameters, effect, Object.keys(folder.paths)[0]);
  const description = declared.description ?? `Run \`${`${basename(program.command)} ${subcommand}`.trim()}\`.`;
  const shape = Object.fromEntries(parameters.map((parameter) => [parameter.name, argumentSchema(parameter)]));
  return defineTool({
    name,
    description: jobs ? `${description} Starts a job, and returns at once.` : description,
    effect,
    // Nothing tells us that a program stays on this machine.
    openWorld: true,
    timeoutMs: timeoutMs ?? program.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    paths: { ...folder.paths, ...paths },
    input: z.object({ ...shape, ...folder.shape }),
    async run(values, context) {
      const invocation = {
        ...invocationOf(declared, await withConfinedPaths(values as Values, paths, context)),
        cwd: folder.chosenIn(context),
      };
      if (!jobs) return runCommand(program, invocation, context, successCodes);
      return jobs.run(
        { tool: name, owner: context.caller.name, timeoutMs, successCodes },
        program,
        invocation,
        context,
      );
    },
  });
}

export function rawTool(program: Program): Tool {
  const folder = folderArgument(program, 'destructive', false);
  return defineTool({
    name: program.rawTool,
    description: `Run \`${basename(program.command)}\` with any arguments. Gives its output and exit code.`,
    effect: 'destructive',
    openWorld: true,
    timeoutMs: program.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    paths: folder.paths,
    input: z.object({
      args: z
        .array(z.string())
        .default([])
        .describe('One argument an item, without the name of the program. No shell reads them, so do not quote.'),
      ...folder.shape,
    }),
    run: ({ args }, context) => runCommand(program, { args, cwd: folder.chosenIn(context) }, context),
  });
}

interface FolderArgument {
  shape: { cwd?: z.ZodType<string | undefined> };
  paths: Record<string, PathArgument>;
  chosenIn(context: CallContext): string | undefined;
}

function folderArgument({ cwdArgument, hasRoots }: Program, effect: Effect, isTaken: boolean): FolderArgument {
  if (!cwdArgument || !hasRoots || isTaken) return { shape: {}, paths: {}, chosenIn: () => undefined };
  return {
    shape: { cwd: z.string().optional().describe('The folder to run in') },
    paths: { cwd: { access: effect === 'read' ? 'read' : 'write' } },
    chosenIn(context) {
      const [folder] = context.paths('cwd');
      if (folder === undefined || entryAt(folder)?.isDirectory()) return folder;
      throw new ToolError(`cwd: ${folder} is not a folder.`, 'invalid');
    },
  };
}

function argumentSchema(parameter: Parameter): z.ZodType<ParameterValue | undefined> {
  const { description, flag, aliases, arity = 1 } = parameter;
  const notes = [description, arity > 1 && `(in groups of ${arity})`, aliases && `(${[flag, ...aliases].join(', ')})`];
  const text = notes.filter(Boolean).join(' ');
  const schema = text ? valueSchema(parameter).describe(text) : valueSchema(parameter);
  if (parameter.default !== undefined) return schema.default(parameter.default);
  return parameter.required ? schema : schema.optional();
}
