import type { ToolDefinition } from '../core/endpoint.js';
import { type Overrides, overrideOf } from '../core/override.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import { withPages } from '../mcp/extensions/apps.js';
import { NameOwners, type Owners } from './name-owners.js';
import { carriesPrefix, configuredName, portableCharacters, portableName, withDigest } from './names.js';
import { type OverridesBySource, overriddenTool } from './overrides/overridden-tool.js';
import { publicUri, taggedPageUri } from './resources/uris.js';
import { definitionOf } from './tool-definition.js';

export interface CatalogEntry {
  /** The public name, as MCP lists it. */
  readonly name: string;
  readonly restName: string;
  readonly tool: Tool;
  readonly source: Source;
  readonly definition: ToolDefinition;
  /** Every name of the tool and of its aliases, also from before an override. A rule on one binds them all. */
  readonly names: string[];
}

/** An immutable map from public name to tool, in the order of the sources. */
export class Catalog {
  readonly entries: CatalogEntry[] = [];
  /** Collisions, in words for the user, under the source that lost the name. */
  readonly problems = new Map<Source, string[]>();
  readonly #bySource = new Map<Source, CatalogEntry[]>();
  readonly #byName = new Map<string, CatalogEntry>();
  readonly #pageOwners = new Map<string, Source>();

  readonly #names: NameOwners;

  constructor(
    sources: readonly Source[],
    served: Owners,
    readonly overrides: OverridesBySource = new Map(),
  ) {
    this.#names = new NameOwners(served);
    const offers = sources.flatMap((source) =>
      toolsOf(source, overrides.get(source.origin ?? source)).map((tool) => ({ tool, source })),
    );
    for (const { tool, source } of offers) if (!isSpareName(tool) && !tool.yieldsName) this.#add(tool, source);
    for (const { tool, source } of offers) if (tool.yieldsName) this.#addIfFree(tool, source);
    for (const { tool, source } of offers) if (isSpareName(tool)) this.#addSpare(tool, source);
    for (const alias of this.entries.filter(({ tool }) => tool.aliasOf !== undefined)) {
      const isKin = ({ source, tool }: CatalogEntry): boolean =>
        source === alias.source && (tool.aliasOf ?? tool.name) === alias.tool.aliasOf;
      const family = this.entries.filter(isKin);
      const names = family.flatMap((entry) => entry.names);
      for (const entry of family) entry.names.splice(0, Infinity, ...new Set(names));
    }
  }

  get owners(): Owners {
    return this.#names.owners;
  }

  /** Finds a tool by either spelling. */
  get(name: string): CatalogEntry | undefined {
    return this.#byName.get(name);
  }

  entriesOf(source: Source): readonly CatalogEntry[] {
    return this.#bySource.get(source) ?? [];
  }

  /** The first to want a name keeps it. A later one is renamed, so that neither is lost. */
  #add(tool: Tool, source: Source): void {
    const entry = entryFor(tool, source);
    const holder =
      (this.get(entry.name) ?? this.get(entry.restName))?.source.name ?? this.#names.claim(entry.name, source);
    if (!holder) {
      this.#enter(entry);
      return;
    }
    const name = withDigest(entry.name, `${source.name}/${tool.name}`);
    const fate = this.get(name) ? 'is left out' : `is served as ${name}`;
    const fix = tool.override?.name ? 'Give it another "name" in "overrides".' : 'Give one of them another "prefix".';
    this.#report(
      source,
      `name collision: ${entry.name} is a tool of "${holder}", so ${tool.name} of "${source.name}" ${fate}. ${fix}`,
    );
    if (!this.get(name))
      this.#enter({
        ...entry,
        name,
        restName: name,
        names: [name, ...entry.names],
        definition: { ...entry.definition, name },
      });
  }

  /** The name stays with a server that callers know it from, even while that server is down. */
  #addIfFree(tool: Tool, source: Source): void {
    const entry = entryFor(tool, source);
    if (!this.get(entry.name) && !this.#names.wasServed(entry.name)) this.#enter(entry);
  }

  #addSpare(tool: Tool, source: Source): void {
    const entry = entryFor(tool, source);
    const holder = this.get(entry.restName);
    if (!holder) this.#enter(entry);
    else if (tool.listed === 'rest')
      this.#report(
        source,
        `name collision: ${entry.restName} goes to "${holder.source.name}", not to toolpier's own ${tool.aliasOf}.`,
      );
  }

  #report(source: Source, problem: string): void {
    addTo(this.problems, source, problem);
  }

  /** Of two servers with no prefix and one URI, the second gets its tag all the same. */
  #pageUri(source: Source, ownUri: string): string {
    const uri = publicUri(source, ownUri);
    const owner = this.#pageOwners.get(uri) ?? source;
    this.#pageOwners.set(uri, owner);
    return owner === source ? uri : taggedPageUri(source, ownUri);
  }

  #enter(offered: CatalogEntry): void {
    const definition = withPages(offered.definition, (uri) => this.#pageUri(offered.source, uri));
    const entry = definition === offered.definition ? offered : { ...offered, definition };
    this.entries.push(entry);
    addTo(this.#bySource, entry.source, entry);
    // The owner is noted under the name that it is served by, which may be one with a digest.
    this.#names.claim(entry.name, entry.source);
    for (const name of [entry.name, entry.restName]) if (!this.#byName.has(name)) this.#byName.set(name, entry);
  }
}

function addTo<Item>(lists: Map<Source, Item[]>, source: Source, item: Item): void {
  const list = lists.get(source) ?? [];
  list.push(item);
  lists.set(source, list);
}

export function entryFor(tool: Tool, source: Source): CatalogEntry {
  const spellings = spellingsOf(tool.override?.name ?? tool.name, source);
  const [name, restName] = spellings;
  const oldNames = tool.override?.name ? spellingsOf(tool.name, source) : [];
  return {
    name,
    restName,
    tool,
    source,
    definition: definitionOf(tool, name),
    names: [...new Set([...spellings, ...oldNames])],
  };
}

function spellingsOf(unprefixed: string, { prefix }: Source): [name: string, restName: string, uncut: string] {
  const restName = configuredName(unprefixed, prefix);
  return [portableName(restName, prefix), restName, portableCharacters(restName)];
}

/** A tool that is renamed to the name of another comes last, so that the other's calls never reach it. */
function toolsOf(source: Source, overrides: Overrides | undefined): readonly Tool[] {
  if (!overrides) return withoutTwins(source);
  const tools = withoutTwins(source).map((tool) => {
    const override = overrideOf(tool.name, overrides);
    return override ? overriddenTool(tool, override) : tool;
  });
  const nameOf = (tool: Tool): string => spellingsOf(tool.override?.name ?? tool.name, source)[0];
  const taken = new Set(tools.filter(({ override }) => !override?.name).map(nameOf));
  const clashes = (tool: Tool): boolean => tool.override?.name !== undefined && taken.has(nameOf(tool));
  return [...tools.filter((tool) => !clashes(tool)), ...tools.filter(clashes)];
}

/** An alias that MCP does not list takes only a name that no listed tool wants. */
function isSpareName(tool: Tool): boolean {
  return tool.aliasOf !== undefined && tool.listed !== undefined;
}

/** Of `fs:read` and `read` under the prefix `fs:`, the first is the one meant. */
function withoutTwins(source: Source): readonly Tool[] {
  const tools = source.tools();
  const prefixed = new Set(tools.map((tool) => tool.name).filter((name) => carriesPrefix(name, source.prefix)));
  return tools.filter((tool) => prefixed.has(tool.name) || !prefixed.has(configuredName(tool.name, source.prefix)));
}
