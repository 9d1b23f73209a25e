import { readdirSync } from 'node:fs';
import { UsageError } from '../../../core/errors.js';
import { realPathOf, statOf } from '../open/disk.js';
import { findTop, locate } from '../open/locate.js';
import { RepositoryInfo } from '../open/repository-info.js';
import { checkGitVersion, withoutPasswords } from '../process/run-git.js';
import { isHarmless } from './harmless-keys.js';
import { ownHooks, ownHooksFolder } from './hooks.js';

const READ_TIMEOUT_MS = 60_000;
/** Such a value may be a password or a token. */
const SECRET_KEY = /header$|password|token|secret/i;

/** What trusting a repository would let run. */
export interface TrustPreview {
  top: string;
  /** The paths of its hooks. */
  hooks: string[];
  /** The lines of its config that count only with trust. */
  settings: string[];
}

export function topOfRepository(folder: string): string | undefined {
  const real = realPathOf(folder);
  return real && findTop(real);
}

/** Reads the repository that holds `folder`, and runs none of its programs. */
export async function previewTrust(folder: string): Promise<TrustPreview> {
  const top = topOfRepository(folder);
  if (top === undefined) throw new UsageError(`${folder} is not in a git repository. Give a repository's folder.`);
  const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
  await checkGitVersion(signal);
  const info = await RepositoryInfo.read(locate(top), signal);
  const hooksFolder = ownHooksFolder(info);
  const names = hooksFolder && statOf(hooksFolder)?.isDirectory() ? readdirSync(hooksFolder) : [];
  const hooks = ownHooks(info, names).filter((name) => names.includes(name) && !name.endsWith('.sample'));
  const settings = [...info.config.own, ...info.config.conditional]
    .filter(({ key }) => !isHarmless(key))
    .map(({ key, value }) => withoutPasswords(`${key} = ${SECRET_KEY.test(key) ? '***' : JSON.stringify(value)}`));
  return { top, hooks: hooks.map((name) => `${hooksFolder}/${name}`), settings };
}
