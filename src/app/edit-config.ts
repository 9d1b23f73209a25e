// Changes the user's config for a command, and leaves its comments and layout as they are.

import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { ConfigFile } from '../client-apps/files/config-file.js';
import { isRestFormat, REST_CONFIG_NAME } from '../config/rest-format.js';
import { WORKSPACE_FOLDER } from '../config/settings.js';
import { UsageError } from '../core/errors.js';
import { withLock } from '../system/lock.js';

/**
 * Saves what `change` makes of the config at `path`, and returns whether that differs. No other edit runs meanwhile,
 * in any process. A missing config is made, with what toolpier serves without one.
 */
export async function editConfig(path: string, change: (config: ConfigFile) => ConfigFile): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true });
  return withLock(path, async () => {
    const before = configToEdit(path);
    const after = change(before);
    if (after.text === before.text) return false;
    await after.save();
    return true;
  });
}

/** Returns the config as `editConfig` would find it, or throws if it cannot be edited. */
export function configToEdit(path: string): ConfigFile {
  const config = ConfigFile.read(path);
  if (!existsSync(path)) {
    const variable = ['MCP_SERVERS', 'GOOGLE_PSE_API_KEY'].find((name) => process.env[name]?.trim());
    if (!variable) return config.with(['roots'], [WORKSPACE_FOLDER]).with(['echo'], true);
    throw new UsageError(`${variable} counts only while there is no config. Write ${path} with those settings first.`);
  }
  if (isRestFormat({ name: path, value: config.value }, basename(path) === REST_CONFIG_NAME))
    throw new UsageError(
      `${path} is in the REST gateway's format, which has no such setting. Name another with --config.`,
    );
  return config;
}
