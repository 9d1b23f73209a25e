import { basename } from 'node:path';
import * as z from 'zod';
import { type Parameter, type ParameterValue, valueSchema } from '../../config/tool-parameter.js';
import type { CommandTool } from '../../config/tools-file.js';
import type { CallContext } from '../../core/call-context.js';
import { defineTool, type InputSchema } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import { FieldFilter } from '../../core/fields.js';
import type { JsonObject } from '../../core/json.js';
import { overrideOf } from '../../core/override.js';
import { tokensOfTools } from '../../core/tokens.js';
import type { Effect, PathArgument, Tool } from '../../core/tool.js';
import { entryAt } from '../../system/paths/real-path.js';
import { takingExactNumbers } from './exact-input.js';
import { invocationOf, type Values } from './invocation.js';
import type { JobSource } from './jobs.js';
import type { Program } from './launch.js';
import type { ProgramLimiter } from './limiter.js';
import { withPassingChecked } from './passing.js';
import { pathArguments, withConfinedPaths } from './paths.js';
import { withRisksRefused } from './risky.js';
import { runCommand } from './run.js';
import { withUnlistedOptions } from './unlisted.js';

const DEFAULT_TIMEOUT_MS = 60_000;

/** The parts of a toolpier instance that run programs. Both outlive a reload. */
export interface Runners {
  limiter: ProgramLimiter;
  /** Undefined unless some tool runs in the background. */
  jobs: JobSource | undefined;
}

export function typedTool(declared: CommandTool, program: Program & Runners): Tool {
  const { name, subcommand = '', successCodes, timeoutMs } = declared;
  // The gateway applies an override, but it cannot know what the effect means for paths, nor see a job's output.
  const override = overrideOf(name, program.overrides);
  const effect = override?.effect ?? declared.effect ?? 'destructive';
  const isFixed = (parameter: Parameter): boolean => Object.hasOwn(override?.arguments ?? {}, parameter.name);
  const barred = declared.parameters.filter((parameter) => effect === 'read' && parameter.risk && !isFixed(parameter));
  const parameters = declared.parameters.filter((parameter) => !barred.includes(parameter));
  const job = { tool: override?.name ?? name, filter: override?.fields && new FieldFilter(override.fields) };
  const jobs = declared.background ? program.jobs : undefined;
  const declaresCwd = parameters.some((parameter) => parameter.name === 'cwd');
  const folder = folderArgument(program, effect, declaresCwd);
  const paths = pathArguments(parameters, effect, Object.keys(folder.paths)[0]);
  const commandLine = `${basename(program.command)} ${subcommand}`.trim();
  const description = declared.description ?? `Run \`${commandLine}\`.`;
  const define = (some: readonly Parameter[]): Tool =>
    defineTool({
      name,
      description: jobs ? `${description} Starts a job, and returns at once.` : description,
      effect,
      // Nothing tells us that a program stays on this machine.
      openWorld: true,
      timeoutMs: timeoutMs ?? program.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      paths: { ...folder.paths, ...paths },
      repeatedArguments: parameters
        .filter(({ oneOrMany, type }) => oneOrMany && type !== 'array')
        .map((one) => one.name),
      input: inputOf(some, folder),
      async run(values, context) {
        const confined = await withConfinedPaths(values as Values, paths, context);
        const invocation = { ...invocationOf(declared, confined), cwd: folder.chosenIn(context) };
        if (jobs) return jobs.startJob({ ...job, timeoutMs, successCodes }, program, invocation, context);
        const run = () => runCommand(program, invocation, context, successCodes);
        return program.limiter.run(program, context, run);
      },
    });
  const listed = withUnlistedOptions((some) => withPassingChecked(define(some), some), parameters, override?.arguments);
  return withRisksRefused(listed, barred);
}

/** What a tool costs a model where there are roots, as `check` counts it. */
export function tokensOfDeclared({ name, description = '', parameters }: CommandTool): number {
  const folder = folderArgument({ cwdArgument: true, hasRoots: true }, 'destructive', false);
  const define = (some: readonly Parameter[]): Tool =>
    defineTool({ name, description, input: inputOf(some, folder), run: () => '' });
  return tokensOfTools([withUnlistedOptions(define, parameters)]);
}

function inputOf(parameters: readonly Parameter[], folder: FolderArgument): InputSchema<JsonObject> {
  const shape = Object.fromEntries(parameters.map((parameter) => [parameter.name, argumentSchema(parameter)]));
  return takingExactNumbers(z.object({ ...shape, ...folder.shape }), parameters);
}

export function rawTool(program: Program & Runners): Tool {
  const folder = folderArgument(program, 'destructive', false);
  return defineTool({
    name: program.rawTool,
    description: `Run \`${basename(program.command)}\` with any arguments. Returns its output and exit code.`,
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
    run({ args }, context) {
      const invocation = { args, cwd: folder.chosenIn(context) };
      return program.limiter.run(program, context, () => runCommand(program, invocation, context));
    },
  });
}

interface FolderArgument {
  shape: { cwd?: z.ZodType<string | undefined> };
  paths: Record<string, PathArgument>;
  chosenIn(context: CallContext): string | undefined;
}

function folderArgument(
  { cwdArgument, hasRoots }: Pick<Program, 'cwdArgument' | 'hasRoots'>,
  effect: Effect,
  declaresCwd: boolean,
): FolderArgument {
  if (!cwdArgument || !hasRoots || declaresCwd) return { shape: {}, paths: {}, chosenIn: () => undefined };
  return {
    shape: { cwd: z.string().optional().describe('The folder to run in') },
    paths: { cwd: { access: effect === 'read' ? 'read' : 'write' } },
    chosenIn(context) {
      const [folder] = context.paths('cwd');
      if (folder === undefined || entryAt(folder)?.isDirectory()) return folder;
      throw new ToolError(`cwd: ${folder} is not a folder. Name one that exists.`, 'invalid');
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
