// What `import` added to a config, and from where. With it a server is known again after the user has edited its
// entry or its secrets have moved to the keychain. Without it, entries are compared.

import { canonicalJson } from '../core/json.js';
import { digestOf } from '../system/digest.js';
import { stateFolder } from '../system/paths/folders.js';
import { type StateStore, stateStore } from '../system/state/file-store.js';
import type { FoundServer } from './found.js';

export interface ImportSource {
  client: string;
  path: string;
  name: string;
}

export interface ImportedEntry {
  /** Its key path in toolpier's config. */
  keys: string[];
  fingerprint: string;
  offIn: string[];
  sources: ImportSource[];
  /** The server's tools, when it was tried. */
  tools?: string[] | undefined;
}

const isRecord = (value: unknown): value is ImportedEntry[] => Array.isArray(value);
const records = (): StateStore<ImportedEntry[]> =>
  stateStore({ name: 'imports', version: 1, isValid: isRecord, isCache: true }, stateFolder());

export const readImportRecord = async (config: string): Promise<ImportedEntry[]> =>
  (await records().read(config)) ?? [];

export async function saveImportRecord(config: string, record: ImportedEntry[]): Promise<void> {
  await records().update(config, () => record);
}

/** Equal only for servers of one scope that the user set up alike in every way. */
export function fingerprintOf({ entry = {}, project }: FoundServer): string {
  const { url, type, ...others } = entry;
  return digestOf(inOneSpelling([project, String(url).replace(/\/$/, ''), type === 'sse', others]));
}

export const inOneSpelling = (value: unknown): string =>
  canonicalJson(value ?? null)
    .replaceAll('${env:', '${')
    .replaceAll(':-}', '}');

export const sourceOf = ({ client, path, name }: FoundServer): ImportSource => ({ client: client.id, path, name });

export const comesFrom = ({ sources }: ImportedEntry, server: FoundServer): boolean =>
  sources.some((source) => canonicalJson(source) === canonicalJson(sourceOf(server)));
