import type { CallContext } from '../../../core/call-context.js';
import { ToolError } from '../../../core/errors.js';
import { requireNoOperation } from '../conflicts.js';
import { defineGitTool, flag, revision } from '../define-git-tool.js';
import type { Setting } from '../process/environment.js';
import type { GitResult } from '../process/run-git.js';
import { withoutChatter, withoutPasswords } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import type { Far, Transport } from '../transport.js';
import { requirePlainTransport, transportTo } from '../transport.js';
import { lines, someOf } from '../wording.js';
import { mergeFrom, mergeInput } from './merge.js';
import { rebaseOn } from './replay.js';

const LOGIN_FAILED =
  /could not read (Username|Password)|Permission denied \(|Host key verification|Authentication failed/;
const HOW_TO_LOG_IN = 'Git cannot ask for a password here. The user can set up a credential helper or an SSH agent.';

const remoteName = revision.optional().describe("A remote's name; default: the branch's, else origin");

export const remote = defineGitTool({
  name: 'git_remote',
  description: 'List the remotes and their URLs.',
  effect: 'read',
  scope: 'history',
  input: {},
  run: async (_, repository) =>
    withoutPasswords(await repository.git(['remote', '--verbose'])) || 'No remotes configured',
});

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
    const what = [
      ...(prune ? ['--prune'] : []),
      '--end-of-options',
      name,
      ...(branch ? [await refName(repository, branch)] : []),
    ];
    const news = await download(repository, name, what, context);
    return news ? `Fetched from '${name}':\n${news}` : `Already up to date with '${name}'`;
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
    const { args, options } = await reach(
      repository,
      name,
      { direction: 'push', skipHooks: skip_hooks },
      hooks,
      context,
    );
    if (set_upstream) args.push('--set-upstream');
    if (force_with_lease) args.push('--force-with-lease', '--force-if-includes');
    const command = [
      'push',
      '--porcelain',
      '--recurse-submodules=no',
      ...args,
      '--end-of-options',
      name,
      `${ref}:${ref}`,
    ];
    const result = await repository.attempt(command, options);
    const outcomes = [...String(result.stdout).matchAll(/^.\t[^:]*:(?:refs\/\w+\/)?(.*)\t(.*)$/gm)].map(
      ([, to, how]) => `${to}: ${how}`,
    );
    if (!result.ok) throw failed(repository, result, lines(...outcomes, mendForPush(outcomes.join())));
    if (outcomes.every((outcome) => outcome.endsWith('[up to date]')))
      return `Already up to date: '${name}' has all of it`;
    const said = withoutChatter(result.stderr).match(/^remote: .*/gm) ?? [];
    return lines(`Pushed to '${name}':`, ...outcomes, ...said);
  },
});

async function download(repository: Repository, name: string, what: string[], context: CallContext): Promise<string> {
  const { args, options } = await reach(repository, name, { direction: 'fetch' }, [], context);
  const result = await repository.attempt(['fetch', '--no-recurse-submodules', ...args, ...what], options);
  if (!result.ok) throw failed(repository, result);
  return lines(...(withoutChatter(result.stderr).match(/^ .*-> (?!FETCH_HEAD).*/gm) ?? []));
}

async function reach(
  repository: Repository,
  name: string,
  way: Pick<Far, 'direction' | 'skipHooks'>,
  settings: Setting[],
  context: CallContext,
): Promise<Transport> {
  requirePlainTransport(repository);
  const which = way.direction === 'push' ? ['--push', '--all'] : [];
  const urls = (await repository.git(['remote', 'get-url', ...which, '--', name])).split('\n');
  const open: Far['open'] = (folder, access) => repository.openOther(folder, access, 'either');
  return transportTo(
    { ...way, urls, base: repository.top, open },
    [...repository.restraints.settings, ...settings],
    context,
  );
}

async function chooseRemote(
  repository: Repository,
  given: string | undefined,
  direction: Far['direction'],
  of?: string,
): Promise<string> {
  const names = (await repository.git(['remote'])).split('\n').filter(Boolean);
  const branch = of ?? (await repository.currentBranch());
  const keys = [
    ...(direction === 'push' ? [`branch.${branch}.pushRemote`, 'remote.pushDefault'] : []),
    `branch.${branch}.remote`,
  ];
  let name = given;
  for (const key of keys) name ??= await repository.ask(['config', '--get', key]);
  name ??= names.length === 1 ? names[0] : 'origin';
  if (name !== undefined && names.includes(name)) return name;
  if (names.length === 0)
    throw new ToolError('This repository has no remote. The user can add one with git remote add.');
  throw new ToolError(
    `'${withoutPasswords(name ?? '')}' is not a remote. Give one's name, never a URL: ${someOf(names)}.`,
    'invalid',
  );
}

async function upstreamBranch(repository: Repository, remote: string, isNamed: boolean): Promise<string> {
  const branch = await repository.currentBranch();
  const tracks = branch && (await repository.ask(['config', '--get', `branch.${branch}.remote`])) === remote;
  const upstream = tracks ? await repository.ask(['config', '--get', `branch.${branch}.merge`]) : isNamed && branch;
  if (upstream) return refName(repository, upstream);
  throw new ToolError(
    `${branch ? `'${branch}' has no upstream branch` : 'HEAD is detached'}. Say which branch to pull.`,
  );
}

/** A refspec could force an update, or name another destination. */
async function refName(repository: Repository, name: string): Promise<string> {
  if (!name.startsWith('+') && (await repository.attempt(['check-ref-format', `refs/${name}`])).ok) return name;
  throw new ToolError(`'${name}' is not the name of a branch or tag. A refspec is not taken.`, 'invalid');
}

async function refToPush(repository: Repository, given: string | undefined): Promise<string> {
  const name = given && given !== 'HEAD' ? await refName(repository, given) : await repository.currentBranch();
  if (name === undefined) throw new ToolError('HEAD is detached. Make a branch with git_create_branch, and name it.');
  for (const ref of /^refs\/(heads|tags)\//.test(name) ? [name] : [`refs/heads/${name}`, `refs/tags/${name}`])
    if (await repository.ask(['show-ref', '--verify', ref])) return ref;
  throw new ToolError(`'${name}' is not a branch with commits, nor a tag. See git_branch for what there is.`);
}

function mendForPush(outcomes: string): string | false {
  if (/stale info|updated since checkout/.test(outcomes))
    return 'The remote has commits that this branch never had. Take them in with git_pull first.';
  return (
    /fetch first|non-fast-forward/.test(outcomes) &&
    'The remote has other commits. Take them in with git_pull or, after a rebase or an amend, pass force_with_lease: true.'
  );
}

function failed(repository: Repository, result: GitResult, advice?: string): ToolError {
  return repository.failure(result, lines(advice, loginAdvice(result)));
}

export const loginAdvice = ({ stderr }: GitResult): string | undefined =>
  LOGIN_FAILED.test(stderr) ? HOW_TO_LOG_IN : undefined;
