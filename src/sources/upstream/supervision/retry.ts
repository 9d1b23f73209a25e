import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerSettings } from '../../../config/settings.js';
import { LoginRequiredError } from '../../../credentials/login-required.js';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const LOGIN_POLL_MS = 500;
// A short `timeoutMs` is meant for calls; a first `npx` has a package to install.
const SHORTEST_START_TIMEOUT_MS = 60_000;

/** How long to wait after this many failures in a row. One alone may be chance, and is retried at once. */
export function backoffMs(failures: number): number {
  return failures <= 1 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (failures - 2), LONGEST_PAUSE_MS);
}

/** For a handshake, or one page of a list. */
export function startTimeoutMs({ timeoutMs, startupTimeoutMs }: ServerSettings): number {
  return startupTimeoutMs ?? Math.max(timeoutMs, SHORTEST_START_TIMEOUT_MS);
}

/** Ends early, with no error, when `signal` aborts. It does not keep toolpier running. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal, ref: false }).catch(() => {});
}

/** A pause after a failure, which ends early if the cause was a login and somebody has logged in. */
export async function pauseAfter(cause: unknown, ms: number, signal: AbortSignal): Promise<void> {
  if (!(cause instanceof LoginRequiredError)) return pause(ms, signal);
  for (let left = ms; left > 0 && !signal.aborted; left -= LOGIN_POLL_MS) {
    await pause(Math.min(left, LOGIN_POLL_MS), signal);
    if (await cause.hasLoggedIn()) return;
  }
}
