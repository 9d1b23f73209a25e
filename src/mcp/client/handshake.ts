import { RpcError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LoginRequiredError } from '../../credentials/login-required.js';
import { supportedVersions } from '../revisions/table.js';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LATEST_LEGACY_VERSION,
  MODERN_VERSION,
  PROTOCOL_VERSION_META_KEY,
  UNSUPPORTED_PROTOCOL_VERSION,
} from '../wire/protocol.js';
import { declaresTasks } from '../wire/tasks.js';
import type { Calls } from './calls.js';
import { type ConnectOptions, type ServerDescription, unavailable } from './connection.js';
import type { Transport } from './transport.js';

/** A legacy server may never answer a method that it does not know. */
const HTTP_PROBE_TIMEOUT_MS = 5000;

/** A process keeps to the protocol version of its first handshake, so it must be started again with `prefersModern`. */
export class NeedsModernError extends Error {}

/** Agrees on a protocol version, which `transport.protocolVersion` then holds. */
export async function shakeHands(
  transport: Transport,
  calls: Calls,
  capabilities: JsonObject,
  { timeoutMs, prefersModern }: Pick<ConnectOptions, 'timeoutMs' | 'prefersModern'>,
): Promise<ServerDescription> {
  async function initialize(): Promise<ServerDescription> {
    const params = { protocolVersion: LATEST_LEGACY_VERSION, capabilities, clientInfo: identity };
    const result = await calls.start({ method: 'initialize', params, timeoutMs }).result;
    const version = String(result.protocolVersion);
    if (!supportedVersions(false).includes(version))
      throw unavailable(`Its protocol version is not supported: ${version.slice(0, 40)}.`);
    if (transport.kind === 'stdio' && !prefersModern && declaresTasks(describe(result).capabilities))
      throw new NeedsModernError(`Its tasks need ${MODERN_VERSION}.`);
    transport.protocolVersion = version;
    await transport.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    return describe(result);
  }

  async function discover(probeMs: number): Promise<ServerDescription> {
    const envelope = {
      [PROTOCOL_VERSION_META_KEY]: MODERN_VERSION,
      [CLIENT_INFO_META_KEY]: identity,
      [CLIENT_CAPABILITIES_META_KEY]: capabilities,
    };
    const probe = () => calls.start({ method: 'server/discover', params: {}, timeoutMs: probeMs }, envelope).result;
    const result = await probe().catch((error: unknown) => (asksForRetry(error) ? probe() : Promise.reject(error)));
    if (!hasModernVersion(result.supportedVersions)) throw unavailable(`It does not support ${MODERN_VERSION}.`);
    transport.protocolVersion = MODERN_VERSION;
    calls.envelope = envelope;
    return describe(result);
  }

  await transport.start?.();
  if (transport.kind === 'SSE') return initialize();
  if (prefersModern) return discover(timeoutMs).catch(initialize);
  if (transport.kind === 'stdio') {
    // A modern server refuses `initialize` and goes on, while a legacy one may not survive an unknown method.
    return initialize().catch((error: unknown) => {
      if (!(error instanceof RpcError)) throw error;
      return discover(timeoutMs).catch((second: unknown) =>
        Promise.reject(second instanceof RpcError ? error : second),
      );
    });
  }
  // A server that supports both often serves the legacy versions without notifications or cancellation.
  return discover(HTTP_PROBE_TIMEOUT_MS).catch((first: unknown) =>
    // A server that wants a login may refuse the second handshake for no better reason.
    initialize().catch((second: unknown) => Promise.reject(first instanceof LoginRequiredError ? first : second)),
  );
}

function hasModernVersion(versions: unknown): boolean {
  return Array.isArray(versions) && versions.includes(MODERN_VERSION);
}

/** A client tries again with a version that the refusal names. */
function asksForRetry(error: unknown): boolean {
  if (!(error instanceof RpcError) || error.code !== UNSUPPORTED_PROTOCOL_VERSION) return false;
  return isJsonObject(error.data) && hasModernVersion(error.data.supported);
}

function describe({ capabilities, instructions }: JsonObject): ServerDescription {
  return {
    capabilities: isJsonObject(capabilities) ? capabilities : {},
    instructions: typeof instructions === 'string' ? instructions : undefined,
  };
}
