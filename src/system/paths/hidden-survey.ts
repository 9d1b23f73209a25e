// Finds the hidden files on disk, and the other names that links give them, so that every later test is one of names.

import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { Globs, globFor } from './globs.js';
import type { HiddenPlace } from './hide-patterns.js';
import { routeIfAny } from './protected-paths.js';
import { reachAny } from './reach.js';
import { entryAt, isWithin } from './real-path.js';
import { walkFrom } from './walk-from.js';

/** Names in these folders are hidden as anywhere, but looking for links in them would take most of the time. */
const NOT_SURVEYED = new Set(['.git', 'node_modules']);
/** A survey of few folders is made for each call. A larger one serves for a time that grows with its cost. */
const FEW_FOLDERS = 500;
const REUSE_MS_PER_FOLDER = 1;
const MAX_REUSE_MS = 30_000;

export interface Survey {
  /** The globs start at the top of the file system. */
  readonly globs: Globs;
  /** The hidden files and folders that were seen, and the links that lead to them from a hidden name. */
  readonly found: readonly string[];
  readonly workTrees: readonly string[];
}

export class HiddenSurveys {
  #last: { survey: Survey; goodUntil: number } | undefined;
  #running: Promise<Survey> | undefined;

  constructor(
    private readonly places: readonly HiddenPlace[],
    private readonly roots: readonly string[],
  ) {}

  async current(): Promise<Survey> {
    if (this.#last && performance.now() < this.#last.goodUntil) return this.#last.survey;
    this.#running ??= this.#renew().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async #renew(): Promise<Survey> {
    const surveyor = new Surveyor(this.roots);
    const survey = await surveyor.run(this.places);
    const { folders } = surveyor;
    const reuseMs = folders <= FEW_FOLDERS ? 0 : Math.min(folders * REUSE_MS_PER_FOLDER, MAX_REUSE_MS);
    this.#last = { survey, goodUntil: performance.now() + reuseMs };
    return survey;
  }
}

class Surveyor {
  folders = 0;
  #globs = new Globs([]);
  readonly #found = new Set<string>();
  readonly #workTrees = new Set<string>();
  readonly #hardLinked = new Set<string>();
  readonly #tops: string[];

  constructor(private readonly roots: readonly string[]) {
    this.#tops = outermost(roots);
  }

  async run(places: readonly HiddenPlace[]): Promise<Survey> {
    await reachAny(places.map(({ base }) => base));
    const globs: string[] = [];
    const bases: string[] = [];
    for (const { base, rest } of places) {
      const { real, links } = routeIfAny(base);
      globs.push(globFor(base, rest), globFor(real, rest));
      for (const link of links) this.#found.add(link);
      // A glob such as ~/**/*.pem must not send the walk through all that lies around the roots.
      const isWide = this.roots.some((root) => isWithin(root, real)) || rest.includes('**');
      if (!isWide && !this.#isInRoots(real)) bases.push(real);
    }
    this.#globs = new Globs(globs);
    this.#tops.push(...outermost(bases));
    // The loop also visits the targets of the links that it finds.
    for (const top of this.#tops) await this.#walk(top);
    if (this.#hardLinked.size > 0) await this.#findHardLinks();
    return { globs: this.#globs, found: [...this.#found], workTrees: [...this.#workTrees] };
  }

  async #walk(top: string): Promise<void> {
    const { folders } = await walkFrom(top, this.#globs.at(top), (path, name, kind, above) => {
      if (name === '.git') this.#workTrees.add(dirname(path));
      const left = above.at(name);
      if (left.isEmpty) return undefined;
      if (left.isMatch && (name === '' || !above.isMatch)) this.#found.add(path);
      if (kind.isSymbolicLink()) this.#follow(path, left);
      const stats = left.isMatch && kind.isFile() ? entryAt(path) : undefined;
      if (stats && stats.nlink > 1) this.#hardLinked.add(identityOf(stats));
      return NOT_SURVEYED.has(name) ? undefined : left;
    });
    this.folders += folders;
  }

  /** What is hidden at or below a link is hidden at its target too. */
  #follow(link: string, left: Globs): void {
    const { real, links } = routeIfAny(link);
    const isFolder = entryAt(real)?.isDirectory();
    // A link back to a folder around it would hide all that lies beside it.
    if (isWithin(link, real) || (isFolder ? !this.#isInRoots(real) : !left.isMatch)) return;
    const added = left.without(this.#globs.at(real));
    if (added.isEmpty) return;
    this.#globs = this.#globs.with(new Globs([...added.globs].map((rest) => globFor(real, rest))));
    for (const step of links) this.#found.add(step);
    this.#tops.push(real);
  }

  async #findHardLinks(): Promise<void> {
    const others: string[] = [];
    for (const root of outermost(this.roots)) {
      const { folders } = await walkFrom(root, true, (path, name, kind) => {
        const stats = kind.isFile() ? entryAt(path) : undefined;
        if (stats && this.#hardLinked.has(identityOf(stats)) && !this.#globs.at(path).isMatch) others.push(path);
        return NOT_SURVEYED.has(name) ? undefined : true;
      });
      this.folders += folders;
    }
    for (const path of others) this.#found.add(path);
    this.#globs = this.#globs.with(new Globs(others.map((path) => globFor(path))));
  }

  #isInRoots(path: string): boolean {
    return this.roots.some((root) => isWithin(path, root));
  }
}

const identityOf = ({ dev, ino }: Stats): string => `${dev} ${ino}`;

function outermost(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}
