import { basename, dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { WORKSPACE_FOLDER } from '../../../config/settings.js';
import { ToolError } from '../../../core/errors.js';
import type { Roots } from '../../../core/roots.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import { gitEnvironment } from '../process/environment.js';
import { Repository } from '../repository.js';
import { Restraints } from '../trust/restraints.js';
import { confineRepository, leadsOutside, readOnlyPart, rootOf } from './confine.js';
import { hasEntry, realPathOf, statOf } from './disk.js';
import { findTop, isRegisteredWorktree, locate } from './locate.js';
import { Survey } from './survey.js';

const SURVEYS_KEPT = 2000;

/**
 * `workTree`: the commands look at files, and so enter submodules.
 * `history`: they read only objects and refs, and also work in a bare repository.
 * `either`: the first where there is a work tree.
 */
export type Scope = 'workTree' | 'history' | 'either';

export interface OpenRequest {
  roots: Roots;
  signal: AbortSignal;
  access: 'read' | 'write';
  scope: Scope;
}

// Shared by all sources, so that writes still queue across a reload of the config.
const writes = new KeyedQueue();

/** The one way to a Repository: finds it, confines it and decides on trust, anew for every call. */
export class Repositories {
  readonly #surveys = new LRUCache<string, Survey>({ max: SURVEYS_KEPT });

  constructor(private readonly trusted: readonly string[]) {}

  /** Runs `task` in the repository that holds `folder`, a real path inside the roots. */
  async use<T>(folder: string, request: OpenRequest, task: (repository: Repository) => Promise<T>): Promise<T> {
    const top = topOf(folder, request.roots);
    const run = async (): Promise<T> => task(await this.#open(top, folder, request));
    return request.access === 'read' ? run() : writes.run(locate(top).commonDir, run);
  }

  /** Runs a task that makes a repository in `folder`, in turn with other writes to it. */
  create<T>(folder: string, task: () => Promise<T>): Promise<T> {
    return writes.run(join(folder, '.git'), task);
  }

  /** Trust goes by path, so it would pass to whatever is put there. */
  trustsPath(folder: string, roots: Roots): boolean {
    return this.#trustedFolders(roots).includes(folder);
  }

  async #open(top: string, folder: string, request: OpenRequest): Promise<Repository> {
    const { roots, signal, access, scope } = request;
    const survey = await this.#survey(top, request);
    const readOnly = readOnlyPart(survey, roots);
    if (access === 'write' && readOnly) {
      throw new ToolError(`Access denied - ${readOnly} is in a read-only root, so it cannot be changed.`, 'denied');
    }
    if (scope === 'workTree' && !survey.workTree) {
      throw new ToolError(`${top} is a bare repository, and this needs a work tree. Use a clone or worktree of it.`);
    }
    const submodules = scope === 'history' ? [] : await this.#submodules(survey, request);
    const untrusted = [survey, ...submodules].filter((each) => !this.#trusts(each, roots));
    const restraints = new Restraints(survey, untrusted);
    return new Repository({
      survey,
      restraints,
      folder,
      roots,
      signal,
      mayFetch: !readOnly && untrusted.length === 0,
      openOther: async (other, access, scope) =>
        this.#open(topOf(other, roots), other, { roots, signal, access, scope }),
    });
  }

  async #survey(top: string, { roots, signal }: OpenRequest): Promise<Survey> {
    const location = locate(top);
    let survey = this.#surveys.get(top);
    if (!survey?.holdsFor(location)) {
      survey = await Survey.take(location, signal);
      this.#surveys.set(top, survey);
    }
    confineRepository(survey, roots);
    return survey;
  }

  /** The submodules that are checked out, at any depth. */
  async #submodules(outermost: Survey, request: OpenRequest): Promise<Survey[]> {
    const found = new Map([[outermost.location.top, outermost]]);
    for (const survey of found.values()) {
      const env = () => gitEnvironment(new Restraints(survey, [survey]).settings);
      for (const path of await survey.gitlinks(env, request.signal)) {
        const top = hasEntry(join(path, '.git')) ? realPathOf(path) : undefined;
        if (top === undefined || found.has(top)) continue;
        if (!rootOf(top, request.roots)) throw leadsOutside(survey.location.top, `submodule ${path}`, top);
        found.set(top, await this.#survey(top, request));
      }
    }
    return [...found.values()].slice(1);
  }

  /** Trust covers a repository's linked worktrees, which share its config and hooks, and nothing nested in it. */
  #trusts({ location }: Survey, roots: Roots): boolean {
    const trusted = this.#trustedFolders(roots);
    const { top, commonDir } = location;
    const main = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
    return trusted.includes(top) || (trusted.includes(main) && isRegisteredWorktree(location));
  }

  #trustedFolders(roots: Roots): string[] {
    return this.trusted.flatMap((path) =>
      path === WORKSPACE_FOLDER
        ? roots.folders.flatMap((root) => (root.isNarrowed ? [] : root.path))
        : (realPathOf(path) ?? path),
    );
  }
}

function topOf(folder: string, roots: Roots): string {
  if (!statOf(folder)?.isDirectory()) {
    throw new ToolError(`${folder} is not a folder. Give a folder inside a git repository as repo_path.`);
  }
  const top = findTop(folder);
  if (top === undefined) {
    throw new ToolError(`${folder} is not in a git repository. Give another repo_path, or make one with git_init.`);
  }
  if (!rootOf(top, roots)) throw leadsOutside(folder, 'top', top);
  return top;
}
