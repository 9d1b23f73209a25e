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

/** The folders that one call may touch. */
export interface Roots {
  readonly folders: readonly Root[];
  /** The real paths that may not be read. A tool that goes through a whole folder passes them over. */
  readonly hidden: readonly string[];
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
