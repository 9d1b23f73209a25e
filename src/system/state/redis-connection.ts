import { once } from 'node:events';
import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { codeOf } from '../../core/errors.js';
import type { Logger } from '../../core/logger.js';
import { handshakeFix } from '../http/errors.js';

const COMMAND_TIMEOUT_MS = 2000;
const PROBE_KEY = 'toolpier:probe';

/** After a managed failover the old primary stays up as a replica, while the address leads to the new one. */
export const isDemotion = (error: Error): boolean => /\b(READONLY|MASTERDOWN)\b/.test(error.message);

/** Settles after the first attempt. While there is no connection, commands fail at once. */
export async function connectToRedis(url: string, closed: AbortSignal, log?: Logger): Promise<Redis> {
  closed.throwIfAborted();
  const { protocol, hostname } = new URL(url);
  const isName = !hostname.startsWith('[') && !isIP(hostname);
  const redis: Redis = new Redis(url, {
    // Hosted services route by the server's name, which ioredis does not send by itself.
    ...(protocol === 'rediss:' && isName && { tls: { servername: hostname } }),
    reconnectOnError(error) {
      // Closed by hand, so that the cause is logged.
      if (isDemotion(error)) redis.stream.destroy(error);
      return false;
    },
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
  const watchdog = setInterval(dropIfUnfit, COMMAND_TIMEOUT_MS, redis).unref();
  closed.addEventListener('abort', () => {
    clearInterval(watchdog);
    redis.disconnect();
  });
  await once(redis, 'ready', { signal: closed }).catch(() => {});
  return redis;
}

/** A replica answers a ping too, so this is a write, of a kind that changes nothing and works when memory is full. */
export async function probe(redis: Redis): Promise<void> {
  if (redis.mode === 'subscriber') return void (await redis.ping());
  await redis.del(PROBE_KEY).catch((error: Error) => {
    if (!error.message.startsWith('NOPERM')) throw error;
  });
}

/** Otherwise every call would wait out the time-out. */
function dropIfUnfit(redis: Redis): void {
  const { stream, status } = redis;
  if (status === 'ready') probe(redis).catch((error: Error) => stream.destroy(error));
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
    if (!causes.has(cause)) log.warn(`Redis cannot be reached: ${cause}${fixFor(cause)}`);
    causes.add(cause);
  });
  const recover = (): void => {
    if (causes.size > 0) log.info('Redis can be reached again.');
    causes.clear();
  };
  redis.on('ready', () => {
    if (causes.size > 0) probe(redis).then(recover, () => {});
  });
}

function fixFor(cause: string): string {
  const fix = handshakeFix(cause)?.replace('http://', 'redis://');
  if (fix) return `. ${fix}`;
  return cause.startsWith('READONLY') ? ' If no failover is under way, give "redis" the address of the primary.' : '';
}
