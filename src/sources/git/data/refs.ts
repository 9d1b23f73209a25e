import * as z from 'zod';
import { type DataOf, defineData } from '../../../core/data.js';
import type { Repository } from '../repository.js';
import { listRecords, UTC_DATE } from './records.js';

export const branchData = defineData(() =>
  z.object({
    branches: z.array(
      z.object({
        name: z.string(),
        isCurrent: z.boolean(),
        isRemote: z.boolean(),
        upstream: z.string().optional(),
        hash: z.string(),
        date: z.string(),
        subject: z.string(),
      }),
    ),
  }),
);

export async function readBranches(repository: Repository, command: string[]): Promise<DataOf<typeof branchData>> {
  const fields = {
    ref: '%(refname)',
    target: '%(symref)',
    head: '%(HEAD)',
    upstream: '%(upstream:short)',
    hash: '%(objectname)',
    date: `%(committerdate:${UTC_DATE})`,
    subject: '%(subject)',
  };
  const records = await listRecords(repository, 'refs', fields, (format) => [...command, ...format]);
  return {
    // Git also lists a detached HEAD, and pointers such as origin/HEAD.
    branches: records
      .filter(({ ref, target }) => ref.startsWith('refs/') && target === '')
      .map(({ ref, target: _, head, upstream, ...tip }) => ({
        name: ref.replace(/^refs\/\w+\//, ''),
        isCurrent: head === '*',
        isRemote: ref.startsWith('refs/remotes/'),
        ...(upstream && { upstream }),
        ...tip,
      })),
  };
}

export const tagData = defineData(() =>
  z.object({
    tags: z.array(
      z.object({
        name: z.string(),
        hash: z.string().describe('Of what is tagged'),
        date: z.string(),
        subject: z.string(),
      }),
    ),
  }),
);

export async function readTags(repository: Repository, selection: string[]): Promise<DataOf<typeof tagData>> {
  const fields = {
    name: '%(refname:lstrip=2)',
    hash: '%(if)%(object)%(then)%(object)%(else)%(objectname)%(end)',
    date: `%(creatordate:${UTC_DATE})`,
    subject: '%(subject)',
  };
  return { tags: await listRecords(repository, 'refs', fields, (format) => ['tag', ...format, ...selection]) };
}
