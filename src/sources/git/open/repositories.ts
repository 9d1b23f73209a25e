import { basename, dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { WORKSPACE_FOLDER } from '../../../config/settings.js';
import { ToolError } from '../../../core/errors.js';
import type { Roots } from '../../../core/roots.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import { gitEnvironment } from '../process/environment.js';
import { checkGitVersion } from '../process/run-git.js';
import { Repository, type Scope } from '../repository.js';
import { ConfigOverrides, overridesFor } from '../trust/config-overrides.js';
import { confineRepository, outsideRootsError, readOnlyPart, rootOf } from './confine.js';
import { hasEntry, realPathOf, statOf } from './disk.js';
import { refuseLinksToHidden } from './hidden-sources.js';
import { findTop, isRegisteredWorktree, locate } from './locate.js';
import { packagesIn, requireTrackedPackage, wholeRepositoryError, withRoot } from './packages.js';
import { RepositoryInfo } from './repository-info.js';
import { inTurn } from './turns.js';

const MAX_CACHED_REPOSITORIES = 2000;

interface OpenRequest {
  roots: Roots;
  signal: AbortSignal;
  access: 'read' | 'write';
  scope: Scope;
  /** Whether the task keeps to the roots by itself when they hold only a part of the work tree. */
  acceptsPart?: boolean;
}

// This queue is process-wide on purpose. It guards repositories on disk, which every instance and reload shares.
const writes = new KeyedQueue();

/** Every Repository comes from here. Each call locates it, confines it and decides on trust again. */
export class Repositories {
  readonly #infoCache = new LRUCache<string, RepositoryInfo>({ max: MAX_CACHED_REPOSITORIES });
  #isGitChecked = false;

  constructor(private readonly trusted: readonly string[]) {}

  /** Runs `task` in the repository that holds `folder`, a real path inside the roots. */
  async use<T>(folder: string, request: OpenRequest, task: (repository: Repository) => Promise<T>): Promise<T> {
    const top = topOf(folder, request);
    const open = (): Promise<Repository> => this.#open(top, folder, request);
    if (request.access === 'read') return task(await open());
    return writes.run(locate(top).commonDir, async () => {
      // The lock is a write, so the repository is checked before it. It may change during the wait, and is checked again.
      const { location } = await open();
      return inTurn(location, request.signal, async () => task(await open()));
    });
  }

  /** Tells whether `folder` is a root that a repository above the roots tracks files in. */
  async isPackage(folder: string, roots: Roots, signal: AbortSignal): Promise<boolean> {
    const top = findTop(folder);
    if (top === undefined || rootOf(top, roots) || !roots.folders.some((root) => root.path === folder)) return false;
    try {
      await this.#open(top, folder, { roots, signal, access: 'read', scope: 'history', acceptsPart: true });
      return true;
    } catch (error) {
      if (error instanceof ToolError && !signal.aborted) return false;
      throw error;
    }
  }

  /** Runs a task that makes a repository in `folder`, in turn with other writes to it. */
  create<T>(folder: string, task: () => Promise<T>): Promise<T> {
    return writes.run(join(folder, '.git'), task);
  }

  /** Throws if git is missing or too old. Only a success is remembered, so that installing git needs no restart. */
  async requireGit(signal: AbortSignal): Promise<void> {
    if (!this.#isGitChecked) await checkGitVersion(signal);
    this.#isGitChecked = true;
  }

  /** Trust goes by path, so any repository that is put in a trusted folder would inherit it. */
  trustsPath(folder: string, roots: Roots): boolean {
    return this.#trustedFolders(roots).includes(folder);
  }

  async #open(top: string, folder: string, request: OpenRequest): Promise<Repository> {
    const { roots, signal, access, scope } = request;
    const packages = packagesIn(top, roots);
    // The repository above a package is confined as if it were a root. The tools then keep to the package.
    const reach = packages ? { ...request, roots: withRoot(roots, top) } : request;
    const info = await this.#infoOf(top, reach);
    const readOnly = packages && rootOf(folder, roots)?.readOnly ? folder : readOnlyPart(info, roots);
    if (access === 'write' && readOnly) {
      throw new ToolError(`Access denied - ${readOnly} is in a read-only root, so it cannot be changed.`, 'denied');
    }
    if (scope === 'workTree' && !info.workTree) {
      throw new ToolError(
        `${top} is a bare repository, and this tool needs a work tree. Use a clone or worktree of it.`,
      );
    }
    const submodules = scope === 'history' ? [] : await this.#submodules(info, reach);
    const untrusted = [info, ...submodules].filter((each) => !this.#trusts(each, roots));
    const overrides = overridesFor(info, untrusted, roots);
    const repository = new Repository({
      info,
      overrides,
      folder,
      roots,
      signal,
      packages,
      mayFetch: !readOnly && untrusted.length === 0,
      openOther: async (other, access, scope) => {
        // A copy of the history inside the roots would show the files that are outside them.
        if (packages && access === 'write') throw wholeRepositoryError(top);
        const otherRequest = { roots, signal, access, scope };
        return this.#open(topOf(other, otherRequest), other, otherRequest);
      },
    });
    await requireTrackedPackage(repository);
    return repository;
  }

  async #infoOf(top: string, { roots, signal }: OpenRequest): Promise<RepositoryInfo> {
    const location = locate(top);
    if (roots.hiddenFiles) await refuseLinksToHidden(location, roots);
    let info = this.#infoCache.get(top);
    if (!info?.isCurrentFor(location)) {
      await this.requireGit(signal);
      info = await RepositoryInfo.read(location, signal);
      this.#infoCache.set(top, info);
    }
    confineRepository(info, roots);
    return info;
  }

  /** Returns the submodules that are checked out, at any depth. */
  async #submodules(outermost: RepositoryInfo, request: OpenRequest): Promise<RepositoryInfo[]> {
    const found = new Map([[outermost.location.top, outermost]]);
    for (const info of found.values()) {
      const env = () => gitEnvironment(new ConfigOverrides(info, [info]).settings);
      for (const path of await info.gitlinks(env, request.signal)) {
        const top = hasEntry(join(path, '.git')) ? realPathOf(path) : undefined;
        if (top === undefined || found.has(top)) continue;
        if (!rootOf(top, request.roots)) throw outsideRootsError(info.location.top, `submodule ${path}`, top);
        found.set(top, await this.#infoOf(top, request));
      }
    }
    return [...found.values()].slice(1);
  }

  /** Trust covers a repository's linked worktrees, which share its config and hooks, and nothing nested in it. */
  #trusts({ location }: RepositoryInfo, roots: Roots): boolean {
    const trusted = this.#trustedFolders(roots);
    const { top, commonDir } = location;
    const main = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
    return trusted.includes(top) || (trusted.includes(main) && isRegisteredWorktree(location));
  }

  #trustedFolders(roots: Roots): string[] {
    const wholeRoots = roots.folders.filter((root) => !root.isNarrowed).map((root) => root.path);
    return this.trusted.flatMap((path) => (path === WORKSPACE_FOLDER ? wholeRoots : (realPathOf(path) ?? path)));
  }
}

function topOf(folder: string, { roots, acceptsPart }: OpenRequest): string {
  if (!statOf(folder)?.isDirectory()) {
    throw new ToolError(`${folder} is not a folder. Give a folder inside a git repository as repo_path.`);
  }
  const top = findTop(folder);
  if (top === undefined) {
    throw new ToolError(`${folder} is not in a git repository. Give another repo_path, or make one with git_init.`);
  }
  if (!acceptsPart && !rootOf(top, roots)) throw wholeRepositoryError(top);
  return top;
}
