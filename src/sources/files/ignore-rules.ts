import { constants } from 'node:fs';
import { dirname, join } from 'node:path';
import { boundedMatcher } from '../../system/bounded-match.js';
import { statsOf } from '../../system/disk/entry.js';
import { readWhole, withFile } from '../../system/disk/open-file.js';

/** A later file overrules an earlier one. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore'];
const MAX_IGNORE_FILE_BYTES = 1 << 20;
const MAY_BACKTRACK = /(\*+[^*\n]+){3}\*/;

/** Returns true for an ignored path, false for one that a `!` brings back, and undefined if no rule names it. */
type Verdict = (path: string) => boolean | undefined;

/** The rules of the ignore files that apply in one folder. */
export class IgnoreRules {
  private constructor(
    private readonly innermostFirst: readonly Verdict[],
    private readonly mayBacktrack: boolean,
  ) {}

  /** The rules that a real folder inherits from those above it, up to the top of its repository. */
  static async above(folder: string): Promise<IgnoreRules> {
    const parent = dirname(folder);
    if (parent === folder || (await statsOf(join(folder, '.git')))) return new IgnoreRules([], false);
    const rules = await (await IgnoreRules.above(parent)).inside(parent, parent);
    // A folder that was asked for by name is shown, even if it is ignored.
    return rules.ignored([`${folder}/`])[0] ? new IgnoreRules([], false) : rules;
  }

  /** Adds the rules of the real folder `folder`, which is reached through `pinned`. */
  async inside(folder: string, pinned: string): Promise<IgnoreRules> {
    let text = '';
    for (const name of IGNORE_FILES) text += await textOf(join(pinned, name));
    if (text === '') return this;
    const { default: ignore } = await import('ignore');
    const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
    const start = join(folder, '/').length;
    const verdict: Verdict = (path) => {
      const { ignored, unignored } = rules.test(path.slice(start));
      return ignored || unignored ? ignored : undefined;
    };
    return new IgnoreRules([verdict, ...this.innermostFirst], this.mayBacktrack || MAY_BACKTRACK.test(text));
  }

  /** Tests absolute paths. That of a folder ends with a slash. */
  ignored(paths: string[]): boolean[] {
    const isIgnored = (path: string): boolean => {
      if (/\/\.git\/?$/.test(path)) return true;
      return this.innermostFirst.map((verdict) => verdict(path)).find((said) => said !== undefined) ?? false;
    };
    return this.mayBacktrack
      ? boundedMatcher(isIgnored, 'use fewer stars in ignore files')(paths)
      : paths.map(isIgnored);
  }
}

/** As in git, an ignore file that is a link or cannot be read has no rules. */
async function textOf(entry: string): Promise<string> {
  if (!(await statsOf(entry))?.isFile()) return '';
  const reading = withFile(entry, constants.O_RDONLY, (file) => readWhole(file, MAX_IGNORE_FILE_BYTES, ''));
  return reading.then(
    (bytes) => `${new TextDecoder().decode(bytes)}\n`,
    () => '',
  );
}
