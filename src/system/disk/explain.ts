import { getSystemErrorMap } from 'node:util';
import { codeOf, ToolError } from '../../core/errors.js';
import { PathProblem } from '../paths/path-problem.js';

const NO_PERMISSION =
  'is not accessible to the user that toolpier runs as. Check the owner and permissions of the path and its folders.';
const NO_SPACE = 'cannot be written: the disk is full or over its quota. Free some space and try again.';
const TOO_MANY_OPEN_FILES = 'cannot be opened: too many files are open. Try again with fewer calls at once.';

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the name with list_directory.',
  ENOTDIR: 'needs a folder where there is a file. Check the path with list_directory.',
  EEXIST: 'is taken by another file. Choose another name, or delete that one first.',
  ENOTEMPTY: 'is a folder that is not empty. To delete all that is in it, pass recursive: true.',
  ENAMETOOLONG: 'has a name that is too long for this disk. Shorten it; most allow 255 bytes.',
  ELOOP: 'became a link while it was in use. Try again.',
  EROFS: 'is on a disk that is mounted read-only. Write somewhere else.',
  EBUSY: 'is a mount point, or is locked by another program. Free it first.',
  ETXTBSY: 'is a program that is running. Stop it first.',
  EFBIG: 'would be larger than the system allows. Split the content.',
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  ENOSPC: NO_SPACE,
  EDQUOT: NO_SPACE,
  EMFILE: TOO_MANY_OPEN_FILES,
  ENFILE: TOO_MANY_OPEN_FILES,
};

/** Turns a failure of the file system into a ToolError about `path`. Any other error is returned unchanged. */
export function explain(error: unknown, path: string): unknown {
  if (error instanceof PathProblem) return new ToolError(`${path} ${error.message}`);
  if (!(error instanceof Error && 'errno' in error && typeof error.errno === 'number')) return error;
  const code = codeOf(error) ?? String(error.errno);
  const problem = PROBLEMS[code] ?? `cannot be used: ${getSystemErrorMap().get(error.errno)?.[1] ?? 'system error'}.`;
  return new ToolError(`${path} ${problem} (${code})`);
}
