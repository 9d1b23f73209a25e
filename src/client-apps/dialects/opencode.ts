import { isJsonObject } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';
import { type Dialect, positive } from './dialect.js';

const DEFAULT_CALLBACK_PORT = 19_876;

export const opencode: Dialect = {
  syntax: () => 'opencode',
  readsUnsetAsEmpty: true,
  mergesEntries: true,
  sections: (file, project) => [{ keys: isVersion2(file) ? ['mcp', 'servers'] : ['mcp'], project }],

  particulars(entry) {
    const whole = entry.takeDuration('timeout');
    const parts = entry.part('timeout');
    const listingMs = Math.max(parts.takeDuration('startup') ?? 0, parts.takeDuration('catalog') ?? 0);
    const { oauth } = entry.value;
    // A client that was registered for opencode is only ever sent back to opencode's address.
    const port = isJsonObject(oauth) && (oauth.callbackPort ?? oauth.callback_port ?? DEFAULT_CALLBACK_PORT);
    const isRegistered = isJsonObject(oauth) && (oauth.clientId ?? oauth.client_id) !== undefined;
    return {
      timeoutMs: whole ?? parts.takeDuration('request') ?? parts.takeDuration('execution'),
      startupTimeoutMs: positive(listingMs),
      oauth: isRegistered ? { redirectUri: `http://127.0.0.1:${port}/mcp/oauth/callback` } : {},
    };
  },

  defaults({ file }) {
    const shared = (key: string): number | undefined => positive(file.at(['mcp', 'timeout', key]));
    return {
      inheritEnv: true,
      timeoutMs: shared('request') ?? shared('execution') ?? positive(file.at(['experimental', 'mcp_timeout'])),
      startupTimeoutMs: shared('startup'),
    };
  },

  ownEntry(usual, file) {
    const { timeout, ...entry } = usual;
    return isVersion2(file) && timeout ? { ...entry, timeout: { request: timeout } } : usual;
  },
};

/** In version 1, "servers" could be the name of a server. */
function isVersion2(file: ConfigFile): boolean {
  const servers = file.at(['mcp', 'servers']);
  return isJsonObject(servers) && Object.values(servers).every(isJsonObject);
}
