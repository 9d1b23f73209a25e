import { isSecretName } from '../../config/secrets.js';
import { ExactNumber } from '../../core/exact-json.js';
import type { JsonObject } from '../../core/json.js';
import type { Redactor } from '../../system/redactor.js';

const TEXT_CHARS = 300;
/** Kept of each end of an error: some programs give the cause first, and others last. */
const ERROR_END_CHARS = 4000;
const ARGUMENT_VALUES = 50;
/** More than the longest secret, so that one which the cut would halve is still found. */
const SEARCHED_CHARS = 16_384;

export type Outcome = 'ok' | 'error' | 'denied' | 'cancelled';

/** One line of the audit log, for a call. */
export interface AuditEntry {
  time: string;
  caller: string;
  via: string;
  profile?: string | undefined;
  /** The folder of the project that the call was made in. */
  project?: string | undefined;
  /** Its public name, or for a prompt or a resource the method. */
  tool: string;
  /** Undefined for a tool that does not exist. */
  source?: string | undefined;
  outcome: Outcome;
  ms: number;
  /** `client`, or the id of the approval that was used. */
  approval?: string | undefined;
  through?: string | undefined;
  /** The same id on the lines of a script's calls, and of the calls of `run_code` that ran it. */
  script?: string | undefined;
  arguments?: unknown;
  error?: string | undefined;
}

/** Returns the text without secrets, and of bounded length. */
export function briefText(text: string, redactor: Redactor): string {
  const hidden = redactor.redact(text.slice(0, SEARCHED_CHARS));
  return hidden.length > TEXT_CHARS ? `${hidden.slice(0, TEXT_CHARS)}… (${text.length} characters)` : hidden;
}

/** Returns the error without secrets, and without its middle if it is long. */
export function briefError(text: string, redactor: Redactor): string {
  const hidden = redactor.redact(text);
  if (hidden.length <= 2 * ERROR_END_CHARS) return hidden;
  return `${hidden.slice(0, ERROR_END_CHARS)}\n… (the middle is left out) …\n${hidden.slice(-ERROR_END_CHARS)}`;
}

export function briefValue(value: unknown, redactor: Redactor, budget = { values: ARGUMENT_VALUES }): unknown {
  budget.values--;
  if (typeof value === 'string') return briefText(value, redactor);
  if (value instanceof ExactNumber && value.text.length > TEXT_CHARS) return briefText(value.text, redactor);
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber)
    return redactor.redact(String(value)) === String(value) ? value : '[hidden]';
  const kept: [string, unknown][] = [];
  for (const key in value) {
    if (budget.values <= 0) {
      kept.push(['…', '…']);
      break;
    }
    const inner = isSecretName(key.slice(0, 100)) ? '[hidden]' : (value as JsonObject)[key];
    kept.push([briefText(key, redactor), briefValue(inner, redactor, budget)]);
  }
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}
