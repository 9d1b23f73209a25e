// Uploads and downloads the contents of LFS files, which git leaves to a hook and to the middle of a checkout.

import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { findProgram } from '../../system/launcher/find-program.js';
import { gitEnvironment, type Setting } from './process/environment.js';
import { GitError, recordsOf } from './process/run-git.js';
import { loginAdvice, openLocalRemote, progressReporter, protocolOf, remoteUrls } from './remote-end.js';
import type { Repository } from './repository.js';
import { LFSCONFIG_SOURCES, lfsEndpoint, TRANSFER_PROGRAM } from './trust/lfs-settings.js';
import { HOW_TO_TRUST } from './wording.js';

type Direction = 'fetch' | 'push';

interface Transfer {
  remote: string;
  url: string;
  direction: Direction;
  args: string[];
  input?: string;
}

/** Whether a push of `ref` may have LFS files to upload. Throws if it has some, and Git LFS is missing. */
export async function hasLfsUploads(repository: Repository, remote: string, ref: string): Promise<boolean> {
  const pointers = [
    '-G^oid sha256:[0-9a-f]{64}$',
    '--diff-filter=AM',
    '--no-renames',
    '--no-textconv',
    '--no-ext-diff',
  ];
  const isInstalled = findProgram('git-lfs') !== undefined;
  const mayUseLfs = repository.overrides.hasLfsStore || (await tracksLfsFiles(repository, ref));
  if (isInstalled || !mayUseLfs) return mayUseLfs;
  const unpushed = [ref, '--not', `--remotes=${remote}`, '--'];
  if (!(await repository.git(['log', '-1', '--format=%h', '--no-patch', ...pointers, ...unpushed]))) return false;
  throw new ToolError('Nothing was pushed: these commits have LFS files, and git-lfs is not on PATH. Install it.');
}

export async function uploadLfsFiles(
  repository: Repository,
  remote: string,
  ref: string,
  context: CallContext,
): Promise<void> {
  const id = await repository.git(['rev-parse', '--verify', ref]);
  const input = `${ref} ${id} ${ref} ${'0'.repeat(id.length)}\n`;
  for (const url of await remoteUrls(repository, remote, 'push'))
    await transfer(repository, { remote, url, direction: 'push', args: ['pre-push', remote, url], input }, context);
}

/** Downloads what a checkout of `commit` will need, so that a missing file stops it before anything has changed. */
export async function downloadLfsFiles(
  repository: Repository,
  remote: string,
  commit: string,
  context: CallContext,
): Promise<void> {
  if (!repository.overrides.downloadsLfsFiles || !findProgram('git-lfs') || !(await tracksLfsFiles(repository, commit)))
    return;
  const [url = ''] = await remoteUrls(repository, remote, 'fetch');
  await transfer(repository, { remote, url, direction: 'fetch', args: ['fetch', '--', remote, commit] }, context);
}

async function tracksLfsFiles(repository: Repository, revision: string): Promise<boolean> {
  const search = ['grep', '--quiet', '--no-textconv', '--fixed-strings', 'filter=lfs', revision];
  return (await repository.attempt([...search, '--', ':(top,glob)**/.gitattributes'], { cwd: repository.top })).ok;
}

async function transfer(repository: Repository, request: Transfer, context: CallContext): Promise<void> {
  const { remote, url, direction, args, input = '' } = request;
  const { overrides, top } = repository;
  refuseSkippedLfs(repository);
  const endpoint = (await configuredEndpoint(repository, remote, direction)) ?? url;
  const far =
    !endpoint.startsWith('http://') && protocolOf(endpoint) === 'file'
      ? await openLocalRemote(
          endpoint,
          { direction, base: top, open: (folder, access) => repository.openOther(folder, access, 'history') },
          context,
        )
      : undefined;
  if (far) refuseSkippedLfs(far);
  const settings: Setting[] = [
    ...overrides.connectionSettings,
    ...(far || !overrides.trusted ? lfsEndpoint(far?.top, overrides.followed) : []),
    // Of several addresses, Git LFS takes only the last.
    ...(direction === 'push' ? [[`remote.${remote}.pushurl`, url] as const] : []),
    ['lfs.allowincompletepush', 'false'],
  ];
  // Git LFS asks the remote which branches it has, to know what it need not send.
  const env = { ...gitEnvironment(settings), GIT_ALLOW_PROTOCOL: protocolOf(url), GIT_LFS_SKIP_PUSH: undefined };
  const result = await repository.attempt(['lfs', ...args], {
    cwd: top,
    env,
    input,
    onStderr: progressReporter(context),
  });
  if (result.ok) return;
  const outcome = direction === 'push' ? 'uploaded, so no commit was pushed' : 'downloaded, so no file was changed';
  const stderr = `${result.stdout.toString().slice(-2000)}\n${result.stderr}`.trim();
  throw new GitError(
    { ...result, stderr },
    `The LFS files could not be ${outcome}. ${loginAdvice(result) ?? ''}`.trim(),
  );
}

function refuseSkippedLfs({ top, overrides }: Repository): void {
  if (!overrides.skippedFilters.has('lfs')) return;
  throw new ToolError(
    `The LFS files cannot be transferred: ${top} changes how Git LFS works, and is not trusted. ${HOW_TO_TRUST}`,
    'denied',
  );
}

/** Returns the address that takes the place of the remote's own, in the order in which Git LFS looks for one. */
async function configuredEndpoint(
  repository: Repository,
  remote: string,
  direction: Direction,
): Promise<string | undefined> {
  const entries = [...(await lfsconfigEntries(repository)), ...repository.overrides.configured];
  const keys = ['lfs.pushurl', 'lfs.url', `remote.${remote}.lfspushurl`, `remote.${remote}.lfsurl`];
  return keys
    .filter((key) => direction === 'push' || !key.endsWith('pushurl'))
    .map((key) => entries.findLast((entry) => entry.key === key)?.value)
    .find((value) => value !== undefined);
}

async function lfsconfigEntries(repository: Repository): Promise<{ key: string; value: string }[]> {
  const { top, bare, overrides } = repository;
  const listings: string[] = [];
  for (const source of bare ? LFSCONFIG_SOURCES.slice(-1) : LFSCONFIG_SOURCES) {
    const result = await repository.attempt(['config', '--includes', '--list', '-z', source], { cwd: top });
    if (result.ok) listings.push(result.stdout.toString());
  }
  if (!overrides.trusted && listings.some((listing) => TRANSFER_PROGRAM.test(listing))) {
    throw new ToolError(
      `The .lfsconfig of ${top} names a transfer program, and the repository is not trusted. ${HOW_TO_TRUST}`,
      'denied',
    );
  }
  return recordsOf(listings[0] ?? '').map((record) => {
    const [key = '', ...value] = record.split('\n');
    return { key, value: value.join('\n') };
  });
}
