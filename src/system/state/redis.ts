import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';
import { KeyedQueue } from '../keyed-queue.js';
import { documentOf, parseStored, StateError, type StateKind, type StateStore } from './file-store.js';
import type { Cluster, SharedState } from './interfaces.js';
import { redisLimiter } from './rate-limiter.js';
import { connectToRedis, isDemotion, probe } from './redis-connection.js';
import { redisTexts } from './redis-texts.js';
import { Sealer } from './sealing.js';

const PREFIX = 'toolpier:';
const CHANNEL = `${PREFIX}changes`;
const KEY_CHECK = `${PREFIX}key-check`;
const LOCK_MS = 10_000;
const LOCK_POLL_MS = 20;
const LONGEST_LOCK_WAIT_MS = 120_000;

const PUSH_WITH_EXPIRY = "redis.call('rpush', KEYS[1], ARGV[1]) return redis.call('pexpire', KEYS[1], ARGV[2])";
// Each acts only for the holder of the lock in KEYS[1].
const IF_HELD = "if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end ";
const RENEW = `${IF_HELD} return redis.call('pexpire', KEYS[1], ARGV[2])`;
const RELEASE = `${IF_HELD} return redis.call('del', KEYS[1])`;
const WRITE = `${IF_HELD} if ARGV[2] == '' then redis.call('del', KEYS[2]) else redis.call('set', KEYS[2], ARGV[2]) end return 1`;

export async function redisState(url: string, log: Logger, key?: string): Promise<Omit<SharedState, 'localStore'>> {
  const closing = new AbortController();
  const redis = await connectToRedis(url, closing.signal, log);
  const sealer = new Sealer(key);
  return {
    store: (kind) => redisStore(redis, kind, log, kind.isSecret ? sealer : undefined),
    limiter: (name, calls, seconds) => redisLimiter(redis, `${PREFIX}rate:${name}`, calls, seconds),
    cluster: cluster(redis, () => connectToRedis(url, closing.signal), log),
    close: async () => closing.abort(),
  };
}

function redisStore<Value>(redis: Redis, kind: StateKind<Value>, log: Logger, sealer?: Sealer): StateStore<Value> {
  const unreachable = unreachableWith(log);
  const turns = new KeyedQueue();
  const nameOf = (key: string): string => `${PREFIX}${kind.name}:${key}`;
  const update: StateStore<Value>['update'] = (key, change) => turns.run(key, () => locked(key, change));

  async function load(key: string): Promise<{ value: Value | undefined; isPlain: boolean }> {
    const stored = (await redis.get(nameOf(key)).catch(unreachable)) ?? undefined;
    const text = stored && sealer ? sealer.open(stored, nameOf(key)) : stored;
    const value = parseStored(text, `The Redis key ${nameOf(key)}`, kind, log);
    return { value, isPlain: value !== undefined && text === stored };
  }

  async function read(key: string): Promise<Value | undefined> {
    const { value, isPlain } = await load(key);
    // What was stored before there was a key is encrypted when it is first used.
    return isPlain && sealer?.hasKey ? update(key, (same) => same).catch(() => value) : value;
  }

  /** A replica with another key must not store what the others cannot open. */
  async function requireSameKey(using: Sealer): Promise<void> {
    if (using.hasKey) await redis.set(KEY_CHECK, using.seal('', KEY_CHECK), 'NX').catch(unreachable);
    using.open((await redis.get(KEY_CHECK).catch(unreachable)) ?? '', KEY_CHECK);
  }

  function textOf(key: string, value: Value | undefined): string {
    if (value === undefined) return '';
    return sealer?.hasKey ? sealer.seal(documentOf(value, kind), nameOf(key)) : documentOf(value, kind);
  }

  async function digests(): Promise<string[]> {
    const batches: string[][] = await redis
      .scanStream({ match: nameOf('*'), count: 1000 })
      .toArray()
      .catch(unreachable);
    return [...new Set(batches.flat().flatMap((name) => /:([\da-f]{64})$/.exec(name)?.[1] ?? []))];
  }

  async function locked(key: string, change: Parameters<StateStore<Value>['update']>[1]): Promise<Value | undefined> {
    const lock = `${nameOf(key)}:lock`;
    const holder = randomUUID();
    const deadline = Date.now() + LONGEST_LOCK_WAIT_MS;
    while (!(await redis.set(lock, holder, 'PX', LOCK_MS, 'NX').catch(unreachable))) {
      if (Date.now() > deadline) throw new StateError(`Another replica has held ${lock} for too long. Stop that one.`);
      await sleep(LOCK_POLL_MS);
    }
    const renewal = setInterval(() => redis.eval(RENEW, 1, lock, holder, LOCK_MS).catch(() => {}), LOCK_MS / 4);
    try {
      const current = await load(key);
      if (sealer) await requireSameKey(sealer);
      const value = await change(current.value);
      const isWritten = await redis.eval(WRITE, 2, lock, nameOf(key), holder, textOf(key, value)).catch(unreachable);
      if (!isWritten) throw new StateError(`The lock on ${nameOf(key)} ran out. Try again.`);
      return value;
    } finally {
      clearInterval(renewal);
      await redis.eval(RELEASE, 1, lock, holder).catch(() => {});
    }
  }

  return { read, update, digests };
}

function cluster(redis: Redis, connectAgain: () => Promise<Redis>, log: Logger): Cluster {
  const unreachable = unreachableWith(log);
  const self = randomUUID();
  // Channels ignore the database number.
  const channel = `${CHANNEL}:${redis.options.db}`;
  const listeners = new Set<(message: JsonObject) => void>();
  let isListening = false;
  async function listen(): Promise<void> {
    const subscriber = await connectAgain();
    const subscribe = (): void => void subscriber.subscribe(channel).catch(() => {});
    subscriber.on('ready', subscribe).on('message', (_, text: string) => {
      const message = parseJsonObject(text);
      if (message && message.from !== self) for (const listener of listeners) listener(message);
    });
    subscribe();
    followFailovers(redis, subscriber);
  }

  return {
    publish: (message) => void redis.publish(channel, stringifyExact({ ...message, from: self })).catch(() => {}),
    subscribe(listener) {
      if (!isListening) listen().catch((error) => log.debug(`Redis: ${messageOf(error)}`));
      isListening = true;
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    ...redisTexts(redis, PREFIX, unreachable),
    async putTicket(key, value, ttlMs) {
      await redis
        .eval(PUSH_WITH_EXPIRY, 1, `${PREFIX}tickets:${key}`, stringifyExact(value), Math.ceil(ttlMs))
        .catch(unreachable);
    },
    async takeTicket(key) {
      const text = await redis.lpop(`${PREFIX}tickets:${key}`).catch(unreachable);
      return text === null ? undefined : parseJsonObject(text);
    },
    problem: () =>
      probe(redis).then(
        () => undefined,
        () => 'Redis cannot be reached, so calls that need an approval are refused.',
      ),
  };
}

/** A subscriber never writes, so it would stay on the old primary, which may be cut off from the new one. */
function followFailovers(redis: Redis, subscriber: Redis): void {
  let wasDemoted = false;
  redis.on('error', (error) => {
    wasDemoted ||= isDemotion(error);
  });
  redis.on('ready', () => {
    if (wasDemoted) subscriber.stream.destroy();
    wasDemoted = false;
  });
}

function unreachableWith(log: Logger): (error: unknown) => never {
  return (error) => {
    log.debug(`Redis: ${messageOf(error)}`);
    throw new StateError('Redis cannot be reached.');
  };
}
