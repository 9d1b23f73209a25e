import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import type { TextOutput } from '../../../core/result.js';
import { readStatus, statusData } from '../data/status.js';
import { defineGitTool, files, flag, revision } from '../define-git-tool.js';
import { PADDING_PATHSPECS } from '../pathspecs.js';
import type { Repository } from '../repository.js';
import { requireShownRevisions, selectShown, typeOf } from '../shown-paths.js';
import { refuseSkippedFilters, skippedFiltersNote } from '../trust/filters.js';

const MAX_CONTEXT_LINES = 1_000_000;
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
  dataSchema: statusData.schema,
  async run(_, repository, { wantsData }) {
    const { pathspecs, note } = await selectShown(repository);
    if (wantsData)
      return statusData.output(await readStatus(repository, pathspecs), skippedFiltersNote(repository), note);
    const output = await repository.capture(['status', '--long', '--', ...pathspecs], { cwd: repository.folder });
    return output.withHeading('Repository status:\n', skippedFiltersNote(repository), note);
  },
});

export const diffUnstaged = defineGitTool({
  name: 'git_diff_unstaged',
  description: 'Show changes to tracked files that are not staged.',
  effect: 'read',
  input: view,
  async run(args, repository) {
    return compare(repository, 'Unstaged changes:\n', args, [], true);
  },
});

export const diffStaged = defineGitTool({
  name: 'git_diff_staged',
  description: 'Show the changes staged for the next commit.',
  effect: 'read',
  input: view,
  async run(args, repository) {
    return compare(repository, 'Staged changes:\n', args, ['--cached'], false);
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
    await requireShownRevisions(repository, target, 'compare');
    return compare(repository, `Diff with ${target}:\n`, args, ['--end-of-options', target], readsFiles);
  },
});

async function compare(
  repository: Repository,
  heading: string,
  view: View,
  sides: string[],
  readsFiles: boolean,
): Promise<TextOutput> {
  const options = { cwd: repository.folder };
  const areBlobs = await namesTwoFiles(repository, sides[1] ?? '');
  const comparison = { command: ['diff'], revisions: sides };
  const { pathspecs: shown, note } = areBlobs
    ? { pathspecs: [], note: undefined }
    : await selectShown(repository, view.paths, comparison);
  // With just two arguments after the options, git would compare them as files, wherever they are.
  const pathspecs = shown.length > 0 ? [...shown, ...PADDING_PATHSPECS] : [':/'];
  const compared = [...sides, ...(areBlobs ? [] : ['--', ...pathspecs])];
  if (readsFiles) await refuseSkippedFilters(repository, ['diff', '--name-only', '-z', ...compared], options);
  const shape = view.summary ? SUMMARY : [`--unified=${view.context_lines}`];
  const output = await repository.capture(['diff', ...repository.patchOptions, ...shape, ...compared], options);
  return output.withHeading(heading, note);
}

/** Git takes no pathspecs beside two files. A commit's name may have colons too, as in `main^{/fix:}`. */
async function namesTwoFiles(repository: Repository, target: string): Promise<boolean> {
  if (!TWO_BLOBS.test(target)) return false;
  const [, ...sides] = /^(.*?)\.{2,3}(.*)$/s.exec(target) ?? [];
  const types = await Promise.all(sides.map((side) => typeOf(repository, side)));
  return types.every((type) => type === 'blob' || type === 'tree');
}
