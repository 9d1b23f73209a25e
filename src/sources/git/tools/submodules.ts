import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { CallContext } from '../../../core/call-context.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import { changeFiles } from '../change/change-files.js';
import { pathsBetween } from '../change/changed-paths.js';
import { cloneWhole } from '../cloning.js';
import { requireNoOperation } from '../conflicts.js';
import { defineGitTool, files, flag } from '../define-git-tool.js';
import { checkOutFirst, leftOutNote, protectedFilesOf } from '../first-checkout.js';
import { downloadLfsFiles } from '../lfs-transfer.js';
import { rootOf } from '../open/confine.js';
import { hasEntry, pathFrom, realPathOf } from '../open/disk.js';
import { inTurn } from '../open/turns.js';
import { baseOf, pathspecsOf } from '../pathspecs.js';
import { recordsOf } from '../process/run-git.js';
import { isPath, type RemoteEnd, remoteNames } from '../remote-end.js';
import type { Repository } from '../repository.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { joinLines } from '../wording.js';
import { requireEmptyFolder } from '../work-tree.js';
import { chooseRemote, download } from './remotes.js';

const MAX_DEPTH = 10;
const GITLINK = /^160000 (\w+) 0\t(.*)$/s;

interface Submodule {
  /** The path from the top of the repository that holds it. */
  path: string;
  folder: string;
  commit: string;
}

export const submoduleUpdate = defineGitTool({
  name: 'git_submodule_update',
  description: 'Check out submodules, by default all, at their recorded commits, and clone those that are missing.',
  effect: 'destructive',
  yieldsName: true,
  idempotent: true,
  openWorld: true,
  input: { paths: files.optional(), recursive: flag },
  async run({ paths, recursive }, repository, context) {
    const done: string[] = [];
    const updateAll = async (parent: Repository, submodules: Submodule[], depth: number): Promise<void> => {
      for (const submodule of submodules) {
        const label = relative(repository.folder, submodule.folder);
        try {
          context.signal.throwIfAborted();
          if (depth > MAX_DEPTH) throw new ToolError(`Submodules may be nested only ${MAX_DEPTH} deep.`);
          done.push(`${label}: ${await update(parent, submodule, paths !== undefined && depth === 1, context)}`);
        } catch (error) {
          const kind = error instanceof ToolError ? error.kind : undefined;
          throw new ToolError(
            joinLines(`Stopped at ${label}: ${messageOf(error)}`, done.length > 0 && 'Before that:', ...done),
            kind,
          );
        }
        if (!recursive || !hasEntry(join(submodule.folder, '.git'))) continue;
        const inner = await openAt(parent, submodule.folder);
        await updateAll(inner, await submodulesOf(inner, []), depth + 1);
      }
    };
    const submodules = await submodulesOf(repository, await pathspecsOf(repository, paths ?? []));
    if (paths && submodules.length === 0)
      throw new ToolError('No submodule is at those paths. Leave paths out to update all.', 'invalid');
    await updateAll(repository, submodules, 1);
    return joinLines(...done) || 'No submodules';
  },
});

/** Returns the submodules that lie inside the roots. */
async function submodulesOf(repository: Repository, pathspecs: string[]): Promise<Submodule[]> {
  const { top, folder, roots } = repository;
  const args = ['ls-files', '--stage', '--full-name', '-z', '--', ...(pathspecs.length > 0 ? pathspecs : [':/'])];
  return recordsOf(await repository.git(args, { cwd: folder })).flatMap((record) => {
    const [, commit, path] = GITLINK.exec(record) ?? [];
    return commit && path && rootOf(join(top, path), roots) ? [{ path, folder: join(top, path), commit }] : [];
  });
}

async function update(
  parent: Repository,
  submodule: Submodule,
  isNamed: boolean,
  context: CallContext,
): Promise<string> {
  const { folder } = submodule;
  if ((await parent.roots.confine(folder, 'write')) !== folder)
    throw new ToolError(`${folder} lies behind a link, which git does not follow. Remove the link.`, 'denied');
  const name = await nameOf(parent, submodule);
  const setting = async (key: string) =>
    parent.tryGit(['config', '--file=.gitmodules', '--get', `submodule.${name}.${key}`]);
  if (name !== undefined && !isNamed && (await setting('update')) === 'none') return 'skipped, as .gitmodules asks';
  if (hasEntry(join(folder, '.git'))) {
    const inner = await openAt(parent, folder);
    return inTurn(inner.location, context.signal, () => move(inner, submodule.commit, context));
  }
  if (name === undefined) return 'skipped, since .gitmodules does not say where it comes from';

  await requireEmptyFolder(folder, parent.roots);
  const wasRegistered = await parent.tryGit(['config', '--get', `submodule.${name}.url`]);
  await parent.git(['--literal-pathspecs', 'submodule', '--quiet', 'init', '--', submodule.path], { cwd: parent.top });
  try {
    return await populate(parent, submodule, name, context);
  } catch (error) {
    // An address that stayed registered would hide a later correction in .gitmodules.
    if (!wasRegistered && !context.signal.aborted) await parent.attempt(['config', '--unset', `submodule.${name}.url`]);
    throw error;
  }
}

async function nameOf(parent: Repository, { path }: Submodule): Promise<string | undefined> {
  const listed = await parent.attempt([
    'config',
    '--file=.gitmodules',
    '-z',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  const record = recordsOf(listed.stdout.toString()).findLast((each) => each.endsWith(`.path\n${path}`));
  const name = record?.slice('submodule.'.length, -`.path\n${path}`.length);
  if (name?.split(/[/\\]/).includes('..'))
    throw new ToolError(`The name '${name}' in .gitmodules leaves the git folder. Rename it.`, 'denied');
  return name;
}

async function populate(parent: Repository, submodule: Submodule, name: string, context: CallContext): Promise<string> {
  const { folder, path, commit } = submodule;
  const configured = await parent.tryGit(['config', '--get', `submodule.${name}.gitdir`]);
  const gitDir = resolve(parent.top, configured ?? (await parent.git(['rev-parse', '--git-path', `modules/${name}`])));
  if (hasEntry(gitDir)) return reattach(parent, submodule, gitDir, context);
  const url = await parent.git(['config', '--get', `submodule.${name}.url`]);
  const source = isPath(url) && !url.startsWith('~') ? pathFrom(parent.top, url) : url;
  const open: RemoteEnd['open'] = (other, access) => parent.openOther(other, access, 'history');
  const prepare = async (clone: Repository): Promise<void> => {
    await fetchCommit(clone, commit, context);
    await clone.git(['update-ref', '--no-deref', 'HEAD', commit]);
  };
  const warnings = await cloneWhole({ source, folder, options: [], open, prepare }, context);
  if (!context.signal.aborted) {
    // Git keeps a submodule's history in the outer git folder, where it outlives a switch to a branch without it.
    const { settings } = (await openAt(parent, folder)).overrides;
    await parent.write(['--literal-pathspecs', 'submodule', 'absorbgitdirs', '--', path], { settings });
  }
  return joinLines(`cloned at ${commit.slice(0, 7)}`, warnings);
}

/** Fills an empty folder from the history that an earlier checkout has left. */
async function reattach(
  parent: Repository,
  { folder, commit }: Submodule,
  gitDir: string,
  context: CallContext,
): Promise<string> {
  await mkdir(folder, { recursive: true });
  const pointer = join(folder, '.git');
  await writeFile(pointer, `gitdir: ${relative(folder, realPathOf(gitDir) ?? gitDir)}\n`, { flag: 'wx' });
  try {
    const inner = await openAt(parent, folder);
    await downloadLfsFiles(inner, await fetchCommit(inner, commit, context), commit, context);
    await refuseSkippedFilters(inner, ['ls-tree', '-r', '--name-only', '-z', commit], { incoming: commit });
    const before = await inner.commitOf('HEAD');
    const leftOut = await protectedFilesOf(inner, commit, folder);
    try {
      await checkOutFirst(inner, commit, leftOut);
      await inner.writeOrThrow(['update-ref', '--no-deref', 'HEAD', commit]);
    } catch (error) {
      // The folder was empty, so all that it holds is half of this checkout.
      for (const name of await readdir(folder)) await rm(join(folder, name), { recursive: true, force: true });
      throw error;
    }
    const origin = before && before !== commit ? `, from ${before.slice(0, 7)}` : '';
    return joinLines(`checked out at ${commit.slice(0, 7)}${origin}`, leftOutNote(leftOut));
  } catch (error) {
    await rm(pointer, { force: true });
    throw error;
  }
}

async function move(inner: Repository, commit: string, context: CallContext): Promise<string> {
  const before = await inner.commitOf('HEAD');
  if (before === commit) return `already at ${commit.slice(0, 7)}`;
  await requireNoOperation(inner);
  await downloadLfsFiles(inner, await fetchCommit(inner, commit, context), commit, context);
  const paths = await pathsBetween(inner, await baseOf(inner), commit);
  const command = ['checkout', '--quiet', '--no-overwrite-ignore', '--detach', commit];
  await changeFiles(inner, { command, paths, incoming: commit });
  return `moved to ${commit.slice(0, 7)}${before ? `, from ${before.slice(0, 7)}` : ''}`;
}

/** Makes sure that the submodule has `commit`, and returns the name of its remote. */
async function fetchCommit(inner: Repository, commit: string, context: CallContext): Promise<string> {
  const remote = (await remoteNames(inner)).length > 0 ? await chooseRemote(inner, undefined, 'fetch') : 'origin';
  // No branch may hold the commit any more, and not every server hands one out by its id.
  for (const wanted of [[], [commit]])
    if (!(await inner.commitOf(commit)))
      await download(inner, remote, ['--end-of-options', remote, ...wanted], context);
  return remote;
}

async function openAt(parent: Repository, folder: string): Promise<Repository> {
  // Under a package, no other repository is opened for writing, lest it get the outer history. A submodule gets none.
  const inner = await parent.openOther(folder, parent.packages ? 'read' : 'write', 'workTree');
  if (inner.location.commonDir === parent.location.commonDir)
    throw new ToolError('This is a worktree of the same repository, and no submodule. Remove it from the index.');
  if (inner.top === folder) return inner;
  throw new ToolError(
    `The submodule's config puts its work tree at ${inner.top}. Correct its core.worktree.`,
    'denied',
  );
}
