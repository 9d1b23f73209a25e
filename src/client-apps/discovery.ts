// Which clients get `"discovery": "auto"`.

import { entriesOf } from '../config/values.js';
import type { ConfigFile } from './files/config-file.js';

/** These keep a long list from their model until it searches. Behind toolpier's search, theirs would find nothing. */
const SEARCHING_CLIENTS = ['claude-code', 'codex'];

export const searchesByItself = (client: string): boolean => SEARCHING_CLIENTS.includes(client);

export const discoveryOf = (config: ConfigFile, profile = 'default'): unknown =>
  config.at(['profiles', profile, 'discovery']);

/** A config that serves servers already may have callers whose own rules on those tools are not known here. */
export function withAutoDiscovery(config: ConfigFile, before: ConfigFile, clients: readonly string[]): ConfigFile {
  const isInUse = ['mcpServers', 'commands', 'apis', 'projects'].some((key) => entriesOf(before.value[key]).length > 0);
  if (isInUse || discoveryOf(config) !== undefined || clients.every(searchesByItself)) return config;
  return config.with(['profiles', 'default', 'discovery'], 'auto');
}
