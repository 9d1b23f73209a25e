import type { Caller } from '../core/caller.js';
import type { ToolDefinition } from '../core/endpoint.js';
import type { Catalog, CatalogEntry } from './catalog.js';
import type { Profile } from './policy/profile.js';
import type { ToolIndex } from './search/index.js';
import { CALL_TOOL, worstHints } from './search/tools.js';
import type { SourceManager } from './source-manager.js';

/** What each caller is shown of the catalog. */
export class CatalogView {
  readonly #indexes = new WeakMap<Catalog, Promise<ToolIndex>>();

  constructor(
    private readonly registry: SourceManager,
    private readonly profileOf: (caller: Caller) => Profile,
  ) {}

  /** The tools that the caller may call, by its way in, without the gateway's own. */
  reachable(caller: Caller): CatalogEntry[] {
    return this.registry.catalog.entries.filter(this.#reachTest(caller));
  }

  /** What the caller's list holds right now. */
  listed(caller: Caller): CatalogEntry[] {
    const profile = this.profileOf(caller);
    const reachable = this.reachable(caller);
    // A person is better served by the whole list.
    const searches = profile.searches && caller.via !== 'terminal' && caller.via !== 'console';
    const isCut = searches || profile.settings.outputChars !== undefined || reachable.some(({ tool }) => !tool.relayed);
    const own = this.registry.catalog.entries.filter(
      (entry) =>
        entry.source.isGatewaysOwn &&
        profile.permits(entry) &&
        (entry.name === 'read_output' ? isCut && caller.via !== 'rest' : searches),
    );
    if (!searches) return [...own, ...reachable];
    const hinted = (entry: CatalogEntry): CatalogEntry =>
      entry.name === CALL_TOOL
        ? { ...entry, listing: { ...entry.listing, annotations: worstHints(reachable) } }
        : entry;
    return [...own.map(hinted), ...reachable.filter((entry) => profile.staysListed(entry))];
  }

  listingOf({ listing, restName }: CatalogEntry, caller: Caller): ToolDefinition {
    if (caller.via === 'rest') return { ...listing, name: restName };
    if (this.profileOf(caller).settings.outputChars === undefined) return listing;
    // A client refuses a result that lacks what this schema promises, as a cut one may.
    const { outputSchema: _, ...unpromised } = listing;
    return unpromised;
  }

  /** The best first. */
  async search(query: string, caller: Caller): Promise<CatalogEntry[]> {
    await this.registry.awaitStartup();
    const { catalog } = this.registry;
    const index =
      this.#indexes.get(catalog) ?? import('./search/index.js').then(({ ToolIndex }) => new ToolIndex(catalog.entries));
    this.#indexes.set(catalog, index);
    const hits = new Set([catalog.get(query.trim()) ?? [], (await index).search(query)].flat());
    return [...hits].filter(this.#reachTest(caller));
  }

  #reachTest(caller: Caller): (entry: CatalogEntry) => boolean {
    const profile = this.profileOf(caller);
    const where = caller.via === 'rest' ? 'rest' : 'mcp';
    return (entry) => (entry.tool.listed ?? where) === where && !entry.source.isGatewaysOwn && profile.permits(entry);
  }
}
