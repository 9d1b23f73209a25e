import { ToolError } from '../../../core/errors.js';
import type { Environment } from '../../../system/launcher/environment.js';
import { describeExit, type Exit } from '../../../system/launcher/process.js';
import { runProcess } from '../../../system/launcher/run-process.js';
import { gitEnvironment } from './environment.js';

/** Older versions ignore the variables that switch a repository's programs off. */
const OLDEST_GIT = { major: 2, minor: 31 };
const MAX_STDERR_BYTES = 16 << 10;
const MAX_STDOUT_BYTES = 256 << 20;

const CHATTER = /^(hint:|(remote: )?([A-Z][\w ]+: +\d+%|Enumerating objects|Total \d|Delta compression))/;

export interface GitOptions {
  cwd: string;
  signal: AbortSignal;
  env?: Environment;
  input?: string | Uint8Array;
  /** Takes the output in place of `stdout`. Giving false ends git, which then counts as a success. */
  onStdout?(chunk: Buffer): boolean;
  onStderr?(chunk: Buffer): void;
}

export interface GitResult {
  ok: boolean;
  exit: Exit;
  stdout: Buffer;
  /** The end of it, where the cause of a failure is. */
  stderr: string;
}

let versionChecked = false;

/** Runs git to its end. Throws only if git cannot be run or `signal` aborts. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  if (!versionChecked) await checkVersion(options.signal);
  return spawnGit(args, options);
}

/** The output of a run that succeeded; for any other, throws what git said. */
export function outputOf(result: GitResult): string {
  if (!result.ok) throw failureOf(result);
  return result.stdout.toString();
}

export function failureOf({ stderr, exit }: GitResult, advice?: string): ToolError {
  const said = withoutChatter(stderr) || `git failed (${describeExit(exit)}) and gave no reason.`;
  return new ToolError(advice ? `${said}\n${advice}` : said);
}

/** What git said, without passwords, progress, or hints at commands that a caller cannot run. */
export function withoutChatter(said: string): string {
  return withoutPasswords(said)
    .split('\n')
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1).trimEnd())
    .filter((line) => !CHATTER.test(line))
    .join('\n');
}

/** On HTTP a user's name alone may be a token. */
export function withoutPasswords(text: string): string {
  return text.replace(
    /\b(https?:\/\/)([^/\s:@]+:)?[^/\s]*@|(:\/\/[^/\s:@]*:)[^/\s]*@/gi,
    (_, scheme = '', user = '', other = '') => `${scheme}${user}${other}***@`,
  );
}

/** The records of output that `-z` asked for. */
export function recordsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

async function spawnGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, signal, input, env = gitEnvironment(), onStdout } = options;
  signal.throwIfAborted();
  const enough = new AbortController();
  const stop = (): void => enough.abort();
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = Buffer.alloc(0);
  const collect = (chunk: Buffer): boolean => {
    chunks.push(chunk);
    size += chunk.length;
    return size <= MAX_STDOUT_BYTES;
  };
  signal.addEventListener('abort', stop);
  const exit = await runProcess('git', args, {
    cwd,
    env,
    input,
    signal: enough.signal,
    onStdout: (chunk) => enough.signal.aborted || (onStdout ?? collect)(chunk) || stop(),
    onStderr(chunk) {
      stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR_BYTES);
      options.onStderr?.(chunk);
    },
  }).finally(() => signal.removeEventListener('abort', stop));
  signal.throwIfAborted();
  if (size > MAX_STDOUT_BYTES) {
    throw new ToolError(`git listed more than ${MAX_STDOUT_BYTES >> 20} MiB. Name fewer files in one call.`);
  }
  const ok = exit.code === 0 || enough.signal.aborted;
  return { ok, exit, stdout: Buffer.concat(chunks), stderr: stderr.toString().trim() };
}

async function checkVersion(signal: AbortSignal): Promise<void> {
  const needed = `The git tools need git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later`;
  const result = await spawnGit(['--version'], { cwd: '/', signal }).catch((error: unknown) => {
    if (!(error instanceof ToolError) || signal.aborted) throw error;
    throw new ToolError(`${needed}, and none could be started. Install git and put it on PATH.`, 'unavailable');
  });
  const version = outputOf(result).trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT.major || (major === OLDEST_GIT.major && minor < OLDEST_GIT.minor)) {
    throw new ToolError(`${needed}, but found "${version}". Install a newer one.`, 'unavailable');
  }
  versionChecked = true;
}
