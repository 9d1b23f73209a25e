import { stat } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import type { TextOutput } from '../../../core/result.js';
import type { Roots } from '../../../core/roots.js';
import { minimalEnvironment } from '../../../system/launcher/environment.js';
import { runProcess } from '../../../system/launcher/run-process.js';
import { lineReader } from '../../../system/line-reader.js';
import { mountsWithin } from '../../../system/paths/mounts.js';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { isWithin } from '../../../system/paths/real-path.js';
import { type Spool, spooling } from '../../../system/spool.js';
import { printable } from '../disk/folder.js';
import { atAnyDepth, glob, globTest, MAX_GLOBS } from '../globs.js';
import { definePathTool, path } from './path-tool.js';

const TIMEOUT_MS = 120_000;
const LINE_CHARS = 2000;
/** ripgrep lists every match in a line, which takes some 50 bytes each. */
const USUAL_EVENT_BYTES = 4 << 20;
/** With one match, an event holds its line twice at most. */
const MAX_EVENT_BYTES = 128 << 20;
const STDERR_CHARS = 2000;
/** The exit code for a bad pattern, and for files that could not be read. */
const FAILED = 2;

/** ripgrep prints text that is not UTF-8 as Base64. */
type RipgrepText = { text?: string; bytes?: string };

interface RipgrepEvent {
  type: 'begin' | 'match' | 'context' | 'end' | 'summary';
  data: { path: RipgrepText; lines: RipgrepText; line_number: number; submatches: { start: number }[] };
}

export const grepFiles = definePathTool({
  name: 'grep_files',
  description: 'Search the text of files, following .gitignore. Returns path:line:text.',
  effect: 'read',
  access: 'read',
  timeoutMs: TIMEOUT_MS,
  input: z.object({
    path,
    pattern: z.string().min(1).describe('A regular expression, as in ripgrep'),
    literal: z.boolean().optional().describe('pattern is plain text'),
    ignoreCase: z.boolean().optional(),
    context: z.int().min(0).max(1000).default(0).describe('Lines to show around each match'),
    globs: z.array(glob).max(MAX_GLOBS).default([]).describe('Only these files, such as *.ts; !glob leaves some out'),
    namesOnly: z.boolean().optional().describe('Only list the files that match'),
    relativePaths: z.boolean().optional().describe('Show paths from path, not absolute'),
    encoding: z.string().optional(),
  }),
  async run(real, { pattern, literal, ignoreCase, context, globs, namesOnly, relativePaths, encoding }, call) {
    const stats = await stat(real);
    if (!stats.isDirectory() && !stats.isFile()) throw new PathProblem('is neither a folder nor a regular file.');
    const args = ['--json', '--no-config', '--hidden', '--no-require-git', '--crlf', '--glob=!.git'];
    if (ignoreCase) args.push('--ignore-case');
    if (encoding) args.push(`--encoding=${encoding}`);
    args.push(namesOnly ? '--max-count=1' : `--context=${context}`);
    const silent = await silentMountsIn(real);
    // When it sorts, ripgrep opens even the folders that it leaves out.
    args.push(silent.length > 0 ? '--threads=2' : '--sort=path');
    args.push(...silent.map((mount) => `--glob=!${mount.replace(/[^\w/\P{ASCII}]/gu, '\\$&')}`));
    const roots = await call.roots();
    // An ignore file may be a link to a hidden file, whose lines ripgrep would quote.
    if (roots.hiddenFiles) args.push('--no-ignore-messages');
    const top = stats.isFile() ? dirname(real) : real;
    const layout: Layout = {
      isWanted: fileFilter(top, globs, roots),
      nameOf: (file) => printable(relativePaths ? relative(top, file) : file),
      hasContext: context > 0,
      namesOnly: namesOnly === true,
      notes: [
        ...silent.map((mount) => `The mount at ${mount} does not answer, and was not searched.`),
        // This must not depend on whether a hidden file matches, which would tell what is in it.
        ...(roots.hiddenFiles?.wereSeenIn(real) ? ['Files that are hidden from tools were not searched.'] : []),
      ],
    };
    const searchFor = (patternArgs: string[], maxBytes: number) =>
      spooling((output) =>
        search([...args, ...patternArgs, '--', real], new Matches(output, layout), maxBytes, call.signal),
      );
    try {
      return await searchFor([...(literal ? ['--fixed-strings'] : []), `--regexp=${pattern}`], USUAL_EVENT_BYTES);
    } catch (error) {
      if (!(error instanceof LongLine)) throw error;
      // A pattern that takes the rest of the line with it matches only once there.
      const expression = literal ? pattern.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&') : pattern;
      return searchFor([`--regexp=(?:${expression})(?-u:.*)`], MAX_EVENT_BYTES);
    }
  },
});

class LongLine extends Error {}

async function silentMountsIn(folder: string): Promise<string[]> {
  const mounts = mountsWithin(folder).flatMap(({ remote }) => remote ?? []);
  const answers = await Promise.allSettled(mounts.map((mount) => mount.ask()));
  return mounts.filter((_, at) => answers[at]?.status === 'rejected').map(({ path }) => path);
}

/** Applies the globs here, because ripgrep's own would bring ignored files back. */
function fileFilter(top: string, globs: string[], { hidden, hiddenFiles }: Roots): (file: string) => boolean {
  const wanted = globs.filter((one) => !one.startsWith('!'));
  const unwanted = globs.filter((one) => one.startsWith('!')).map((one) => one.slice(1));
  const isIncluded = wanted.length > 0 ? globTest(atAnyDepth(wanted)) : () => [true];
  const isExcluded = unwanted.length > 0 ? globTest(atAnyDepth(unwanted)) : () => [false];
  return (file) => {
    if (hidden.some((folder) => isWithin(file, folder)) || hiddenFiles?.hides(file)) return false;
    const paths = [relative(top, file)];
    return isIncluded(paths).includes(true) && !isExcluded(paths).includes(true);
  };
}

async function search(args: string[], matches: Matches, maxBytes: number, signal: AbortSignal): Promise<TextOutput> {
  const { rgPath } = await import('@vscode/ripgrep');
  const stop = new AbortController();
  let stderr = '';
  let failure: unknown;
  const take = lineReader(maxBytes, {
    line(bytes) {
      if (!matches.add(JSON.parse(String(bytes)))) stop.abort();
    },
    overlong() {
      if (maxBytes < MAX_EVENT_BYTES) throw new LongLine();
      matches.addOverlong();
    },
  });
  const exit = await runProcess(rgPath, args, {
    // A glob that starts with a slash starts here.
    cwd: '/',
    env: minimalEnvironment(),
    signal: AbortSignal.any([signal, stop.signal]),
    onStdout(chunk) {
      try {
        if (!stop.signal.aborted) take(chunk);
      } catch (error) {
        failure = error;
        stop.abort();
      }
    },
    onStderr: (chunk) => {
      stderr = (stderr + chunk).slice(0, STDERR_CHARS);
    },
  });
  signal.throwIfAborted();
  if (failure) throw failure;
  if (exit.code === FAILED && !matches.isComplete)
    throw new ToolError(`${stderr.trim()}\nFix the pattern, or pass literal: true.`, 'invalid');
  if (exit.code === FAILED) matches.notes.add(`Not everything could be searched: ${stderr.trim()}`);
  const notes = [...matches.notes].map((note) => `\n[${note}]`);
  return { parts: [matches.output.length > 0 ? matches.output : 'No matches found', ...notes] };
}

interface Layout {
  isWanted(file: string): boolean;
  nameOf(file: string): string;
  hasContext: boolean;
  namesOnly: boolean;
  notes: readonly string[];
}

/** Writes ripgrep's events as grep would print them. */
class Matches {
  readonly notes: Set<string>;
  isComplete = false;
  #file: string | undefined;
  #nextLine = 0;

  constructor(
    readonly output: Spool,
    private readonly layout: Layout,
  ) {
    this.notes = new Set(layout.notes);
  }

  addOverlong(): void {
    if (this.#file !== undefined && !this.layout.namesOnly)
      this.#write('\n', `${this.#file}: [a line too long to show]`);
  }

  /** Returns false once the output is full. */
  add({ type, data }: RipgrepEvent): boolean {
    if (type === 'summary') this.isComplete = true;
    if (type === 'begin') {
      const file = data.path.text ?? Buffer.from(data.path.bytes ?? '', 'base64').toString();
      this.#file = this.layout.isWanted(file) ? this.layout.nameOf(this.#decode(data.path)) : undefined;
      this.#nextLine = 0;
    }
    if (this.#file !== undefined && this.layout.namesOnly) return type !== 'begin' || this.#write('\n', this.#file);
    if (this.#file === undefined || (type !== 'match' && type !== 'context')) return true;
    const gap = this.layout.hasContext && data.line_number !== this.#nextLine ? '\n--\n' : '\n';
    const mark = type === 'match' ? ':' : '-';
    const text = excerpt(this.#decode(data.lines).replace(/\r?\n$/, ''), data.submatches[0]?.start ?? 0);
    this.#nextLine = data.line_number + 1;
    return this.#write(gap, [this.#file, data.line_number, text].join(mark));
  }

  #write(gap: string, row: string): boolean {
    return this.output.write(this.output.length > 0 ? gap + row : row);
  }

  #decode({ text, bytes = '' }: RipgrepText): string {
    if (text === undefined)
      this.notes.add('Bytes that are not valid UTF-8 are shown as \uFFFD. Pass encoding to read them.');
    return text ?? Buffer.from(bytes, 'base64').toString();
  }
}

function excerpt(line: string, matchByte: number): string {
  if (line.length <= LINE_CHARS) return line;
  const start = Math.max(0, Buffer.from(line).toString('utf8', 0, matchByte).length - LINE_CHARS / 2);
  const part = line.slice(start, start + LINE_CHARS).replace(/\p{Surrogate}/gu, '');
  return `${part} [characters ${start + 1} to ${start + part.length} of ${line.length}]`;
}
