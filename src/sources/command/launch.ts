import type { CommandSettings } from '../../config/settings.js';
import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { type Environment, minimalEnvironment, programEnvironment } from '../../system/launcher/environment.js';
import { findProgram } from '../../system/launcher/find-program.js';
import { authorityPaths, networkVariables } from '../../system/launcher/network-variables.js';
import { stateFolder } from '../../system/paths/folders.js';
import { routeIfAny } from '../../system/paths/protected-paths.js';
import { isWithin } from '../../system/paths/real-path.js';
import { bubblewrapLine } from '../../system/sandbox/bubblewrap.js';
import { guardProtected } from '../../system/sandbox/guard.js';
import { BWRAP_MISSING, whySandboxFails } from '../../system/sandbox/trial.js';
import type { Invocation } from './invocation.js';
import type { ProgramLimits } from './limiter.js';

/** A program's entry in the config, with the settings that all of the config's commands have in common. */
export interface Program extends CommandSettings, ProgramLimits {
  hasRoots: boolean;
  configFile: string | undefined;
  secretFiles: readonly string[];
  hasSandboxWorked?: boolean;
}

/** A command line that is ready to run. */
export interface Launch {
  command: string;
  args: string[];
  cwd: string | undefined;
  env: Environment;
  input: string | undefined;
  /** Cleans up after the program has ended, and returns a warning for the caller if there is one. */
  finish(): string | undefined;
}

export async function prepareLaunch(
  program: Program,
  { args, input, cwd: chosenFolder }: Invocation,
  context: CallContext,
): Promise<Launch> {
  const { command, sandbox } = program;
  const workingFolder = context.caller.workspace.folder;
  const cwd = chosenFolder ?? program.cwd;
  const env = environmentOf(program);
  const plain: Launch = { command, args, cwd: cwd ?? workingFolder, env, input, finish: () => undefined };
  if (!sandbox) return plain;
  const problem = whyCannotRun(program);
  if (problem) throw new ToolError(`Nothing was run. ${problem}`, 'unavailable');
  const [wrapper, ...wrapperArgs] = sandbox.wrapper ?? [];
  if (wrapper) return { ...plain, command: wrapper, args: [...wrapperArgs, command, ...args] };

  const roots = program.hasRoots ? await context.roots() : undefined;
  const { folders, hidden } = roots ?? { folders: [], hidden: [stateFolder()] };
  const isInRoots = folders.some((root) => isWithin(workingFolder, root.path));
  const defaultFolder = isInRoots ? workingFolder : (folders[0]?.path ?? workingFolder);
  const guard = roots && guardProtected(roots);
  const searchPath = env.PATH ?? '';
  const secretFiles = [...program.secretFiles, ...(program.configFile ? [program.configFile] : [])];
  const confinement = {
    program: findProgram(command, searchPath) ?? command,
    searchPath,
    authorities: sandbox.network ? authorityPaths(env) : [],
    cwd: cwd ?? defaultFolder,
    folders,
    secrets: [...hidden, ...secretFiles.map((file) => routeIfAny(file).real)],
    guards: guard?.mounts ?? [],
    grants: sandbox,
  };
  const finish = (): string | undefined => {
    const written = guard?.release() ?? [];
    if (written.length === 0) return undefined;
    return `The program wrote the protected ${written.join(', ')}, which was renamed to end in .refused-ID.`;
  };
  try {
    const [bwrap = '', ...line] = bubblewrapLine(confinement);
    return { ...plain, command: bwrap, args: [...line, ...args], env: { ...env, TMPDIR: '/tmp' }, finish };
  } catch (error) {
    finish();
    throw error;
  }
}

export function whyCannotRun(program: Program): string | undefined {
  const { command, sandbox } = program;
  const { PATH } = environmentOf(program);
  // A wrapper may run the program somewhere else, such as in a container.
  const needed = sandbox?.wrapper?.[0] ?? command;
  if (!findProgram(needed, PATH)) return `The program ${needed} was not found. Install it, or give its full path.`;
  if (!sandbox || sandbox.wrapper || findProgram('bwrap')) return undefined;
  return BWRAP_MISSING;
}

/** Like `whyCannotRun`, but also tries the sandbox, until it has worked once. */
export async function diagnose(program: Program): Promise<string | undefined> {
  const { sandbox } = program;
  const problem = whyCannotRun(program);
  if (problem || !sandbox || sandbox.wrapper || program.hasSandboxWorked) return problem;
  const failure = await whySandboxFails(sandbox);
  program.hasSandboxWorked = failure === undefined;
  return failure;
}

function environmentOf({ inheritEnv, inheritedEnv, env, sandbox }: Program): Environment {
  if (inheritEnv) return { ...process.env, ...inheritedEnv, ...env };
  const own = { ...inheritedEnv, ...env };
  if (!sandbox) return programEnvironment(own);
  // The display is a way out of a sandbox, and a proxy's password is of no use without a network.
  return minimalEnvironment(sandbox.network || sandbox.wrapper ? { ...networkVariables(own), ...own } : own);
}
