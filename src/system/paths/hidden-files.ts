import { basename, dirname, join, relative } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { PathGlobs } from '../../core/path-globs.js';
import { type HiddenFiles, hiddenError, type Root, type Roots, removes } from '../../core/roots.js';
import { absolutePath } from './folders.js';
import { isGitFolder } from './git-folder.js';
import type { Survey } from './hidden-survey.js';
import { routeIfAny } from './protected-paths.js';
import { foldPath, isWithin, routeOf } from './real-path.js';
import { MAX_FOLDERS_WALKED, type Visitor, walkFrom } from './walk-from.js';

/** These parts of a git folder hold no file's content. COMMIT_EDITMSG is not one, since it may have a diff. */
const HARMLESS_IN_GIT_FOLDER = /^(\w*head|config|description|packed-refs|refs|logs|hooks|info)$/;

/** Returns roots that also refuse the hidden files. */
export function hiding(roots: Roots, survey: Survey): Roots {
  const hiddenFiles = new SurveyedFiles(survey, roots.folders);
  return {
    ...roots,
    hiddenFiles,
    async confine(path, access, base = roots.folders[0]?.path ?? '/') {
      const real = await roots.confine(path, access, base);
      const absolute = absolutePath(path, base);
      const { links } = routeOf(absolute, removes(access) ? 'keep' : 'follow');
      if ([absolute, real, ...links].some((name) => survey.globs.at(name).isMatch)) throw hiddenError(path);
      if (hiddenFiles.isInHistory(real))
        throw hiddenError(path, "is part of git's store, which may hold a file that is");
      if (removes(access)) await hiddenFiles.refuseHolder(real, path);
      return real;
    },
  };
}

class SurveyedFiles implements HiddenFiles {
  readonly workTrees: readonly string[];
  readonly #mayBeInRoots: boolean;

  constructor(
    private readonly survey: Survey,
    private readonly folders: readonly Root[],
  ) {
    this.workTrees = survey.workTrees;
    this.#mayBeInRoots = folders.some((root) => !this.globsAt(root.path).isEmpty);
  }

  globsAt(path: string): PathGlobs {
    return this.survey.globs.at(path);
  }

  hides(real: string): boolean {
    return this.globsAt(real).isMatch || this.isInHistory(real);
  }

  isInHistory(real: string): boolean {
    if (!this.#mayBeInRoots) return false;
    for (let path = real; path !== dirname(path); path = dirname(path)) {
      if (!HARMLESS_IN_GIT_FOLDER.test(foldPath(basename(path))) && isGitFolder(dirname(path))) return true;
    }
    return false;
  }

  wereSeenIn(folder: string): boolean {
    return this.survey.found.some((path) => isWithin(path, folder));
  }

  async refuseHolder(real: string, typed: string): Promise<void> {
    if (this.wereSeenIn(real)) throw holderError(typed);
    await this.#walk(real, typed, this.globsAt(real), (_path, name, _kind, above) => {
      const left = above.at(name);
      if (left.isMatch) throw holderError(typed);
      return left.isEmpty ? undefined : left;
    });
  }

  async refuseTransfer(source: string, destination: string, typed: string): Promise<void> {
    await this.refuseHolder(source, typed);
    if (this.globsAt(source).isEmpty && this.globsAt(destination).isEmpty) return;
    await this.#walk(source, typed, true, (path, name, kind) => {
      const landing = join(destination, relative(source, path));
      if (this.globsAt(landing).isMatch) throw hiddenError(typed, 'holds a file whose new name would be');
      if (name !== '.git' && !(kind.isDirectory() && isGitFolder(path))) return true;
      // A repository has files that are no longer on disk, under the names that they had in its work tree.
      const [from, to] = basename(path) === '.git' ? [dirname(path), dirname(landing)] : [path, landing];
      if (this.globsAt(from).without(this.globsAt(to)).isEmpty && path !== source) return undefined;
      throw hiddenError(typed, 'holds a git repository, whose history may have a file that is');
    });
  }

  async refuseForProgram(real: string, typed: string): Promise<void> {
    if (this.#mayBeInRoots && isGitFolder(real))
      throw hiddenError(typed, "is git's store, which may hold a file that is");
    const tops = new Set([real]);
    // The program may follow links, so the loop also visits their targets.
    for (const top of tops) {
      if (this.hides(top)) throw holderError(typed);
      await this.refuseHolder(top, typed);
      if (!this.folders.some((root) => isWithin(top, root.path))) continue;
      await this.#walk(top, typed, true, (path, name, kind) => {
        const target = kind.isSymbolicLink() ? routeIfAny(path).real : undefined;
        if (target && this.hides(target)) throw holderError(typed);
        if (target && !isWithin(target, real)) tops.add(target);
        return name === '.git' ? undefined : true;
      });
    }
  }

  async #walk<State>(top: string, typed: string, start: State, visit: Visitor<State>): Promise<void> {
    if ((await walkFrom(top, start, visit)).isWhole) return;
    throw new ToolError(
      `Access denied - ${typed} cannot be checked for hidden files: it has over ${MAX_FOLDERS_WALKED} folders, or a mount that does not answer. Name a part of it.`,
      'denied',
    );
  }
}

const holderError = (typed: string): ToolError =>
  hiddenError(typed, 'holds, or leads to, a file that is', 'Name the other things in it one by one.');
