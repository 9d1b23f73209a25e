import { setTimeout as sleep } from 'node:timers/promises';
import { parseJsonObject } from '../../core/json.js';
import { retryAfterMs } from '../../system/http/retry-after.js';
import type { HttpRequest, SendHttp } from '../../system/http-client.js';
import { HttpStatusError } from './http-status.js';

/** A wait up to this long is sat out, and a longer one is reported. */
const SHORT_WAIT_MS = 5000;
const MAX_REPEATS = 2;

/** Until when a server wants no requests. They are kept by HTTP method, so that a refused stream stops no calls. */
export type Waits = Map<string, { status: number; until: number }>;

/** Sends nothing new before the time that a Retry-After names. */
export function obeyingRetryAfter(send: SendHttp, waits: Waits): SendHttp {
  return async (request) => {
    for (let repeats = 0; ; repeats++) {
      if (waits.size > 0 && startsWork(request)) await sitOut(waits, request);
      const response = await send(request);
      const waitMs = retryAfterMs(response);
      if (waitMs === undefined) return response;
      const { status } = response;
      waits.set(request.method, { status, until: performance.now() + waitMs });
      // 429 says that the request was turned away. A balancer may answer 503 for one that has run.
      const canRepeat = (status === 429 || request.method === 'GET') && request.method !== 'DELETE';
      if (!canRepeat || waitMs > SHORT_WAIT_MS || repeats === MAX_REPEATS) return response;
      response.discard();
      await sitOut(waits, request);
    }
  };
}

async function sitOut(waits: Waits, { method, signal }: HttpRequest): Promise<void> {
  const wait = waits.get(method);
  if (!wait) return;
  const leftMs = wait.until - performance.now();
  if (leftMs > SHORT_WAIT_MS) throw new HttpStatusError(wait.status, leftMs);
  if (leftMs > 0) await sleep(leftMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  if (waits.get(method) === wait) waits.delete(method);
}

/** Calls that are already running still need their cancellations and answers. */
function startsWork({ method, body }: HttpRequest): boolean {
  const message = typeof body === 'string' ? parseJsonObject(body) : undefined;
  return message?.jsonrpc ? 'id' in message && 'method' in message : method !== 'DELETE';
}
