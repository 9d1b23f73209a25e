import { join, relative } from 'node:path';
import * as z from 'zod';
import { type DataOf, defineData } from '../../../core/data.js';
import { recordsOf } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import { wholeOutput } from './records.js';

const CHANGES = { A: 'added', M: 'modified', D: 'deleted', R: 'renamed', C: 'copied', T: 'retyped' } as const;
/** How many fields stand before the path, for each kind of record in git's second porcelain format. */
const FIELDS_BEFORE_PATH: Readonly<Record<string, number>> = { '1': 8, '2': 9, u: 10, '?': 1, '#': 2 };

export const statusData = defineData(() => {
  const changes = z.array(z.object({ path: z.string(), change: z.enum(CHANGES), from: z.string().optional() }));
  return z.object({
    branch: z.string().nullable(),
    hash: z.string().nullable(),
    upstream: z.string().optional(),
    ahead: z.number().optional(),
    behind: z.number().optional(),
    staged: changes,
    unstaged: changes,
    untracked: z.array(z.string()),
    conflicted: z.array(z.string()),
  });
});

type Status = DataOf<typeof statusData>;

/** Paths start at the folder that the call named, as those that the other git tools take do. */
export async function readStatus(repository: Repository, pathspecs: string[]): Promise<Status> {
  const { top, folder } = repository;
  // A home folder that is a repository turns this off, and would otherwise be listed whole.
  const setting = await repository.tryGit(['config', '--get', 'status.showUntrackedFiles']);
  const untracked = /^(no|off|false|0)$/i.test(setting ?? '') ? 'no' : 'all';
  const args = ['status', '--porcelain=v2', '--branch', '-z', `--untracked-files=${untracked}`, '--', ...pathspecs];
  const records = recordsOf(await wholeOutput(repository, args, { cwd: folder })).values();
  const fromFolder = (path: string): string => relative(folder, join(top, path)) || '.';
  const status: Status = { branch: null, hash: null, staged: [], unstaged: [], untracked: [], conflicted: [] };
  for (const record of records) {
    const words = record.split(' ');
    const [kind = '', code = ''] = words;
    const rest = words.slice(FIELDS_BEFORE_PATH[kind]).join(' ');
    if (kind === '#') Object.assign(status, headerOf(code, rest));
    else if (kind === '?') status.untracked.push(fromFolder(rest));
    else if (kind === 'u') status.conflicted.push(fromFolder(rest));
    else {
      const from = kind === '2' ? fromFolder(records.next().value ?? '') : undefined;
      for (const [side, list] of [status.staged, status.unstaged].entries()) {
        const change = CHANGES[code.charAt(side) as keyof typeof CHANGES];
        const hasOrigin = change === 'renamed' || change === 'copied';
        if (change) list.push({ path: fromFolder(rest), change, ...(hasOrigin && { from }) });
      }
    }
  }
  return status;
}

function headerOf(name: string, value: string): Partial<Status> {
  if (name === 'branch.oid' && value !== '(initial)') return { hash: value };
  if (name === 'branch.head' && value !== '(detached)') return { branch: value };
  if (name === 'branch.upstream') return { upstream: value };
  const counts = name === 'branch.ab' && /^\+(\d+) -(\d+)$/.exec(value);
  return counts ? { ahead: Number(counts[1]), behind: Number(counts[2]) } : {};
}
