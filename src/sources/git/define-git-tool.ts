import * as z from 'zod';
import type { CallContext } from '../../core/call-context.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { ToolOutput } from '../../core/result.js';
import type { Tool, ToolTraits } from '../../core/tool.js';
import { interruptedChangeNote } from './change/interrupted.js';
import type { Repositories } from './open/repositories.js';
import type { Repository, Scope } from './repository.js';

const MAX_FILES = 10_000;
const READ_TIMEOUT_MS = 120_000;
// A commit's hooks may run a whole test suite.
export const WRITE_TIMEOUT_MS = 600_000;

export type GitTool = (repositories: Repositories) => Tool;

interface GitToolDefinition<Shape extends z.ZodRawShape> extends Omit<ToolTraits, 'paths' | 'timeoutMs'> {
  /** The default is `workTree`. */
  scope?: Scope;
  /** Set for a tool that cannot keep to a root that is only a part of the repository. */
  needsWholeRepository?: boolean;
  /** The arguments besides `repo_path`. */
  input: Shape;
  run(args: z.output<z.ZodObject<Shape>>, repository: Repository, context: CallContext): Promise<ToolOutput>;
}

/** Defines a tool that runs in the repository at `repo_path`, after confinement and after any earlier write. */
export function defineGitTool<Shape extends z.ZodRawShape>(definition: GitToolDefinition<Shape>): GitTool {
  const { input, run, scope = 'workTree', needsWholeRepository, ...traits } = definition;
  const access = traits.effect === 'read' ? 'read' : 'write';
  return (repositories) =>
    defineTool({
      ...traits,
      timeoutMs: access === 'read' ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS,
      paths: { repo_path: { access, orRoot: true } },
      input: z.object({ repo_path: repoPath, ...input }),
      async run(args, context) {
        const roots = await context.roots();
        const request = { roots, signal: context.signal, access, scope, acceptsPart: !needsWholeRepository } as const;
        return repositories.use(context.path('repo_path'), request, async (repository) => {
          const note = access === 'write' ? interruptedChangeNote(repository) : undefined;
          return withNote(note, run(args as z.output<z.ZodObject<Shape>>, repository, context));
        });
      },
    });
}

async function withNote(note: string | undefined, running: Promise<ToolOutput>): Promise<ToolOutput> {
  if (note === undefined) return running;
  const output = await running.catch((error: unknown) => {
    throw error instanceof ToolError ? new ToolError(`${error.message}\n${note}`, error.kind) : error;
  });
  return typeof output === 'string' ? `${output}\n${note}` : output;
}

export const repoPath = z.string().optional().describe('Default: the root');

/** Text that git can take. The checks are refinements, which add nothing to the schema that a model reads. */
export const text = z
  .string()
  .refine((value) => value.trim() !== '', 'must not be empty.')
  .refine((value) => !value.includes('\0'), 'must not contain a NUL character.');

export const files = z.array(text).min(1).max(MAX_FILES);
export const flag = z.boolean().default(false);

/** A revision or the name of a ref. Commands also put `--end-of-options` before it. */
export const revision = text.refine(
  (value) => !value.startsWith('-'),
  'must not start with "-". Give a branch, tag or commit, not an option.',
);

/** Checks for an argument that only some of a tool's actions need. */
export function requireArgument<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new ToolError(`Invalid arguments: ${name} is required for this action.`, 'invalid');
  return value;
}
