import { once } from 'node:events';
import { Redis } from 'ioredis';
import { codeOf } from '../../core/errors.js';
import type { Logger } from '../../core/logger.js';

const COMMAND_TIMEOUT_MS = 2000;

/** Settles after the first attempt. While there is no connection, commands fail at once. */
export async function connectToRedis(url: string, closed: AbortSignal, log?: Logger): Promise<Redis> {
  closed.throwIfAborted();
  const redis = new Redis(url, {
    enableOfflineQueue: false,
    // A command that may have run is not sent again.
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    commandTimeout: COMMAND_TIMEOUT_MS,
    disconnectTimeout: 0,
    connectTimeout: COMMAND_TIMEOUT_MS,
    retryStrategy: (attempts) => Math.min(attempts * 100, 1000),
  });
  // After a refused database number, ioredis would go on in database 0.
  redis.on('error', () => redis.stream?.destroy());
  redis.on('ready', () => redis.stream.unref());
  if (log) logOutages(redis, log);
  const watchdog = setInterval(dropIfHung, COMMAND_TIMEOUT_MS, redis).unref();
  closed.addEventListener('abort', () => {
    clearInterval(watchdog);
    redis.disconnect();
  });
  await once(redis, 'ready', { signal: closed }).catch(() => {});
  return redis;
}

/** Otherwise every call would wait out the time-out. */
function dropIfHung(redis: Redis): void {
  const { stream, status } = redis;
  if (status === 'ready') redis.ping().catch((error: Error) => stream.destroy(error));
}

/** Each cause is logged once in an outage. Of one attempt only the first error counts, as the others follow from it. */
function logOutages(redis: Redis, log: Logger): void {
  const causes = new Set<string>();
  let hasFailed = false;
  redis.on('connecting', () => {
    hasFailed = false;
  });
  redis.on('error', (error) => {
    if (hasFailed) return;
    hasFailed = true;
    const cause = codeOf(error) ?? error.message;
    if (!causes.has(cause)) log.warn(`Redis cannot be reached: ${cause}`);
    causes.add(cause);
  });
  redis.on('ready', () => {
    if (causes.size > 0) log.info('Redis can be reached again.');
    causes.clear();
  });
}
