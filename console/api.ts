import { useEffect, useState } from 'preact/hooks';
import { parseExact, stringifyExact } from '../src/core/exact-json.js';

const POLL_MS = 1000;
const token = new URLSearchParams(location.search).get('token') ?? '';

/** Reads, or with a body acts. Throws an error that a person can read. */
export async function ask<Reply>(path: string, body?: unknown, signal?: AbortSignal): Promise<Reply> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const request =
    body === undefined ? { headers, signal } : { headers, signal, method: 'POST', body: stringifyExact(body) };
  const response = await fetch(`console/${path}`, request).catch(() => {
    throw new Error(signal?.aborted ? 'Cancelled.' : 'toolpier does not answer. Is it still running?');
  });
  if (response.status === 401) throw new Error('toolpier has restarted. Open the new address that it printed.');
  if (!response.ok) throw new Error(await response.text());
  return parseExact(await response.text()) as Reply;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The latest that `load` gave. It runs again when `key` changes and, if `live`, every second. */
export function useLoaded<Value>(
  load: () => Promise<Value>,
  key: string,
  live = false,
): { value?: Value; problem?: string } {
  const [loaded, setLoaded] = useState<{ value?: Value; problem?: string }>({});
  useEffect(() => {
    let timer: number | undefined;
    let isCurrent = true;
    const run = async (): Promise<void> => {
      const next = await load().then(
        (value) => ({ value, problem: undefined }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (!isCurrent) return;
      setLoaded((before) => ({ ...before, ...next }));
      if (live) timer = setTimeout(run, POLL_MS);
    };
    void run();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key]);
  return loaded;
}
