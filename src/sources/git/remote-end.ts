// This file decides which remotes git may connect to, and keeps git from running their programs.

import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { hiddenNamesOf, refuseExposingHistory } from './hidden-names.js';
import { pathFrom, realPathOf } from './open/disk.js';
import { findTop } from './open/locate.js';
import { gitEnvironment, type Setting } from './process/environment.js';
import { type GitResult, withoutPasswords } from './process/run-git.js';
import type { CommandOptions, Repository } from './repository.js';
import { HOW_TO_TRUST, listNames } from './wording.js';

const URL_SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
const SCP_LIKE = /^[^/]+:(?!:)/;
const SSH_SCHEMES = ['ssh', 'git+ssh', 'ssh+git'];
const RECEIVE_HOOKS = ['pre-receive', 'update', 'post-receive', 'post-update', 'push-to-checkout', 'proc-receive'];
const PROGRESS_INTERVAL_MS = 100;
const CONNECTION_FIXES: readonly [failure: RegExp, fix: string][] = [
  [
    /could not read (Username|Password)|Permission denied \(|Host key verification|Authentication failed/,
    'Git cannot ask for a password here. The user can set up a credential helper or an SSH agent.',
  ],
  [
    /SSL certificate.* (problem|verify)|certificate verification failed|certificate signed by unknown/,
    "If the network has its own certificate authority, the user can name its PEM file in GIT_SSL_CAINFO or git's http.sslCAInfo.",
  ],
  [
    /CONNECT tunnel failed|from proxy after CONNECT|resolve proxy|Proxy CONNECT aborted/,
    'The user can check the address and the login in HTTPS_PROXY, or add the host to NO_PROXY.',
  ],
];
/** One call may run several commands, and its progress must only rise. */
const reportCounts = new WeakMap<CallContext, number>();

export interface RemoteCommand {
  args: string[];
  options: Pick<CommandOptions, 'env' | 'onStderr'>;
}

export interface RemoteEnd {
  urls: readonly string[];
  direction: 'fetch' | 'push';
  skipHooks?: boolean;
  /** Where a relative path starts. */
  base: string;
  /** The repository on this side, or the folder that is about to become it. */
  here: Repository | string;
  open(folder: string, access: 'read' | 'write'): Promise<Repository>;
}

/** Returns the arguments and options for a command that connects to `end`. `local` are this side's settings. */
export async function prepareRemote(
  end: RemoteEnd,
  local: readonly Setting[],
  context: CallContext,
): Promise<RemoteCommand> {
  const access = end.direction === 'push' ? 'write' : 'read';
  const protocols = new Set<string>();
  const overrides: Setting[] = [];
  for (const url of end.urls) {
    const protocol = protocolOf(url);
    protocols.add(protocol);
    if (protocol !== 'file') continue;
    const repository = await openLocalRemote(url, end, context);
    refuseUntrustedTransportKeys(repository);
    await refuseExposure(end, repository);
    if (access === 'write') overrides.push(...repository.hookSettings(RECEIVE_HOOKS, end.skipHooks ?? false));
    if (!repository.overrides.trusted) overrides.push(...repository.overrides.settings);
    // Such a push would check files out, with their filters switched off.
    if (repository.overrides.skippedFilters.size > 0) overrides.push(['receive.denycurrentbranch', 'refuse']);
  }
  if (protocols.has('file') && protocols.size > 1)
    throw new ToolError('This remote has both a path and a network address. Split it into two remotes.');

  // The git process at a local remote inherits the settings but not GIT_CONFIG_COUNT. Its command line restores
  // the count, with a higher number that includes the overrides which only the remote end should see.
  const { GIT_CONFIG_COUNT: count, ...environment } = gitEnvironment([...local, ...overrides]);
  const service = end.direction === 'push' ? 'receive-pack' : 'upload-pack';
  return {
    args: ['--progress', ...(overrides.length > 0 ? [`--${service}=GIT_CONFIG_COUNT=${count} git-${service}`] : [])],
    options: {
      env: {
        ...environment,
        GIT_CONFIG_COUNT: gitEnvironment(local).GIT_CONFIG_COUNT,
        GIT_ALLOW_PROTOCOL: [...protocols].join(':'),
      },
      onStderr: progressReporter(context),
    },
  };
}

/** Both ends are in the roots, so a file that is hidden at one must not be shown at the other. */
async function refuseExposure({ direction, here }: RemoteEnd, remote: Repository): Promise<void> {
  const { roots } = remote;
  if (typeof here === 'string') return refuseExposingHistory(remote, roots.hiddenFiles?.globsAt(here));
  const [from, to] = direction === 'push' ? [here, remote] : [remote, here];
  return refuseExposingHistory(from, hiddenNamesOf(to) ?? roots.hiddenFiles?.globsAt(to.top));
}

export async function openLocalRemote(
  url: string,
  end: Pick<RemoteEnd, 'direction' | 'base' | 'open'>,
  context: CallContext,
): Promise<Repository> {
  const access = end.direction === 'push' ? 'write' : 'read';
  return end.open(await folderOf(url, end.base, access, context), access);
}

export async function remoteNames(repository: Repository): Promise<string[]> {
  return (await repository.git(['remote'])).split('\n').filter(Boolean);
}

export async function remoteUrls(
  repository: Repository,
  name: string,
  direction: RemoteEnd['direction'],
): Promise<string[]> {
  const which = direction === 'push' ? ['--push', '--all'] : [];
  return (await repository.git(['remote', 'get-url', ...which, '--', name])).split('\n');
}

export const isPath = (url: string): boolean =>
  url.startsWith('~/') || (protocolOf(url) === 'file' && !url.startsWith('file://'));

export const loginAdvice = ({ stderr }: GitResult): string | undefined =>
  CONNECTION_FIXES.find(([failure]) => failure.test(stderr))?.[1];

export function refuseUntrustedTransportKeys({ top, overrides: { transportKeys } }: Repository): void {
  if (transportKeys.length === 0) return;
  throw new ToolError(
    `Nothing was done: ${top} sets ${withoutPasswords(listNames(transportKeys))}, which changes how git connects, and the repository is not trusted. ${HOW_TO_TRUST}`,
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

/** Git would try suffixes such as `.git` on a path, so only a path that is itself a repository is accepted. */
async function folderOf(url: string, base: string, access: 'read' | 'write', { roots }: CallContext): Promise<string> {
  const path = pathFrom(base, url.startsWith('file://') ? fileURLToPath(url) : url);
  const real = realPathOf(path);
  const folder = real && basename(real) === '.git' ? dirname(real) : real;
  await (await roots()).confine(folder ?? path, access);
  if (folder && findTop(folder) === folder) return folder;
  throw new ToolError(`${url} is not a git repository. Give the path of its top folder.`);
}

/** Git counts each phase from 0, so this counts the reports. */
export function progressReporter(context: CallContext): (chunk: Buffer) => void {
  const { progress } = context;
  let lastReportAt = 0;
  return (chunk) => {
    const reports = String(chunk).split(/[\r\n]/);
    const message = reports.findLast((line) => line.trim());
    if (!progress || !message || Date.now() - lastReportAt < PROGRESS_INTERVAL_MS) return;
    lastReportAt = Date.now();
    const count = (reportCounts.get(context) ?? 0) + 1;
    reportCounts.set(context, count);
    progress({ progress: count, message: withoutPasswords(message.trim().replace(/^(Cloning) into .*/, '$1')) });
  };
}
