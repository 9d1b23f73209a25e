/** What one spec may take, with all the files that it refers to. docs/sources/apis.md states each. */
export const LIMITS = {
  bytes: 64 << 20,
  files: 2000,
  nesting: 200,
  /** With YAML's aliases expanded, as is `characters`. */
  values: 5_000_000,
  characters: 128 << 20,
  operations: 20_000,
  parametersOfOperation: 500,
  /** Through `$ref` and `allOf`. */
  partsOfSchema: 1000,
  /** The values that are visited to make all tools, with `$ref`s expanded. */
  expansion: 20_000_000,
  downloadMs: 60_000,
  redirects: 5,
} as const;

export const withCommas = (count: number): string => count.toLocaleString('en-US');
