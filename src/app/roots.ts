import { realpathSync, statSync } from 'node:fs';
import { type ProfileSettings, type RootSettings, type Settings, WORKSPACE_FOLDER } from '../config/settings.js';
import type { CallContext } from '../core/call-context.js';
import { ToolError, UsageError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import type { Root, Roots } from '../core/roots.js';
import { holdsHome } from '../system/paths/folders.js';
import { hiding } from '../system/paths/hidden-files.js';
import { HiddenSurveys } from '../system/paths/hidden-survey.js';
import { placesOf } from '../system/paths/hide-patterns.js';
import type { ProtectedPaths } from '../system/paths/protected-paths.js';
import { canReachNow, reachAny } from '../system/paths/reach.js';
import { createRoots, innermostRoot } from '../system/paths/roots.js';

interface RootsOptions {
  readOnly: boolean;
  protection: ProtectedPaths;
  /** Gains every folder that tools are allowed to write in. */
  writable: Set<string>;
  log: Logger;
}

/** Turns the configured roots into the real folders that a caller may touch in its workspace. */
export class RootsResolver {
  readonly #roots: readonly RootSettings[];
  readonly #last = new WeakMap<ProfileSettings, { key: string; roots: Roots; surveys: HiddenSurveys | undefined }>();
  /** The disk is surveyed for hidden files once in a call, however often it asks for its roots. */
  readonly #ofCall = new WeakMap<CallContext, Roots>();

  constructor(
    private readonly settings: Settings,
    private readonly options: RootsOptions,
  ) {
    const roots = settings.roots.map((root) => ({ ...root, readOnly: root.readOnly || options.readOnly }));
    this.#roots = existing(roots, options.log);
  }

  async rootsFor(context: CallContext, profile: ProfileSettings): Promise<Roots> {
    const { workspace } = context.caller;
    const followsClient = this.#roots.some(({ path }) => path === WORKSPACE_FOLDER);
    const clientRoots = followsClient ? await workspace.clientRoots?.(context.client) : undefined;
    const opened = clientRoots ?? [workspace.folder];
    const key = opened.join('\0');
    const last = this.#last.get(profile);
    if (last?.key === key) return this.#withHidden(context, last.roots, last.surveys);
    // Mounts are asked here first, so that a silent one holds up this call alone.
    await reachAny([
      ...opened,
      ...(profile.roots ?? []).map(({ path }) => path).filter((path) => path !== WORKSPACE_FOLDER),
    ]);
    const folders = this.foldersIn(opened);
    if (folders.length === 0) throw this.#noFolder(opened);
    const roots = createRoots(narrowed(folders, profile, opened), this.options.protection);
    const surveys = this.#surveysFor(profile, folders, roots.folders);
    this.#last.set(profile, { key, roots, surveys });
    return this.#withHidden(context, roots, surveys);
  }

  /** A relative pattern starts at each configured root, and at each part of one that the profile leaves. */
  #surveysFor(
    { hidePaths = [] }: ProfileSettings,
    configured: Root[],
    left: readonly Root[],
  ): HiddenSurveys | undefined {
    const paths = [...new Set([...configured, ...left].map(({ path }) => path))];
    const secrets = this.settings.secretFiles.map((base) => ({ base, rest: '' }));
    const places = [...placesOf(hidePaths, paths), ...secrets];
    return places.length > 0 ? new HiddenSurveys(places, paths) : undefined;
  }

  async #withHidden(context: CallContext, roots: Roots, surveys: HiddenSurveys | undefined): Promise<Roots> {
    if (!surveys) return roots;
    const ofCall = this.#ofCall.get(context);
    if (ofCall?.folders === roots.folders) return ofCall;
    const surveyed = hiding(roots, await surveys.current());
    this.#ofCall.set(context, surveyed);
    return surveyed;
  }

  /** The roots for a workspace of these folders, before any profile narrows them. */
  foldersIn(opened: readonly string[]): Root[] {
    const usable = opened.flatMap((path) => realFolder(path) ?? []).filter((path) => !holdsHome(path));
    const named = this.#roots.flatMap((root) =>
      root.path === WORKSPACE_FOLDER ? usable.map((path) => ({ ...root, path })) : root,
    );
    const folders = keepingReadOnly(named, realRoots(this.settings.replaced?.roots ?? [], opened));
    for (const { path, readOnly } of folders) if (!readOnly) this.options.writable.add(path);
    return folders;
  }

  #noFolder(opened: readonly string[]): ToolError {
    const cause =
      this.#roots.length === 0
        ? 'none is configured'
        : `the workspace (${opened.join(', ')}) is the home folder, lies above it or does not exist`;
    const fix = 'Start toolpier with --root DIR, or set "roots" in its config.';
    return new ToolError(`No folder is allowed: ${cause}. ${fix}`, 'denied');
  }
}

/** Whatever `configured` marks as read-only stays so in `folders`, whether it lies around one of them or inside. */
function keepingReadOnly(folders: Root[], configured: Root[]): Root[] {
  const inner = configured.filter(({ path, readOnly }) => readOnly && innermostRoot(path, folders)?.readOnly === false);
  const marked = folders.map((root) =>
    innermostRoot(root.path, configured)?.readOnly ? { ...root, readOnly: true } : root,
  );
  return [...marked, ...inner.filter(({ path }) => !folders.some((root) => root.path === path))];
}

/** What the roots and the profile's roots have in common. It is writable only where both say so. */
function narrowed(folders: Root[], { roots, readOnly = false }: ProfileSettings, opened: readonly string[]): Root[] {
  if (!roots) return folders.map((root) => ({ ...root, readOnly: root.readOnly || readOnly }));
  const parts = realRoots(roots, opened);
  const common: Root[] = [];
  for (const path of new Set([...parts, ...folders].map((root) => root.path))) {
    const outer = innermostRoot(path, folders);
    const part = innermostRoot(path, parts);
    if (!outer || !part) continue;
    common.push({ path, readOnly: readOnly || outer.readOnly || part.readOnly, isNarrowed: path !== outer.path });
  }
  if (common.length > 0) return common;
  throw new ToolError('No folder is allowed: none of the "roots" of your profile lies inside the roots.', 'denied');
}

function realRoots(roots: readonly RootSettings[], opened: readonly string[]): Root[] {
  return roots.flatMap(({ path, readOnly }) => {
    const paths = path === WORKSPACE_FOLDER ? opened : [path];
    return paths.flatMap((one) => realFolder(one) ?? []).map((real) => ({ path: real, readOnly }));
  });
}

/** One missing folder among several is a warning, as a drive may not be mounted. */
function existing(configured: readonly RootSettings[], log: Logger): RootSettings[] {
  const roots: RootSettings[] = [];
  const missing: string[] = [];
  for (const root of configured) {
    const path = root.path === WORKSPACE_FOLDER ? root.path : realFolder(root.path);
    const isRepeated = roots.some((other) => other.path === path && other.readOnly === root.readOnly);
    if (path === undefined) missing.push(root.path);
    else if (!isRepeated) roots.push({ ...root, path });
  }
  const problem = `Not a folder that can be opened: ${missing.join(', ')}. Create it, or correct the path.`;
  if (missing.length > 0 && roots.length === 0) throw new UsageError(problem);
  if (missing.length > 0) log.warn(problem);
  return roots;
}

function realFolder(path: string): string | undefined {
  try {
    return canReachNow(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}
