import { join } from 'node:path';
import * as z from 'zod';
import { defineTool } from '../../../core/define-tool.js';
import { ToolError } from '../../../core/errors.js';
import { cloneWhole } from '../cloning.js';
import { type GitTool, revision, WRITE_TIMEOUT_MS } from '../define-git-tool.js';
import { hasEntry } from '../open/disk.js';
import { withoutPasswords } from '../process/run-git.js';
import { isPath, type RemoteEnd } from '../remote-end.js';
import { joinLines } from '../wording.js';
import { requireEmptyFolder } from '../work-tree.js';

export const clone: GitTool = (repositories) =>
  defineTool({
    name: 'git_clone',
    description: 'Clone an https or ssh URL, or a path inside the roots, into the new folder repo_path.',
    effect: 'write',
    openWorld: true,
    timeoutMs: WRITE_TIMEOUT_MS,
    paths: { repo_path: { access: 'write' } },
    input: z.object({
      url: revision,
      repo_path: z.string(),
      branch: revision.optional(),
      depth: z.int().min(1).optional(),
    }),
    async run({ url, branch, depth }, context) {
      const { signal } = context;
      const folder = context.path('repo_path');
      const roots = await context.roots();
      await requireEmptyFolder(folder, roots);
      if (repositories.trustsPath(folder, roots))
        throw new ToolError(
          `Access denied - ${folder} is trusted, which a clone must not inherit. Choose another folder.`,
          'denied',
        );
      const source = isPath(url) ? await roots.confine(url.replace(/\/\.git\/?$/, ''), 'read') : url;
      await repositories.requireGit(signal);
      const open: RemoteEnd['open'] = (path, access) =>
        repositories.use(path, { roots, signal, access, scope: 'history' }, async (opened) => opened);
      const options = [...(branch ? [`--branch=${branch}`] : []), ...(depth ? [`--depth=${depth}`] : [])];
      const warnings = await repositories.create(folder, async () => {
        await requireEmptyFolder(folder, roots);
        return cloneWhole({ source, folder, options, open }, context);
      });
      return joinLines(
        `Cloned ${withoutPasswords(source)} into ${folder}`,
        warnings,
        hasEntry(join(folder, '.gitmodules')) &&
          'The repository has submodules, which were not cloned. Get them with git_submodule_update.',
      );
    },
  });
