// Adds repositories to "git.trusted" in the user's config, and takes them out.

import { dirname } from 'node:path';
import type { ConfigFile } from '../client-apps/files/config-file.js';
import { folderOf } from '../config/entries.js';
import { UsageError } from '../core/errors.js';
import { realPathOf } from '../sources/git/open/disk.js';
import { configToEdit, editConfig } from './edit-config.js';

export { previewTrust, topOfRepository } from '../sources/git/trust/trust-preview.js';

const TRUSTED = ['git', 'trusted'];

/** Whether the config at `file` lists `top`. Throws if it does not and could not. */
export function isListedAsTrusted(file: string, top: string): boolean {
  const config = configToEdit(file);
  return withTrusted(config, top) === config;
}

/** Returns false if the config said so already. */
export function setTrusted(file: string, top: string, isTrusted: boolean): Promise<boolean> {
  return editConfig(file, (config) =>
    isTrusted ? withTrusted(config, top) : config.withoutItems(TRUSTED, (item) => folderIn(config, item) === top),
  );
}

function withTrusted(config: ConfigFile, top: string): ConfigFile {
  if (config.at(['git']) === false)
    throw new UsageError(`${config.path} has "git": false, so there are no git tools. Remove that first.`);
  const listed = config.at(TRUSTED);
  if (Array.isArray(listed) && listed.some((item) => folderIn(config, item) === top)) return config;
  if (folderIn(config, top) !== top)
    throw new UsageError(`The config would read part of ${top} as a variable. Rename the folder.`);
  return config.withItem(TRUSTED, top);
}

function folderIn(config: ConfigFile, item: unknown): string | undefined {
  try {
    const path = folderOf(String(item), dirname(config.path));
    return realPathOf(path) ?? path;
  } catch {
    // An entry with a variable that is not set here names no folder.
    return undefined;
  }
}
