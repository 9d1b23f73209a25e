import type { Redis } from 'ioredis';
import { RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';

type Limiter = (key: string) => Promise<number>;

export function memoryLimiter(points: number, duration: number): Limiter {
  const limiter = new RateLimiterMemory({ points, duration });
  return (key) => limiter.consume(key).then(() => 0, waitAfterRefusal);
}

export function redisLimiter(storeClient: Redis, keyPrefix: string, points: number, duration: number): Limiter {
  // While Redis is down, each replica counts for itself.
  const insuranceLimiter = new RateLimiterMemory({ points, duration });
  const limiter = new RateLimiterRedis({ storeClient, keyPrefix, points, duration, insuranceLimiter });
  return (key) => limiter.consume(key).then(() => 0, waitAfterRefusal);
}

/** The library refuses a call by rejecting with something that is not an Error. */
function waitAfterRefusal(refusal: Error | { msBeforeNext: number }): number {
  if (refusal instanceof Error) throw refusal;
  return Math.max(1, refusal.msBeforeNext);
}
