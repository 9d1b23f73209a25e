// Asking for help runs the program, so it runs as seldom as possible, in an empty folder and in the sandbox.

import { realpath } from 'node:fs/promises';
import { devNull } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { STRICT_SANDBOX } from '../config/settings.js';
import { terminalVariables } from '../config/terminal-variables.js';
import { Deadline } from '../core/deadline.js';
import { minimalEnvironment } from '../system/launcher/environment.js';
import { findProgram } from '../system/launcher/find-program.js';
import { runProcess } from '../system/launcher/run-process.js';
import { stateFolder } from '../system/paths/folders.js';
import { bubblewrapLine } from '../system/sandbox/bubblewrap.js';
import { MAX_HELP_CHARS } from './parse/help.js';
import { toolchainFolders } from './toolchain.js';

const ASK_TIMEOUT_MS = 10_000;

const PLAIN_OUTPUT = { LANGUAGE: 'en', LC_ALL: 'C.UTF-8', TERM: 'dumb', NO_COLOR: '1' };
const WIDE_AND_UNPAGED = { PAGER: 'cat', MANPAGER: 'cat', COLUMNS: '200', MANWIDTH: '200', MANOPT: '--nh --nj' };
/** A user's settings can make git and npm show their manuals in a browser. */
const MANUALS_AS_TEXT = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', npm_config_viewer: 'man' };

export class HelpReader {
  readonly #texts = new Map<string, Promise<string>>();
  /** Returns the command line that runs a program, inside the sandbox if there is one. */
  #lineFor = (path: string): string[] => [path];
  readonly #variables: Record<string, string>;

  constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    this.#variables = terminalVariables(program);
  }

  /** Uses the sandbox if it works here, and returns whether it does. */
  async trySandbox(): Promise<boolean> {
    const { folder } = this;
    // A program in a folder of its own name, such as go/bin/go, needs the rest of that folder.
    const prefix = await this.#prefix();
    const ownFolder = basename(prefix) === basename(this.program) && { PROGRAM_HOME: prefix };
    const toolchain = toolchainFolders({ ...this.#variables, ...ownFolder });
    const confinement = {
      searchPath: process.env.PATH ?? '',
      cwd: folder,
      secrets: [stateFolder(), ...toolchain.secrets],
      guards: [],
      grants: { ...STRICT_SANDBOX, read: toolchain.read },
    };
    const lineFor = (path: string): string[] =>
      bubblewrapLine({ ...confinement, program: path, folders: [{ path: folder, readOnly: false }] });
    if (!findProgram('bwrap') || (await this.#run([...lineFor(findProgram('true') ?? 'true')])) !== '') return false;
    this.#lineFor = lineFor;
    return true;
  }

  textOf(args: readonly string[]): Promise<string> {
    const key = args.join(' ');
    const text = this.#texts.get(key) ?? this.#run([...this.#lineFor(this.program), ...args]);
    this.#texts.set(key, text);
    return text;
  }

  /** Returns a manual page that was installed with the program, since another of that name may be another program's. */
  async manualOf(name: string): Promise<string> {
    const man = findProgram('man');
    if (!man) return '';
    const prefix = await this.#prefix();
    const folders = [join(prefix, 'share', 'man'), join(prefix, 'man')].join(delimiter);
    return this.#run([...this.#lineFor(man), '-M', folders, '--', name]);
  }

  async #prefix(): Promise<string> {
    return dirname(dirname(await realpath(this.program)));
  }

  async #run([command = '', ...args]: string[]): Promise<string> {
    const stopper = new AbortController();
    const deadline = new Deadline(ASK_TIMEOUT_MS, () => stopper.abort());
    const collectInto = (chunks: Buffer[]) => {
      let size = 0;
      return (chunk: Buffer): void => {
        size += chunk.length;
        if (size <= MAX_HELP_CHARS) chunks.push(chunk);
        else stopper.abort();
      };
    };
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    await runProcess(command, args, {
      cwd: this.folder,
      env: minimalEnvironment({ ...this.#variables, ...PLAIN_OUTPUT, ...WIDE_AND_UNPAGED, ...MANUALS_AS_TEXT }),
      signal: AbortSignal.any([this.signal, stopper.signal]),
      onStdout: collectInto(stdout),
      onStderr: collectInto(stderr),
    }).finally(() => deadline.cancel());
    this.signal.throwIfAborted();
    const texts = [stdout, stderr].map((chunks) => Buffer.concat(chunks).toString());
    return texts.filter(Boolean).join('\n\n');
  }
}
