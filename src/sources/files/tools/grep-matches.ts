// Turns ripgrep's events into text for a client, or into data for a script.
import { DataBudget, type DataOf } from '../../../core/data.js';
import type { TextOutput } from '../../../core/result.js';
import type { Spool } from '../../../system/spool.js';
import { printable } from '../disk/folder.js';
import { grepData } from './data.js';

const LINE_CHARS = 2000;

/** ripgrep prints text that is not UTF-8 as Base64. */
type RipgrepText = { text?: string; bytes?: string };

interface RipgrepEvent {
  type: 'begin' | 'match' | 'context' | 'end' | 'summary';
  data: { path: RipgrepText; lines: RipgrepText; line_number: number; submatches: { start: number }[] };
}

export interface Layout {
  isWanted(file: string): boolean;
  nameOf(file: string): string;
  hasContext: boolean;
  namesOnly: boolean;
  notes: readonly string[];
}

interface Line {
  line: number;
  text: string;
  isContext: boolean;
  matchByte: number;
}

/** The methods that return a boolean return false once the output is full. */
export abstract class Matches {
  readonly notes: Set<string>;
  isComplete = false;
  #file: string | undefined;

  constructor(protected readonly layout: Layout) {
    this.notes = new Set(layout.notes);
  }

  abstract result(): TextOutput;
  protected abstract addFile(file: string): boolean;
  protected abstract addLine(file: string, line: Line): boolean;
  protected abstract addOverlongIn(file: string): void;

  addOverlong(): void {
    if (this.#file !== undefined && !this.layout.namesOnly) this.addOverlongIn(this.#file);
  }

  add({ type, data }: RipgrepEvent): boolean {
    if (type === 'summary') this.isComplete = true;
    if (type === 'begin') {
      const file = data.path.text ?? Buffer.from(data.path.bytes ?? '', 'base64').toString();
      this.#file = this.layout.isWanted(file) ? this.layout.nameOf(this.#decode(data.path)) : undefined;
      return this.#file === undefined || this.addFile(this.#file);
    }
    if (this.#file === undefined || this.layout.namesOnly || (type !== 'match' && type !== 'context')) return true;
    return this.addLine(this.#file, {
      line: data.line_number,
      text: this.#decode(data.lines).replace(/\r?\n$/, ''),
      isContext: type === 'context',
      matchByte: data.submatches[0]?.start ?? 0,
    });
  }

  #decode({ text, bytes = '' }: RipgrepText): string {
    if (text === undefined)
      this.notes.add('Bytes that are not valid UTF-8 are shown as \uFFFD. Pass encoding to read them.');
    return text ?? Buffer.from(bytes, 'base64').toString();
  }
}

/** Writes them as grep would print them. */
export class MatchesAsText extends Matches {
  #name = '';
  #nextLine = 0;

  constructor(
    private readonly output: Spool,
    layout: Layout,
  ) {
    super(layout);
  }

  result(): TextOutput {
    const notes = [...this.notes].map((note) => `\n[${note}]`);
    return { parts: [this.output.length > 0 ? this.output : 'No matches found', ...notes] };
  }

  protected addFile(file: string): boolean {
    this.#name = printable(file);
    this.#nextLine = 0;
    return !this.layout.namesOnly || this.#write('\n', this.#name);
  }

  protected addLine(_: string, { line, text, isContext, matchByte }: Line): boolean {
    const gap = this.layout.hasContext && line !== this.#nextLine ? '\n--\n' : '\n';
    this.#nextLine = line + 1;
    return this.#write(gap, [this.#name, line, excerpt(text, matchByte)].join(isContext ? '-' : ':'));
  }

  protected addOverlongIn(): void {
    this.#write('\n', `${this.#name}: [a line too long to show]`);
  }

  #write(gap: string, row: string): boolean {
    return this.output.write(this.output.length > 0 ? gap + row : row);
  }
}

export class MatchesAsData extends Matches {
  readonly #data: DataOf<typeof grepData> = { files: [], matches: [] };
  readonly #budget = new DataBudget('Narrow the pattern, give globs, or pass namesOnly: true.');

  result(): TextOutput {
    return grepData.output(this.#data, ...this.notes);
  }

  protected addFile(file: string): boolean {
    this.#budget.spend(file.length);
    this.#data.files.push(file);
    return true;
  }

  protected addLine(path: string, { line, text, isContext }: Line): boolean {
    this.#budget.spend(path.length + text.length);
    this.#data.matches.push({ path, line, text, ...(isContext && { isContext }) });
    return true;
  }

  protected addOverlongIn(file: string): void {
    this.notes.add(`A line of ${file} is too long to return.`);
  }
}

function excerpt(line: string, matchByte: number): string {
  if (line.length <= LINE_CHARS) return line;
  const start = Math.max(0, Buffer.from(line).toString('utf8', 0, matchByte).length - LINE_CHARS / 2);
  const part = line.slice(start, start + LINE_CHARS).replace(/\p{Surrogate}/gu, '');
  return `${part} [characters ${start + 1} to ${start + part.length} of ${line.length}]`;
}
