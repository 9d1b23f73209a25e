import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject } from '../../core/json.js';
import * as protocol from '../wire/protocol.js';
import type { Revision } from './revision.js';

const SERVER_INFO = { [protocol.SERVER_INFO_META_KEY]: identity };
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };
const RETIRED_CODES = new Map([
  [protocol.RESOURCE_NOT_FOUND, INVALID_PARAMS],
  [protocol.URL_ELICITATION_REQUIRED, protocol.INTERNAL_ERROR],
]);

/** Protocol version 2026-07-28. */
export const modern: Revision = {
  versions: [protocol.MODERN_VERSION],
  isStateless: true,
  adaptResult: (result, { isCacheable }) => ({
    resultType: 'complete',
    ...(isCacheable && result.resultType !== 'input_required' ? NOT_CACHED : undefined),
    ...result,
    _meta: isJsonObject(result._meta) ? { ...result._meta, ...SERVER_INFO } : SERVER_INFO,
  }),
  adaptError(error) {
    if (!(error instanceof RpcError)) return error;
    return new RpcError(RETIRED_CODES.get(error.code) ?? error.code, error.message, error.data);
  },
  missingCapability(message, { capability, feature }) {
    const requiredCapabilities = { [capability]: feature ? { [feature]: {} } : {} };
    return new RpcError(protocol.MISSING_CLIENT_CAPABILITY, message, { requiredCapabilities });
  },
};
