import { devNull } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { defineTool } from '../../../core/define-tool.js';
import { ToolError } from '../../../core/errors.js';
import { type GitTool, revision, WRITE_TIMEOUT_MS } from '../define-git-tool.js';
import { hasEntry } from '../open/disk.js';
import { FIXED_SETTINGS, type Setting } from '../process/environment.js';
import { GitError, outputOf, runGit, withoutPasswords } from '../process/run-git.js';
import { prepareRemote, protocolOf, type RemoteEnd } from '../remote-end.js';
import { joinLines } from '../wording.js';
import { requireEmptyFolder } from '../work-tree.js';
import { loginAdvice } from './remotes.js';

/** A clone runs no hook or monitor, since even the user's own may be paths inside the new work tree. */
const SETTINGS: readonly Setting[] = [...FIXED_SETTINGS, ['core.hookspath', devNull], ['core.fsmonitor', '']];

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
      // The user's config may rewrite an address.
      const effective = outputOf(await runGit(['ls-remote', '--get-url', '--', source], { cwd: '/', signal })).trim();
      const open: RemoteEnd['open'] = (path, access) =>
        repositories.use(path, { roots, signal, access, scope: 'history' }, async (opened) => opened);
      const end: RemoteEnd = { urls: [effective], direction: 'fetch', base: '/', open };
      const { args, options } = await prepareRemote(end, SETTINGS, context);
      if (branch) args.push(`--branch=${branch}`);
      if (depth) args.push(`--depth=${depth}`);
      return repositories.create(folder, async () => {
        // Without --no-local git would copy or link whatever the source's folder of objects holds.
        const command = ['clone', '--no-local', '--no-recurse-submodules', ...args, '--', source, folder];
        const result = await runGit(command, { ...options, cwd: '/', signal });
        if (!result.ok) throw new GitError(result, loginAdvice(result));
        return joinLines(
          `Cloned ${withoutPasswords(source)} into ${folder}`,
          ...(result.stderr.match(/^warning: .*/gm) ?? []),
          hasEntry(join(folder, '.gitmodules')) && 'The repository has submodules, which were not cloned.',
        );
      });
    },
  });

const isPath = (url: string): boolean =>
  url.startsWith('~/') || (protocolOf(url) === 'file' && !url.startsWith('file://'));
