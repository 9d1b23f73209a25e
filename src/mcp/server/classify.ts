// Which era a message belongs to, by the SDK's rules.
import {
  classifyInboundRequest,
  type InboundHttpRequest,
  UnsupportedProtocolVersionError,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { RpcError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import { type Inbound, isPlainOlder, type Message } from '../wire/messages.js';
import { MODERN_VERSION } from '../wire/protocol.js';

type Headers = Omit<InboundHttpRequest, 'httpMethod' | 'body'>;

/** A client repeats its envelope in each request, and checking it anew would be a tenth of the request's cost. */
const accepted = new LRUCache<string, true>({ max: 200, maxEntrySize: 4096, sizeCalculation: (_, key) => key.length });

/** Checks a message's shape and envelope, and on HTTP that its headers agree. Throws an RpcError. */
export function classify(body: unknown, headers?: Headers): Inbound {
  if (isPlainOlder(body, headers?.protocolVersionHeader)) return { era: 'older', body };
  const checked = checkedPartsOf(body, headers);
  if (checked && accepted.has(checked)) return { era: 'modern', body: body as Message };
  const outcome = classifyInboundRequest({ httpMethod: 'POST', ...headers, body });
  if (outcome.kind === 'reject') throw new RpcError(outcome.code, outcome.message, outcome.data);
  if (outcome.kind === 'legacy') return { era: 'older', body: body as Message | Message[] };
  const { revision = 'unknown' } = outcome.classification;
  if (revision !== MODERN_VERSION) throw unsupportedRevision(revision, [MODERN_VERSION]);
  if (checked) accepted.set(checked, true);
  return { era: 'modern', body: body as Message };
}

/** All that the verdict on a request depends on. Undefined for any other message. */
function checkedPartsOf(body: unknown, headers: Headers | undefined): string | undefined {
  if (!isJsonObject(body) || !isJsonObject(body.params) || !isJsonObject(body.params._meta)) return undefined;
  const { progressToken = 0, ...envelope } = body.params._meta;
  const areIds = [body.id, progressToken].every((id) => typeof id === 'string' || Number.isSafeInteger(id));
  return areIds ? JSON.stringify([Object.keys(body), body.jsonrpc, body.method, envelope, headers]) : undefined;
}

export function unsupportedRevision(requested: string, supported: string[]): RpcError {
  const { code, message, data } = new UnsupportedProtocolVersionError({ requested, supported });
  return new RpcError(code, message, data);
}
