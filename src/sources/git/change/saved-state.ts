import { cpSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasEntry, readSmallFile, statOf } from '../open/disk.js';
import { indexLockOf } from '../open/turns.js';
import type { Repository } from '../repository.js';
import { duplicate } from './saved-files.js';

/** Git keeps these as files and folders whatever stores its refs. */
const OPERATION_ENTRIES = [
  'rebase-merge',
  'rebase-apply',
  'sequencer',
  'MERGE_HEAD',
  'MERGE_MODE',
  'MERGE_MSG',
  'MERGE_RR',
  'SQUASH_MSG',
];
const OPERATION_REFS = ['ORIG_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD', 'AUTO_MERGE'];
const STASH = 'refs/stash';
const REASON = ['-m', 'toolpier: undo a change that failed'];

/** The index, HEAD, the stash and the operation in progress, as they were before a change. */
export class SavedState {
  private constructor(
    private readonly repository: Repository,
    private readonly store: string,
    /** The full name of the branch that HEAD was on. */
    private readonly branch: string | undefined,
    private readonly refs: ReadonlyMap<string, string | undefined>,
  ) {}

  static async save(repository: Repository, store: string): Promise<SavedState> {
    const { gitDir } = repository.location;
    mkdirSync(store, { recursive: true });
    const index = join(gitDir, 'index');
    if (hasEntry(index)) duplicate(index, join(store, 'index'), statSync(index));
    for (const name of OPERATION_ENTRIES.filter((each) => hasEntry(join(gitDir, each))))
      cpSync(join(gitDir, name), join(store, name), { recursive: true });
    const branch = await branchOf(repository);
    const rebased = readSmallFile(join(gitDir, 'rebase-merge', 'head-name'));
    const names = [branch ?? 'HEAD', ...(rebased?.startsWith('refs/') ? [rebased] : []), STASH, ...OPERATION_REFS];
    return new SavedState(repository, store, branch, await readRefs(repository, names));
  }

  /** The variable with which git reads the index as it was. */
  get indexVariable(): { GIT_INDEX_FILE: string } {
    return { GIT_INDEX_FILE: join(this.store, 'index') };
  }

  async hasHeadMoved(): Promise<boolean> {
    const { repository, branch, refs } = this;
    return (
      (await branchOf(repository)) !== branch || (await repository.commitOf('HEAD')) !== refs.get(branch ?? 'HEAD')
    );
  }

  restoreIndex(): void {
    const { location } = this.repository;
    const index = join(location.gitDir, 'index');
    const saved = this.indexVariable.GIT_INDEX_FILE;
    if (statOf(index)?.ino === statOf(saved)?.ino) return;
    // This is git's own lock, so it fails while another program writes the index.
    writeFileSync(indexLockOf(location), '', { flag: 'wx' });
    try {
      if (hasEntry(saved)) renameSync(saved, index);
      else rmSync(index);
    } finally {
      rmSync(indexLockOf(location));
    }
  }

  async restoreRefs(): Promise<void> {
    const { repository, store, branch, refs } = this;
    for (const name of OPERATION_ENTRIES) {
      const place = join(repository.location.gitDir, name);
      rmSync(place, { recursive: true, force: true });
      if (hasEntry(join(store, name))) renameSync(join(store, name), place);
    }
    const now = await readRefs(repository, [...refs.keys()]);
    const branchNow = await branchOf(repository);
    for (const [name, id] of refs) {
      if (id === now.get(name) && !(name === 'HEAD' && branchNow)) continue;
      if (name === STASH) await repository.git(['stash', 'drop', '--quiet']);
      else await repository.git(['update-ref', '--no-deref', ...REASON, ...(id ? [name, id] : ['-d', name])]);
    }
    if (branch && branch !== branchNow) await repository.git(['symbolic-ref', ...REASON, 'HEAD', branch]);
    // Dropping the only stash can fail without saying so.
    if ((await readRefs(repository, [STASH])).get(STASH) !== refs.get(STASH)) throw new Error('the new stash is kept');
  }
}

const branchOf = (repository: Repository): Promise<string | undefined> =>
  repository.tryGit(['symbolic-ref', '--quiet', 'HEAD']);

async function readRefs(repository: Repository, names: readonly string[]): Promise<Map<string, string | undefined>> {
  const input = names.map((name) => `${name}\n`).join('');
  const lines = (await repository.git(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n');
  return new Map(names.map((name, at) => [name, /^[0-9a-f]+$/.exec(lines[at] ?? '')?.[0]]));
}
