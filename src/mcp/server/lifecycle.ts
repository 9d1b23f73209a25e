// How a client meets the server, in each era.

import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LATEST_LEGACY_VERSION, LEGACY_VERSIONS, MODERN_VERSION } from '../wire/protocol.js';
import { announceLists } from './changes.js';
import type { McpRequest } from './request.js';

/** All of them whatever is configured, since a reload can add a server. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

export async function initialize({ params, peer }: McpRequest): Promise<JsonObject> {
  const { protocolVersion, capabilities } = params;
  if (typeof protocolVersion !== 'string') {
    throw new RpcError(INVALID_PARAMS, `initialize needs a "protocolVersion", such as "${LATEST_LEGACY_VERSION}".`);
  }
  peer.capabilities = isJsonObject(capabilities) ? capabilities : {};
  const instructions = await peer.endpoint.relay.instructions(peer.caller);
  if (!peer.greeted) announceLists(peer);
  peer.greeted = true;
  return {
    protocolVersion: LEGACY_VERSIONS.includes(protocolVersion) ? protocolVersion : LATEST_LEGACY_VERSION,
    capabilities: CAPABILITIES,
    serverInfo: identity,
    instructions,
  };
}

export async function discover({ peer }: McpRequest): Promise<JsonObject> {
  const instructions = await peer.endpoint.relay.instructions(peer.caller);
  return { supportedVersions: [MODERN_VERSION], capabilities: CAPABILITIES, instructions };
}
