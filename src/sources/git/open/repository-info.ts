import { join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import type { Environment } from '../../../system/launcher/environment.js';
import { outputOf, recordsOf, runGit } from '../process/run-git.js';
import { type Config, lastValue, readConfig } from './config.js';
import { fileStamp, realPathOf, requireUtf8 } from './disk.js';
import type { Location } from './locate.js';

const GITLINK = '160000 ';

/** Holds the facts about a repository that only git can tell. They are cached while `isCurrentFor` returns true. */
export class RepositoryInfo {
  #gitlinks: { stamp: string; paths: string[] } | undefined;

  private constructor(
    readonly location: Location,
    readonly config: Config,
    /** A bare repository has no work tree. */
    readonly workTree: string | undefined,
  ) {}

  static async read(location: Location, signal: AbortSignal): Promise<RepositoryInfo> {
    const { top, gitDir } = location;
    const config = await readConfig(location, signal);
    // Git finds the repository by itself here, so that its own refusals (safe.directory) apply.
    const revParse = async (option: string): Promise<string> =>
      outputOf(await runGit(['rev-parse', option], { cwd: top, signal })).slice(0, -1);
    const [found, bare] = await Promise.all([revParse('--absolute-git-dir'), revParse('--is-bare-repository')]);
    if (realPathOf(found) !== gitDir) throw new ToolError(`${gitDir} is not a valid git folder. Repair or remove it.`);
    if (bare === 'true') return new RepositoryInfo(location, config, undefined);
    if (top === gitDir) {
      throw new ToolError(`${top} is the git folder of a work tree. Give that work tree as repo_path.`, 'denied');
    }
    const moved = lastValue(config.own, 'core.worktree') !== undefined;
    const workTree = moved ? await revParse('--show-toplevel') : top;
    requireUtf8(workTree, 'core.worktree');
    return new RepositoryInfo(location, config, workTree);
  }

  isCurrentFor({ gitDir, commonDir }: Location): boolean {
    const { location, workTree, config } = this;
    const sameWorkTree = workTree === undefined || workTree === location.top || realPathOf(workTree) === workTree;
    const sameFolders = gitDir === location.gitDir && commonDir === location.commonDir;
    return sameFolders && sameWorkTree && config.snapshot.isCurrent();
  }

  /** The options that keep git to the folders that were checked. */
  get folderOptions(): string[] {
    return [`--git-dir=${this.location.gitDir}`, this.workTree ? `--work-tree=${this.workTree}` : '--bare'];
  }

  /** Returns the folders that the index has as submodules. Git enters them whether or not `.gitmodules` lists them. */
  async gitlinks(env: () => Environment, signal: AbortSignal): Promise<string[]> {
    const { workTree } = this;
    const stamp = fileStamp(join(this.location.gitDir, 'index'));
    if (workTree === undefined || stamp === '') return [];
    if (this.#gitlinks?.stamp === stamp) return this.#gitlinks.paths;
    const args = [...this.folderOptions, 'ls-files', '--stage', '-z'];
    const names = recordsOf(outputOf(await runGit(args, { cwd: workTree, env: env(), signal })))
      .filter((record) => record.startsWith(GITLINK))
      .map((record) => record.slice(record.indexOf('\t') + 1));
    for (const name of names) requireUtf8(name, `The index of ${workTree}`);
    const paths = [...new Set(names)].map((name) => join(workTree, name));
    this.#gitlinks = { stamp, paths };
    return paths;
  }
}
