// Matches paths name by name, which tells what is left of a glob at any folder. A walk stops where nothing is left,
// and git gets the rest as pathspecs. So the syntax is that of git, and case and Unicode form never matter.

import { sep } from 'node:path';
import type { PathGlobs } from '../../core/path-globs.js';
import { foldPath } from './real-path.js';

const TOKEN = /\\.|\*+|\[[!^]?[^\]]+\]|./gsu;

interface Step {
  name: RegExp;
  rest: string;
}

export class Globs implements PathGlobs {
  readonly globs: ReadonlySet<string>;
  readonly #next = new Map<string, Globs>();
  #steps: Step[] | undefined;

  /** Each glob has been through `foldPath`, and has no empty name. */
  constructor(globs: Iterable<string>) {
    const all = new Set(globs);
    this.globs = all.has('') ? new Set(['']) : all;
  }

  get isMatch(): boolean {
    return this.globs.has('');
  }

  get isEmpty(): boolean {
    return this.globs.size === 0;
  }

  at(path: string): Globs {
    let left: Globs = this;
    for (const name of path.split(sep)) if (name !== '') left = left.#after(name);
    return left;
  }

  with(other: PathGlobs): Globs {
    return new Globs([...this.globs, ...other.globs]);
  }

  without(other: PathGlobs): Globs {
    return new Globs(other.isMatch ? [] : [...this.globs].filter((glob) => !other.globs.has(glob)));
  }

  #after(name: string): Globs {
    if (this.isMatch || this.isEmpty) return this;
    this.#steps ??= [...this.globs].flatMap(stepsOf);
    const folded = foldPath(name);
    const rests = new Set(this.#steps.filter((step) => step.name.test(folded)).map(({ rest }) => rest));
    if (rests.size === this.globs.size && [...rests].every((rest) => this.globs.has(rest))) return this;
    const key = JSON.stringify([...rests]);
    const next = this.#next.get(key) ?? new Globs(rests);
    this.#next.set(key, next);
    return next;
  }
}

/** Returns the glob for an absolute path, or for `rest` below it. */
export function globFor(path: string, rest = ''): string {
  const names = foldPath(path)
    .replaceAll(sep, '/')
    .replace(/[*?[\\]/g, '\\$&')
    .split('/');
  return [...names, rest].filter(Boolean).join('/');
}

function stepsOf(glob: string): Step[] {
  const [first = '', ...others] = glob.split('/');
  const rest = others.join('/');
  return first === '**' ? [{ name: /^/, rest: glob }, ...stepsOf(rest)] : [{ name: expressionFor(first), rest }];
}

/** Throws a SyntaxError for a range that runs backwards. */
export function expressionFor(name: string): RegExp {
  const source = name.replace(TOKEN, (token) => {
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    if (token.startsWith('[') && token.length > 1) return token.replace(/^\[!/, '[^').replaceAll('\\', '\\\\');
    return token.replace(/^\\(?=.)/su, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  return new RegExp(`^${source}$`, 'su');
}
