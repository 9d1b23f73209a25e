import { join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import type { Environment } from '../../../system/launcher/environment.js';
import { outputOf, runGit } from '../process/run-git.js';
import { type Config, lastValue, readConfig } from './config.js';
import { realPathOf, requireDecoded, stampOf } from './disk.js';
import type { Location } from './locate.js';

const GITLINK = '160000 ';

/** What only git can tell about a repository. It is kept between calls, for as long as `holdsFor` says. */
export class Survey {
  #gitlinks: { stamp: string; paths: string[] } | undefined;

  private constructor(
    readonly location: Location,
    readonly config: Config,
    /** Undefined in a bare repository. */
    readonly workTree: string | undefined,
  ) {}

  static async take(location: Location, signal: AbortSignal): Promise<Survey> {
    const { top, gitDir } = location;
    const config = await readConfig(location, signal);
    // Git finds the repository by itself here, so that its own refusals (safe.directory) apply.
    const ask = async (option: string): Promise<string> =>
      outputOf(await runGit(['rev-parse', option], { cwd: top, signal })).slice(0, -1);
    const [found, bare] = await Promise.all([ask('--absolute-git-dir'), ask('--is-bare-repository')]);
    if (realPathOf(found) !== gitDir) throw new ToolError(`${gitDir} is not a valid git folder. Repair or remove it.`);
    if (bare === 'true') return new Survey(location, config, undefined);
    if (top === gitDir) {
      throw new ToolError(`${top} is the git folder of a work tree. Give that work tree as repo_path.`, 'denied');
    }
    const moved = lastValue(config.own, 'core.worktree') !== undefined;
    const workTree = moved ? await ask('--show-toplevel') : top;
    requireDecoded(workTree, 'core.worktree');
    return new Survey(location, config, workTree);
  }

  holdsFor({ gitDir, commonDir }: Location): boolean {
    const { location, workTree, config } = this;
    const sameWorkTree = workTree === undefined || workTree === location.top || realPathOf(workTree) === workTree;
    return (
      gitDir === location.gitDir && commonDir === location.commonDir && sameWorkTree && config.snapshot.isCurrent()
    );
  }

  /** The options that keep git to the folders that were checked. */
  get folderOptions(): string[] {
    return [`--git-dir=${this.location.gitDir}`, this.workTree ? `--work-tree=${this.workTree}` : '--bare'];
  }

  /** The folders that the index holds as submodules. Git enters them whether or not `.gitmodules` lists them. */
  async gitlinks(env: () => Environment, signal: AbortSignal): Promise<string[]> {
    const { workTree } = this;
    const stamp = stampOf(join(this.location.gitDir, 'index'));
    if (workTree === undefined || stamp === '') return [];
    if (this.#gitlinks?.stamp === stamp) return this.#gitlinks.paths;
    const args = [...this.folderOptions, 'ls-files', '--stage', '-z'];
    const names = outputOf(await runGit(args, { cwd: workTree, env: env(), signal }))
      .split('\0')
      .filter((record) => record.startsWith(GITLINK))
      .map((record) => record.slice(record.indexOf('\t') + 1));
    for (const name of names) requireDecoded(name, `The index of ${workTree}`);
    const paths = [...new Set(names)].map((name) => join(workTree, name));
    this.#gitlinks = { stamp, paths };
    return paths;
  }
}
