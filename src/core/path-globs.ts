/** Globs that start at one folder. A glob that matches a folder covers all that lies below it. */
export interface PathGlobs {
  /** Each is in lower case, and is empty if it matches the folder itself. */
  readonly globs: ReadonlySet<string>;
  /** The folder itself is covered. */
  readonly isMatch: boolean;
  /** Nothing at or below the folder is covered. */
  readonly isEmpty: boolean;
  /** Returns what is left of the globs at a path below the folder. */
  at(path: string): PathGlobs;
  with(other: PathGlobs): PathGlobs;
  without(other: PathGlobs): PathGlobs;
}
