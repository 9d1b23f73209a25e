import { ToolError } from '../../../core/errors.js';
import type { Environment } from '../../../system/launcher/environment.js';
import { describeExit, type Exit } from '../../../system/launcher/process.js';
import { runProcess } from '../../../system/launcher/run-process.js';
import { gitEnvironment, type Setting } from './environment.js';

/** Older versions ignore the variables that switch a repository's programs off. */
const OLDEST_GIT = { major: 2, minor: 31 };
const MAX_STDERR_BYTES = 16 << 10;
const MAX_STDOUT_BYTES = 256 << 20;

/** Git refuses a bare repository that it finds by itself because of its config and hooks, which trust governs here. */
const BARE_REPOSITORIES_ALLOWED: readonly Setting[] = [['safe.barerepository', 'all']];

const NOISE = /^(hint:|(remote: )?([A-Z][\w ]+: +\d+%|Enumerating objects|Total \d|Delta compression))/;

export interface GitOptions {
  cwd: string;
  signal: AbortSignal;
  env?: Environment;
  input?: string | Uint8Array;
  /** How long git may go on after toolpier has ended. */
  finishMs?: number;
  /** Receives the output in place of `stdout`. Returning false stops git, which then counts as a success. */
  onStdout?(chunk: Buffer): boolean;
  onStderr?(chunk: Buffer): void;
}

export interface GitResult {
  ok: boolean;
  exit: Exit;
  stdout: Buffer;
  /** Only the end is kept, since the cause of a failure comes last. */
  stderr: string;
}

/** A git command failed. The message is git's own, followed by advice if there is any. */
export class GitError extends ToolError {
  readonly stderr: string;

  constructor({ stderr, exit }: GitResult, advice?: string) {
    const reason = withoutNoise(stderr) || `git failed (${describeExit(exit)}) and gave no reason.`;
    super(advice ? `${reason}\n${advice}` : reason);
    this.stderr = stderr;
  }
}

/** Returns the output of a command that succeeded, or throws git's error. */
export function outputOf(result: GitResult): string {
  if (!result.ok) throw new GitError(result);
  return result.stdout.toString();
}

/** Removes passwords, progress lines and hints, which suggest commands that a caller cannot run. */
export function withoutNoise(stderr: string): string {
  return withoutPasswords(stderr)
    .split('\n')
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1).trimEnd())
    .filter((line) => !NOISE.test(line))
    .join('\n');
}

/** Hides the password in each URL. In an HTTP URL, a user name without a password may be a token and is hidden too. */
export function withoutPasswords(text: string): string {
  return text.replace(
    /\b(https?:\/\/)([^/\s:@]+:)?[^/\s]*@|(:\/\/[^/\s:@]*:)[^/\s]*@/gi,
    (_, scheme = '', user = '', other = '') => `${scheme}${user}${other}***@`,
  );
}

/** Splits the output of a command that ran with `-z`. */
export function recordsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** Runs git to its end. A failed command is a result and not an exception. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, signal, input, env = gitEnvironment(BARE_REPOSITORIES_ALLOWED) } = options;
  signal.throwIfAborted();
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = Buffer.alloc(0);
  const collect = (chunk: Buffer): boolean => {
    chunks.push(chunk);
    size += chunk.length;
    return size <= MAX_STDOUT_BYTES;
  };
  const consume = options.onStdout ?? collect;
  signal.addEventListener('abort', stop);
  const exit = await runProcess('git', args, {
    cwd,
    env,
    input,
    finishMs: options.finishMs,
    signal: stopper.signal,
    onStdout(chunk) {
      if (!stopper.signal.aborted && !consume(chunk)) stop();
    },
    onStderr(chunk) {
      stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR_BYTES);
      options.onStderr?.(chunk);
    },
  }).finally(() => signal.removeEventListener('abort', stop));
  signal.throwIfAborted();
  if (size > MAX_STDOUT_BYTES) {
    throw new ToolError(`git listed more than ${MAX_STDOUT_BYTES >> 20} MiB. Name fewer files in one call.`);
  }
  const ok = exit.code === 0 || stopper.signal.aborted;
  return { ok, exit, stdout: Buffer.concat(chunks), stderr: stderr.toString().trim() };
}

export async function checkGitVersion(signal: AbortSignal): Promise<void> {
  const needed = `The git tools need git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later`;
  const result = await runGit(['--version'], { cwd: '/', signal }).catch((error: unknown) => {
    if (!(error instanceof ToolError) || signal.aborted) throw error;
    throw new ToolError(`${needed}, and none could be started. Install git and put it on PATH.`, 'unavailable');
  });
  const version = outputOf(result).trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT.major || (major === OLDEST_GIT.major && minor < OLDEST_GIT.minor)) {
    throw new ToolError(`${needed}, but found "${version}". Install a newer one.`, 'unavailable');
  }
}
