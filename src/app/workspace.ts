import { realpathSync, statSync } from 'node:fs';
import type { ProfileSettings } from '../config/settings.js';
import { type RootSettings, WORKSPACE_FOLDER } from '../config/settings.js';
import type { CallContext } from '../core/call-context.js';
import type { Caller } from '../core/caller.js';
import type { RequestChannel } from '../core/client.js';
import { ToolError, UsageError } from '../core/errors.js';
import type { Root, Roots } from '../core/roots.js';
import { log } from '../system/log.js';
import { holdsHome } from '../system/paths/folders.js';
import type { ProtectedPaths } from '../system/paths/protected-paths.js';
import { createRoots, innermostRoot } from '../system/paths/roots.js';

/** Turns the configured roots into the real folders that a caller may touch. */
export class Workspace {
  readonly #roots: readonly RootSettings[];
  readonly #protection: ProtectedPaths;
  readonly #workingFolder = process.cwd();
  /** Gains every folder that tools are let write in. */
  readonly #writable: Set<string>;
  readonly #last = new WeakMap<ProfileSettings, { key: string; roots: Roots }>();

  constructor(configured: readonly RootSettings[], protection: ProtectedPaths, writable: Set<string>) {
    this.#roots = existing(configured);
    this.#protection = protection;
    this.#writable = writable;
    this.#noteFolders([this.#workingFolder]);
  }

  async rootsFor(caller: Caller, client: RequestChannel | undefined, profile: ProfileSettings): Promise<Roots> {
    const followsClient = this.#roots.some(({ path }) => path === WORKSPACE_FOLDER);
    const opened = followsClient ? await caller.workspace.clientRoots?.({ client } as CallContext) : undefined;
    const workspace = opened?.length ? opened : [this.#workingFolder];
    const key = workspace.join('\0');
    const last = this.#last.get(profile);
    if (last?.key === key) return last.roots;
    const roots = createRoots(narrowed(this.#foldersIn(workspace), profile, workspace), this.#protection);
    this.#last.set(profile, { key, roots });
    return roots;
  }

  #noteFolders(workspace: readonly string[]): Root[] {
    const usable = workspace.flatMap((path) => realFolder(path) ?? []).filter((path) => !holdsHome(path));
    const folders = this.#roots.flatMap((root) =>
      root.path === WORKSPACE_FOLDER ? usable.map((path) => ({ ...root, path })) : root,
    );
    for (const { path, readOnly } of folders) if (!readOnly) this.#writable.add(path);
    return folders;
  }

  #foldersIn(workspace: readonly string[]): Root[] {
    const folders = this.#noteFolders(workspace);
    if (folders.length > 0) return folders;
    const cause =
      this.#roots.length === 0
        ? 'none is configured'
        : `the workspace (${workspace.join(', ')}) is the home folder, lies above it or does not exist`;
    throw new ToolError(
      `No folder is allowed: ${cause}. Start toolpier with --root DIR, or set "roots" in its config.`,
      'denied',
    );
  }
}

/** What the roots and the profile's roots have in common. It is writable only where both say so. */
function narrowed(folders: Root[], { roots, readOnly = false }: ProfileSettings, workspace: readonly string[]): Root[] {
  if (!roots) return folders.map((root) => ({ ...root, readOnly: root.readOnly || readOnly }));
  const parts = roots.flatMap((root) =>
    (root.path === WORKSPACE_FOLDER ? workspace : [root.path])
      .flatMap((path) => realFolder(path) ?? [])
      .map((path) => ({ ...root, path })),
  );
  const common = [...new Set([...parts, ...folders].map(({ path }) => path))].flatMap((path): Root[] => {
    const [outer, part] = [innermostRoot(path, folders), innermostRoot(path, parts)];
    return outer && part
      ? [{ path, readOnly: readOnly || outer.readOnly || part.readOnly, isNarrowed: path !== outer.path }]
      : [];
  });
  if (common.length > 0) return common;
  throw new ToolError('No folder is allowed: none of the "roots" of your profile lies inside the roots.', 'denied');
}

/** One missing folder among several is a warning, as a drive may not be mounted. */
function existing(configured: readonly RootSettings[]): RootSettings[] {
  const roots: RootSettings[] = [];
  const missing: string[] = [];
  for (const root of configured) {
    const path = root.path === WORKSPACE_FOLDER ? root.path : realFolder(root.path);
    if (path === undefined) missing.push(root.path);
    else if (!roots.some((other) => other.path === path && other.readOnly === root.readOnly))
      roots.push({ ...root, path });
  }
  const complaint = `Not a folder that can be opened: ${missing.join(', ')}. Create it, or correct the path.`;
  if (missing.length > 0 && roots.length === 0) throw new UsageError(complaint);
  if (missing.length > 0) log.warn(complaint);
  return roots;
}

function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}
