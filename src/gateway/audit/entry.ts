import type { JsonObject } from '../../core/json.js';
import { redact } from '../../system/redactor.js';

const TEXT_CHARS = 300;
const ARGUMENT_VALUES = 50;
/** More than the longest secret, so that one which the cut would halve is still found. */
const SEARCHED_CHARS = 16_384;
const SECRET_KEY = /passw|secret|token$|api.?key|authorization|credential/i;

export type Outcome = 'ok' | 'error' | 'denied' | 'cancelled';

/** One line of the audit log, for a call. */
export interface AuditEntry {
  time: string;
  caller: string;
  via: string;
  profile?: string | undefined;
  /** Its public name, or for a prompt or a resource the method. */
  tool: string;
  /** Undefined for a tool that does not exist. */
  source?: string | undefined;
  outcome: Outcome;
  ms: number;
  /** `client`, or the id of the approval that was used. */
  approval?: string | undefined;
  through?: string | undefined;
  arguments?: unknown;
  error?: string | undefined;
}

/** Without secrets, and of bounded length. */
export function briefText(text: string): string {
  const hidden = redact(text.slice(0, SEARCHED_CHARS));
  return hidden.length > TEXT_CHARS ? `${hidden.slice(0, TEXT_CHARS)}… (${text.length} characters)` : hidden;
}

export function briefValue(value: unknown, budget = { values: ARGUMENT_VALUES }): unknown {
  budget.values--;
  if (typeof value === 'string') return briefText(value);
  if (typeof value !== 'object' || value === null) return redact(String(value)) === String(value) ? value : '[hidden]';
  const kept: [string, unknown][] = [];
  for (const key in value) {
    const inner = (value as JsonObject)[key];
    const isSpent = budget.values <= 0;
    kept.push(
      isSpent
        ? ['…', '…']
        : [briefText(key), briefValue(SECRET_KEY.test(key.slice(0, 100)) ? '[hidden]' : inner, budget)],
    );
    if (isSpent) break;
  }
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}
