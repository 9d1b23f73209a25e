import type { Logger } from '../../core/logger.js';
import { log as processLog } from '../log.js';
import { stateFolder } from '../paths/folders.js';
import type { StateKind, StateStore } from './file-store.js';
import { stateStore } from './file-store.js';
import type { Cluster, SharedState } from './interfaces.js';

export type { Cluster, SharedState };

/** Opens the state of one instance. An idle Redis connection does not keep the process running. */
export async function openSharedState(redisUrl: string | undefined, log: Logger = processLog): Promise<SharedState> {
  const localStore: SharedState['localStore'] = (kind) => stateStore(kind, stateFolder(), log);
  if (redisUrl !== undefined) return { ...(await (await import('./redis.js')).redisState(redisUrl, log)), localStore };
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

// This and `sharedStore` go once every module has its instance's state.
const processStates = new Map<string | undefined, Promise<SharedState>>();

export function sharedStore<Value>(kind: StateKind<Value>, redisUrl: string | undefined): StateStore<Value> {
  const store = async (): Promise<StateStore<Value>> => {
    const state = processStates.get(redisUrl) ?? openSharedState(redisUrl);
    processStates.set(redisUrl, state);
    return (await state).store(kind);
  };
  return {
    read: async (key) => (await store()).read(key),
    update: async (key, change) => (await store()).update(key, change),
  };
}
