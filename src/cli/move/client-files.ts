// The files that `import` reads.

import { existsSync } from 'node:fs';
import {
  CLIENT_APPS,
  type ClientApp,
  clientAppNamed,
  clientAppOfFile,
  noSuchClientApp,
  userFileOf,
  userFilesOf,
} from '../../client-apps/client-apps.js';
import { ConfigFile } from '../../client-apps/files/config-file.js';
import { ClientReader, type FoundServer } from '../../client-apps/found.js';
import { messageOf, UsageError } from '../../core/errors.js';
import { absolutePath } from '../../system/paths/folders.js';
import { log } from '../log.js';

export interface ClientFile {
  path: string;
  client: ClientApp;
  servers: FoundServer[];
}

/** `names` are clients or files. With none, every client's files are read. */
export function readClientFiles(names: readonly string[]): ClientFile[] {
  const files =
    names.length > 0
      ? names.flatMap(namedFiles)
      : CLIENT_APPS.flatMap((client) => filesOf(client, (read) => unlessBroken(client, read)));
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function namedFiles(name: string): ClientFile[] {
  const client = clientAppNamed(name);
  if (client && userFilesOf(client).length === 0)
    throw new UsageError(`${client.title} has no config at ${userFileOf(client)}. If it is elsewhere, name the file.`);
  if (client) return filesOf(client, (read) => read());
  const path = absolutePath(name, process.cwd());
  if (!existsSync(path)) throw new UsageError(/[./]/.test(name) ? `There is no file ${path}.` : noSuchClientApp(name));
  return [fileAt(path, new ClientReader(clientAppOfFile(path, ConfigFile.read(path).value)))];
}

function filesOf(client: ClientApp, attempt: (read: () => ClientFile[]) => ClientFile[]): ClientFile[] {
  const reader = new ClientReader(client);
  const own = userFilesOf(client).flatMap((path) => attempt(() => [fileAt(path, reader)]));
  const obstacles = [`a plugin provides and updates it. To move it anyway, name this file`];
  const plugins = unlessBroken(client, () => reader.pluginFiles().map((path) => fileAt(path, reader)))
    .filter(({ servers }) => servers.length > 0)
    .map((file) => ({ ...file, servers: file.servers.map((server) => ({ ...server, obstacles })) }));
  return [...own, ...plugins];
}

const fileAt = (path: string, reader: ClientReader): ClientFile => ({
  path,
  client: reader.client,
  servers: reader.serversIn(path),
});

/** A broken file that the user did not name must not stop the others. */
function unlessBroken({ title }: ClientApp, read: () => ClientFile[]): ClientFile[] {
  try {
    return read();
  } catch (error) {
    log.warn(`${title} is left out: ${messageOf(error)}`);
    return [];
  }
}
