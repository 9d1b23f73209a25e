import type { CallContext } from '../../../core/call-context.js';
import { ToolError } from '../../../core/errors.js';
import { requireNoOperation } from '../conflicts.js';
import { defineGitTool, flag, revision } from '../define-git-tool.js';
import { ifInterrupted } from '../interruption.js';
import { downloadLfsFiles, hasLfsUploads, uploadLfsFiles } from '../lfs-transfer.js';
import type { Setting } from '../process/environment.js';
import { type GitResult, withoutNoise, withoutPasswords } from '../process/run-git.js';
import {
  loginAdvice,
  prepareRemote,
  type RemoteCommand,
  type RemoteEnd,
  refuseUntrustedTransportKeys,
  remoteNames,
  remoteUrls,
} from '../remote-end.js';
import type { Repository } from '../repository.js';
import { joinLines, listNames } from '../wording.js';
import { mergeFrom, mergeInput } from './merge.js';
import { rebaseOn } from './replay.js';

/** A line of `git push --porcelain` has a status character, the source and destination refs, and a summary. */
const PUSHED_REF = /^(.)\t[^:]*:(?:refs\/\w+\/)?(.*)\t(.*)$/gm;
const UP_TO_DATE = '=';
const MAY_BE_PUSHED = 'The push may have reached the remote. Pushing again is safe, and says whether it had.';
const MAY_BE_FETCHED = 'No file was changed, but some remote-tracking branches may have been updated. Call again.';

const remoteName = revision.optional().describe("A remote's name; default: the branch's, else origin");

export const fetch = defineGitTool({
  name: 'git_fetch',
  description: "Download a remote's commits, without changing any file.",
  effect: 'write',
  idempotent: true,
  openWorld: true,
  scope: 'history',
  input: { remote: remoteName, branch: revision.optional(), prune: flag },
  async run({ remote, branch, prune }, repository, context) {
    const name = await chooseRemote(repository, remote, 'fetch');
    const args = [...(prune ? ['--prune'] : []), '--end-of-options', name];
    if (branch) args.push(await refName(repository, branch));
    const updates = await download(repository, name, args, context);
    return updates ? `Fetched from '${name}':\n${updates}` : `Already up to date with '${name}'`;
  },
});

export const pull = defineGitTool({
  name: 'git_pull',
  description: 'Fetch a branch, by default the upstream one, and merge it or rebase on it.',
  effect: 'destructive',
  openWorld: true,
  input: { remote: remoteName, branch: revision.optional(), rebase: flag, ...mergeInput },
  async run({ remote, branch, rebase, ...options }, repository, context) {
    await requireNoOperation(repository);
    const name = await chooseRemote(repository, remote, 'fetch');
    const wanted = branch
      ? await refName(repository, branch)
      : await upstreamBranch(repository, name, remote !== undefined);
    await download(repository, name, ['--end-of-options', name, wanted], context);
    const incoming = await repository.requireCommit('FETCH_HEAD');
    const isNew = !(await repository.attempt(['merge-base', '--is-ancestor', incoming, 'HEAD'])).ok;
    if (isNew)
      await ifInterrupted(context.signal, MAY_BE_FETCHED, () => downloadLfsFiles(repository, name, incoming, context));
    const label = `${name}/${wanted.replace(/^refs\/heads\//, '')}`;
    if (rebase && (await repository.commitOf('HEAD'))) return rebaseOn(repository, 'FETCH_HEAD', { ...options, label });
    return mergeFrom(repository, 'FETCH_HEAD', options, label);
  },
});

export const push = defineGitTool({
  name: 'git_push',
  description: 'Push a branch, by default the current one, or a tag, under the same name.',
  effect: 'destructive',
  idempotent: true,
  openWorld: true,
  scope: 'history',
  input: {
    remote: remoteName,
    branch: revision.optional(),
    set_upstream: flag,
    force_with_lease: flag.describe('Overwrite, but only commits that this branch has had'),
    skip_hooks: flag,
  },
  async run({ remote, branch, set_upstream, force_with_lease, skip_hooks }, repository, context) {
    const ref = await refToPush(repository, branch);
    const name = await chooseRemote(repository, remote, 'push', ref.replace(/^refs\/heads\//, ''));
    const hooks = repository.hookSettings(['pre-push'], skip_hooks);
    const end = { direction: 'push', skipHooks: skip_hooks } as const;
    const { args, options } = await prepareNamedRemote(repository, name, end, hooks, context);
    if (set_upstream) args.push('--set-upstream');
    if (force_with_lease) args.push('--force-with-lease', '--force-if-includes');
    args.push('--end-of-options', name, `${ref}:${ref}`);
    const send = (...flags: string[]) =>
      repository.attempt(['push', '--porcelain', '--recurse-submodules=no', ...flags, ...args], options);
    const hasLfs = await hasLfsUploads(repository, name, ref);
    if (hasLfs) {
      // The rehearsal runs the hooks, so that nothing is uploaded for a push that they or the remote would refuse.
      await ifInterrupted(context.signal, 'No commit was pushed.', async () => {
        const rehearsal = await send('--dry-run');
        if (!rehearsal.ok) throw pushFailure(repository, rehearsal);
        await uploadLfsFiles(repository, name, ref, context);
      });
    }
    const result = await ifInterrupted(context.signal, MAY_BE_PUSHED, () => (hasLfs ? send('--no-verify') : send()));
    if (!result.ok) throw pushFailure(repository, result);
    // Git succeeds even if it cannot note the push on this side.
    const messages = withoutNoise(result.stderr).match(/^(remote|error): .*/gm) ?? [];
    if (pushedRefs(result).every(({ status }) => status === UP_TO_DATE))
      return joinLines(`Already up to date: '${name}' has every commit`, ...messages);
    return joinLines(`Pushed to '${name}':`, ...pushedRefs(result).map(({ outcome }) => outcome), ...messages);
  },
});

function pushedRefs({ stdout }: GitResult): { status: string; outcome: string }[] {
  const lines = [...String(stdout).matchAll(PUSHED_REF)];
  return lines.map(([, status = '', destination, summary]) => ({ status, outcome: `${destination}: ${summary}` }));
}

function pushFailure(repository: Repository, result: GitResult): ToolError {
  const outcomes = pushedRefs(result).map(({ outcome }) => outcome);
  const porcelain = String(result.stdout);
  // Only a verdict from the remote is certain. Without one, the connection may have broken after the update.
  const hasVerdict = outcomes.length > 0 && !porcelain.includes('[remote failure]');
  const mayHaveSent = outcomes.length > 0 || result.exit.signal !== null || /^Total \d/m.test(result.stderr);
  const doubt = !hasVerdict && mayHaveSent && MAY_BE_PUSHED;
  return repository.failure(result, joinLines(...outcomes, adviceForPush(porcelain), loginAdvice(result), doubt));
}

export async function download(
  repository: Repository,
  name: string,
  what: string[],
  context: CallContext,
): Promise<string> {
  const { args, options } = await prepareNamedRemote(repository, name, { direction: 'fetch' }, [], context);
  const result = await ifInterrupted(context.signal, MAY_BE_FETCHED, () =>
    repository.attempt(['fetch', '--no-recurse-submodules', ...args, ...what], options),
  );
  if (!result.ok) throw repository.failure(result, loginAdvice(result));
  return joinLines(...(withoutNoise(result.stderr).match(/^ .*-> (?!FETCH_HEAD).*/gm) ?? []));
}

async function prepareNamedRemote(
  repository: Repository,
  name: string,
  end: Pick<RemoteEnd, 'direction' | 'skipHooks'>,
  settings: Setting[],
  context: CallContext,
): Promise<RemoteCommand> {
  refuseUntrustedTransportKeys(repository);
  // Git would connect to the group's members, which may be any addresses, and not to the remote.
  if (await repository.tryGit(['config', '--get-all', `remotes.${name}`]))
    throw new ToolError(`'${name}' is also a group of remotes (remotes.${name}). Rename one of the two.`, 'denied');
  const urls = await remoteUrls(repository, name, end.direction);
  const open: RemoteEnd['open'] = (folder, access) => repository.openOther(folder, access, 'either');
  const local = [...repository.overrides.connectionSettings, ...settings];
  return prepareRemote({ ...end, urls, base: repository.top, here: repository, open }, local, context);
}

export async function chooseRemote(
  repository: Repository,
  given: string | undefined,
  direction: RemoteEnd['direction'],
  branchName?: string,
): Promise<string> {
  const names = await remoteNames(repository);
  const branch = branchName ?? (await repository.currentBranch());
  const pushKeys = direction === 'push' ? [`branch.${branch}.pushRemote`, 'remote.pushDefault'] : [];
  const keys = [...pushKeys, `branch.${branch}.remote`];
  let name = given;
  for (const key of keys) name ??= await repository.tryGit(['config', '--get', key]);
  name ??= names.length === 1 ? names[0] : 'origin';
  if (name !== undefined && names.includes(name)) return name;
  if (names.length === 0) throw new ToolError('This repository has no remote. Add one with git_remote_add.');
  throw new ToolError(
    `'${withoutPasswords(name ?? '')}' is not a remote. Give a remote's name, never a URL: ${listNames(names)}.`,
    'invalid',
  );
}

async function upstreamBranch(repository: Repository, remote: string, isNamed: boolean): Promise<string> {
  const branch = await repository.currentBranch();
  const tracks = branch && (await repository.tryGit(['config', '--get', `branch.${branch}.remote`])) === remote;
  const upstream = tracks ? await repository.tryGit(['config', '--get', `branch.${branch}.merge`]) : isNamed && branch;
  if (upstream) return refName(repository, upstream);
  const cause = branch ? `'${branch}' has no upstream branch` : 'HEAD is detached';
  throw new ToolError(`${cause}. Pass branch to say which branch to pull.`);
}

/** A refspec could force an update, or name another destination. */
async function refName(repository: Repository, name: string): Promise<string> {
  if (!name.startsWith('+') && (await repository.attempt(['check-ref-format', `refs/${name}`])).ok) return name;
  throw new ToolError(`'${name}' is not the name of a branch or tag. Give a plain name, not a refspec.`, 'invalid');
}

async function refToPush(repository: Repository, given: string | undefined): Promise<string> {
  const name = given && given !== 'HEAD' ? await refName(repository, given) : await repository.currentBranch();
  if (name === undefined) throw new ToolError('HEAD is detached. Make a branch with git_create_branch to push.');
  for (const ref of /^refs\/(heads|tags)\//.test(name) ? [name] : [`refs/heads/${name}`, `refs/tags/${name}`])
    if (await repository.tryGit(['show-ref', '--verify', ref])) return ref;
  throw new ToolError(`'${name}' is not a branch with commits, nor a tag. List the branches with git_branch.`);
}

function adviceForPush(porcelain: string): string | undefined {
  if (/stale info|updated since checkout/.test(porcelain))
    return 'The remote has commits that this branch never had. Get them with git_pull first.';
  if (/fetch first|non-fast-forward/.test(porcelain))
    return 'The remote has other commits. Get them with git_pull or, after a rebase or an amend, pass force_with_lease: true.';
  return undefined;
}
