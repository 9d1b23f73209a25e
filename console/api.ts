import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../src/core/errors.js';
import { parseExact, stringifyExact } from '../src/core/exact-json.js';
import { authorization } from './token.js';

const POLL_MS = 1000;
const READ_SECONDS = 30;
const NO_ANSWER = 'toolpier does not answer. Check that it is still running.';

/** The token does not open this console. */
export class TokenRefused extends Error {}

/** Reads, or with a body acts, and leaves the reply's body to the caller. Throws an error that a person can read. */
export async function request(path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { ...authorization(), 'content-type': 'application/json' };
  const sent = body === undefined ? {} : { method: 'POST', body: stringifyExact(body) };
  const response = await fetch(`console/${path}`, { headers, signal, ...sent }).catch(() => brokenOff(signal));
  if (response.status === 401)
    throw new TokenRefused('toolpier does not accept this token. Open the address that it printed.');
  if (response.ok) return response;
  const reason = await response.text().catch(() => '');
  const isPlain = reason && !response.headers.get('content-type')?.includes('html');
  throw new Error(
    isPlain ? reason : `The request failed with status ${response.status}. Check that toolpier is running.`,
  );
}

/** As `request`, for a reply in JSON. A read that has no signal of its own gives up after 30 seconds. */
export async function ask<Reply>(path: string, body?: unknown, signal?: AbortSignal): Promise<Reply> {
  const until = signal ?? (body === undefined ? AbortSignal.timeout(READ_SECONDS * 1000) : undefined);
  const response = await request(path, body, until);
  return parseExact(await response.text().catch(() => brokenOff(until))) as Reply;
}

function brokenOff(signal?: AbortSignal): never {
  if (!signal?.aborted) throw new Error(NO_ANSWER);
  const isLate = signal.reason instanceof DOMException && signal.reason.name === 'TimeoutError';
  throw new Error(isLate ? 'toolpier took too long to answer. Check that it is still running.' : 'Cancelled.');
}

export interface Loading<Value> {
  /** The last that came. It stays while the next is loading, and after a failure. */
  readonly value?: Value;
  readonly problem?: string;
  /** Nothing has come yet for the present key. */
  readonly isLoading: boolean;
}

/** The latest that `load` gave. It runs again when `key` changes, and every second if `live` or after a failure. */
export function useLoaded<Value>(load: () => Promise<Value>, key: string, live = false): Loading<Value> {
  const [loaded, setLoaded] = useState<{ value?: Value; problem?: string; key?: string }>({});
  useEffect(() => {
    let timer: number | undefined;
    let isCurrent = true;
    const run = async (): Promise<void> => {
      const next = await load().then(
        (value) => ({ value, problem: undefined }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (!isCurrent) return;
      setLoaded((before) => ({ ...before, ...next, key }));
      if (live || next.problem) timer = setTimeout(run, POLL_MS);
    };
    void run();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key]);
  const isLoading = loaded.key !== key;
  return { value: loaded.value, problem: isLoading ? undefined : loaded.problem, isLoading };
}
