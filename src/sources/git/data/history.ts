import * as z from 'zod';
import { DataBudget, type DataOf, defineData } from '../../../core/data.js';
import type { Repository } from '../repository.js';
import { listRecords, UTC_DATE, wholeOutput } from './records.js';

const BLAMED_LINE = /^([0-9a-f]{40,64}) \d+ (\d+)/;

export const logData = defineData(() =>
  z.object({
    commits: z.array(
      z.object({
        hash: z.string(),
        parents: z.array(z.string()),
        author: z.string(),
        email: z.string(),
        date: z.string().describe('ISO 8601, UTC'),
        subject: z.string(),
        message: z.string(),
      }),
    ),
  }),
);

/** `selection` is the options, revisions and paths that choose the commits. */
export async function readLog(repository: Repository, selection: string[]): Promise<DataOf<typeof logData>> {
  const fields = { hash: '%H', parents: '%P', author: '%an', email: '%ae', date: '%ad', subject: '%s', message: '%B' };
  const args = (format: string[]) => ['log', ...format, `--date=${UTC_DATE}`, ...selection];
  const records = await listRecords(repository, 'commits', fields, args, { cwd: repository.folder });
  return {
    commits: records.map((record) => ({
      ...record,
      parents: record.parents.split(' ').filter(Boolean),
      message: record.message.trimEnd(),
    })),
  };
}

export const reflogData = defineData(() =>
  z.object({ entries: z.array(z.object({ ref: z.string(), hash: z.string(), message: z.string() })) }),
);

export async function readReflog(repository: Repository, selection: string[]): Promise<DataOf<typeof reflogData>> {
  const fields = { ref: '%gd', hash: '%H', message: '%gs' };
  return { entries: await listRecords(repository, 'commits', fields, (format) => ['log', ...format, ...selection]) };
}

export const stashData = defineData(() =>
  z.object({
    stashes: z.array(z.object({ index: z.number(), hash: z.string(), date: z.string(), message: z.string() })),
  }),
);

export async function readStashes(repository: Repository): Promise<DataOf<typeof stashData>> {
  const args = (format: string[]) => ['stash', 'list', ...format, `--date=${UTC_DATE}`];
  const records = await listRecords(repository, 'commits', { hash: '%H', date: '%cd', message: '%gs' }, args);
  return { stashes: records.map((record, index) => ({ index, ...record })) };
}

export const blameData = defineData(() =>
  z.object({
    lines: z.array(
      z.object({
        line: z.number(),
        text: z.string(),
        hash: z.string().nullable().describe('null: not committed'),
        author: z.string(),
        date: z.string(),
        subject: z.string(),
      }),
    ),
  }),
);

export async function readBlame(repository: Repository, selection: string[]): Promise<DataOf<typeof blameData>> {
  const output = await wholeOutput(repository, ['blame', '--porcelain', ...selection], { cwd: repository.folder });
  const budget = new DataBudget('Give start_line and end_line.');
  const lines: DataOf<typeof blameData>['lines'] = [];
  // Git describes a commit only at the first line that it changed.
  const commits = new Map<string, { hash: string | null; author: string; date: string; subject: string }>();
  let commit = { hash: null as string | null, author: '', date: '', subject: '' };
  let line = 0;
  for (const row of output.split('\n')) {
    const [, hash, number] = BLAMED_LINE.exec(row) ?? [];
    const value = row.slice(row.indexOf(' ') + 1);
    if (hash) {
      commit = commits.get(hash) ?? { hash: /^0+$/.test(hash) ? null : hash, author: '', date: '', subject: '' };
      commits.set(hash, commit);
      line = Number(number);
    } else if (row.startsWith('\t')) {
      budget.spend(row.length + Object.values(commit).join().length);
      lines.push({ line, text: row.slice(1).replace(/\r$/, ''), ...commit });
    } else if (row.startsWith('author ')) commit.author = value;
    else if (row.startsWith('author-time ')) commit.date = new Date(+value * 1000).toJSON()?.replace('.000', '') ?? '';
    else if (row.startsWith('summary ') && commit.hash) commit.subject = value;
  }
  return { lines };
}
