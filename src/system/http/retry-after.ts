import type { HttpResponse } from './messages.js';

/** A wrong header must not take a server away for days. */
const LONGEST_WAIT_MS = 3_600_000;

/** How long a server that is busy (429) or down (503) asks to be left alone, if it says. */
export function retryAfterMs(response: HttpResponse): number | undefined {
  if (response.status !== 429 && response.status !== 503) return undefined;
  const text = response.header('retry-after')?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(text)) return Math.min(Number(text) * 1000, LONGEST_WAIT_MS);
  // A date is on the server's clock, which may differ from ours.
  const waitMs = Date.parse(text) - (Date.parse(response.header('date') ?? '') || Date.now());
  return Number.isNaN(waitMs) ? undefined : Math.min(Math.max(waitMs, 0), LONGEST_WAIT_MS);
}

export const adviceToWait = (waitMs: number): string => `Try again in ${Math.max(1, Math.ceil(waitMs / 1000))} s.`;
