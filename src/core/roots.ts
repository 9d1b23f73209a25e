import { ToolError } from './errors.js';
import type { PathGlobs } from './path-globs.js';

/**
 * What a tool will do with a path.
 * `read` and `write` follow a link at its end. `replace` is for moving, deleting or moving onto an entry:
 * it names the link itself, and covers all that lies below a folder.
 * `clear` is `replace` for a program that is handed a folder to work in, so it may name a root.
 */
export type PathAccess = 'read' | 'write' | 'replace' | 'clear';

export const removes = (access: PathAccess): boolean => access === 'replace' || access === 'clear';

export interface Root {
  /** A real path, with no link in it. */
  readonly path: string;
  readonly readOnly: boolean;
  /** It is the part of a configured root that a profile leaves. */
  readonly isNarrowed?: boolean;
}

/** The files that `hidePaths` or `${file:PATH}` name, under all their names. Every path here is a real one. */
export interface HiddenFiles {
  hides(path: string): boolean;
  /** Returns what is hidden at and below a path, whether it exists or not. */
  globsAt(path: string): PathGlobs;
  /** The work trees that were seen in the roots, and may hold a hidden file. */
  readonly workTrees: readonly string[];
  /** Tells without a new look at the disk whether a hidden file was seen at or below a path. */
  wereSeenIn(path: string): boolean;
  /** Throws if a hidden file lies below a path. `typed` is what the error calls it. */
  refuseHolder(path: string, typed: string): Promise<void>;
  /** Also throws if the copy or move would make a hidden file, or take a repository away from its hidden names. */
  refuseTransfer(source: string, destination: string, typed: string): Promise<void>;
  /** Also throws if a link below the path leads to a hidden file. */
  refuseForProgram(path: string, typed: string): Promise<void>;
}

export const HIDDEN_LEFT_OUT = '[Files that are hidden from tools were left out.]';

export function hiddenError(subject: string, relation = 'is', fix = 'The user can do this by hand.'): ToolError {
  const cause = "hidden from tools, by hidePaths or as a secret of toolpier's config";
  return new ToolError(`Access denied - ${subject} ${relation} ${cause}. ${fix}`, 'denied');
}

/** The folders that one call may touch. */
export interface Roots {
  readonly folders: readonly Root[];
  /** The real paths that may not be read. A tool that goes through a whole folder passes them over. */
  readonly hidden: readonly string[];
  /** Undefined unless the config hides files. `confine` refuses them, but not a folder that holds one and is only read. */
  readonly hiddenFiles?: HiddenFiles | undefined;
  /** The protected paths, whether they exist or not: the fixed ones, and the protected names in each of `folders`. */
  protectedIn(folders: readonly string[]): { fixed: string[]; named: string[] };
  /** Maps each protected one of many paths to its entry, for a program that replaces them and follows no link. */
  protectedAmong(paths: readonly string[]): Map<string, string>;
  /**
   * Returns the real path of `path`, which need not exist, or throws a `denied` ToolError.
   * A relative path starts at `base`, by default the first root.
   */
  confine(path: string, access: PathAccess, base?: string): Promise<string>;
}
