// Asking for help runs the program, so it runs as seldom as possible, in an empty folder and in the sandbox.

import { basename } from 'node:path';
import { STRICT_SANDBOX } from '../config/settings.js';
import { terminalVariables } from '../config/terminal-variables.js';
import { Deadline } from '../core/deadline.js';
import { minimalEnvironment } from '../system/launcher/environment.js';
import { findProgram } from '../system/launcher/find-program.js';
import { runProcess } from '../system/launcher/run-process.js';
import { stateFolder } from '../system/paths/folders.js';
import { bubblewrapLine } from '../system/sandbox/bubblewrap.js';
import { type Help, MAX_HELP_CHARS, parseHelp } from './parse/help.js';
import { isSpecialForm } from './parse/usage.js';
import { toolchainFolders } from './toolchain.js';

const ASK_TIMEOUT_MS = 10_000;
const NO_MANUAL = /no manual entry|man viewer|failed to exec 'man'|has been minimized|man:? .*not found/i;
const UNKNOWN_COMMAND =
  /^.{0,40}(unknown|unrecognized|invalid|no such) (sub)?(command|choice)|is not an? \S+ command/im;
/** A manual is used beside the short help only when that has this small a share of its options. */
const SHORT_HELP_SHARE = 0.25;

const PLAIN_OUTPUT = { LANGUAGE: 'en', LC_ALL: 'C.UTF-8', TERM: 'dumb', NO_COLOR: '1' };
const WIDE_AND_UNPAGED = { PAGER: 'cat', MANPAGER: 'cat', COLUMNS: '200', MANWIDTH: '200' };
const OFFERS_SHORT_FLAG = /\b(try|use|run|see|type)\b[^\n]{0,60}[ '"`]-h\b[^\n]{0,20}\b(help|usage|information)/i;

export interface HelpPage {
  text: string;
  help: Help;
}

export class HelpReader {
  readonly #texts = new Map<string, Promise<string>>();
  /** The command line before the arguments: the program, inside the sandbox if there is one. */
  #command: string[];
  readonly #variables: Record<string, string>;

  constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    this.#command = [program];
    this.#variables = terminalVariables(program);
  }

  /** Uses the sandbox if it works here, and returns whether it does. */
  async trySandbox(): Promise<boolean> {
    const { program, folder } = this;
    const toolchain = toolchainFolders(this.#variables);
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
    this.#command = lineFor(program);
    return true;
  }

  /** Returns the fullest help of a command, or undefined if it gave none. */
  async helpOf(words: readonly string[]): Promise<HelpPage | undefined> {
    const path = words.slice(1);
    const ask = async (args: string[]): Promise<HelpPage> => {
      const text = await this.textOf(args);
      return { text, help: parseHelp(text, words) };
    };
    const first = await ask([...path, '--help']);
    if (path.length > 0 && UNKNOWN_COMMAND.test(first.text.slice(0, 500))) return undefined;
    const others = await Promise.all((await this.#otherHelpArguments(words, first)).map(ask));
    const [best] = [first, ...others]
      .filter(({ help }) => !help.isManual && sizeOf(help) > 0)
      .sort((a, b) => sizeOf(b.help) - sizeOf(a.help));
    if (!first.help.isManual) return best;
    if (!best) return first;
    const isSparse =
      best.help.rows.length < SHORT_HELP_SHARE * first.help.rows.length && best.help.subcommands.length === 0;
    const { forms } = best.help.forms.every(isSpecialForm) ? first.help : best.help;
    const rows = isSparse ? [...best.help.rows, ...first.help.rows] : best.help.rows;
    return { ...best, help: { ...best.help, forms, rows, summary: first.help.summary } };
  }

  textOf(args: readonly string[]): Promise<string> {
    const key = args.join(' ');
    const text = this.#texts.get(key) ?? this.#run([...this.#command, ...args]);
    this.#texts.set(key, text);
    return text;
  }

  /** Returns only arguments that the program itself has offered, since `shutdown -h` is not a request for help. */
  async #otherHelpArguments(words: readonly string[], { text, help }: HelpPage): Promise<string[][]> {
    const [program = '', ...path] = words;
    const candidates: string[][] = [];
    if (/--help[ =](all\b|<[\w|]*\ball>)/.test(text))
      candidates.push([...path, ...(text.includes('--help=all') ? ['--help=all'] : ['--help', 'all'])]);
    const fuller = /--(help-all|long-help|full-help|longhelp)\b/.exec(text)?.[0];
    if (fuller) candidates.push([...path, fuller]);
    if (help.rows.length > 0 && !help.isManual) return candidates;
    const quoted = (...args: string[]): boolean =>
      text.replace(/["'`‘’.]/g, ' ').includes(` ${[basename(program), ...args].join(' ')} `);
    if (help.subcommands.length === 0 && quoted('help', ...path)) candidates.push(['help', ...path]);
    const isGitStyle =
      path.length > 0 &&
      (help.isManual || NO_MANUAL.test(text)) &&
      /-h(, | \| )--help/.test(await this.textOf(['--help']));
    if (OFFERS_SHORT_FLAG.test(text) || isGitStyle) candidates.push([...path, '-h']);
    return candidates;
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
      env: minimalEnvironment({ ...this.#variables, ...PLAIN_OUTPUT, ...WIDE_AND_UNPAGED }),
      signal: AbortSignal.any([this.signal, stopper.signal]),
      onStdout: collectInto(stdout),
      onStderr: collectInto(stderr),
    }).finally(() => deadline.cancel());
    this.signal.throwIfAborted();
    const texts = [stdout, stderr].map((chunks) => Buffer.concat(chunks).toString());
    return texts.filter(Boolean).join('\n\n');
  }
}

const sizeOf = ({ rows, bracketed, forms, subcommands }: Help): number =>
  rows.length + bracketed.length + subcommands.length + Math.min(forms.length, 1);
