import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { changeFiles } from '../change/change-files.js';
import { pathsBetween } from '../change/changed-paths.js';
import { branchData, readBranches } from '../data/refs.js';
import { defineGitTool, flag, requireArgument, revision } from '../define-git-tool.js';
import { baseOf } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { joinLines, listNames } from '../wording.js';

const BRANCH_TYPES = { local: [], remote: ['--remotes'], all: ['--all'] };
const LOCAL = 'refs/heads/';

export const branch = defineGitTool({
  name: 'git_branch',
  description: 'List branches, optionally those that do or do not contain a commit.',
  effect: 'read',
  scope: 'history',
  input: {
    branch_type: z.enum(['local', 'remote', 'all']).default('local'),
    contains: revision.optional(),
    not_contains: revision.optional(),
  },
  dataSchema: branchData.schema,
  async run({ branch_type, contains, not_contains }, repository, { wantsData }) {
    const args = ['branch', '--list', ...BRANCH_TYPES[branch_type]];
    if (contains) args.push(`--contains=${contains}`);
    if (not_contains) args.push(`--no-contains=${not_contains}`);
    if (wantsData) return branchData.output(await readBranches(repository, args));
    return (await repository.capture(args)).withHeading('');
  },
});

export const createBranch = defineGitTool({
  name: 'git_create_branch',
  description: 'Create a branch without switching to it.',
  effect: 'write',
  idempotent: true,
  scope: 'history',
  input: { branch_name: revision, base_branch: revision.optional().describe('Default: HEAD') },
  async run({ branch_name, base_branch }, repository) {
    const commit = await repository.requireCommit(base_branch ?? 'HEAD');
    await repository.writeOrThrow(['branch', '--end-of-options', branch_name, base_branch ?? commit]);
    return `Created branch '${branch_name}' from '${base_branch ?? (await repository.currentBranch()) ?? commit}'`;
  },
});

export const checkout = defineGitTool({
  name: 'git_checkout',
  description: 'Switch to a branch, or detach HEAD at a tag or commit. Never discards changes.',
  effect: 'write',
  input: { branch_name: revision },
  async run({ branch_name }, repository) {
    const { commit, args } = await destinationOf(repository, branch_name);
    const abandoned = await commitsOnNoBranch(repository, commit);
    const paths = await pathsBetween(repository, await baseOf(repository), commit);
    const command = ['switch', '--quiet', '--no-overwrite-ignore', ...args];
    const previous = await repository.currentBranch();
    await changeFiles(repository, {
      command,
      paths,
      incoming: commit,
      advice: previous && `HEAD is on '${previous}'.`,
    });

    const current = await repository.currentBranch();
    const short = current ? undefined : await repository.shortId();
    return joinLines(
      current ? `Switched to branch '${current}'` : `HEAD is now detached at ${short}`,
      abandoned.length > 0 && `Left behind on no branch: ${listNames(abandoned)}. Keep them with git_create_branch.`,
      repository.skippedHooksNote('post-checkout'),
    );
  },
});

export const renameBranch = defineGitTool({
  name: 'git_rename_branch',
  description: 'Rename a branch, by default the current one.',
  effect: 'write',
  scope: 'history',
  input: { branch_name: revision.optional(), new_name: revision },
  async run({ branch_name, new_name }, repository) {
    const name = requireArgument(branch_name ?? (await repository.currentBranch()), 'branch_name');
    await repository.writeOrThrow(['branch', '--move', '--end-of-options', name, new_name]);
    return `Renamed branch '${name}' to '${new_name}'`;
  },
});

export const deleteBranch = defineGitTool({
  name: 'git_delete_branch',
  description: 'Delete a local branch. One that is not merged needs force.',
  effect: 'destructive',
  idempotent: true,
  scope: 'history',
  input: { branch_name: revision, force: flag },
  async run({ branch_name, force }, repository) {
    const result = await repository.write(['branch', force ? '-D' : '-d', '--end-of-options', branch_name]);
    if (result.ok) return String(result.stdout).trim();
    if (!result.stderr.includes('not fully merged')) throw repository.failure(result);
    throw new ToolError(
      `'${branch_name}' has commits that are not merged. Merge it, or pass force: true to lose them.`,
    );
  },
});

/** Reads a name in git's order: a local branch, any other revision, a branch that only a remote has. */
async function destinationOf(repository: Repository, name: string): Promise<{ commit: string; args: string[] }> {
  const fullName = await repository.tryGit(['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', name]);
  const local = fullName?.startsWith(LOCAL) ? fullName.slice(LOCAL.length) : name;
  const tip = await repository.tryGit(['show-ref', '--verify', '--hash', LOCAL + local]);
  if (tip) return { commit: tip, args: ['--no-guess', '--end-of-options', local] };

  const commit = await repository.commitOf(name);
  if (commit) return { commit, args: ['--detach', commit] };

  const ref = await remoteBranchNamed(repository, name);
  if (ref) return { commit: await repository.requireCommit(ref), args: ['--track', `--create=${name}`, ref] };
  throw new ToolError(
    `'${name}' is not a branch, tag or commit. List branches with git_branch, or make one with git_create_branch.`,
  );
}

export async function remoteBranchNamed(repository: Repository, name: string): Promise<string | undefined> {
  const remotes = (await repository.git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/remotes']))
    .split('\n')
    .filter((remote) => remote.slice(remote.indexOf('/') + 1) === name);
  const preferred = `${await repository.tryGit(['config', 'checkout.defaultRemote'])}/${name}`;
  const remote = remotes.length > 1 ? remotes.find((each) => each === preferred) : remotes[0];
  if (remote || remotes.length === 0) return remote && `refs/remotes/${remote}`;
  throw new ToolError(
    `Several remotes have '${name}': ${listNames(remotes)}. Pass one as base_branch to git_create_branch first.`,
  );
}

/** Returns the commits that only a detached HEAD has, which a switch to `destination` would leave behind. */
async function commitsOnNoBranch(repository: Repository, destination: string): Promise<string[]> {
  if (await repository.currentBranch()) return [];
  const args = ['rev-list', '--abbrev-commit', 'HEAD', '--not', '--branches', '--tags', '--remotes', destination, '--'];
  return (await repository.git(args)).split('\n').filter(Boolean);
}
