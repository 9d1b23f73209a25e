// Changes a file so that the change can be undone, even after the file has changed again.

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { canonicalJson, isJsonObject } from '../core/json.js';
import { digestOf } from '../system/digest.js';
import { stateFolder } from '../system/paths/folders.js';
import { type StateStore, stateStore } from '../system/state/file-store.js';
import { LEGACY_BACKUP_SUFFIX } from './client-apps.js';
import { ConfigFile } from './files/config-file.js';

/** What `connect` did to one file. The file as it was is in the backup. */
interface ConnectRecord {
  existed: boolean;
  /** Earlier versions did not set this, and kept the backup beside the file. */
  isBackupInState?: boolean;
  /** The digest of the text that was written. */
  digest: string;
  /** The servers' entries that were set or taken out. */
  touched: string[][];
  /** The other values that were written, such as rules. */
  settings?: Setting[];
  /** The other files that were changed for this one. Each has a record of its own. */
  others?: string[];
}

interface Setting {
  keys: string[];
  written?: unknown;
}

export interface FileChange {
  before: ConfigFile;
  after: ConfigFile;
  /** The servers' entries that it sets or takes out. */
  touched: string[][];
}

/** A file without what `connect` did: byte for byte, or if it has changed since, with those changes kept. */
export interface Restored {
  file: ConfigFile;
  existed: boolean;
  touched: string[][];
}

const isConnectRecord = (value: unknown): value is ConnectRecord => isJsonObject(value) && Array.isArray(value.touched);
const connections = (): StateStore<ConnectRecord> =>
  stateStore({ name: 'connections', version: 1, isValid: isConnectRecord }, stateFolder());

/** The backups of all that was changed to connect the client whose file is `main`. */
export class Backups {
  constructor(readonly main: string) {}

  /** A backup becomes the client's config again, so it is kept where no tool writes. */
  pathFor(path: string): string {
    return join(stateFolder(), 'backups', `${digestOf(this.#keyFor(path)).slice(0, 16)}-${basename(path)}`);
  }

  /** The files that were changed, with `main` first. */
  async paths(): Promise<string[]> {
    const record = await connections().read(this.main);
    return record ? [this.main, ...(record.others ?? [])] : [];
  }

  /** Every backup is made before any file changes, and the files change in the given order. */
  async carryOut(changes: readonly FileChange[]): Promise<void> {
    const paths = [...(await this.paths()), ...changes.map(({ after }) => after.path)];
    const others = [...new Set(paths)].filter((path) => path !== this.main);
    for (const change of changes) await this.#record(change, others);
    for (const { before, after } of changes) if (after.text !== before.text) await after.save();
  }

  async restored(current: ConfigFile): Promise<Restored | undefined> {
    const { path } = current;
    const record = await connections().read(this.#keyFor(path));
    if (!record) return undefined;
    const { existed, touched, settings = [] } = record;
    const backupPath = record.isBackupInState ? this.pathFor(path) : path + LEGACY_BACKUP_SUFFIX;
    if (existed && !existsSync(backupPath)) return undefined;
    const backup = existed ? ConfigFile.read(path, backupPath) : ConfigFile.of(path, '');
    if (record.digest === digestOf(current.text)) return { file: backup, existed, touched };
    let file = settings.reduce((edited, setting) => withoutSetting(edited, setting, backup), current);
    for (const keys of touched)
      if (keys.at(-1) === 'toolpier' || file.at(keys) === undefined) file = file.with(keys, backup.at(keys));
    return { file, existed: existsSync(path) || file !== current, touched };
  }

  async forget(path: string): Promise<void> {
    await this.#removeLegacyBackup(path, await connections().read(this.#keyFor(path)));
    await rm(this.pathFor(path), { force: true });
    await connections().update(this.#keyFor(path), () => undefined);
  }

  /** A second change is recorded together with the first, so that one undo reverses both. */
  async #record({ before, after, touched }: FileChange, others: string[]): Promise<void> {
    const { path } = after;
    const earlier = await this.restored(before);
    const original = earlier?.file ?? before;
    const existed = earlier?.existed ?? existsSync(path);
    const entries = [
      ...new Map([...(earlier?.touched ?? []), ...touched].map((keys) => [canonicalJson(keys), keys])).values(),
    ];
    const isInEntry = ({ keys }: Setting): boolean =>
      entries.some((entry) => entry.every((key, at) => keys[at] === key));
    const settings = differences(original.value, after.value).filter((setting) => !isInEntry(setting));
    const record = { existed, touched: entries, settings, digest: digestOf(after.text), isBackupInState: true };
    const replaced = await connections().read(this.#keyFor(path));
    await connections().update(this.#keyFor(path), async () => {
      if (existed) await original.save(this.pathFor(path));
      return path === this.main ? { ...record, others } : record;
    });
    await this.#removeLegacyBackup(path, replaced);
  }

  async #removeLegacyBackup(path: string, record: ConnectRecord | undefined): Promise<void> {
    if (record && !record.isBackupInState) await rm(path + LEGACY_BACKUP_SUFFIX, { force: true });
  }

  #keyFor(path: string): string {
    return path === this.main ? path : `${this.main} ${path}`;
  }
}

function differences(before: unknown, after: unknown, keys: string[] = []): Setting[] {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  const old = before ?? {};
  if (!isJsonObject(after) || !isJsonObject(old)) return [{ keys, written: after }];
  return Object.keys({ ...old, ...after }).flatMap((key) => differences(old[key], after[key], [...keys, key]));
}

/** A value that the user has changed since stays. Of a list, only the items that were added go. */
function withoutSetting(file: ConfigFile, { keys, written }: Setting, backup: ConfigFile): ConfigFile {
  const [current, original] = [file.at(keys), backup.at(keys)];
  const isUnchanged = canonicalJson(current) === canonicalJson(written);
  if (!Array.isArray(current) || !Array.isArray(written) || (isUnchanged && !Array.isArray(original)))
    return isUnchanged ? file.with(keys, original) : file;
  const textsOf = (list: unknown): string[] => (Array.isArray(list) ? list.map((item) => canonicalJson(item)) : []);
  const added = textsOf(written).filter((item) => !textsOf(original).includes(item));
  return file.withoutItems(keys, (item) => added.includes(canonicalJson(item)));
}
