import { stat } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import type { TextOutput } from '../../../core/result.js';
import type { Roots } from '../../../core/roots.js';
import { minimalEnvironment } from '../../../system/launcher/environment.js';
import { runProcess } from '../../../system/launcher/run-process.js';
import { lineReader } from '../../../system/line-reader.js';
import { mountsWithin } from '../../../system/paths/mounts.js';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { isWithin } from '../../../system/paths/real-path.js';
import { spooling } from '../../../system/spool.js';
import { atAnyDepth, glob, globTest, MAX_GLOBS } from '../globs.js';
import { grepData } from './data.js';
import { type Layout, type Matches, MatchesAsData, MatchesAsText } from './grep-matches.js';
import { definePathTool, path } from './path-tool.js';

const TIMEOUT_MS = 120_000;
/** ripgrep lists every match in a line, which takes some 50 bytes each. */
const USUAL_EVENT_BYTES = 4 << 20;
/** With one match, an event holds its line twice at most. */
const MAX_EVENT_BYTES = 128 << 20;
const STDERR_CHARS = 2000;
/** The exit code for a bad pattern, and for files that could not be read. */
const FAILED = 2;

export const grepFiles = definePathTool({
  name: 'grep_files',
  description: 'Search the text of files, following .gitignore. Returns path:line:text.',
  effect: 'read',
  access: 'read',
  timeoutMs: TIMEOUT_MS,
  input: z.object({
    path,
    pattern: z.string().min(1).describe('A regular expression, as in ripgrep'),
    literal: z.boolean().optional().describe('pattern is plain text'),
    ignoreCase: z.boolean().optional(),
    context: z.int().min(0).max(1000).default(0).describe('Lines to show around each match'),
    globs: z.array(glob).max(MAX_GLOBS).default([]).describe('Only these files, such as *.ts; !glob leaves some out'),
    namesOnly: z.boolean().optional().describe('Only list the files that match'),
    relativePaths: z.boolean().optional().describe('Show paths from path, not absolute'),
    encoding: z.string().optional(),
  }),
  dataSchema: grepData.schema,
  async run(real, { pattern, literal, ignoreCase, context, globs, namesOnly, relativePaths, encoding }, call) {
    const stats = await stat(real);
    if (!stats.isDirectory() && !stats.isFile()) throw new PathProblem('is neither a folder nor a regular file.');
    const args = ['--json', '--no-config', '--hidden', '--no-require-git', '--crlf', '--glob=!.git'];
    if (ignoreCase) args.push('--ignore-case');
    if (encoding) args.push(`--encoding=${encoding}`);
    args.push(namesOnly ? '--max-count=1' : `--context=${context}`);
    const silent = await silentMountsIn(real);
    // When it sorts, ripgrep opens even the folders that it leaves out.
    args.push(silent.length > 0 ? '--threads=2' : '--sort=path');
    args.push(...silent.map((mount) => `--glob=!${mount.replace(/[^\w/\P{ASCII}]/gu, '\\$&')}`));
    const roots = await call.roots();
    // An ignore file may be a link to a hidden file, whose lines ripgrep would quote.
    if (roots.hiddenFiles) args.push('--no-ignore-messages');
    const top = stats.isFile() ? dirname(real) : real;
    const layout: Layout = {
      isWanted: fileFilter(top, globs, roots),
      nameOf: (file) => (relativePaths ? relative(top, file) : file),
      hasContext: context > 0,
      namesOnly: namesOnly === true,
      notes: [
        ...silent.map((mount) => `The mount at ${mount} does not answer, and was not searched.`),
        // This must not depend on whether a hidden file matches, which would tell what is in it.
        ...(roots.hiddenFiles?.wereSeenIn(real) ? ['Files that are hidden from tools were not searched.'] : []),
      ],
    };
    const searchFor = (patternArgs: string[], maxBytes: number) => {
      const fill = (matches: Matches) => search([...args, ...patternArgs, '--', real], matches, maxBytes, call.signal);
      return call.wantsData
        ? fill(new MatchesAsData(layout))
        : spooling((output) => fill(new MatchesAsText(output, layout)));
    };
    try {
      return await searchFor([...(literal ? ['--fixed-strings'] : []), `--regexp=${pattern}`], USUAL_EVENT_BYTES);
    } catch (error) {
      if (!(error instanceof LongLine)) throw error;
      // A pattern that takes the rest of the line with it matches only once there.
      const expression = literal ? pattern.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&') : pattern;
      return searchFor([`--regexp=(?:${expression})(?-u:.*)`], MAX_EVENT_BYTES);
    }
  },
});

class LongLine extends Error {}

async function silentMountsIn(folder: string): Promise<string[]> {
  const mounts = mountsWithin(folder).flatMap(({ remote }) => remote ?? []);
  const answers = await Promise.allSettled(mounts.map((mount) => mount.ask()));
  return mounts.filter((_, at) => answers[at]?.status === 'rejected').map(({ path }) => path);
}

/** Applies the globs here, because ripgrep's own would bring ignored files back. */
function fileFilter(top: string, globs: string[], { hidden, hiddenFiles }: Roots): (file: string) => boolean {
  const wanted = globs.filter((one) => !one.startsWith('!'));
  const unwanted = globs.filter((one) => one.startsWith('!')).map((one) => one.slice(1));
  const isIncluded = wanted.length > 0 ? globTest(atAnyDepth(wanted)) : () => [true];
  const isExcluded = unwanted.length > 0 ? globTest(atAnyDepth(unwanted)) : () => [false];
  return (file) => {
    if (hidden.some((folder) => isWithin(file, folder)) || hiddenFiles?.hides(file)) return false;
    const paths = [relative(top, file)];
    return isIncluded(paths).includes(true) && !isExcluded(paths).includes(true);
  };
}

async function search(args: string[], matches: Matches, maxBytes: number, signal: AbortSignal): Promise<TextOutput> {
  const { rgPath } = await import('@vscode/ripgrep');
  const stop = new AbortController();
  let stderr = '';
  let failure: unknown;
  const take = lineReader(maxBytes, {
    line(bytes) {
      if (!matches.add(JSON.parse(String(bytes)))) stop.abort();
    },
    overlong() {
      if (maxBytes < MAX_EVENT_BYTES) throw new LongLine();
      matches.addOverlong();
    },
  });
  const exit = await runProcess(rgPath, args, {
    // A glob that starts with a slash starts here.
    cwd: '/',
    env: minimalEnvironment(),
    signal: AbortSignal.any([signal, stop.signal]),
    onStdout(chunk) {
      try {
        if (!stop.signal.aborted) take(chunk);
      } catch (error) {
        failure = error;
        stop.abort();
      }
    },
    onStderr: (chunk) => {
      stderr = (stderr + chunk).slice(0, STDERR_CHARS);
    },
  });
  signal.throwIfAborted();
  if (failure) throw failure;
  if (exit.code === FAILED && !matches.isComplete)
    throw new ToolError(`${stderr.trim()}\nFix the pattern, or pass literal: true.`, 'invalid');
  if (exit.code === FAILED) matches.notes.add(`Not everything could be searched: ${stderr.trim()}`);
  return matches.result();
}
