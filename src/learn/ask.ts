// Asking for help runs the program, so it is asked in as few ways as will do, where it can do least harm.

import { basename } from 'node:path';
import { STRICT_SANDBOX } from '../config/settings.js';
import { minimalEnvironment } from '../system/launcher/environment.js';
import { findProgram } from '../system/launcher/find-program.js';
import { runProcess } from '../system/launcher/run-process.js';
import { stateFolder } from '../system/paths/folders.js';
import { bubblewrapLine } from '../system/sandbox/bubblewrap.js';
import type { Help } from './parse/help.js';
import { MAX_HELP_CHARS, parseHelp } from './parse/help.js';
import { isSpecialForm } from './parse/usage.js';

const ASK_TIMEOUT_MS = 10_000;
const NO_MANUAL = /no manual entry|man viewer|failed to exec 'man'|has been minimized|man:? .*not found/i;
const UNKNOWN_COMMAND =
  /^.{0,40}(unknown|unrecognized|invalid|no such) (sub)?(command|choice)|is not an? \S+ command/im;
/** A manual is used beside the short help only when that has this small a share of its options. */
const SHORT_HELP_SHARE = 0.25;

export interface Answer {
  text: string;
  help: Help;
}

export class Asker {
  readonly #texts = new Map<string, Promise<string>>();
  /** What goes before the arguments. */
  #line: string[];

  constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    this.#line = [program];
  }

  /** Says whether there is a sandbox that works here. */
  async trySandbox(): Promise<boolean> {
    const { program, folder } = this;
    const confinement = {
      searchPath: process.env.PATH ?? '',
      cwd: folder,
      secrets: [stateFolder()],
      guards: [],
      openings: STRICT_SANDBOX,
    };
    const lineFor = (path: string): string[] =>
      bubblewrapLine({ ...confinement, program: path, folders: [{ path: folder, readOnly: false }] });
    if (!findProgram('bwrap') || (await this.#run([...lineFor(findProgram('true') ?? 'true')])) !== '') return false;
    this.#line = lineFor(program);
    return true;
  }

  /** The fullest help of a command, or undefined if it gave none. */
  async helpOf(words: readonly string[]): Promise<Answer | undefined> {
    const path = words.slice(1);
    const ask = async (args: string[]): Promise<Answer> => {
      const text = await this.textOf(args);
      return { text, help: parseHelp(text, words) };
    };
    const first = await ask([...path, '--help']);
    if (path.length > 0 && UNKNOWN_COMMAND.test(first.text.slice(0, 500))) return undefined;
    const others = await Promise.all((await this.#otherWays(words, first)).map(ask));
    const [best] = [first, ...others]
      .filter(({ help }) => !help.isManual && sizeOf(help) > 0)
      .sort((a, b) => sizeOf(b.help) - sizeOf(a.help));
    if (!first.help.isManual) return best;
    if (!best) return first;
    const isScant =
      best.help.rows.length < SHORT_HELP_SHARE * first.help.rows.length && best.help.subcommands.length === 0;
    const { forms } = best.help.forms.every(isSpecialForm) ? first.help : best.help;
    return {
      ...best,
      help: {
        ...best.help,
        forms,
        summary: first.help.summary,
        rows: [...best.help.rows, ...(isScant ? first.help.rows : [])],
      },
    };
  }

  textOf(args: readonly string[]): Promise<string> {
    const key = args.join(' ');
    const text = this.#texts.get(key) ?? this.#run([...this.#line, ...args]);
    this.#texts.set(key, text);
    return text;
  }

  /** Only ways that the program itself has offered: `shutdown -h` is no request for help. */
  async #otherWays(words: readonly string[], { text, help }: Answer): Promise<string[][]> {
    const [program = '', ...path] = words;
    const ways: string[][] = [];
    if (/--help[ =](all\b|<[\w|]*\ball>)/.test(text))
      ways.push([...path, ...(text.includes('--help=all') ? ['--help=all'] : ['--help', 'all'])]);
    const fuller = /--(help-all|long-help|full-help|longhelp)\b/.exec(text)?.[0];
    if (fuller) ways.push([...path, fuller]);
    if (help.rows.length > 0 && !help.isManual) return ways;
    const quoted = (...args: string[]): boolean =>
      text.replace(/["'`‘’.]/g, ' ').includes(` ${[basename(program), ...args].join(' ')} `);
    if (help.subcommands.length === 0 && quoted('help', ...path)) ways.push(['help', ...path]);
    const offersShort = /\b(try|use|run|see|type)\b[^\n]{0,60}[ '"`]-h\b[^\n]{0,20}\b(help|usage|information)/i.test(
      text,
    );
    const isGitStyle =
      path.length > 0 &&
      (help.isManual || NO_MANUAL.test(text)) &&
      /-h(, | \| )--help/.test(await this.textOf(['--help']));
    if (offersShort || isGitStyle) ways.push([...path, '-h']);
    return ways;
  }

  async #run([command = '', ...args]: string[]): Promise<string> {
    const enough = new AbortController();
    const timer = setTimeout(() => enough.abort(), ASK_TIMEOUT_MS);
    const streams = [0, 1].map(() => ({ chunks: [] as Buffer[], size: 0 }));
    const [onStdout = () => {}, onStderr = () => {}] = streams.map((stream) => (chunk: Buffer): void => {
      stream.size += chunk.length;
      if (stream.size <= MAX_HELP_CHARS) stream.chunks.push(chunk);
      else enough.abort();
    });
    const plain = {
      LANGUAGE: 'en',
      LC_ALL: 'C.UTF-8',
      TERM: 'dumb',
      NO_COLOR: '1',
      PAGER: 'cat',
      MANPAGER: 'cat',
      COLUMNS: '200',
      MANWIDTH: '200',
    };
    const signal = AbortSignal.any([this.signal, enough.signal]);
    await runProcess(command, args, {
      cwd: this.folder,
      env: minimalEnvironment(plain),
      signal,
      onStdout,
      onStderr,
    }).finally(() => clearTimeout(timer));
    this.signal.throwIfAborted();
    return streams
      .map(({ chunks }) => Buffer.concat(chunks).toString())
      .filter(Boolean)
      .join('\n\n');
  }
}

const sizeOf = ({ rows, bracketed, forms, subcommands }: Help): number =>
  rows.length + bracketed.length + subcommands.length + Math.min(forms.length, 1);
