// The other places that a repository knows: its remotes and its worktrees.
import * as z from 'zod';
import { type DataOf, defineData } from '../../../core/data.js';
import { withoutPasswords } from '../process/run-git.js';
import { remoteNames } from '../remote-end.js';
import type { Repository } from '../repository.js';
import { wholeOutput } from './records.js';

/** A path may hold line breaks, and `-z` needs git 2.36, so a path is taken to end where the next field starts. */
const WORKTREE = /worktree (.*?)\n(?:bare|HEAD ([0-9a-f]{40,64}))\n((?:[^\n]+\n)*)\n/gs;

export const remoteData = defineData(() =>
  z.object({ remotes: z.array(z.object({ name: z.string(), url: z.string(), pushUrls: z.array(z.string()) })) }),
);

export async function readRemotes(repository: Repository): Promise<DataOf<typeof remoteData>> {
  const urlsOf = async (...args: string[]) => withoutPasswords(await repository.git(['remote', 'get-url', ...args]));
  const remotes = [];
  for (const name of await remoteNames(repository)) {
    const pushUrls = (await urlsOf('--push', '--all', '--', name)).split('\n');
    remotes.push({ name, url: await urlsOf('--', name), pushUrls });
  }
  return { remotes };
}

export const worktreeData = defineData(() =>
  z.object({
    worktrees: z.array(
      z.object({
        path: z.string(),
        branch: z.string().nullable(),
        hash: z.string().nullable(),
        isBare: z.boolean(),
        isLocked: z.boolean(),
        isPrunable: z.boolean(),
      }),
    ),
  }),
);

export async function readWorktrees(repository: Repository): Promise<DataOf<typeof worktreeData>> {
  const output = await wholeOutput(repository, ['worktree', 'list', '--porcelain']);
  return {
    worktrees: [...output.matchAll(WORKTREE)].map(([, path = '', hash, fields = '']) => ({
      path,
      branch: /^branch refs\/heads\/([^\n]*)/.exec(fields)?.[1] ?? null,
      hash: hash && !/^0+$/.test(hash) ? hash : null,
      isBare: hash === undefined,
      isLocked: /^locked/m.test(fields),
      isPrunable: /^prunable/m.test(fields),
    })),
  };
}
