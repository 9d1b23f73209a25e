import { join } from 'node:path';
import * as z from 'zod';
import { hiddenError } from '../../../core/roots.js';
import { changeFiles, refreshIndex } from '../change/change-files.js';
import { bytesOf, gitPathOf } from '../change/changed-paths.js';
import { refuseHidden } from '../change/permission.js';
import { defineGitTool, flag, text } from '../define-git-tool.js';
import { hiddenNamesOf } from '../hidden-names.js';
import { requireUtf8 } from '../open/disk.js';
import { type GitResult, recordsOf } from '../process/run-git.js';
import type { Repository } from '../repository.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { listNames } from '../wording.js';

const TARGETS = { work_tree: [], index: ['--cached'], both: ['--index'] };

interface PatchOutcome {
  result: GitResult;
  names: string[];
}

const ADVICE = 'Nothing was changed. Paths start at the top of the repository, and context lines must match.';

export const apply = defineGitTool({
  name: 'git_apply',
  description: 'Apply a unified diff, all or nothing. To stage part of a file, apply those hunks to the index.',
  effect: 'destructive',
  input: { patch: text, to: z.enum(['work_tree', 'index', 'both']).default('work_tree'), reverse: flag },
  async run({ patch, to, reverse }, repository) {
    const input = patch.endsWith('\n') ? patch : `${patch}\n`;
    const check = async (options: string[]): Promise<PatchOutcome & { command: string[] }> => {
      const args = ['apply', ...TARGETS[to], '--whitespace=nowarn', ...options];
      const command = reverse ? [...args, '--reverse'] : args;
      const listed = await filesIn(repository, args, input);
      if (!listed.result.ok) return { ...listed, command };
      const { names } = listed;
      // Even a check reads the files, so it comes after their confinement.
      refuseHidden(repository, names.map(gitPathOf));
      for (const name of names) await repository.roots.confine(join(repository.top, name), 'replace');
      if (to !== 'index') await refuseSkippedFilters(repository, bytesOf(names.map(gitPathOf)));
      if (to === 'both') await refreshIndex(repository);
      return { names, command, result: await repository.attempt([...command, '--check'], { input }) };
    };
    // Models miscount the lines of a hunk, and git would then silently ignore the extra lines.
    const recounted = await check(['--recount']);
    const { result, names, command } = recounted.result.ok ? recounted : await check([]);
    if (!result.ok) throw repository.failure(result, ADVICE);
    await changeFiles(repository, { command, options: { input }, paths: to === 'index' ? [] : names.map(gitPathOf) });
    return `Applied the patch (${to.replace('_', ' ')}): ${listNames(names)}`;
  },
});

/** Git lists only the new name of a renamed file, so the patch is read in both directions. */
async function filesIn(repository: Repository, args: string[], input: string): Promise<PatchOutcome> {
  const list = (...more: string[]): Promise<GitResult> =>
    repository.attempt([...args, ...more, '--numstat', '-z'], { input });
  const results = await Promise.all([list(), list('--reverse')]);
  const records = results.flatMap(({ stdout }) => recordsOf(String(stdout)));
  // Git counts no lines in a binary patch, and takes the new content from any object whose id the patch gives.
  if (records.some((record) => record.startsWith('-')) && hiddenNamesOf(repository))
    throw hiddenError('a binary patch', 'could copy from the history a file that is');
  const names = records.map((record) => record.replace(/^\S+\t\S+\t/, ''));
  for (const name of names) requireUtf8(name, 'The patch');
  return { result: results.find(({ ok }) => !ok) ?? results[0], names: [...new Set(names)] };
}
