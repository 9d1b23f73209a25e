import type { Logger } from '../core/logger.js';
import type { Redactor } from './redactor.js';

export type LogFormat = 'text' | 'json';

/** Writes to stderr, since on stdio the standard output carries only the protocol. */
export class StderrLogger implements Logger {
  isVerbose = false;
  /** From the config. TOOLPIER_LOG_FORMAT overrides it, and also covers what is logged before the config is read. */
  format: LogFormat = 'text';

  constructor(private readonly redactor: Redactor) {}

  readonly debug = (message: string): void => {
    if (this.isVerbose) this.#write('debug', message);
  };
  readonly info = (message: string): void => this.#write('info', message);
  readonly warn = (message: string): void => this.#write('warn', message);
  readonly error = (message: string): void => this.#write('error', message);

  #write(level: keyof Logger, text: string): void {
    const message = this.redactor.redact(text);
    if ((process.env.TOOLPIER_LOG_FORMAT || this.format) === 'json') {
      process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, message })}\n`);
      return;
    }
    const label = level === 'warn' ? 'warning: ' : '';
    process.stderr.write(`toolpier: ${label}${process.stderr.isTTY ? withoutControlCharacters(message) : message}\n`);
  }
}

/** Text from a tool or an upstream must not be able to drive the terminal. */
export function withoutControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\t\n\r]|\r(?!\n)/gu, '\ufffd');
}
