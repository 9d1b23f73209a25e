// Decides which revision a message belongs to, by the SDK's rules.

import { classifyInboundRequest, type InboundHttpRequest } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { RpcError } from '../../core/errors.js';
import { isJsonNumber } from '../../core/exact-json.js';
import { isJsonObject } from '../../core/json.js';
import { isWhole } from '../../core/numbers.js';
import { legacy } from '../revisions/legacy.js';
import type { Revision } from '../revisions/revision.js';
import { revisionOf } from '../revisions/table.js';
import { isPlainLegacyMessage } from '../wire/messages.js';

type Headers = Omit<InboundHttpRequest, 'httpMethod' | 'body'>;

/** A client repeats its envelope in each request, and checking it anew would be a tenth of the request's cost. */
const accepted = new LRUCache<string, Revision>({
  max: 200,
  maxEntrySize: 4096,
  sizeCalculation: (_, key) => key.length,
});

/** Checks a message's shape and envelope, and on HTTP that its headers agree. Throws an RpcError. */
export function classify(body: unknown, headers?: Headers): Revision {
  if (isPlainLegacyMessage(body, headers?.protocolVersionHeader)) return legacy;
  const key = cacheKeyOf(body, headers);
  const known = key && accepted.get(key);
  if (known) return known;
  const outcome = classifyInboundRequest({ httpMethod: 'POST', ...headers, body: withPlainIds(body) });
  if (outcome.kind === 'reject') throw new RpcError(outcome.code, outcome.message, outcome.data);
  if (outcome.kind === 'legacy') return legacy;
  const revision = revisionOf(outcome.classification.revision ?? 'unknown', true);
  if (key) accepted.set(key, revision);
  return revision;
}

/** The protocol allows any integer as an id or a progress token, and the SDK only those below 2^53. */
function withPlainIds(body: unknown): unknown {
  if (Array.isArray(body)) return body.map(withPlainIds);
  if (!isJsonObject(body)) return body;
  const isLarge = (id: unknown): boolean => isJsonNumber(id) && isWhole(id) && !Number.isSafeInteger(id);
  const plain = isLarge(body.id) ? { ...body, id: 0 } : body;
  const { params } = body;
  if (!isJsonObject(params) || !isJsonObject(params._meta) || !isLarge(params._meta.progressToken)) return plain;
  return { ...plain, params: { ...params, _meta: { ...params._meta, progressToken: 0 } } };
}

/** Holds all that the verdict on a request depends on. It is undefined for any other message. */
function cacheKeyOf(body: unknown, headers: Headers | undefined): string | undefined {
  if (!isJsonObject(body) || !isJsonObject(body.params) || !isJsonObject(body.params._meta)) return undefined;
  const { progressToken = 0, ...envelope } = body.params._meta;
  const areIds = [body.id, progressToken].every((id) => typeof id === 'string' || Number.isSafeInteger(id));
  return areIds ? JSON.stringify([Object.keys(body), body.jsonrpc, body.method, envelope, headers]) : undefined;
}
