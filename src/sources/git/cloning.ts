import { devNull } from 'node:os';
import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import type { GitPath } from './change/changed-paths.js';
import { checkOutFirst, leftOutNote, protectedFilesOf } from './first-checkout.js';
import { ifInterrupted } from './interruption.js';
import { downloadLfsFiles } from './lfs-transfer.js';
import { FIXED_SETTINGS, type Setting } from './process/environment.js';
import { GitError, outputOf, runGit } from './process/run-git.js';
import { loginAdvice, prepareRemote, type RemoteEnd } from './remote-end.js';
import type { Repository } from './repository.js';
import { makeWholeFolder } from './whole-folder.js';
import { joinLines } from './wording.js';

/** A clone runs no hook or monitor, since even the user's own may be paths inside the new work tree. */
const NO_PROGRAMS: readonly Setting[] = [
  ['core.hookspath', devNull],
  ['core.fsmonitor', ''],
];

export interface CloneRequest {
  /** A URL, or an absolute path. */
  source: string;
  folder: string;
  /** More options for `git clone`. */
  options: string[];
  open: RemoteEnd['open'];
  /** Puts HEAD where it belongs, before any file is written. */
  prepare?(clone: Repository): Promise<void>;
}

/** Makes a whole clone or none, and returns any warnings. */
export async function cloneWhole(request: CloneRequest, context: CallContext): Promise<string> {
  const { source, folder, open } = request;
  const { signal } = context;
  const end: RemoteEnd = {
    urls: [await effectiveUrl(source, signal)],
    direction: 'fetch',
    base: '/',
    here: folder,
    open,
  };
  const { args, options } = await prepareRemote(end, [...FIXED_SETTINGS, ...NO_PROGRAMS], context);
  // Without --no-local git would copy or link whatever the source's folder of objects holds.
  const command = ['clone', '--no-local', '--no-checkout', '--no-recurse-submodules', ...args, ...request.options];
  const fill = async (draft: string): Promise<string> => {
    const result = await runGit([...command, '--', source, draft], { ...options, cwd: '/', signal });
    if (!result.ok) {
      const stderr = result.stderr.replace(/^Cloning into .*\n?/, '').replaceAll(draft, folder);
      throw new GitError({ ...result, stderr }, joinLines('Nothing was cloned.', loginAdvice(result)));
    }
    // The files are checked out in a second step, under the rules for a repository that is not trusted.
    const clone = await open(draft, 'read');
    await request.prepare?.(clone);
    const leftOut = await checkOutHead(clone, folder, context).catch((error: unknown) => {
      const isFailure = error instanceof ToolError && !signal.aborted;
      throw isFailure
        ? new ToolError(`${error.message.replaceAll(draft, folder)}\nNothing was cloned.`, error.kind)
        : error;
    });
    return joinLines(...(result.stderr.match(/^warning: .*/gm) ?? []), leftOutNote(leftOut));
  };
  return ifInterrupted(signal, 'Nothing was cloned.', () => makeWholeFolder(folder, fill));
}

/** The user's config may rewrite an address. */
export async function effectiveUrl(url: string, signal: AbortSignal): Promise<string> {
  return outputOf(await runGit(['ls-remote', '--get-url', '--', url], { cwd: '/', signal })).trim();
}

/** Returns the protected files that it left out. */
async function checkOutHead(clone: Repository, folder: string, context: CallContext): Promise<GitPath[]> {
  const head = await clone.commitOf('HEAD');
  if (head === undefined) return [];
  const remote = (await clone.tryGit(['config', '--get', 'clone.defaultRemoteName'])) ?? 'origin';
  await downloadLfsFiles(clone, remote, head, context);
  const leftOut = await protectedFilesOf(clone, head, folder);
  await checkOutFirst(clone, head, leftOut, NO_PROGRAMS);
  return leftOut;
}
