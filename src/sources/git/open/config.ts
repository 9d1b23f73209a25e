import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { type GitOptions, outputOf, recordsOf, runGit } from '../process/run-git.js';
import { pathFrom, requireUtf8, Snapshot, statOf } from './disk.js';
import type { Location } from './locate.js';

const MAX_INCLUDED_FILES = 100;
const MAX_READ_ATTEMPTS = 5;
const INCLUDE = /^include(if\..*)?\.path$/s;

export interface ConfigEntry {
  /** Git lists a key in lower case, except for its subsection. */
  readonly key: string;
  readonly value: string;
  readonly file: string | undefined;
}

export interface Config {
  /** The entries from the system, the home folder and the environment. */
  readonly user: readonly ConfigEntry[];
  /** The repository's own entries, in the order in which git reads them. */
  readonly own: readonly ConfigEntry[];
  /** The entries behind every `includeIf`, since a command that switches branch can meet a condition midway. */
  readonly conditional: readonly ConfigEntry[];
  readonly snapshot: Snapshot;
}

/** Reads the config, with a snapshot of its files that was taken before git read them and still held afterwards. */
export async function readConfig(location: Location, signal: AbortSignal): Promise<Config> {
  const options = { cwd: location.top, signal };
  let files = standardConfigFiles(location);
  for (let attempt = 0; attempt < MAX_READ_ATTEMPTS; attempt++) {
    const snapshot = new Snapshot(files);
    const { user, own } = await list([`--git-dir=${location.gitDir}`, 'config'], options);
    const conditional = await readConditional(own, options);
    const entries = [...user, ...own, ...conditional];
    const origins = entries.flatMap((entry) => [entry.file, includedBy(entry)]);
    files = [...standardConfigFiles(location), ...origins.filter((file) => file !== undefined)];
    if (entries.some(({ key }) => key.startsWith('includeif.onbranch:'))) files.push(join(location.gitDir, 'HEAD'));
    if (snapshot.covers(files) && snapshot.isCurrent()) return { user, own, conditional, snapshot };
  }
  throw new ToolError(`The git config of ${location.top} keeps changing. Try again.`);
}

export function lastValue(entries: readonly ConfigEntry[], key: string): string | undefined {
  return entries.findLast((entry) => entry.key === key)?.value;
}

function standardConfigFiles({ gitDir, commonDir }: Location): string[] {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  const users = GIT_CONFIG_GLOBAL
    ? [GIT_CONFIG_GLOBAL]
    : [join(homedir(), '.gitconfig'), join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'config')];
  return [join(commonDir, 'config'), join(gitDir, 'config.worktree'), ...users];
}

async function list(command: string[], options: GitOptions): Promise<Record<'user' | 'own', ConfigEntry[]>> {
  const result = await runGit([...command, '--list', '-z', '--show-scope', '--show-origin'], options);
  const fields = recordsOf(outputOf(result));
  const user: ConfigEntry[] = [];
  const own: ConfigEntry[] = [];
  for (let at = 0; at < fields.length; at += 3) {
    const [scope, origin = '', setting = ''] = fields.slice(at, at + 3);
    const [key = '', ...value] = setting.split('\n');
    const file = origin.startsWith('file:') ? pathFrom(options.cwd, origin.slice('file:'.length)) : undefined;
    const entry = { key, value: value.length > 0 ? value.join('\n') : 'true', file };
    if (scope === 'local' || scope === 'worktree') own.push(entry);
    else user.push(entry);
  }
  return { user, own };
}

async function readConditional(own: readonly ConfigEntry[], options: GitOptions): Promise<ConfigEntry[]> {
  const found: ConfigEntry[] = [];
  const files = new Set(checkedIncludes(own));
  for (const file of files) {
    if (files.size > MAX_INCLUDED_FILES) {
      throw new ToolError(
        `The git config of ${options.cwd} includes more than ${MAX_INCLUDED_FILES} files. Merge some.`,
      );
    }
    if (!statOf(file)?.isFile() || own.some((entry) => entry.file === file)) continue;
    const entries = Object.values(await list(['config', '--file', file, '--no-includes'], options)).flat();
    found.push(...entries);
    for (const included of checkedIncludes(entries)) files.add(included);
  }
  return found;
}

/** Returns the files that a repository's entries include, and refuses any that cannot be watched for changes. */
function checkedIncludes(entries: readonly ConfigEntry[]): string[] {
  return entries.flatMap((entry) => {
    const file = includedBy(entry);
    if (file === undefined) return [];
    requireUtf8(file, `${entry.file}`);
    if (!/^(~[^/]|%\(prefix\))/.test(entry.value)) return [file];
    throw new ToolError(`${entry.file} includes "${entry.value}". Write it as an absolute path.`, 'denied');
  });
}

function includedBy({ key, value, file }: ConfigEntry): string | undefined {
  if (!INCLUDE.test(key)) return undefined;
  return value.startsWith('~/') ? homedir() + value.slice(1) : pathFrom(dirname(file ?? '/'), value);
}
