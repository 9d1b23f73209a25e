import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { defineGitTool, files, flag, revision } from '../define-git-tool.js';
import type { GitOutput } from '../process/git-output.js';
import type { Repository } from '../repository.js';
import { requireShownRevisions, shownPathspecs } from '../shown-paths.js';
import { refuseSkippedFilters, skippedFiltersNote } from '../trust/filters.js';

const MAX_CONTEXT_LINES = 1_000_000;
/** These pathspecs exclude nothing. They only raise the number of arguments above two. */
const PADDING_PATHSPECS = [':(top,exclude).git', ':(top,exclude).git'];
const RANGE = /\.\.|\^[!-]\d*$/;
const TWO_BLOBS = /^[^:]+:[^:]*\.\.[^:]+:/;

const view = {
  context_lines: z.int().min(0).max(MAX_CONTEXT_LINES).default(3),
  paths: files.optional(),
  summary: flag.describe('Only the files and line counts'),
};

type View = z.output<z.ZodObject<typeof view>>;

/** The summary is wide enough that no path is shortened. */
export const SUMMARY = ['--stat=10000', '--stat-graph-width=20'];

export const status = defineGitTool({
  name: 'git_status',
  description: 'Show the branch and the staged, unstaged and untracked files.',
  effect: 'read',
  input: {},
  async run(_, repository) {
    const pathspecs = await shownPathspecs(repository);
    const output = await repository.capture(['status', '--long', '--', ...pathspecs], { cwd: repository.folder });
    return output.withHeading('Repository status:\n', skippedFiltersNote(repository));
  },
});

export const diffUnstaged = defineGitTool({
  name: 'git_diff_unstaged',
  description: 'Show changes to tracked files that are not staged.',
  effect: 'read',
  input: view,
  async run(args, repository) {
    return (await compare(repository, args, [], true)).withHeading('Unstaged changes:\n');
  },
});

export const diffStaged = defineGitTool({
  name: 'git_diff_staged',
  description: 'Show the changes staged for the next commit.',
  effect: 'read',
  input: view,
  async run(args, repository) {
    return (await compare(repository, args, ['--cached'], false)).withHeading('Staged changes:\n');
  },
});

export const diff = defineGitTool({
  name: 'git_diff',
  description: 'Compare the work tree with a revision, or two revisions (a..b, a...b).',
  effect: 'read',
  scope: 'either',
  input: { target: revision, ...view },
  async run({ target, ...args }, repository) {
    const readsFiles = !RANGE.test(target) || target.includes(':');
    if (readsFiles && repository.bare)
      throw new ToolError('A bare repository has no work tree to compare. Give target as a..b.');
    await requireShownRevisions(repository, target);
    return (await compare(repository, args, ['--end-of-options', target], readsFiles)).withHeading(
      `Diff with ${target}:\n`,
    );
  },
});

async function compare(repository: Repository, view: View, sides: string[], readsFiles: boolean): Promise<GitOutput> {
  const options = { cwd: repository.folder };
  // With just two arguments after the options, git would compare them as files, wherever they are.
  const shown = await shownPathspecs(repository, view.paths);
  const pathspecs = shown.length > 0 ? [...shown, ...PADDING_PATHSPECS] : [':/'];
  const compared = [...sides, ...(TWO_BLOBS.test(sides[1] ?? '') ? [] : ['--', ...pathspecs])];
  if (readsFiles) await refuseSkippedFilters(repository, ['diff', '--name-only', '-z', ...compared], options);
  const shape = view.summary ? SUMMARY : [`--unified=${view.context_lines}`];
  return repository.capture(['diff', ...repository.patchOptions, ...shape, ...compared], options);
}
