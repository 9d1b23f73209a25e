import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { UsageError } from '../core/errors.js';
import { findProgram } from '../system/launcher/find-program.js';
import { clearAtEnd } from '../system/leftovers/watcher.js';
import { HelpFinder, type HelpPage } from './help-finder.js';
import { HelpReader } from './help-reader.js';
import { optionsBefore } from './more-options.js';
import type { Help } from './parse/help.js';
import { shorten, wordsOf } from './parse/lines.js';
import type { OptionRow } from './parse/option-rows.js';
import type { Subcommand } from './parse/subcommands.js';
import { optionsIn, takesCommand } from './parse/usage.js';
import { type LearnedTool, toolOf } from './to-tool.js';

export const MAX_COMMANDS = 1000;
export const LEARN_MINUTES = 3;

export interface LearnOptions {
  depth: number;
  /** The subcommands to learn, each perhaps of several words. An empty list means all. */
  only: readonly string[];
  signal: AbortSignal;
  onProgress(command: string, done: number, found: number): void;
}

export interface Learned {
  tools: LearnedTool[];
  isSandboxed: boolean;
  /** The command that lists more subcommands than were learned. */
  fullList: string[] | undefined;
  /** Subcommands that were listed and are left out, and those whose manual could not be read. */
  skipped: { withoutHelp: string[]; overLimit: string[]; manuals: string[] };
}

/** Makes tools of a command and its subcommands, from their help. */
export async function learn(words: readonly string[], options: LearnOptions): Promise<Learned> {
  const [name = ''] = words;
  const program = findProgram(name);
  if (!program) throw new UsageError(`The program ${name} was not found. Install it, or give its full path.`);
  if (words.slice(1).some((word) => /\s/.test(word)))
    throw new UsageError('A word after the program cannot contain a space. Give each word as its own argument.');
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'toolpier-learn-')));
  const forget = clearAtEnd({ temporary: folder });
  try {
    const reader = new HelpReader(program, folder, options.signal);
    const isSandboxed = await reader.trySandbox();
    const finder = new HelpFinder(reader);
    const top = await finder.helpOf(words);
    if (!top) {
      const said = shorten(await reader.textOf([...words.slice(1), '--help'])) ?? 'nothing';
      throw new Error(
        `"${words.join(' ')} --help" shows no usage, options or subcommands. Write its tools file by hand, or wrap it without one.\nIt said: ${said}`,
      );
    }
    const walker = new SubcommandWalker(finder, options, words.length);
    const page = options.only.length === 0 && options.depth > 0 ? await finder.withMoreSubcommands(words, top) : top;
    const tools = await walker.toolsOf(words, inheriting(page, await inheritedAt(words, top, finder)), []);
    return { tools: withDistinctNames(tools), isSandboxed, fullList: page.fullList, skipped: walker.skipped };
  } finally {
    await rm(folder, { recursive: true, force: true });
    forget();
  }
}

const inheriting = (page: HelpPage, inherited: readonly OptionRow[]): HelpPage => ({
  ...page,
  help: { ...page.help, inherited },
});

/** Returns what the command `words` takes from the commands above it, where learning starts below the program. */
async function inheritedAt(words: readonly string[], own: HelpPage, finder: HelpFinder): Promise<OptionRow[]> {
  if (words.length === 1) return finder.sharedOptions(words, own);
  const [parentWords, word = ''] = [words.slice(0, -1), words.at(-1)];
  const parent = words.slice(1).every((one) => /^[a-z][\w-]*$/.test(one)) && (await finder.helpOf(parentWords));
  if (!parent || parent.help.subcommands.length === 0 || repeats(own, parent)) return [];
  return [...optionsBefore(word, parent.help), ...(await inheritedAt(parentWords, parent, finder))];
}

class SubcommandWalker {
  readonly skipped: Learned['skipped'] = { withoutHelp: [], overLimit: [], manuals: [] };
  readonly #limit = pLimit(Math.min(8, 2 * availableParallelism()));
  readonly #deadline = Date.now() + LEARN_MINUTES * 60_000;
  #found = 0;
  #done = 0;

  constructor(
    private readonly finder: HelpFinder,
    private readonly options: LearnOptions,
    private readonly topLength: number,
  ) {}

  async toolsOf(
    words: readonly string[],
    page: HelpPage,
    ancestors: HelpPage[],
    listedAs?: string,
  ): Promise<LearnedTool[]> {
    const { help } = page;
    const wanted = this.#wantedBelow(words);
    const named = wanted?.map((name) => help.subcommands.find((sub) => sub.name === name) ?? { name, description: '' });
    const isTooDeep = words.length - this.topLength >= this.options.depth;
    const children = isTooDeep ? [] : (named ?? help.subcommands);
    const toolsByChild = await Promise.all(
      children.map((child) => this.#childTools(words, child, [page, ...ancestors])),
    );
    const tools = toolsByChild.flat();
    if (wanted && children.length > 0) return tools;
    // The command keeps only the usage lines that do not belong to a subcommand.
    const inForms = new Set(help.subcommands.filter(({ forms }) => forms).map(({ name }) => name));
    const forms = help.forms.filter((form) => !wordsOf(form).some((word) => inForms.has(word.replace(/^\[| .*/g, ''))));
    if (tools.length === 0) return [toolOf(words, help, listedAs)];
    const runsAlone =
      (inForms.size > 0 || words.length > this.topLength) &&
      forms.some((form) => !takesCommand(form) && !form.includes('{'));
    return runsAlone ? [toolOf(words, { ...help, forms }, listedAs), ...tools] : tools;
  }

  async #childTools(parentWords: readonly string[], child: Subcommand, ancestors: HelpPage[]): Promise<LearnedTool[]> {
    const words = [...parentWords, child.name];
    const [parent] = ancestors as [HelpPage];
    const leaveOut = (list: string[]): [] => {
      list.push(words.join(' '));
      return [];
    };
    if (++this.#found > MAX_COMMANDS) return leaveOut(this.skipped.overLimit);
    const inherited = { ...parent.help, summary: undefined, forms: child.forms ?? [] };
    if (child.forms) {
      this.#done++;
      // An option that some usage line shows belongs to that line alone.
      const placed = flagNamesIn(parent.help.forms);
      const own = flagNamesIn(child.forms);
      const rows = inherited.rows.filter(({ flags }) => flags.every(({ name }) => own.has(name) || !placed.has(name)));
      return [toolOf(words, { ...inherited, rows })];
    }
    const page = await this.#limit(async () =>
      Date.now() < this.#deadline ? await this.finder.helpOf(words) : ('late' as const),
    );
    this.options.onProgress(words.join(' '), ++this.#done, this.#found);
    if (page === 'late') return leaveOut(this.skipped.overLimit);
    if (!page) return leaveOut(this.skipped.withoutHelp);
    if (page.lacksManual) this.skipped.manuals.push(words.join(' '));
    if (!ancestors.some((ancestor) => repeats(page, ancestor))) {
      const globals = [...optionsBefore(child.name, parent.help), ...(parent.help.inherited ?? [])];
      return this.toolsOf(words, inheriting(page, globals), ancestors, child.description);
    }
    // The help repeats a parent's. The subcommand counts only if the parent lists it, and has no subcommands.
    return parent.help.subcommands.includes(child)
      ? [toolOf(words, inherited, child.description)]
      : leaveOut(this.skipped.withoutHelp);
  }

  /** Returns the subcommands of `words` that `only` names, or undefined for all. */
  #wantedBelow(words: readonly string[]): string[] | undefined {
    const path = words.slice(this.topLength);
    const paths = this.options.only
      .map((one) => one.trim().split(/\s+/))
      .filter((one) => path.every((word, at) => (one[at] ?? word) === word));
    const names = paths.map((one) => one[path.length]);
    return names.length === 0 || names.includes(undefined) ? undefined : [...new Set(names as string[])];
  }
}

function flagNamesIn(forms: readonly string[]): Set<string> {
  return new Set(forms.flatMap((form) => optionsIn(form)).flatMap(({ flags }) => flags.map(({ name }) => name)));
}

/** A help also repeats its ancestor's if it lists the same subcommands under another name. */
function repeats({ text, help }: HelpPage, ancestor: HelpPage): boolean {
  const namesIn = ({ subcommands }: Help): string =>
    subcommands.map(({ name, description }) => `${name} ${description}`).join();
  return text === ancestor.text || (help.subcommands.length > 0 && namesIn(help) === namesIn(ancestor.help));
}

function withDistinctNames(tools: LearnedTool[]): LearnedTool[] {
  const taken = new Set<string>();
  return tools.map((tool) => {
    let { name } = tool;
    for (let count = 2; taken.has(name); count++) name = `${tool.name}_${count}`;
    taken.add(name);
    return { ...tool, name };
  });
}
