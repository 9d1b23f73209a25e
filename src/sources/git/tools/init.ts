import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { defineTool } from '../../../core/define-tool.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import { type GitTool, repoPath } from '../define-git-tool.js';
import { findTop, isInGitFolder } from '../open/locate.js';
import { outputOf, runGit } from '../process/run-git.js';

const TIMEOUT_MS = 60_000;

export const init: GitTool = (repositories) =>
  defineTool({
    name: 'git_init',
    description: 'Create an empty repository, and its folder if need be.',
    effect: 'write',
    idempotent: true,
    timeoutMs: TIMEOUT_MS,
    paths: { repo_path: { access: 'write', orRoot: true } },
    input: z.object({ repo_path: repoPath }),
    run(_, context) {
      const folder = context.path('repo_path');
      return repositories.create(folder, async () => {
        // Git would initialize the repository again, wherever its `.git` leads.
        if (findTop(folder) === folder) return `${folder} already holds a Git repository; nothing was changed`;
        if (await repositories.isPackage(folder, await context.roots(), context.signal)) {
          return `${folder} is already part of the Git repository at ${findTop(folder)}; nothing was changed`;
        }
        if (isInGitFolder(folder)) {
          throw new ToolError(`Access denied - ${folder} is inside a git folder. Choose another place.`, 'denied');
        }
        await repositories.requireGit(context.signal);
        await mkdir(folder, { recursive: true }).catch((error: unknown) => {
          throw new ToolError(`Cannot make the folder ${folder} (${messageOf(error)}). Choose another repo_path.`);
        });
        await createGitFolder(folder, context.signal);
        return `Initialized empty Git repository in ${join(folder, '.git')}`;
      });
    },
  });

/** Half a `.git` would pass for a repository, so it is made beside its place and moved there whole. */
async function createGitFolder(folder: string, signal: AbortSignal): Promise<void> {
  const draft = await mkdtemp(join(folder, '.toolpier-init-'));
  try {
    outputOf(await runGit(['init', '--quiet'], { cwd: draft, signal }));
    await rename(join(draft, '.git'), join(folder, '.git'));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
