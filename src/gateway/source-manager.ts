import { waitAtMost } from '../core/cancellation.js';
import type { ClientSession } from '../core/client.js';
import { Latch } from '../core/latch.js';
import type { Logger } from '../core/logger.js';
import type { ListKind, ListName } from '../core/relay.js';
import type { Source, SourceHost } from '../core/source.js';
import type { Cluster } from '../system/state/shared-state.js';
import { Catalog, type CatalogEntry } from './catalog.js';
import type { Owners } from './name-owners.js';
import { couldBelongTo } from './names.js';
import { type PromptCatalog, type PromptEntry, promptCatalog } from './prompt-catalog.js';

/** How soon a changed catalog is built even if nobody reads it, so that its collisions are logged. */
const REBUILD_MS = 250;
const REFRESH_WAIT_MS = 1000;

/** The steps of a source's start. Each settles no later than the one after it. */
interface Start {
  /** It can get no further before the client has been greeted. */
  greetable: Promise<void>;
  /** It has lists to show, which may be stored ones. */
  listable: Promise<void>;
  /** Its first attempt has ended. */
  attempted: Promise<void>;
}

/** Starts and stops the sources, and keeps the catalogs of their tools and prompts current. */
export class SourceManager {
  all: readonly Source[] = [];
  #soleClient: ClientSession | undefined;
  /** Set while the sole client is expected, and has not come. */
  #arrival: Latch | undefined;
  readonly #starts = new WeakMap<Source, Start>();
  readonly #retiring = new Set<Source>();
  readonly #listeners = new Set<(kind: ListKind) => void>();
  /** Who had each name when a caller last saw it. */
  readonly #served: Record<'tools' | 'prompts', Owners> = { tools: new Map(), prompts: new Map() };
  #catalog = new Catalog([], new Map());
  #prompts: PromptCatalog | undefined;
  /** Set while the catalog is out of date. */
  #rebuild: NodeJS.Timeout | undefined;
  #startupWaitMs = 0;
  #cluster: Cluster | undefined;
  #leaveCluster: (() => void) | undefined;
  #firstListWait: Promise<unknown> | undefined;

  constructor(
    private readonly log: Logger,
    private readonly record: SourceHost['record'],
  ) {}

  /** The catalog is built when it is read, so that many servers that start together cost one build. */
  get catalog(): Catalog {
    if (this.#rebuild) this.#build();
    return this.#catalog;
  }

  get prompts(): PromptCatalog {
    this.#prompts ??= promptCatalog(this.all, this.#served.prompts, this.log);
    return this.#prompts;
  }

  /** The catalog for a caller to see, after which its names keep their owners. */
  serveCatalog(): Catalog {
    this.#served.tools = this.catalog.owners;
    return this.catalog;
  }

  servePrompts(): PromptCatalog {
    this.#served.prompts = this.prompts.owners;
    return this.prompts;
  }

  /** Waits for just those sources that could bring a tool of this name. */
  async findTool(name: string): Promise<CatalogEntry | undefined> {
    const find = (): CatalogEntry | undefined => this.catalog.get(name);
    const entry = find();
    if (!entry || (entry.source.start && !this.#served.tools.has(entry.name)))
      await this.#awaitOwner(name, find, (source) => this.#start(source).attempted);
    if (!find()) await this.#refreshOwners('tools', name);
    if (entry?.tool.yieldsName) await this.#startBriefly(this.all.filter((source) => couldBelongTo(name, source)));
    return this.serveCatalog().get(name);
  }

  async findPrompt(name: string): Promise<PromptEntry | undefined> {
    if (!this.#served.prompts.has(name) || !this.prompts.entries.has(name)) {
      await this.#awaitOwner(
        name,
        () => this.prompts.entries.get(name),
        (source) => this.#awaitLists(source),
      );
    }
    if (!this.prompts.entries.has(name)) await this.#refreshOwners('prompts', name);
    return this.servePrompts().entries.get(name);
  }

  /** Has the lists that have expired fetched again. A slow server's is waited for only briefly. */
  refresh(list: ListName, sources = this.all): Promise<void> {
    return waitAtMost(REFRESH_WAIT_MS, Promise.all(sources.map(({ relay }) => relay?.refresh?.(list))));
  }

  #refreshOwners(list: ListName, name: string): Promise<void> {
    return this.refresh(
      list,
      this.all.filter((source) => couldBelongTo(name, source)),
    );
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
    const gone = this.all.filter((source) => !sources.includes(source));
    if (sources.some((source) => !this.all.includes(source))) this.#firstListWait = undefined;
    this.all = sources;
    this.#startupWaitMs = startupWaitMs;
    this.#changed('tools');
    // These are announced even with the same sources, since a profile may have changed.
    if ([...gone, ...sources].some((source) => source.relay)) {
      this.#changed('prompts');
      this.#changed('resources');
    }
    for (const source of gone) {
      void this.#releaseNames(source);
      void this.#retire(source, drained(source));
    }
  }

  /** Starts sources side by side, unless they run. Settles when each has ended its first attempt. */
  async start(sources = this.all): Promise<void> {
    await Promise.all(sources.map((source) => this.#start(source).attempted));
  }

  /** A source's start waits for its tools alone. This waits for its prompts and resources too. */
  async #awaitLists(source: Source): Promise<void> {
    await this.#start(source).attempted;
    await source.relay?.listed?.();
  }

  /** Waits for sources that are still starting, but only so long: those that come later are announced. */
  async awaitStartup(): Promise<void> {
    this.#firstListWait ??= this.#startBriefly(this.all);
    await this.#firstListWait;
  }

  /** The same wait for a handshake, but not for a source that is itself waiting for that handshake to end. */
  async awaitGreetable(): Promise<void> {
    await Promise.race([this.awaitStartup(), Promise.all(this.all.map((source) => this.#start(source).greetable))]);
  }

  /** From now on, what a source asks of the client waits until that has come. */
  expectSoleClient(): void {
    this.#arrival ??= new Latch();
  }

  attachSoleClient(session: ClientSession): void {
    this.#soleClient = session;
    this.#arrival?.open();
    this.#arrival = undefined;
    for (const { relay } of this.all) relay?.soleClientCame?.();
  }

  onChange(listener: (kind: ListKind) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    this.join(undefined);
    await Promise.allSettled([...this.all, ...this.#retiring].map((source) => source.close?.()));
  }

  /** Waits until some source has the name or none can bring it, and then briefly for those with a better right. */
  async #awaitOwner(
    name: string,
    find: () => { source: Source } | undefined,
    awaitList: (source: Source) => Promise<void>,
  ): Promise<void> {
    const sources = this.all;
    const candidates = sources.filter((source) => couldBelongTo(name, source));
    if (!find()) {
      let stop = (): void => {};
      await new Promise<void>((resolve) => {
        stop = this.onChange(() => (this.all !== sources || find()) && resolve());
        void Promise.all(candidates.map(awaitList)).then(() => resolve());
      });
      stop();
    }
    const found = find();
    const earlier = found ? candidates.slice(0, Math.max(0, candidates.indexOf(found.source))) : [];
    if (earlier.some((source) => source.start)) await this.#startBriefly(earlier);
    // A reload has brought other sources to wait for.
    if (this.all !== sources) await this.#awaitOwner(name, find, awaitList);
  }

  #startBriefly(sources: readonly Source[]): Promise<void> {
    return waitAtMost(this.#startupWaitMs, Promise.all(sources.map((source) => this.#start(source).listable)));
  }

  #start(source: Source): Start {
    const known = this.#starts.get(source);
    if (known) return known;
    const [needsClient, hasLists] = [new Latch(), new Latch()];
    const host: SourceHost = {
      changed: (kind) => this.all.includes(source) && this.#changed(kind),
      listable: hasLists.open,
      soleClient: () => this.#soleClient,
      awaitSoleClient: () => {
        if (this.#arrival) needsClient.open();
        return this.#arrival?.opened;
      },
      record: this.record,
    };
    const attempted = source.start?.(host) ?? Promise.resolve();
    const listable = Promise.race([attempted, hasLists.opened]);
    const start = { attempted, listable, greetable: Promise.race([listable, needsClient.opened]) };
    this.#starts.set(source, start);
    return start;
  }

  /** A server whose entry was edited keeps its names until it has said anew which it wants. */
  async #releaseNames({ name, start }: Source): Promise<void> {
    if (!start) return;
    const successor = this.all.find((source) => source.name === name && source.start);
    if (successor) await this.#start(successor).attempted;
    const release = (kind: 'tools' | 'prompts', isStillOwn: (publicName: string) => boolean): void => {
      const kept = [...this.#served[kind]].filter(([publicName, owner]) => owner !== name || isStillOwn(publicName));
      if (kept.length === this.#served[kind].size) return;
      this.#served[kind] = new Map(kept);
      this.#changed(kind);
    };
    release('tools', (tool) => successor !== undefined && this.catalog.get(tool)?.source === successor);
    release('prompts', (prompt) => successor !== undefined && this.prompts.entries.get(prompt)?.source === successor);
  }

  async #retire(source: Source, drained: Promise<void>): Promise<void> {
    this.#retiring.add(source);
    await drained;
    await source.close?.();
    this.#retiring.delete(source);
  }

  #changed(kind: ListKind): void {
    if (kind === 'tools') this.#rebuild ??= setTimeout(() => this.#build(), REBUILD_MS).unref();
    if (kind === 'prompts') this.#prompts = undefined;
    this.#cluster?.publish({ changed: kind });
    this.#announce(kind);
  }

  #build(): void {
    clearTimeout(this.#rebuild);
    this.#rebuild = undefined;
    const reported = new Set([...this.#catalog.problems.values()].flat());
    this.#catalog = new Catalog(this.all, this.#served.tools);
    for (const problem of [...this.#catalog.problems.values()].flat())
      if (!reported.has(problem)) this.log.warn(problem);
  }

  #announce(kind: ListKind): void {
    for (const listener of this.#listeners) listener(kind);
  }
}
