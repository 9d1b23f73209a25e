import { readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isJsonObject } from '../../../core/json.js';
import { HIDDEN_LEFT_OUT, type HiddenFiles } from '../../../core/roots.js';
import { listWithRest } from '../../../core/wording.js';
import { inFolder, inSubfolder } from '../../../system/disk/pin.js';
import { isAllLocal, REMOTE_CALL_MS, watchingMounts } from '../../../system/disk/remote.js';
import { hasRemoteMounts, remoteMountOf } from '../../../system/paths/mounts.js';
import type { GlobTest } from '../globs.js';
import { IgnoreRules } from '../ignore-rules.js';
import { printable, withoutHidden } from './folder.js';

const TURN_MS = 5;
const MAX_DEPTH = 256;
const UNREADABLE_NAMED = 5;

export interface WalkEntry {
  name: string;
  /** The path is relative to the folder that the walk began in. */
  path: string;
  isFolder: boolean;
}

export interface Walk {
  signal: AbortSignal;
  hidden: readonly string[];
  hiddenFiles: HiddenFiles | undefined;
  /** A folder's path is tested both with and without a slash after it. */
  excluded: GlobTest | undefined;
  skipIgnored: boolean;
  /** Receives one folder's entries, in order of name, and calls `enter` for each folder that it wants walked. */
  visit(entries: WalkEntry[], enter: (folder: WalkEntry) => Promise<void>, depth: number): Promise<void>;
}

interface Level {
  prefix: string;
  depth: number;
  inherited: IgnoreRules | undefined;
  signal: AbortSignal;
}

/**
 * Walks a real folder without following links. Returns a note on what was left out, if anything was.
 * Local folders are read synchronously, which is several times faster, and other calls get a turn every few milliseconds.
 */
export async function walk(top: string, options: Walk): Promise<string> {
  const { hidden, hiddenFiles, excluded, visit } = options;
  const base = join(top, '/');
  const mountOf = hasRemoteMounts() ? remoteMountOf : () => undefined;
  const unreadable: string[] = [];
  let hasLeftOut = false;
  let turnEnd = performance.now() + TURN_MS;

  async function walkFolder(pinned: string, { prefix, depth, inherited, signal }: Level): Promise<void> {
    if (performance.now() > turnEnd) {
      await nextTurn();
      turnEnd = performance.now() + TURN_MS;
    }
    const listed = isAllLocal()
      ? readdirSync(pinned, { withFileTypes: true })
      : await readdir(pinned, { withFileTypes: true });
    const rules = inherited && (await inherited.inside(base + prefix, pinned));
    signal.throwIfAborted();
    const mount = mountOf(base + prefix);
    const enter = async ({ name, path }: WalkEntry): Promise<void> => {
      if (depth >= MAX_DEPTH || hidden.includes(base + path)) {
        unreadable.push(path);
        return;
      }
      const descend = (signal: AbortSignal): Promise<void> =>
        inSubfolder(Buffer.from(join(pinned, name)), (inner) =>
          walkFolder(String(inner), { prefix: `${path}/`, depth: depth + 1, inherited: rules, signal }),
        );
      try {
        const innerMount = mountOf(base + path);
        if (!innerMount || innerMount === mount) await descend(signal);
        else if (
          await innerMount.ask().then(
            () => true,
            () => false,
          )
        )
          await watchingMounts([base + path], signal, REMOTE_CALL_MS, descend);
        else unreadable.push(`${path} (a mount that does not answer)`);
      } catch (error) {
        if (!(isJsonObject(error) && 'errno' in error)) throw error;
        unreadable.push(path);
      }
      signal.throwIfAborted();
    };
    let entries = listed.map(
      (entry): WalkEntry => ({ name: entry.name, path: prefix + entry.name, isFolder: entry.isDirectory() }),
    );
    if (rules) {
      const ignored = rules.ignored(entries.map(({ path, isFolder }) => `${base}${path}${isFolder ? '/' : ''}`));
      entries = entries.filter((_, at) => !ignored[at]);
    }
    if (excluded) entries = withoutExcluded(entries, excluded);
    const shown = withoutHidden(entries, base + prefix, hiddenFiles);
    hasLeftOut ||= shown.length < entries.length;
    await visit(shown, enter, depth);
  }

  const inherited = options.skipIgnored ? await IgnoreRules.above(top) : undefined;
  await inFolder(top, (pinned) => walkFolder(pinned, { prefix: '', depth: 1, inherited, signal: options.signal }));
  const hiddenNote = hasLeftOut ? `\n${HIDDEN_LEFT_OUT}` : '';
  if (unreadable.length === 0) return hiddenNote;
  return `${hiddenNote}\n[These folders could not be read: ${listWithRest(unreadable.map(printable), UNREADABLE_NAMED)}]`;
}

function withoutExcluded(entries: WalkEntry[], excluded: GlobTest): WalkEntry[] {
  const matches = excluded(entries.flatMap(({ path, isFolder }) => [path, isFolder ? `${path}/` : path]));
  return entries.filter((_, at) => !matches[2 * at] && !matches[2 * at + 1]);
}
