import type { Logger } from '../../core/logger.js';
import { stateFolder } from '../paths/folders.js';
import { stateStore } from './file-store.js';
import type { Cluster, SharedState } from './interfaces.js';

export type { Cluster, SharedState };

/** Opens the state of one instance. An idle Redis connection does not keep the process running. */
export async function openSharedState(
  redisUrl: string | undefined,
  log: Logger,
  redisKey?: string,
): Promise<SharedState> {
  const localStore: SharedState['localStore'] = (kind) => stateStore(kind, stateFolder(), log);
  if (redisUrl !== undefined)
    return { ...(await (await import('./redis.js')).redisState(redisUrl, log, redisKey)), localStore };
  return {
    store: localStore,
    localStore,
    async close() {},
    limiter(_name, points, duration) {
      const loading = import('./rate-limiter.js').then(({ memoryLimiter }) => memoryLimiter(points, duration));
      return async (key) => (await loading)(key);
    },
  };
}
