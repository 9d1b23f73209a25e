// Which remotes git may talk to, and how it is kept from running their programs.

import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { from, realPathOf } from './open/disk.js';
import { findTop } from './open/locate.js';
import type { Setting } from './process/environment.js';
import { gitEnvironment } from './process/environment.js';
import { withoutPasswords } from './process/run-git.js';
import type { CommandOptions, Repository } from './repository.js';
import { HOW_TO_TRUST, someOf } from './wording.js';

const URL_SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
const SCP_LIKE = /^[^/]+:(?!:)/;
const SSH_SCHEMES = ['ssh', 'git+ssh', 'ssh+git'];
const RECEIVE_HOOKS = ['pre-receive', 'update', 'post-receive', 'post-update', 'push-to-checkout', 'proc-receive'];
const PROGRESS_INTERVAL_MS = 100;

export interface Transport {
  args: string[];
  options: Pick<CommandOptions, 'env' | 'onStderr'>;
}

export interface Far {
  urls: readonly string[];
  direction: 'fetch' | 'push';
  skipHooks?: boolean;
  /** Where a relative path starts. */
  base: string;
  open(folder: string, access: 'read' | 'write'): Promise<Repository>;
}

/** The arguments and options for a command that talks to `urls`. `near` are the settings that git gets here. */
export async function transportTo(far: Far, near: readonly Setting[], context: CallContext): Promise<Transport> {
  const access = far.direction === 'push' ? 'write' : 'read';
  const protocols = new Set<string>();
  const restraints: Setting[] = [];
  for (const url of far.urls) {
    const protocol = protocolOf(url);
    protocols.add(protocol);
    if (protocol !== 'file') continue;
    const repository = await far.open(await folderOf(url, far.base, access, context), access);
    requirePlainTransport(repository);
    if (access === 'write') restraints.push(...repository.hookSettings(RECEIVE_HOOKS, far.skipHooks ?? false));
    if (!repository.restraints.trusted) restraints.push(...repository.restraints.settings);
    // Such a push would check files out, with their filters switched off.
    if (repository.skippedFilters.size > 0) restraints.push(['receive.denycurrentbranch', 'refuse']);
  }
  if (protocols.has('file') && protocols.size > 1)
    throw new ToolError('This remote has both a path and a network address. Make it two remotes.');

  // Git's process at a local remote forgets how many settings the environment holds, but keeps the settings. So that
  // number is given back to it, and covers some that git here does not see.
  const { GIT_CONFIG_COUNT: count, ...environment } = gitEnvironment([...near, ...restraints]);
  const service = far.direction === 'push' ? 'receive-pack' : 'upload-pack';
  return {
    args: ['--progress', ...(restraints.length > 0 ? [`--${service}=GIT_CONFIG_COUNT=${count} git-${service}`] : [])],
    options: {
      env: {
        ...environment,
        GIT_CONFIG_COUNT: gitEnvironment(near).GIT_CONFIG_COUNT,
        GIT_ALLOW_PROTOCOL: [...protocols].join(':'),
      },
      onStderr: progressReporter(context),
    },
  };
}

export function requirePlainTransport({ top, restraints: { transportKeys } }: Repository): void {
  if (transportKeys.length === 0) return;
  throw new ToolError(
    `Nothing was done: ${top} sets ${withoutPasswords(someOf(transportKeys))}, which changes how git connects, and it is not trusted. ${HOW_TO_TRUST}`,
    'denied',
  );
}

export function protocolOf(url: string): 'https' | 'ssh' | 'file' {
  const scheme = URL_SCHEME.exec(url)?.[1];
  if (scheme === 'https' || scheme === 'file') return scheme;
  const isHelper = /^[^/]*?::/.test(url) && !url.includes('[');
  if (!isHelper && (scheme ? SSH_SCHEMES.includes(scheme) : SCP_LIKE.test(url))) return 'ssh';
  if (!isHelper && !scheme && !url.startsWith('~')) return 'file';
  throw new ToolError(
    `Access denied - ${withoutPasswords(url)} is not allowed as a remote. Use https, ssh, or a path inside the roots.`,
    'denied',
  );
}

/** Git tries several endings on a path. Only one that names a repository as it stands is taken. */
async function folderOf(url: string, base: string, access: 'read' | 'write', { roots }: CallContext): Promise<string> {
  const path = from(base, url.startsWith('file://') ? fileURLToPath(url) : url);
  const real = realPathOf(path);
  const folder = real && basename(real) === '.git' ? dirname(real) : real;
  await (await roots()).confine(folder ?? path, access);
  if (folder && findTop(folder) === folder) return folder;
  throw new ToolError(`${url} is not a git repository. Give the path of its top folder.`);
}

/** Git counts each phase from 0, and progress must only rise, so this counts the reports. */
function progressReporter({ progress }: CallContext): CommandOptions['onStderr'] {
  let [count, last] = [0, 0];
  return (chunk) => {
    const message = String(chunk)
      .split(/[\r\n]/)
      .findLast((line) => line.trim());
    if (!progress || !message || Date.now() - last < PROGRESS_INTERVAL_MS) return;
    last = Date.now();
    progress({ progress: ++count, message: withoutPasswords(message.trim()) });
  };
}
