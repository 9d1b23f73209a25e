import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AuditSettings } from '../../config/settings.js';
import { codeOf, messageOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { onExit } from '../../system/exit-hook.js';
import type { Diagnostics } from '../../system/services.js';
import { type AuditEntry, briefText, briefValue } from './entry.js';

const FORMAT_VERSION = 1;
/** One write for many lines, since a system call would be a large part of a call's cost. */
const FLUSH_MS = 50;

/** The file, then those that it was rotated to, the newest first. */
export function auditFiles({ file, keep }: AuditSettings): string[] {
  return [file, ...Array.from({ length: keep }, (_, at) => `${file}.${at + 1}`)];
}

/** Appends to a file that other toolpier processes may append to and rotate as well. */
export class AuditLog {
  #settings: AuditSettings | undefined;
  #lines: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #isFailing = false;
  #removeExitHook: (() => void) | undefined;

  constructor(private readonly diagnostics: Diagnostics) {}

  configure(settings: AuditSettings | undefined): void {
    this.flush();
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
      error: isDetailed && entry.error ? briefText(entry.error, redactor) : undefined,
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
    clearTimeout(this.#timer);
    this.#removeExitHook?.();
    this.#timer = undefined;
    const lines = this.#lines.splice(0);
    if (!this.#settings || lines.length === 0) return;
    try {
      write(`${lines.join('\n')}\n`, this.#settings);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing)
        this.diagnostics.log.warn(
          `Calls are going unrecorded, as the audit log cannot be written: ${messageOf(error)}`,
        );
      this.#isFailing = true;
    }
  };

  #add(line: JsonObject): void {
    this.#lines.push(JSON.stringify(line));
    if (this.#timer) return;
    this.#timer = setTimeout(this.flush, FLUSH_MS);
    this.#removeExitHook = onExit(this.flush);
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
  audit.flush();
}

function write(text: string, settings: AuditSettings): void {
  const { file, maxBytes } = settings;
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  else if (stats.isFile() && stats.size > 0 && stats.size + text.length > maxBytes) rotate(auditFiles(settings));
  appendFileSync(file, text, { mode: 0o600 });
}

function rotate(files: string[]): void {
  for (let at = files.length - 1; at > 0; at--) {
    try {
      renameSync(files[at - 1] ?? '', files[at] ?? '');
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
}
