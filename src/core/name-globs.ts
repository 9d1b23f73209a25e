const SPECIAL = /\*+|\?|\[!?[\w-]+\]|\{[^{}]*,[^{}]*\}|[^\w]/g;

/** Returns the first of `globs` that matches one of some names. `*` is any text, slashes and dots too. */
export function globList(globs: readonly string[] = []): (names: readonly string[]) => string | undefined {
  const compiled = globs.map((glob) => ({ glob, pattern: new RegExp(`^${sourceOf(glob)}$`, 's') }));
  return (names) => compiled.find(({ pattern }) => names.some((name) => pattern.test(name)))?.glob;
}

function sourceOf(glob: string): string {
  return glob.replace(SPECIAL, (token) => {
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    if (token.length === 1) return `\\${token}`;
    return token.startsWith('[')
      ? token.replace('!', '^')
      : `(?:${token.slice(1, -1).split(',').map(sourceOf).join('|')})`;
  });
}
