import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession } from '../core/client.js';
import type { ListKind } from '../core/relay.js';
import type { Source, SourceHost } from '../core/source.js';
import { log } from '../system/log.js';
import type { Cluster } from '../system/state/shared-state.js';
import { Catalog, type CatalogEntry } from './catalog.js';
import { couldBelongTo } from './names.js';

/** How soon a changed catalog is built even if nobody reads it, so that its collisions are logged. */
const REBUILD_MS = 250;

/** Starts and stops the sources, and keeps the catalog of their tools current. */
export class SourceManager {
  sources: readonly Source[] = [];

  soleClient: ClientSession | undefined;
  readonly #starts = new WeakMap<Source, Promise<void>>();
  readonly #retiring = new Set<Source>();
  readonly #listeners = new Set<(kind: ListKind) => void>();
  #catalog = new Catalog([]);
  /** Set while the catalog is out of date. */
  #rebuild: NodeJS.Timeout | undefined;
  #startupWaitMs = 0;
  #cluster: Cluster | undefined;
  #leaveCluster: (() => void) | undefined;
  #firstListWait: Promise<unknown> | undefined;

  constructor(private readonly record: SourceHost['record']) {}

  /** Built when it is read, so that many servers that start together cost one build. */
  get catalog(): Catalog {
    if (this.#rebuild) this.#build();
    return this.#catalog;
  }

  /** A client's stream may be on one replica, and its next list come from another. */
  join(cluster: Cluster | undefined): void {
    if (cluster === this.#cluster) return;
    this.#leaveCluster?.();
    this.#cluster = cluster;
    this.#leaveCluster = cluster?.subscribe(({ changed }) => {
      if (changed === 'tools' || changed === 'prompts' || changed === 'resources') this.#announce(changed);
    });
  }

  /** A source that is left out is closed once `drained` settles for it. */
  replace(sources: readonly Source[], startupWaitMs: number, drained: (source: Source) => Promise<void>): void {
    const gone = this.sources.filter((source) => !sources.includes(source));
    const added = sources.filter((source) => !this.sources.includes(source));
    this.sources = sources;
    this.#startupWaitMs = startupWaitMs;
    if (added.length > 0) this.#firstListWait = undefined;
    this.#changed('tools');
    // Even with the same sources, since a profile may have changed.
    if ([...gone, ...sources].some((source) => source.relay))
      for (const kind of ['prompts', 'resources'] as const) this.#changed(kind);
    for (const source of gone) void this.#retire(source, drained(source));
  }

  /** Starts sources side by side, unless they run. Settles when each has ended its first attempt. */
  async start(sources = this.sources): Promise<void> {
    await Promise.all(sources.map((source) => this.#start(source)));
  }

  /** Waits for sources that are still starting, but only so long: latecomers are announced. */
  async awaitStartup(): Promise<void> {
    this.#firstListWait ??= Promise.race([this.start(), sleep(this.#startupWaitMs, undefined, { ref: false })]);
    await this.#firstListWait;
  }

  /** Waits for just those sources that could bring a tool of this name. */
  awaitTool(name: string): Promise<CatalogEntry | undefined> {
    return this.awaitFound(
      () => this.catalog.get(name),
      this.sources.filter((source) => couldBelongTo(name, source)),
    );
  }

  /** Gives what `find` gives as soon as that is something, or when all of `sources` have started. */
  awaitFound<Found>(find: () => Found | undefined, sources: readonly Source[]): Promise<Found | undefined> {
    return new Promise((resolve) => {
      const settle = (): void => {
        unsubscribe();
        resolve(find());
      };
      const unsubscribe = this.onChange(() => find() && settle());
      void this.start(sources).then(settle);
    });
  }

  onChange(listener: (kind: ListKind) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    this.join(undefined);
    await Promise.allSettled([...this.sources, ...this.#retiring].map((source) => source.close?.()));
  }

  #start(source: Source): Promise<void> {
    const host: SourceHost = {
      changed: (kind) => this.sources.includes(source) && this.#changed(kind),
      soleClient: () => this.soleClient,
      record: this.record,
    };
    const start = this.#starts.get(source) ?? source.start?.(host) ?? Promise.resolve();
    this.#starts.set(source, start);
    return start;
  }

  async #retire(source: Source, drained: Promise<void>): Promise<void> {
    this.#retiring.add(source);
    await drained;
    await source.close?.();
    this.#retiring.delete(source);
  }

  #changed(kind: ListKind): void {
    if (kind === 'tools') this.#rebuild ??= setTimeout(() => this.#build(), REBUILD_MS).unref();
    this.#cluster?.publish({ changed: kind });
    this.#announce(kind);
  }

  #build(): void {
    clearTimeout(this.#rebuild);
    this.#rebuild = undefined;
    const reported = new Set([...this.#catalog.problems.values()].flat());
    this.#catalog = new Catalog(this.sources);
    for (const problem of [...this.#catalog.problems.values()].flat()) if (!reported.has(problem)) log.warn(problem);
  }

  #announce(kind: ListKind): void {
    for (const listener of this.#listeners) listener(kind);
  }
}
