import { isDeepStrictEqual } from 'node:util';
import type { Principal } from '../core/caller.js';
import { waitAtMost } from '../core/cancellation.js';
import type { ClientSession } from '../core/client.js';
import { Latch } from '../core/latch.js';
import type { Logger } from '../core/logger.js';
import type { ListKind, ListName } from '../core/relay.js';
import type { Source, SourceHost } from '../core/source.js';
import type { Cluster } from '../system/state/shared-state.js';
import { CallerCatalogs, type Offer } from './caller-catalogs.js';
import { Catalog, type CatalogEntry, entryFor } from './catalog.js';
import type { Owners } from './name-owners.js';
import { couldBelongTo } from './names.js';
import type { OverridesBySource } from './overrides/overridden-tool.js';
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
export class SourceManager implements Offer {
  all: readonly Source[] = [];
  #soleClient: ClientSession | undefined;
  /** Set while the sole client is expected, and has not come. */
  #arrival: Latch | undefined;
  readonly #starts = new WeakMap<Source, Start>();
  readonly #retiring = new Set<Source>();
  /** By the caller whose own changes they hear too. Those of no caller hear first. */
  readonly #listeners = new Map<string | undefined, Set<(kind: ListKind) => void>>([[undefined, new Set()]]);
  readonly #offersWith = new WeakMap<Source, Offer>();
  #callers: CallerCatalogs;
  /** Who had each name when a caller last saw it. */
  readonly #served: Record<'tools' | 'prompts', Owners> = { tools: new Map(), prompts: new Map() };
  #catalog = new Catalog([], new Map());
  #overrides: OverridesBySource = new Map();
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
  ) {
    this.#callers = new CallerCatalogs(this, this.#served, log, this.#offersWith);
  }

  /** The sources and catalogs as this caller sees them. The manager's own hold nothing that is one caller's. */
  of({ name }: Principal): Offer {
    return this.#callers.of(name);
  }

  entriesOf(source: Source): readonly CatalogEntry[] {
    return (this.#offersWith.get(source) ?? this).catalog.entriesOf(source);
  }

  /** Has the caller's own lists fetched, of all sources or those that could have `name`. */
  async open(caller: Principal, list: ListName, name?: string): Promise<void> {
    await Promise.all(
      this.#personal(name).map(async (source) => {
        await this.#start(source).attempted;
        await source.byCaller?.open(caller.name, list);
      }),
    );
  }

  /** Waits as a first list does, also for the caller's own lists. */
  async awaitLists(caller: Principal, list: ListName): Promise<void> {
    if (this.#callers.personal.length === 0) return this.awaitStartup();
    await Promise.all([this.awaitStartup(), waitAtMost(this.#startupWaitMs, this.open(caller, list))]);
  }

  #personal(name: string | undefined): readonly Source[] {
    const { personal } = this.#callers;
    return name === undefined ? personal : personal.filter((source) => couldBelongTo(name, source));
  }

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
  findTool(name: string, caller: Principal): Promise<CatalogEntry | undefined> {
    return this.#personal(name).length === 0 ? this.#findCommonTool(name) : this.#findCallersTool(name, caller);
  }

  async findPrompt(name: string, caller: Principal): Promise<PromptEntry | undefined> {
    const find = (): PromptEntry | undefined => this.of(caller).prompts.entries.get(name);
    if (!find()?.source.origin && !(await this.#findCommonPrompt(name))) await this.open(caller, 'prompts', name);
    return this.of(caller).servePrompts().entries.get(name);
  }

  async #findCallersTool(name: string, caller: Principal): Promise<CatalogEntry | undefined> {
    const { all } = this;
    if (!this.of(caller).catalog.get(name)?.source.origin) {
      const common = await this.#findCommonTool(name);
      if (!common) await this.open(caller, 'tools', name);
      else if (common.tool.yieldsName) await waitAtMost(this.#startupWaitMs, this.open(caller, 'tools', name));
      if (this.all !== all) return this.findTool(name, caller);
    }
    return this.of(caller).serveCatalog().get(name) ?? this.#standIn(name, caller);
  }

  /** Of several sources that could have the name, the one with the longest prefix answers. */
  #standIn(name: string, caller: Principal): CatalogEntry | undefined {
    const prefixLength = ({ prefix }: Source): number => prefix?.text.length ?? 0;
    const longest = Math.max(...this.all.filter((source) => couldBelongTo(name, source)).map(prefixLength));
    for (const source of this.#personal(name)) {
      const tool = prefixLength(source) === longest && source.byCaller?.standIn(name, caller.name);
      if (tool) return entryFor(tool, source);
    }
    return undefined;
  }

  async #findCommonTool(name: string): Promise<CatalogEntry | undefined> {
    const find = (): CatalogEntry | undefined => this.catalog.get(name);
    const entry = find();
    if (!entry || (entry.source.start && !this.#served.tools.has(entry.name)))
      await this.#awaitOwner(name, find, (source) => this.#start(source).attempted);
    if (!find()) await this.#refreshOwners('tools', name);
    if (entry?.tool.yieldsName) await this.#startBriefly(this.all.filter((source) => couldBelongTo(name, source)));
    return this.serveCatalog().get(name);
  }

  async #findCommonPrompt(name: string): Promise<PromptEntry | undefined> {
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
    this.#leaveCluster = cluster?.subscribe(({ changed, caller }) => {
      if (changed !== 'tools' && changed !== 'prompts' && changed !== 'resources') return;
      this.#announce(changed, typeof caller === 'string' ? caller : undefined);
    });
  }

  /** A source that is left out is closed once `drained` settles for it. */
  replace(
    sources: readonly Source[],
    startupWaitMs: number,
    drained: (source: Source) => Promise<void>,
    overrides: OverridesBySource = new Map(),
  ): void {
    const gone = this.all.filter((source) => !sources.includes(source));
    if (sources.some((source) => !this.all.includes(source))) this.#firstListWait = undefined;
    const overridden = sources.filter(
      (source) => this.all.includes(source) && !isDeepStrictEqual(this.#overrides.get(source), overrides.get(source)),
    );
    this.all = sources;
    this.#overrides = overrides;
    this.#callers = new CallerCatalogs(this, this.#served, this.log, this.#offersWith);
    this.#startupWaitMs = startupWaitMs;
    this.#changed('tools');
    // These are announced even with the same sources, since a profile may have changed.
    if ([...gone, ...sources].some((source) => source.relay)) {
      this.#changed('prompts');
      this.#changed('resources');
    }
    for (const source of overridden) void this.#releaseNames(source);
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

  onChange(listener: (kind: ListKind) => void, caller?: Principal): () => void {
    const listeners = this.#listeners.get(caller?.name) ?? new Set();
    this.#listeners.set(caller?.name, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0 && caller) this.#listeners.delete(caller.name);
    };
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
      changed: (kind, caller) => this.all.includes(source) && this.#changed(kind, caller),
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

  #changed(kind: ListKind, caller?: string): void {
    if (kind === 'tools' && !caller) this.#rebuild ??= setTimeout(() => this.#build(), REBUILD_MS).unref();
    if (kind === 'prompts' && !caller) this.#prompts = undefined;
    this.#cluster?.publish({ changed: kind, caller });
    this.#announce(kind, caller);
  }

  #build(): void {
    clearTimeout(this.#rebuild);
    this.#rebuild = undefined;
    const reported = new Set([...this.#catalog.problems.values()].flat());
    this.#catalog = new Catalog(this.all, this.#served.tools, this.#overrides);
    for (const problem of [...this.#catalog.problems.values()].flat())
      if (!reported.has(problem)) this.log.warn(problem);
  }

  #announce(kind: ListKind, caller: string | undefined): void {
    const audience = caller === undefined ? this.#listeners.values() : [this.#listeners.get(caller) ?? []];
    for (const listeners of audience) for (const listener of listeners) listener(kind);
  }
}
