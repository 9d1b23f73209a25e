// A client takes toolpier for one server. A page knows only its server's own names, and no call says which page made it.
import type { Source } from '../../core/source.js';
import { visibleOnlyTo, withPages } from '../../mcp/extensions/apps.js';
import type { Catalog, CatalogEntry } from '../catalog.js';
import type { Profile } from '../policy/profile.js';
import { hasPage, isForModel, isForPages } from './visibility.js';

/** The tools that pages may call under one profile. */
export class PageTools {
  /** The servers with pages that are open to the profile. */
  readonly #servers: ReadonlySet<Source>;
  readonly #byOwnName = new Map<string, CatalogEntry[]>();

  constructor(
    private readonly catalog: Catalog,
    private readonly profile: Profile,
  ) {
    const apps = new Set(catalog.entries.filter(isPartOfApp).map(({ source }) => source));
    this.#servers = new Set([...apps].filter((source) => profile.reaches(catalog.entriesOf(source))));
    // A tool that the profile denies counts too, or its page would reach another server's tool of that name.
    for (const entry of catalog.entries.filter((one) => this.#servers.has(one.source) && isForPages(one)))
      this.#byOwnName.set(entry.tool.name, [...this.named(entry.tool.name), entry]);
  }

  /** The tools that a page may mean by a name that is no public one. */
  named(ownName: string): readonly CatalogEntry[] {
    return this.#byOwnName.get(ownName) ?? [];
  }

  soleNamed(ownName: string): CatalogEntry | undefined {
    const [entry, rival] = this.named(ownName);
    return rival ? undefined : entry;
  }

  /** Makes the model's list of tools into that of a client which shows pages. */
  addTo(listed: readonly CatalogEntry[]): CatalogEntry[] {
    if (this.#servers.size === 0) return [...listed];
    const names = new Set(listed.map(({ name }) => name));
    const ofApps = this.catalog.entries.filter((one) => this.#servers.has(one.source) && this.profile.permits(one));
    return [
      ...listed.map((entry) => (this.#servers.has(entry.source) ? entry : keptFromPages(entry))),
      // A client shows a page only for a tool that it has listed, so search must not stand in for these.
      ...ofApps.filter((entry) => !names.has(entry.name) && isPartOfApp(entry)),
      ...ofApps.filter((entry) => this.#needsOwnName(entry, names)).map(underOwnName),
    ];
  }

  /** A client may refuse a page's call of a name that it has not listed. */
  #needsOwnName(entry: CatalogEntry, listed: ReadonlySet<string>): boolean {
    const { name } = entry.tool;
    if (!isForPages(entry)) return false;
    if (name === entry.name) return !listed.has(name) && !isPartOfApp(entry);
    return (this.catalog.get(name) ?? this.soleNamed(name)) === entry;
  }
}

function isPartOfApp(entry: CatalogEntry): boolean {
  return hasPage(entry) || !isForModel(entry);
}

function keptFromPages(entry: CatalogEntry): CatalogEntry {
  return { ...entry, definition: visibleOnlyTo('model', entry.definition) };
}

function underOwnName(entry: CatalogEntry): CatalogEntry {
  const { name } = entry.tool;
  const definition = withPages({ ...entry.definition, name }, () => undefined);
  return { ...entry, name, definition: visibleOnlyTo('app', definition) };
}
