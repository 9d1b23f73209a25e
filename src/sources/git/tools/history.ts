import { relative, resolve } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { hiddenError } from '../../../core/roots.js';
import { blameData, logData, readBlame, readLog, readReflog, reflogData } from '../data/history.js';
import { timefileStamp } from '../dates.js';
import { defineGitTool, files, flag, revision, text } from '../define-git-tool.js';
import { pathFrom, realPathOf } from '../open/disk.js';
import { pathspecsOf } from '../pathspecs.js';
import { GitError } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import { requireShownFile, requireShownRevisions, selectShown } from '../shown-paths.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { SUMMARY } from './changes.js';

const MAX_COMMITS = 1_000_000;

// `%-C()` prints nothing and drops the line ends before it, so every message ends with exactly one.
const LOG_FORMAT = [
  '--pretty=format:Commit: %H%nAuthor: %an%nDate: %ad%nMessage: %B%-C()%n',
  '--date=format-local:%Y-%m-%d %H:%M:%S+00:00',
];

const ONE_LINE = ['--pretty=format:%h %ad %an: %s', '--date=format-local:%Y-%m-%d'];

const CHANGES_OF_COMMITS = ['log', '--no-walk', '--full-history', '--root', '-m', '--format='];

const lineNumber = z.int().min(1).optional();

export const log = defineGitTool({
  name: 'git_log',
  description: 'List commits, newest first. Timestamps: 2026-01-15, ISO 8601 or "2 weeks ago".',
  effect: 'read',
  scope: 'history',
  input: {
    max_count: z.int().min(0).max(MAX_COMMITS).default(10),
    start_timestamp: text.optional(),
    end_timestamp: text.optional(),
    range: revision.optional().describe('A revision or a..b; default HEAD'),
    paths: files.optional(),
    follow: flag.describe('Follow one file through renames'),
    author: text.optional(),
    text: text.optional().describe('In the message'),
    summary: flag.describe('One line a commit'),
  },
  dataSchema: logData.schema,
  async run(
    { max_count, start_timestamp, end_timestamp, range, paths, follow, author, text, summary },
    repository,
    { wantsData },
  ) {
    if (follow && paths?.length !== 1)
      throw new ToolError('To follow a file, give only that file in paths.', 'invalid');
    const args = [`--max-count=${max_count}`];
    if (author || text) args.push('--fixed-strings', '--regexp-ignore-case');
    if (author) args.push(`--author=${author}`);
    if (text) args.push(`--grep=${text}`);
    if (start_timestamp) args.push(`--since=${await timefileStamp(repository, start_timestamp, 'start')}`);
    if (end_timestamp) args.push(`--until=${await timefileStamp(repository, end_timestamp, 'end')}`);
    if (follow) args.push('--follow');
    args.push('--end-of-options', ...(range ? [range] : []), '--', ...(await pathspecsOf(repository, paths)));
    try {
      if (wantsData) return logData.output(await readLog(repository, args));
      const command = ['log', ...(summary ? ONE_LINE : LOG_FORMAT), ...args];
      return (await repository.capture(command, { cwd: repository.folder, env: { TZ: 'UTC' } })).withHeading(
        'Commit history:\n',
      );
    } catch (error) {
      // Git has no exit code of its own for a branch without commits.
      const isUnborn = error instanceof GitError && error.stderr.includes('does not have any commits yet');
      if (isUnborn) return wantsData ? logData.output({ commits: [] }) : 'Commit history:\nNo commits yet';
      throw error;
    }
  },
});

export const show = defineGitTool({
  name: 'git_show',
  description: 'Show a commit with its diff, a tag, or a file at a revision (rev:path).',
  effect: 'read',
  scope: 'history',
  input: { revision, paths: files.optional(), summary: flag },
  async run({ revision, paths, summary }, repository) {
    const args = ['show', '--pretty=medium', '--date=default', '--no-abbrev-commit', '--no-decorate', '--root'];
    if (summary) args.push(...SUMMARY);
    await requireShownRevisions(repository, revision, 'show');
    const comparison = { command: CHANGES_OF_COMMITS, revisions: ['--end-of-options', revision] };
    const { pathspecs, note } = await selectShown(repository, paths, comparison);
    // Git would leave out a commit that changes none of the shown files.
    if (!paths && pathspecs.length > 0) args.push('--full-history', '--sparse');
    args.push(...repository.patchOptions, '--end-of-options', revision, '--', ...pathspecs);
    return (await repository.capture(args, { cwd: repository.folder })).withHeading('', note);
  },
});

export const blame = defineGitTool({
  name: 'git_blame',
  description: 'Show which commit last changed each line of a file.',
  effect: 'read',
  scope: 'either',
  input: { path: text, revision: revision.optional(), start_line: lineNumber, end_line: lineNumber },
  dataSchema: blameData.schema,
  async run({ path, revision, start_line, end_line }, repository, { wantsData }) {
    const { top, folder, roots } = repository;
    requireShownFile(repository, resolve(folder, path));
    await refuseHiddenIgnoreList(repository);
    const args = ['--date=short', '--root', ...(repository.overrides.trusted ? [] : ['--no-textconv'])];
    if (start_line || end_line) args.push(`-L${start_line ?? 1},${end_line ?? ''}`);
    if (revision || repository.bare) args.push(await repository.requireCommit(revision ?? 'HEAD'));
    else {
      // Git reads the file itself, through whatever link has taken a folder's place.
      const real = await roots.confine(path, 'read', folder);
      await refuseSkippedFilters(repository, Buffer.from(`${relative(top, real)}\0`));
    }
    args.push('--', path);
    if (wantsData) return blameData.output(await readBlame(repository, args));
    return (await repository.capture(['blame', ...args], { cwd: folder })).withHeading('');
  },
});

/** Git quotes the first line of this list that is no commit's id. */
async function refuseHiddenIgnoreList(repository: Repository): Promise<void> {
  const { hiddenFiles } = repository.roots;
  const lists =
    hiddenFiles && (await repository.tryGit(['config', '--get-all', '--type=path', 'blame.ignoreRevsFile']));
  for (const list of lists ? lists.split('\n') : []) {
    const real = realPathOf(pathFrom(repository.top, list));
    if (real && hiddenFiles?.hides(real)) throw hiddenError(`${list}, which blame.ignoreRevsFile names,`);
  }
}

export const reflog = defineGitTool({
  name: 'git_reflog',
  description: 'Show where HEAD or a branch has been, to find commits that seem lost.',
  effect: 'read',
  scope: 'history',
  input: { ref: revision.default('HEAD'), max_count: z.int().min(0).max(MAX_COMMITS).default(20) },
  dataSchema: reflogData.schema,
  async run({ ref, max_count }, repository, { wantsData }) {
    await repository.requireCommit(ref);
    const options = ['--walk-reflogs', `--max-count=${max_count}`, '--end-of-options', ref, '--'];
    if (wantsData) return reflogData.output(await readReflog(repository, options));
    const output = await repository.capture(['log', '--format=%h %gd: %gs', ...options]);
    return output.isEmpty ? `'${ref}' has no reflog` : output.withHeading('');
  },
});
