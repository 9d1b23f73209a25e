// Stored output in Redis. A text is a hash of its parts. Two sorted sets, one for its owner and one for all, hold
// "LENGTH:ID" by the time of expiry, so that the limits hold over all replicas.
import type { Redis } from 'ioredis';
import { parseJsonObject } from '../../core/json.js';
import type { Cluster } from './interfaces.js';

const PART_CHARS = 1 << 19;

// The keys are the text, its owner's set, the set of all, and the length of all. A score counts microseconds.
const PRELUDE = `
local text, own, all, total = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local member, ttl = ARGV[1], tonumber(ARGV[2])
local time = redis.call('time')
local now = time[1] * 1e6 + time[2]
local function renew(condition)
  for _, set in ipairs({own, all}) do redis.call('zadd', set, condition, now + ttl * 1000, member) end
  for _, key in ipairs(KEYS) do redis.call('pexpire', key, ttl) end
end
`;

const RENEW = `${PRELUDE} renew('XX')`;

const RESERVE = `${PRELUDE}
local function lengthOf(one) return tonumber(string.match(one, '^%d+')) end
local function forget(one)
  redis.call('del', ARGV[3] .. string.match(one, ':(.*)'))
  redis.call('zrem', own, one)
  if redis.call('zrem', all, one) == 1 then redis.call('decrby', total, lengthOf(one)) end
end
for _, set in ipairs({own, all}) do
  for _, one in ipairs(redis.call('zrangebyscore', set, 0, now)) do forget(one) end
end
if redis.call('zcard', all) == 0 then redis.call('del', total) end

local owned, length = redis.call('zrange', own, 0, -1), 0
for _, one in ipairs(owned) do length = length + lengthOf(one) end
local mostTexts = math.min(tonumber(ARGV[4]), ARGV[6] - (redis.call('zcard', all) - #owned))
local mostLength = math.min(tonumber(ARGV[5]), ARGV[7] - ((redis.call('get', total) or 0) - length))
if mostTexts < 1 or lengthOf(member) > mostLength then return 0 end
for at, oldest in ipairs(owned) do
  if #owned - at + 1 < mostTexts and length + lengthOf(member) <= mostLength then break end
  forget(oldest)
  length = length - lengthOf(oldest)
end
redis.call('incrby', total, lengthOf(member))
redis.call('hset', text, 'reserved', 1)
renew('NX')
return 1`;

/** A text that was pushed out while it was being written stays gone. */
const WRITE_IF_RESERVED = `
if redis.call('exists', KEYS[1]) == 0 then return 0 end
redis.call('hset', KEYS[1], ARGV[1], ARGV[2])
return 1`;

export function redisTexts(
  redis: Redis,
  prefix: string,
  unreachable: (error: unknown) => never,
): Pick<Cluster, 'keepText' | 'renewText' | 'fetchText'> {
  const textPrefix = `${prefix}output:`;
  function run(script: string, key: string, owner: string, ...args: (string | number)[]): Promise<unknown> {
    const index = `${prefix}outputs:`;
    return redis.eval(script, 4, textPrefix + key, `${index}of:${owner}`, `${index}all`, `${index}length`, ...args);
  }

  return {
    async keepText(key, owner, text, { ttlMs, ofOneCaller, inAll }) {
      const { length, overflowed } = text;
      const limits = [ofOneCaller.entries, ofOneCaller.size, inAll.entries, inAll.size];
      if (!(await run(RESERVE, key, owner, `${length}:${key}`, ttlMs, textPrefix, ...limits))) return;
      const write = (field: string, value: string | Buffer) =>
        redis.eval(WRITE_IF_RESERVED, 1, textPrefix + key, field, value);
      for (let at = 0; at < length; at += PART_CHARS) {
        const part = text.read(at, PART_CHARS);
        const wasDisposedOf = part.length < Math.min(PART_CHARS, length - at);
        // UTF-16, since a part may end inside a character.
        if (wasDisposedOf || !(await write(String(at), Buffer.from(part, 'utf16le')))) return;
      }
      await write('about', JSON.stringify({ owner, length, overflowed }));
    },
    async renewText(key, owner, { length }, ttlMs) {
      await run(RENEW, key, owner, `${length}:${key}`, ttlMs);
    },
    async fetchText(key, owner, sink) {
      const name = textPrefix + key;
      const about = parseJsonObject((await redis.hget(name, 'about').catch(unreachable)) ?? '');
      if (about?.owner !== owner) return false;
      for (let at = 0; at < Number(about.length); at += PART_CHARS) {
        const part = await redis.hgetBuffer(name, String(at)).catch(unreachable);
        if (!part) return false;
        sink.write(part.toString('utf16le'));
      }
      sink.overflowed ||= about.overflowed === true;
      return true;
    },
  };
}
