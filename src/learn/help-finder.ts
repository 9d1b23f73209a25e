// Which pages of help to ask for. Only what the program itself offers is asked, since `shutdown -h` is not a request for help.

import { basename } from 'node:path';
import type { HelpReader } from './help-reader.js';
import { asGlobal, withManual } from './more-options.js';
import { fullListRequest, withEveryday } from './more-subcommands.js';
import { type Help, parseHelp } from './parse/help.js';
import { linesOf } from './parse/lines.js';
import type { OptionRow } from './parse/option-rows.js';
import { settingRows } from './parse/settings.js';
import { isSpecialForm } from './parse/usage.js';

const NO_MANUAL = /no manual entry|man viewer|failed to exec 'man'|has been minimized|man:? .*not found/i;
const UNKNOWN_COMMAND =
  /^.{0,40}(unknown|unrecognized|invalid|no such) (sub)?(command|choice)|is not an? \S+ command/im;
const OFFERS_SHORT_FLAG = /\b(try|use|run|see|type)\b[^\n]{0,60}[ '"`]-h\b[^\n]{0,20}\b(help|usage|information)/i;
const POINTS_TO_MANUAL = /\bman ?page\b|\bthe manual\b|\bsee \S+\(\d\)/i;
const MAX_TOPICS = 3;

export interface HelpPage {
  text: string;
  help: Help;
  /** The program wanted to show a manual page that this machine lacks. */
  lacksManual?: boolean;
  /** The command that lists the subcommands which this help leaves out. */
  fullList?: string[];
}

export class HelpFinder {
  constructor(private readonly reader: HelpReader) {}

  /** Returns the fullest help of a command, or undefined if it gave none. */
  async helpOf(words: readonly string[]): Promise<HelpPage | undefined> {
    const path = words.slice(1);
    const first = await this.#ask([...path, '--help'], words);
    const isUnknown = path.length > 0 && UNKNOWN_COMMAND.test(first.text.slice(0, 500));
    if (isUnknown && !offers(first.text, words, 'help', ...path)) return undefined;
    const others = await Promise.all((await this.#otherRequests(words, first)).map((args) => this.#ask(args, words)));
    const pages = [first, ...others];
    const [best] = pages
      .filter(({ help }) => !help.isManual && sizeOf(help) > 0)
      .sort((a, b) => sizeOf(b.help) - sizeOf(a.help));
    const manual = pages.find(({ help }) => help.isManual);
    if (!best) return manual;
    if (manual) {
      const { forms } = best.help.forms.every(isSpecialForm) ? manual.help : best.help;
      return { ...best, help: withManual({ ...best.help, forms, summary: manual.help.summary }, manual.help) };
    }
    const more = [
      ...(first.help.rows.length === 0
        ? await this.#topicsOnOptions(words, pages.map(({ text }) => text).join('\n'))
        : []),
      ...(path.length === 0 ? await this.#installedManuals(words, best) : []),
    ];
    return { ...best, help: more.reduce(withManual, best.help), lacksManual: NO_MANUAL.test(first.text) };
  }

  /** Adds the everyday subcommands that a program's main help leaves to a longer list. */
  async withMoreSubcommands(words: readonly string[], page: HelpPage): Promise<HelpPage> {
    const request = words.length === 1 && fullListRequest(page.text);
    if (!request) return page;
    const subcommands = withEveryday(page.help.subcommands, await this.reader.textOf(request));
    return { ...page, help: { ...page.help, subcommands }, fullList: [...words, ...request] };
  }

  /** Returns the options for all subcommands that the main help leaves to another page. */
  async sharedOptions(words: readonly string[], { text }: HelpPage): Promise<OptionRow[]> {
    const [, listing] = /["'`][\w-]+ (options|flags)["'`] for a list of global/.exec(text) ?? [];
    if (listing) return asGlobal((await this.#ask([listing], words)).help.rows);
    const [settings] = (text.includes(' --key=value') && /\bhelp \d config\b/.exec(text)) || [];
    return settings ? asGlobal(settingRows(linesOf(await this.reader.textOf(settings.split(' '))))) : [];
  }

  async #ask(args: readonly string[], words: readonly string[]): Promise<HelpPage> {
    const text = await this.reader.textOf(args);
    return { text, help: parseHelp(text, words) };
  }

  async #otherRequests(words: readonly string[], { text, help }: HelpPage): Promise<string[][]> {
    const path = words.slice(1);
    const requests: string[][] = [];
    if (/--help[ =](all\b|<[\w|]*\ball>)/.test(text))
      requests.push([...path, ...(text.includes('--help=all') ? ['--help=all'] : ['--help', 'all'])]);
    const fuller = /--(help-all|long-help|full-help|longhelp)\b/.exec(text)?.[0];
    if (fuller) requests.push([...path, fuller]);
    if (help.rows.length > 0 && !help.isManual) return requests;
    if (help.subcommands.length === 0 && offers(text, words, 'help', ...path)) requests.push(['help', ...path]);
    const isGitStyle =
      path.length > 0 &&
      (help.isManual || NO_MANUAL.test(text)) &&
      /-h(, | \| )--help/.test(await this.reader.textOf(['--help']));
    if (OFFERS_SHORT_FLAG.test(text) || isGitStyle) requests.push([...path, '-h']);
    return requests;
  }

  /** Follows lines such as "For more about build flags, see 'go help build'". */
  async #topicsOnOptions(words: readonly string[], text: string): Promise<Help[]> {
    const topics = linesOf(text)
      .filter((line) => /flags?\b/.test(line.text))
      .flatMap((line) => [...line.text.matchAll(/'[\w-]+ help ([a-z]+)'/g)].map(([, topic = '']) => topic))
      .filter((topic) => topic !== words.at(-1) && offers(text, words, 'help', topic));
    const pages = [...new Set(topics)].slice(0, MAX_TOPICS).map((topic) => this.#ask(['help', topic], words));
    return (await Promise.all(pages)).map(({ help }) => help);
  }

  /** Returns the program's manual. One without options is replaced by those that it sends its subcommands to. */
  async #installedManuals(words: readonly string[], { text, help }: HelpPage): Promise<Help[]> {
    if (help.rows.length > 0 && !POINTS_TO_MANUAL.test(text)) return [];
    const name = basename(words[0] ?? '');
    const manual = await this.reader.manualOf(name);
    const [, sibling] = /^ +[a-z][a-z, -]* \(([\w-]+)\(\d\)\)$/m.exec(manual) ?? [];
    const texts = sibling?.startsWith(`${name}-`) ? [manual, await this.reader.manualOf(sibling)] : [manual];
    return texts.map((one) => parseHelp(one, words)).filter(({ isManual }) => isManual);
  }
}

/** Whether `text` shows the program being run with `args`. */
function offers(text: string, [program = '']: readonly string[], ...args: string[]): boolean {
  return text.replace(/["'`‘’.]/g, ' ').includes(` ${[basename(program), ...args].join(' ')} `);
}

const sizeOf = ({ rows, bracketed, forms, subcommands }: Help): number =>
  rows.length + bracketed.length + subcommands.length + Math.min(forms.length, 1);
