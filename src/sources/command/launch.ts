import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import type { Environment } from '../../system/launcher/environment.js';
import { minimalEnvironment } from '../../system/launcher/environment.js';
import { findProgram } from '../../system/launcher/find-program.js';
import { stateFolder } from '../../system/paths/folders.js';
import { routeIfAny } from '../../system/paths/protected-paths.js';
import { isWithin } from '../../system/paths/real-path.js';
import { bubblewrapLine } from '../../system/sandbox/bubblewrap.js';
import { guardProtected } from '../../system/sandbox/guard.js';
import type { Invocation } from './invocation.js';
import type { Program } from './source.js';

/** A command line that is ready to run. */
export interface Launch {
  command: string;
  args: string[];
  cwd: string | undefined;
  env: Environment;
  input: string | undefined;
  /** Call it once the program has ended. Gives what the caller must be told, if anything. */
  finish(): string | undefined;
}

export async function prepareLaunch(
  program: Program,
  { args, input, cwd: chosen }: Invocation,
  context: CallContext,
): Promise<Launch> {
  const { command, sandbox } = program;
  const cwd = chosen ?? program.cwd;
  const plain: Launch = { command, args, cwd, env: environmentOf(program), input, finish: () => undefined };
  if (!sandbox) return plain;
  const problem = whyCannotRun(program);
  if (problem) throw new ToolError(`Nothing was run. ${problem}`, 'unavailable');
  const [wrapper, ...wrapperArgs] = sandbox.wrapper ?? [];
  if (wrapper) return { ...plain, command: wrapper, args: [...wrapperArgs, command, ...args] };

  const roots = program.hasRoots ? await context.roots() : undefined;
  const { folders, hidden } = roots ?? { folders: [], hidden: [stateFolder()] };
  const isInRoots = (path: string): boolean => folders.some((root) => isWithin(path, root.path));
  const guard = roots && guardProtected(roots);
  const searchPath = plain.env.PATH ?? '';
  const [bwrap = '', ...line] = bubblewrapLine({
    program: findProgram(command, searchPath) ?? command,
    searchPath,
    cwd: cwd ?? (isInRoots(process.cwd()) ? process.cwd() : (folders[0]?.path ?? process.cwd())),
    folders,
    secrets: [...hidden, ...(program.configFile ? [routeIfAny(program.configFile).real] : [])],
    guards: guard?.mounts ?? [],
    openings: sandbox,
  });
  return {
    ...plain,
    command: bwrap,
    args: [...line, ...args],
    env: { ...plain.env, TMPDIR: '/tmp' },
    finish() {
      const made = guard?.release() ?? [];
      return made.length > 0
        ? `The program wrote the protected ${made.join(', ')}, which was renamed to end in .refused-ID.`
        : undefined;
    },
  };
}

export function whyCannotRun(program: Program): string | undefined {
  const { command, sandbox } = program;
  const { PATH } = environmentOf(program);
  // A wrapper may run it somewhere else, such as in a container.
  const needed = sandbox?.wrapper?.[0] ?? command;
  if (!findProgram(needed, PATH)) return `The program ${needed} was not found. Install it, or give its full path.`;
  if (!sandbox || sandbox.wrapper || findProgram('bwrap')) return undefined;
  return 'The sandbox needs bubblewrap, and bwrap is not on PATH. Install it, or set "sandbox.wrapper".';
}

function environmentOf({ inheritEnv, env }: Program): Environment {
  return inheritEnv ? { ...process.env, ...env } : minimalEnvironment(env);
}
