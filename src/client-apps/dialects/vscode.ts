import { basename } from 'node:path';
import { isJsonObject } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';
import { started } from '../start-entry.js';
import { type Dialect, NO_TIME_LIMIT_MS } from './dialect.js';

export const vscode: Dialect = {
  syntax: (file) => (isPortable(file) ? 'braces' : 'editor'),
  readsUnsetAsEmpty: true,
  sections: (file, project) => [{ keys: [isPortable(file) ? 'mcpServers' : 'servers'], project }],

  particulars(entry) {
    entry.ignore('gallery', 'version');
    // The rules under "sandbox" count only while it is enabled.
    entry.ignoreValue('sandboxEnabled', false);
    if (!entry.value.sandboxEnabled) entry.ignore('sandbox');
    const tools = entry.takeIf('tools', Array.isArray);
    return {
      timeoutMs: entry.takeDuration('timeout'),
      includeTools: tools?.includes('*') ? undefined : tools,
      oauth: { clientId: entry.take('oauthClientId') },
    };
  },

  defaults: () => ({ inheritEnv: true, timeoutMs: NO_TIME_LIMIT_MS }),

  ownEntry: (usual, file, startup) =>
    isPortable(file) ? { ...usual, ...started(startup, (name) => `\${${name}}`), tools: ['*'] } : usual,

  caution: 'VS Code does not keep in its files which servers you switched off in its window.',
};

/** The format that VS Code shares with Copilot's other programs. */
const isPortable = ({ path, value }: ConfigFile): boolean =>
  !isJsonObject(value.servers) && ['mcp-config.json', '.mcp.json'].includes(basename(path));
