import { join } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import type { Environment } from '../../system/launcher/environment.js';
import { isWithin } from '../../system/paths/real-path.js';
import { hasEntry, smallFile } from './open/disk.js';
import type { Scope } from './open/repositories.js';
import type { Survey } from './open/survey.js';
import { gitEnvironment, type Setting } from './process/environment.js';
import { Printout } from './process/printout.js';
import { failureOf, type GitOptions, type GitResult, runGit } from './process/run-git.js';
import { ownHooks, withoutOwnHooks } from './trust/hooks.js';
import type { Restraints } from './trust/restraints.js';
import { HOW_TO_TRUST, lines, someOf } from './wording.js';

/** Git's own words for these do not name the cause. */
const RESTRAINT_FAILURES = [
  [/promisor remote|lazy fetching/, 'A partial clone fetches what it lacks only if it is writable and trusted.'],
  [/bad numeric config value ''|command-line config/, 'That key is emptied, since the repository is not trusted.'],
] as const;

interface Opened {
  survey: Survey;
  restraints: Restraints;
  folder: string;
  roots: Roots;
  signal: AbortSignal;
  /** Whether a partial clone may fetch the objects that it lacks. */
  mayFetch: boolean;
  openOther(folder: string, access: 'read' | 'write', scope: Scope): Promise<Repository>;
}

export type Operation = 'merge' | 'rebase' | 'cherry-pick' | 'revert';

const OPERATION_MARKS: [file: string, Operation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
];

export interface CommandOptions extends Pick<GitOptions, 'input' | 'onStdout' | 'onStderr'> {
  /** By default the top. */
  cwd?: string;
  env?: Environment;
  settings?: readonly Setting[];
}

/** A repository for the length of one call. Every command runs in its checked folders, under its restraints. */
export class Repository {
  /** The top of the work tree, or a bare repository's folder. */
  readonly top: string;
  /** The folder that the call named. The caller's relative paths start here. */
  readonly folder: string;
  readonly bare: boolean;
  readonly roots: Roots;
  readonly skippedFilters: ReadonlySet<string>;
  readonly skippedMergeDrivers: ReadonlySet<string>;
  /** Opens another repository under the same rules, but outside the queue of writes. */
  readonly openOther: Opened['openOther'];
  readonly #opened: Opened;

  constructor(opened: Opened) {
    const { survey, folder } = opened;
    this.#opened = opened;
    this.top = survey.workTree ?? survey.location.top;
    this.folder = isWithin(folder, this.top) && !isWithin(folder, survey.location.gitDir) ? folder : this.top;
    this.bare = survey.workTree === undefined;
    this.roots = opened.roots;
    this.skippedFilters = opened.restraints.skippedFilters;
    this.skippedMergeDrivers = opened.restraints.skippedMergeDrivers;
    this.openOther = opened.openOther;
  }

  /** Runs a command and gives its output without the last line end, or throws what git said. */
  async git(args: readonly string[], options?: CommandOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  async bytes(args: readonly string[], options?: CommandOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (!result.ok) throw this.failure(result);
    return result.stdout;
  }

  /** Like `git`, for a question to which failure is an answer. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    return result.ok ? result.stdout.toString().trim() : undefined;
  }

  /** Like `git`, for output that goes to the caller. */
  async print(args: readonly string[], options?: CommandOptions): Promise<Printout> {
    const printout = new Printout();
    try {
      await this.git(args, { ...options, onStdout: (chunk) => printout.write(chunk) });
      return printout;
    } catch (error) {
      printout.dispose();
      throw error;
    }
  }

  /** Runs a command, and leaves it to the tool to say what a failure means. */
  attempt(args: readonly string[], { env, settings = [], ...options }: CommandOptions = {}): Promise<GitResult> {
    const { survey, restraints, signal, mayFetch } = this.#opened;
    return runGit(['--no-pager', ...survey.folderOptions, ...args], {
      cwd: this.top,
      ...options,
      signal,
      env: {
        ...gitEnvironment([...restraints.settings, ...settings]),
        ...(mayFetch ? { GIT_ALLOW_PROTOCOL: 'https:ssh' } : { GIT_NO_LAZY_FETCH: '1' }),
        ...env,
      },
    });
  }

  failure(result: GitResult, advice?: string): ToolError {
    const restrained = !this.#opened.mayFetch && RESTRAINT_FAILURES.find(([sign]) => sign.test(result.stderr));
    return failureOf(result, lines(advice, restrained && `${restrained[1]} ${HOW_TO_TRUST}`));
  }

  /** For every command that prints a patch, so that it is one which `git apply` takes. */
  get patchOptions(): string[] {
    const textconv = this.#opened.restraints.trusted ? [] : ['--no-textconv'];
    return ['--no-ext-diff', ...textconv, '--src-prefix=a/', '--dst-prefix=b/'];
  }

  /** Undefined when HEAD is detached. */
  async currentBranch(): Promise<string | undefined> {
    return (await this.git(['branch', '--show-current'])) || undefined;
  }

  /** The full id of the commit that a revision names, if it names one. */
  async commitOf(revision: string): Promise<string | undefined> {
    const verify = (name: string) => this.ask(['rev-parse', '--quiet', '--verify', '--end-of-options', name]);
    // In two steps, since a suffix would become part of the text in `:/text`.
    const object = await verify(revision);
    return object && verify(`${object}^{commit}`);
  }

  async requireCommit(revision: string): Promise<string> {
    const commit = await this.commitOf(revision);
    if (commit !== undefined) return commit;
    if (revision === 'HEAD') throw new ToolError('There are no commits yet. Make the first one with git_commit.');
    throw new ToolError(`'${revision}' is not a branch, tag or commit. See git_branch or git_log for what there is.`);
  }

  shortId(revision = 'HEAD'): Promise<string> {
    return this.git(['rev-parse', '--short', revision]);
  }

  /** What has been begun, and neither finished nor given up. */
  get operation(): Operation | undefined {
    const { gitDir } = this.#opened.survey.location;
    const marked = OPERATION_MARKS.find(([file]) => hasEntry(join(gitDir, file)))?.[1];
    const todo = marked ? undefined : smallFile(join(gitDir, 'sequencer', 'todo'));
    return todo ? (todo.startsWith('revert') ? 'revert' : 'cherry-pick') : marked;
  }

  get restraints(): Restraints {
    return this.#opened.restraints;
  }

  /** For hooks that only follow an operation, and so do not stop it. */
  skippedHooksNote(...events: string[]): string | undefined {
    const hooks = this.untrustedHooks(events);
    return hooks.length > 0 ? `This repository is not trusted, so its hooks did not run: ${someOf(hooks)}.` : undefined;
  }

  /** The repository's hooks for these events that will not run, since it is not trusted. */
  untrustedHooks(events: readonly string[]): string[] {
    return this.#opened.restraints.trusted ? [] : ownHooks(this.#opened.survey, events);
  }

  /** The settings for a command whose hooks are checks: passing them by is never silent. */
  hookSettings(events: readonly string[], skip: boolean): Setting[] {
    if (skip) return withoutOwnHooks(this.#opened.survey);
    const hooks = this.untrustedHooks(events);
    if (hooks.length === 0) return [];
    throw new ToolError(
      `Nothing was done: ${this.top} has hooks (${someOf(hooks)}), and is not trusted to run programs. ${HOW_TO_TRUST} To go on without the hooks, pass skip_hooks: true.`,
      'denied',
    );
  }
}
