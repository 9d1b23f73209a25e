import type { AuditSettings } from '../../config/settings.js';
import { messageOf } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import type { JsonObject } from '../../core/json.js';
import { onExit } from '../../system/exit-hook.js';
import { stateFolder } from '../../system/paths/folders.js';
import { isWithin } from '../../system/paths/real-path.js';
import type { Diagnostics } from '../../system/services.js';
import { noteWritable, warnOfUnwritable } from '../../system/state/unwritable.js';
import { type AuditEntry, briefError, briefText, briefValue } from './entry.js';
import { appendLines, rotateIfFull } from './files.js';

const FORMAT_VERSION = 1;
/** One write for many lines, since a system call would be a large part of a call's cost. */
const FLUSH_MS = 50;
const LINES_IN_ONE_WRITE = 500;
const RETRY_MS = 1000;
const MOST_CHARS_WAITING = 8 << 20;

/** Writes the audit log. Lines that cannot be written wait in memory, and are tried again. */
export class AuditLog {
  #settings: AuditSettings | undefined;
  #lines: string[] = [];
  #chars = 0;
  /** How many lines found no room to wait, and when the first of them came. */
  #lost: { count: number; since: string } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isFailing = false;
  #isRotationFailing = false;
  #removeExitHook: (() => void) | undefined;

  constructor(private readonly diagnostics: Diagnostics) {}

  /** Lines that still wait go to the new file. */
  configure(settings: AuditSettings | undefined): void {
    if (settings) this.flush();
    else this.close();
    this.#settings = settings;
  }

  /** Returns the entry as it is logged: without secrets, and of bounded size. */
  summarize(entry: AuditEntry): AuditEntry {
    const { redactor } = this.diagnostics;
    const isDetailed = this.#settings?.arguments;
    return {
      ...entry,
      tool: entry.source ? entry.tool : briefText(entry.tool, redactor),
      arguments: isDetailed ? briefValue(entry.arguments, redactor) : undefined,
      error: isDetailed && entry.error ? briefError(entry.error, redactor) : undefined,
    };
  }

  call(summary: AuditEntry): void {
    if (this.#settings) this.#add({ v: FORMAT_VERSION, ...summary });
  }

  event(event: string, details: JsonObject): void {
    const brief = briefValue(details, this.diagnostics.redactor) as JsonObject;
    if (this.#settings) this.#add({ v: FORMAT_VERSION, time: new Date().toISOString(), event, ...brief });
  }

  readonly flush = (): void => {
    this.#cancelFlush();
    const settings = this.#settings;
    if (!settings) return;
    while (this.#lines.length > 0) {
      const error = this.#writeSome(settings);
      if (error) {
        this.#retryLater(settings, error);
        return;
      }
      if (this.#lines.length === 0) this.#recordLoss();
    }
    if (!this.#isFailing) return;
    this.#isFailing = false;
    noteWritable(this.diagnostics.log);
    this.diagnostics.log.info('The audit log is being written again.');
  };

  /** Makes a last attempt, and says what is lost. */
  readonly close = (): void => {
    this.flush();
    this.#cancelFlush();
    const count = this.#lines.splice(0).length + (this.#lost?.count ?? 0);
    this.#chars = 0;
    this.#lost = undefined;
    if (count > 0) this.diagnostics.log.error(`The audit log lost ${count} ${count === 1 ? 'line' : 'lines'}.`);
  };

  #add(entry: JsonObject): void {
    const line = stringifyExact(entry);
    if (this.#isFailing && this.#chars + line.length > MOST_CHARS_WAITING) {
      this.#countLoss();
      return;
    }
    this.#queue(line);
    if (!this.#timer) this.#flushIn(FLUSH_MS);
  }

  #queue(line: string): void {
    this.#lines.push(line);
    this.#chars += line.length;
  }

  /** Returns the error that kept some lines from being written. */
  #writeSome(settings: AuditSettings): unknown {
    const lines = this.#lines.slice(0, LINES_IN_ONE_WRITE);
    // On a disk that takes only scraps, each attempt would otherwise push an old file out.
    this.#rotate(settings, this.#isFailing ? 0 : charsIn(lines) + lines.length);
    const { count, error } = appendLines(settings.file, lines);
    this.#chars -= charsIn(this.#lines.splice(0, count));
    return this.#lines.length > 0 ? error : undefined;
  }

  /** A file that grows too large is better than a line that is lost. */
  #rotate(settings: AuditSettings, bytes: number): void {
    try {
      rotateIfFull(settings, bytes);
      this.#isRotationFailing = false;
    } catch (error) {
      if (!this.#isRotationFailing)
        this.diagnostics.log.warn(`The audit log grows past "maxBytes", as it cannot be rotated: ${messageOf(error)}`);
      this.#isRotationFailing = true;
    }
  }

  #retryLater({ file }: AuditSettings, error: unknown): void {
    const { log } = this.diagnostics;
    this.#flushIn(RETRY_MS).unref();
    if (this.#isFailing) return;
    this.#isFailing = true;
    if (isWithin(file, stateFolder())) warnOfUnwritable(stateFolder(), error, log);
    else
      log.warn(`The audit log ${file} cannot be written (${messageOf(error)}). Its lines wait in memory until it can.`);
  }

  #countLoss(): void {
    if (!this.#lost)
      this.diagnostics.log.error('Calls are going unrecorded, as no more lines of the audit log can wait.');
    this.#lost ??= { count: 0, since: new Date().toISOString() };
    this.#lost.count++;
  }

  #recordLoss(): void {
    if (!this.#lost) return;
    this.diagnostics.log.error(`The audit log lost ${this.#lost.count} lines while it could not be written.`);
    this.#queue(
      stringifyExact({ v: FORMAT_VERSION, time: new Date().toISOString(), event: 'lines_lost', ...this.#lost }),
    );
    this.#lost = undefined;
  }

  #flushIn(ms: number): NodeJS.Timeout {
    this.#removeExitHook = onExit(this.close);
    this.#timer = setTimeout(this.flush, ms);
    return this.#timer;
  }

  #cancelFlush(): void {
    clearTimeout(this.#timer);
    this.#removeExitHook?.();
    this.#timer = undefined;
    this.#removeExitHook = undefined;
  }
}

/** Writes an operator's decision at once, with or without a running gateway. */
export function recordEvent(
  settings: AuditSettings | undefined,
  diagnostics: Diagnostics,
  event: string,
  details: JsonObject,
): void {
  const audit = new AuditLog(diagnostics);
  audit.configure(settings);
  audit.event(event, details);
  audit.close();
}

function charsIn(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length, 0);
}
