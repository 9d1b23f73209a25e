// The sandbox hides the home folder's dot files and the temporary folders, where a toolchain may lie.
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { routeIfAny } from '../system/paths/protected-paths.js';
import { entryAt, isWithin } from '../system/paths/real-path.js';

const HOLDS_SETTINGS = /CONF|GNUPG|STORE|KUBE|^XDG_|^PATH$/i;
const HOLDS_CREDENTIALS =
  /credential|secret|token|auth|passw|^\.env|^\.(npm|net)rc$|^gradle\.properties$|^settings\.xml$/i;
const SHARED_FOLDERS = ['/tmp', '/var/tmp', '/run'];

/** The folders that `variables` name, and what must stay hidden in them. Folders of settings may hold logins. */
export function toolchainFolders(variables: Record<string, string>): { read: string[]; secrets: string[] } {
  const tooWide = [routeIfAny(homedir()).real, ...SHARED_FOLDERS];
  const named = Object.entries(variables).flatMap(([name, value]) =>
    HOLDS_SETTINGS.test(name) ? [] : value.split(delimiter).filter(isAbsolute),
  );
  const read = [...new Set(named.map((path) => routeIfAny(path).real))].filter(
    (path) =>
      entryAt(path)?.isDirectory() &&
      tooWide.some((folder) => isWithin(path, folder)) &&
      !tooWide.some((folder) => isWithin(folder, path)),
  );
  const secrets = read.flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && HOLDS_CREDENTIALS.test(entry.name))
      .map(({ name }) => join(folder, name)),
  );
  return { read, secrets };
}
