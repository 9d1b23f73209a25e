import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isOff } from '../config/schema.js';
import { WORKSPACE_FOLDER } from '../config/settings.js';
import { isJsonObject } from '../core/json.js';
import { digestOf } from '../system/digest.js';
import { stateFolder } from '../system/paths/folders.js';
import { type StateStore, stateStore } from '../system/state/file-store.js';
import { type ClientApp, LEGACY_BACKUP_SUFFIX, type Startup } from './client-apps.js';
import { ConfigFile } from './files/config-file.js';
import { configuredEntry, type FoundServer, serversIn, stillUntranslated } from './found.js';
import { isToolpier } from './translate.js';

/** What `connect` did to a client's file. The file as it was is in the backup. */
interface ConnectRecord {
  existed: boolean;
  /** Earlier versions did not set this, and kept the backup beside the file. */
  isBackupInState?: boolean;
  /** The digest of the text that was written. */
  digest: string;
  /** The entries that were set or taken out. */
  touched: string[][];
}

export interface ClientAppEdit {
  before: ConfigFile;
  after: ConfigFile;
  /** The servers that are taken out, or put back. */
  moved: string[];
  /** Those that were to be taken out, but toolpier would not serve. */
  left?: string[];
  /** Those taken out that toolpier can serve only when it is started in the project. */
  needProject?: string[];
  carryOut(): Promise<void>;
}

const isConnectRecord = (value: unknown): value is ConnectRecord => isJsonObject(value) && Array.isArray(value.touched);
const connections = (): StateStore<ConnectRecord> =>
  stateStore({ name: 'connections', version: 1, isValid: isConnectRecord }, stateFolder());

/** A backup becomes the client's config again, so it is kept where no tool writes. */
export const backupOf = (path: string): string =>
  join(stateFolder(), 'backups', `${digestOf(path).slice(0, 16)}-${basename(path)}`);

const backupFor = (path: string, record: ConnectRecord): string =>
  record.isBackupInState ? backupOf(path) : path + LEGACY_BACKUP_SUFFIX;

/** `served` is toolpier's config, if the servers in it are to be taken out. */
export async function planConnect(
  client: ClientApp,
  path: string,
  startup: Startup,
  served: ConfigFile | undefined,
): Promise<ClientAppEdit> {
  const before = ConfigFile.read(path);
  const own = [client.key, 'toolpier'];
  const others = served
    ? serversIn(before, client)
        .filter(({ name, entry }) => !isToolpier(name, entry ?? {}))
        .map((server) => ({ ...server, configured: configuredEntry(server, served) }))
    : [];
  const replaced = others.filter(isServed);
  let after = before.with(own, client.local(startup));
  for (const { keys } of replaced) after = after.with(keys, undefined);
  const earlier = await undone(before, client);
  return {
    before,
    after,
    moved: replaced.map(({ name }) => name),
    left: others.filter((server) => !isServed(server)).map(({ name }) => name),
    needProject: replaced
      .filter(({ configured }) => JSON.stringify(configured).includes(WORKSPACE_FOLDER))
      .map(({ name }) => name),
    async carryOut() {
      const existed = earlier?.existed ?? existsSync(path);
      const touched = [own, ...(earlier?.touched.slice(1) ?? []), ...replaced.map(({ keys }) => keys)];
      await connections().update(path, async () => {
        if (existed) await (earlier?.file ?? before).save(backupOf(path));
        return { existed, touched, digest: digestOf(after.text), isBackupInState: true };
      });
      if (earlier && !earlier.isBackupInState) await rm(backupFor(path, earlier), { force: true });
      await after.save();
    },
  };
}

function isServed({ configured, ...server }: FoundServer & { configured: unknown }): boolean {
  return isJsonObject(configured) && !isOff(configured) && stillUntranslated(server, configured).length === 0;
}

export async function planUndo(client: ClientApp, path: string): Promise<ClientAppEdit> {
  const before = ConfigFile.read(path);
  const earlier = await undone(before, client);
  const after = earlier?.file ?? before.with([client.key, 'toolpier'], undefined);
  return {
    before,
    after,
    moved: earlier?.touched.slice(1).map((keys) => keys.at(-1) ?? '') ?? [],
    async carryOut() {
      await (earlier?.existed === false ? rm(path, { force: true }) : after.save());
      if (earlier) await rm(backupFor(path, earlier), { force: true });
      await connections().update(path, () => undefined);
    },
  };
}

/** The file without what `connect` did: byte for byte, or if it has changed since, with those changes kept. */
async function undone(
  current: ConfigFile,
  client: ClientApp,
): Promise<(ConnectRecord & { file: ConfigFile }) | undefined> {
  const { path } = current;
  const record = await connections().read(path);
  if (!record || (record.existed && !existsSync(backupFor(path, record)))) return undefined;
  const backup = record.existed ? ConfigFile.read(path, backupFor(path, record)) : ConfigFile.of(path, '');
  if (record.digest === digestOf(current.text)) return { ...record, file: backup };
  let file = current;
  for (const keys of record.touched) {
    const isOwn = keys.join() === `${client.key},toolpier`;
    if (isOwn || file.at(keys) === undefined) file = file.with(keys, backup.at(keys));
  }
  return { ...record, existed: true, file };
}
