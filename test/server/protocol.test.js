import * as sdk from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { classify } from '../../src/mcp/server/classify.js';
import * as protocol from '../../src/mcp/wire/protocol.js';
import { call, enveloped, MODERN } from './wire.js';

test("the protocol's constants are the SDK's", () => {
  const {
    MODERN_VERSION: _,
    LATEST_LEGACY_VERSION,
    LEGACY_VERSIONS,
    MISSING_CLIENT_CAPABILITY,
    TRANSPORT_ERROR,
    RESOURCE_NOT_FOUND,
    HEADER_MISMATCH,
    UNSUPPORTED_PROTOCOL_VERSION,
    URL_ELICITATION_REQUIRED,
    LOG_LEVELS,
    ...same
  } = protocol;
  expect({ ...sdk }).toMatchObject({
    ...same,
    LATEST_PROTOCOL_VERSION: LATEST_LEGACY_VERSION,
    SUPPORTED_PROTOCOL_VERSIONS: LEGACY_VERSIONS,
    ProtocolErrorCode: {
      MissingRequiredClientCapability: MISSING_CLIENT_CAPABILITY,
      UnsupportedProtocolVersion: UNSUPPORTED_PROTOCOL_VERSION,
      UrlElicitationRequired: URL_ELICITATION_REQUIRED,
    },
  });
});

test('an envelope that was accepted before excuses no other error', () => {
  const headers = { protocolVersionHeader: MODERN, mcpMethodHeader: 'tools/call' };
  const sound = enveloped(call(1, 'echo'));
  for (const id of [1, 2]) expect(classify({ ...sound, id }, headers).versions).toContain(MODERN);
  const withMeta = (more) => ({ ...sound, params: { _meta: { ...sound.params._meta, ...more } } });
  for (const [body, more] of [
    [sound, { mcpMethodHeader: 'tools/list' }],
    [sound, { protocolVersionHeader: '2025-11-25' }],
    [{ ...sound, id: 1.5 }],
    [{ ...sound, jsonrpc: '1.0' }],
    [withMeta({ progressToken: {} })],
    [withMeta({ [protocol.CLIENT_CAPABILITIES_META_KEY]: 1 })],
  ])
    expect(() => classify(body, { ...headers, ...more })).toThrow();
});
