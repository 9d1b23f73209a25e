import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { messageOf } from '../../../core/errors.js';
import type { GitResult } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import { joinLines, listNames } from '../wording.js';
import { bytesOf, type GitPath, listPaths, nameOf, onDisk } from './changed-paths.js';
import { isDiskFull } from './full-disk.js';
import { keepForUser, removeUndoFolder, runningMarkerOf, undoFolderOf } from './interrupted.js';
import { duplicate, entriesAt, SavedFiles } from './saved-files.js';
import { SavedState } from './saved-state.js';

/** This much is set aside until the refs are put back, since on a full disk that needs room too. */
const RESERVED_BYTES = 64 << 10;
/** Git has no exit code of its own for a file that it could not finish. */
const WRITE_FAILURE = /\b(write|writing|closing)\b/;

/** All that is needed to take back one git command. */
export class Undo {
  private constructor(
    private readonly repository: Repository,
    private readonly paths: ReadonlySet<GitPath>,
    private readonly files: SavedFiles,
    readonly state: SavedState,
  ) {}

  static async prepare(repository: Repository, paths: readonly GitPath[]): Promise<Undo> {
    const folder = undoFolderOf(repository);
    const state = await SavedState.save(repository, join(folder, 'state'));
    const files = new SavedFiles(repository.top, join(folder, 'files'), paths);
    writeFileSync(join(folder, 'reserve'), Buffer.alloc(RESERVED_BYTES));
    mkdirSync(runningMarkerOf(repository));
    return new Undo(repository, new Set(paths), files, state);
  }

  changedFiles(): GitPath[] {
    return [...this.files.changes().keys()].filter((path) => this.paths.has(path));
  }

  /** Returns the paths whose entries in the index are no longer what they were. */
  async changedInIndex(): Promise<GitPath[]> {
    const list = ['ls-files', '--stage', '-z'];
    const before = new Set(await listPaths(this.repository, list, { env: this.state.indexVariable }));
    const now = new Set(await listPaths(this.repository, list));
    const differing = [...before, ...now].filter((record) => before.has(record) !== now.has(record));
    return [...new Set(differing.map((record) => record.slice(record.indexOf('\t') + 1)))];
  }

  /** Takes the command back. Returns what to tell the caller, and whether everything is as it was. */
  async run(result: GitResult): Promise<{ isWhole: boolean; report: string }> {
    const { repository, state } = this;
    const problems: string[] = [];
    const step = async (what: string, task: () => unknown): Promise<void> => {
      try {
        await task();
      } catch (error) {
        problems.push(`${what} could not be put back (${messageOf(error)}).`);
      }
    };
    const inIndex = await this.changedInIndex().catch(() => []);
    const unknown = await this.#withUnknownContent().catch(() => []);
    // Git refused before it wrote anything if the only new content is some other program's.
    const hasRefused = result.exit.signal === null && !WRITE_FAILURE.test(result.stderr) && inIndex.length === 0;
    const hasWritten = this.files.changes().size > (hasRefused ? unknown.length : 0) || (await state.hasHeadMoved());
    const unforeseen = hasWritten ? inIndex.filter((path) => !this.paths.has(path)) : [];
    let displaced: string | undefined;
    await step('The files', () => {
      if (!hasWritten) return;
      displaced = this.#keep(unknown);
      const failed = this.files.restore();
      if (failed.length === 0) return;
      const kept = keepForUser(repository, 'files');
      problems.push(
        `These are not as they were: ${listNames(failed.map(nameOf))}. Their earlier content is in ${kept}.`,
      );
    });
    rmSync(join(undoFolderOf(repository), 'reserve'), { force: true });
    if (unforeseen.length > 0) await step(listNames(unforeseen.map(nameOf)), () => this.#restoreFromIndex(unforeseen));
    else if (hasWritten) await step('The index', () => state.restoreIndex());
    await step('HEAD, the stash or the operation in progress', () => state.restoreRefs());
    const outcome = problems.length > 0 ? 'The change was made only in part. See git_status.' : 'Nothing was changed.';
    return { isWhole: problems.length === 0, report: joinLines(outcome, ...problems, displaced) };
  }

  discard(): void {
    removeUndoFolder(this.repository);
  }

  /** Git changes only clean files in a merge, so the old index has the content of those that were not saved. */
  async #restoreFromIndex(paths: readonly GitPath[]): Promise<void> {
    const { repository, state } = this;
    const tree = await repository.git(['write-tree'], { env: state.indexVariable });
    const input = bytesOf(paths.map((path) => `:(literal)${path}`));
    const restore = ['restore', '--staged', '--worktree', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await repository.git([...restore, `--source=${tree}`], { input });
    state.restoreIndex();
  }

  /** Returns the changed files whose content git does not have. Another program may have saved them meanwhile. */
  async #withUnknownContent(): Promise<GitPath[]> {
    const { repository } = this;
    // On a full disk these are files that git could not finish, and their room is needed.
    if (isDiskFull(repository.top)) return [];
    const written = [...this.files.changes()].filter(([, now]) => now?.isFile() && now.size > 0).map(([path]) => path);
    if (written.length === 0) return [];
    const input = Buffer.from(
      written.map((path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join(''),
      'latin1',
    );
    const ids = await repository.attempt(['hash-object', '--stdin-paths'], { input });
    const found = await repository.attempt(['cat-file', '--batch-check=%(objecttype)'], { input: ids.stdout });
    const types = String(found.stdout).split('\n');
    return written.filter((_, at) => types[at] !== 'blob');
  }

  #keep(unknown: readonly GitPath[]): string | undefined {
    const { repository } = this;
    if (unknown.length === 0) return undefined;
    const store = join(undoFolderOf(repository), 'displaced');
    for (const [path, stats] of entriesAt(repository.top, unknown)) {
      if (!stats?.isFile()) continue;
      mkdirSync(onDisk(store, posix.dirname(path)), { recursive: true });
      duplicate(onDisk(repository.top, path), onDisk(store, path), stats);
    }
    return `What had been written to ${listNames(unknown.map(nameOf))} meanwhile is in ${keepForUser(repository, 'displaced')}.`;
  }
}
