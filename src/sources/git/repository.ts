import { join } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import type { Environment } from '../../system/launcher/environment.js';
import { withPathsLocked } from '../../system/path-lock.js';
import { isWithin } from '../../system/paths/real-path.js';
import { isDiskFull } from './change/full-disk.js';
import { hasEntry, readSmallFile } from './open/disk.js';
import type { Location } from './open/locate.js';
import type { RepositoryInfo } from './open/repository-info.js';
import { gitEnvironment, type Setting } from './process/environment.js';
import { GitOutput } from './process/git-output.js';
import { GitError, type GitOptions, type GitResult, runGit } from './process/run-git.js';
import type { ConfigOverrides } from './trust/config-overrides.js';
import { ownHooks, withoutOwnHooks } from './trust/hooks.js';
import { HOW_TO_TRUST, joinLines, listNames } from './wording.js';

/** Git's own messages for these failures do not say that the lack of trust caused them. */
const TRUST_FAILURES = [
  { stderr: /promisor remote|lazy fetching/, cause: 'A partial clone fetches only if it is writable and trusted.' },
  {
    stderr: /bad numeric config value ''|command-line config/,
    cause: 'That config key is set to an empty value, because the repository is not trusted.',
  },
];

/**
 * `workTree`: the commands look at files, and so enter submodules.
 * `history`: the commands read only objects and refs, and also work in a bare repository.
 * `either`: the commands look at files if the repository has a work tree.
 */
export type Scope = 'workTree' | 'history' | 'either';

interface RepositoryParts {
  info: RepositoryInfo;
  overrides: ConfigOverrides;
  folder: string;
  roots: Roots;
  signal: AbortSignal;
  /** The roots inside the work tree, if its top is outside them all. */
  packages: readonly string[] | undefined;
  /** Whether a partial clone may fetch the objects that it lacks. */
  mayFetch: boolean;
  openOther(folder: string, access: 'read' | 'write', scope: Scope): Promise<Repository>;
}

export type Operation = 'merge' | 'rebase' | 'cherry-pick' | 'revert';

const OPERATION_FILES: [file: string, Operation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  // Git keeps this one in a file whatever stores its refs, since it may list several commits.
  ['MERGE_HEAD', 'merge'],
];

const OPERATION_REFS: [ref: string, Operation][] = [
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
];

// A cancelled call has five seconds to end, and needs some of them to undo what git had done.
const FINISH_GRACE_MS = 2000;
const AFTERMATH_TIMEOUT_MS = 120_000;

export interface CommandOptions extends Pick<GitOptions, 'input' | 'finishMs' | 'onStdout' | 'onStderr'> {
  /** The default is the repository's top folder. */
  cwd?: string;
  env?: Environment;
  settings?: readonly Setting[];
}

/** A repository for the length of one call. Every command runs in the checked folders, with the overrides. */
export class Repository {
  /** The top of the work tree, or a bare repository's folder. */
  readonly top: string;
  /** The folder that the call named. The caller's relative paths start here. */
  readonly folder: string;
  readonly bare: boolean;
  readonly roots: Roots;
  readonly overrides: ConfigOverrides;
  /** Opens another repository under the same rules, but outside the queue of writes. */
  readonly openOther: RepositoryParts['openOther'];
  readonly location: Location;
  /** The roots inside the work tree, if its top is outside them all. Only they may be shown or changed. */
  readonly packages: readonly string[] | undefined;
  readonly #parts: RepositoryParts;
  #signal: AbortSignal;

  constructor(parts: RepositoryParts) {
    const { info, folder } = parts;
    this.#parts = parts;
    this.top = info.workTree ?? info.location.top;
    this.folder = isWithin(folder, this.top) && !isWithin(folder, info.location.gitDir) ? folder : this.top;
    this.bare = info.workTree === undefined;
    this.roots = parts.roots;
    this.overrides = parts.overrides;
    this.openOther = parts.openOther;
    this.location = info.location;
    this.packages = parts.packages;
    this.#signal = parts.signal;
  }

  /**
   * Runs the command that makes a change. If the call is cancelled, git gets a moment to finish before it is stopped,
   * which counts as a failure. Later commands ignore the cancellation, so that they can undo or report the change.
   */
  async write(args: readonly string[], options?: CommandOptions): Promise<GitResult> {
    this.#signal.throwIfAborted();
    const { signal } = this.#parts;
    const stopper = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const stopSoon = (): void => {
      timer = setTimeout(() => stopper.abort(signal.reason), FINISH_GRACE_MS);
    };
    if (signal.aborted) stopSoon();
    else signal.addEventListener('abort', stopSoon);
    this.#signal = stopper.signal;
    try {
      return await this.attempt(args, { ...options, finishMs: FINISH_GRACE_MS });
    } catch (error) {
      if (!stopper.signal.aborted) throw error;
      return { ok: false, exit: { code: null, signal: 'SIGTERM' }, stdout: Buffer.alloc(0), stderr: messageOf(error) };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', stopSoon);
      this.#signal = AbortSignal.timeout(AFTERMATH_TIMEOUT_MS);
    }
  }

  /** Runs `task` while no file tool, of any toolpier, changes the work tree. */
  withWorkTreeLocked<Result>(task: () => Promise<Result>): Promise<Result> {
    return withPathsLocked([this.top], this.#signal, task);
  }

  /** Works like `git`, for a change that git itself makes whole or not at all, such as that of one ref. */
  async writeOrThrow(args: readonly string[], options?: CommandOptions): Promise<string> {
    const result = await this.write(args, options);
    if (result.ok) return String(result.stdout).trim();
    // With reftable, git can run out of room while it tidies up after the change.
    const isUncertain = result.exit.signal !== null || isDiskFull(this.location.commonDir);
    throw this.failure(
      result,
      isUncertain ? 'It may have been done all the same, so look before trying again.' : undefined,
    );
  }

  /** Runs a command and returns its output without the last line end, or throws git's error. */
  async git(args: readonly string[], options?: CommandOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  async bytes(args: readonly string[], options?: CommandOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (!result.ok) throw this.failure(result);
    return result.stdout;
  }

  /** Works like `git`, but returns undefined if the command fails. */
  async tryGit(args: readonly string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    return result.ok ? result.stdout.toString().trim() : undefined;
  }

  /** Works like `git`, for output of any length that goes to the caller. */
  async capture(args: readonly string[], options?: CommandOptions): Promise<GitOutput> {
    const output = new GitOutput();
    try {
      await this.git(args, { ...options, onStdout: (chunk) => output.write(chunk) });
      return output;
    } catch (error) {
      output.dispose();
      throw error;
    }
  }

  /** Runs a command, and leaves it to the tool to say what a failure means. */
  attempt(args: readonly string[], { env, settings = [], ...options }: CommandOptions = {}): Promise<GitResult> {
    const { info, overrides, mayFetch } = this.#parts;
    return runGit(['--no-pager', ...info.folderOptions, ...args], {
      cwd: this.top,
      ...options,
      signal: this.#signal,
      env: {
        ...gitEnvironment([...overrides.settings, ...settings]),
        ...(mayFetch ? { GIT_ALLOW_PROTOCOL: 'https:ssh' } : { GIT_NO_LAZY_FETCH: '1' }),
        ...env,
      },
    });
  }

  failure(result: GitResult, advice?: string): ToolError {
    const known = this.#parts.mayFetch ? undefined : TRUST_FAILURES.find(({ stderr }) => stderr.test(result.stderr));
    return new GitError(result, joinLines(advice, known && `${known.cause} ${HOW_TO_TRUST}`));
  }

  /** Every command that prints a patch needs these options, so that `git apply` accepts the patch. */
  get patchOptions(): string[] {
    const textconv = this.overrides.trusted ? [] : ['--no-textconv'];
    return ['--no-ext-diff', ...textconv, '--src-prefix=a/', '--dst-prefix=b/'];
  }

  /** Returns undefined when HEAD is detached. */
  async currentBranch(): Promise<string | undefined> {
    return (await this.git(['branch', '--show-current'])) || undefined;
  }

  /** Returns the full id of the commit that a revision names, if it names one. */
  async commitOf(revision: string): Promise<string | undefined> {
    const verify = (name: string) => this.tryGit(['rev-parse', '--quiet', '--verify', '--end-of-options', name]);
    // Two steps are needed, since a suffix would become part of the text in `:/text`.
    const object = await verify(revision);
    return object && verify(`${object}^{commit}`);
  }

  async requireCommit(revision: string): Promise<string> {
    const commit = await this.commitOf(revision);
    if (commit !== undefined) return commit;
    if (revision === 'HEAD') throw new ToolError('There are no commits yet. Make the first one with git_commit.');
    throw new ToolError(`'${revision}' is not a branch, tag or commit. Find one with git_branch or git_log.`);
  }

  shortId(revision = 'HEAD'): Promise<string> {
    return this.git(['rev-parse', '--short', revision]);
  }

  /** Returns the operation that is in progress, if there is one. */
  async operation(): Promise<Operation | undefined> {
    const { gitDir } = this.location;
    const marked = OPERATION_FILES.find(([file]) => hasEntry(join(gitDir, file)))?.[1];
    if (marked) return marked;
    for (const [ref, operation] of OPERATION_REFS) if (await this.hasRef(ref)) return operation;
    const todo = readSmallFile(join(gitDir, 'sequencer', 'todo'));
    if (!todo) return undefined;
    return todo.startsWith('revert') ? 'revert' : 'cherry-pick';
  }

  /** Tests for a ref with exactly this name, which a branch or tag of the same name does not satisfy. */
  async hasRef(name: string): Promise<boolean> {
    const verify = ['rev-parse', '--quiet', '--verify', '--symbolic-full-name', name];
    return (await this.tryGit(['-c', 'core.warnAmbiguousRefs=false', ...verify])) === name;
  }

  /** Returns a note for hooks that run after an operation. Skipping those is no reason to refuse it. */
  skippedHooksNote(...events: string[]): string | undefined {
    const hooks = this.#untrustedHooks(events);
    return hooks.length > 0
      ? `This repository is not trusted, so its hooks did not run: ${listNames(hooks)}.`
      : undefined;
  }

  /** Returns the settings for a command whose hooks are checks. Such hooks are skipped only on request. */
  hookSettings(events: readonly string[], skip: boolean): Setting[] {
    if (skip) return withoutOwnHooks(this.#parts.info);
    const hooks = this.#untrustedHooks(events);
    if (hooks.length === 0) return [];
    throw new ToolError(
      `Nothing was done: ${this.top} has hooks (${listNames(hooks)}), and is not trusted to run programs. ${HOW_TO_TRUST} To go on without the hooks, pass skip_hooks: true.`,
      'denied',
    );
  }

  #untrustedHooks(events: readonly string[]): string[] {
    return this.overrides.trusted ? [] : ownHooks(this.#parts.info, events);
  }
}
