import type { Caller, Principal } from '../core/caller.js';
import type { ToolDefinition } from '../core/endpoint.js';
import type { JsonObject } from '../core/json.js';
import type { Source } from '../core/source.js';
import { declaresApps } from '../mcp/extensions/apps.js';
import { isSkillMethod } from '../mcp/extensions/skills.js';
import { PageTools } from './apps/page-tools.js';
import { isForModel } from './apps/visibility.js';
import type { Offer } from './caller-catalogs.js';
import type { Catalog, CatalogEntry } from './catalog.js';
import { GET_SIGNATURES, RUN_CODE } from './code/name.js';
import { type GatewayConfig, profileOf } from './config.js';
import { introduction } from './introduction.js';
import { tokensOf } from './list-cost.js';
import type { Decision, Profile } from './policy/profile.js';
import type { ResourceMap } from './resources/resource-map.js';
import { listSkills } from './resources/skills.js';
import { plainPageUri } from './resources/uris.js';
import { READ_OUTPUT } from './results/read-output.js';
import type { ToolIndex } from './search/index.js';
import { CALL_TOOL, SEARCH_TOOLS, type SearchOptions, withSources, worstHints } from './search/tools.js';
import type { SourceManager } from './source-manager.js';

const MOST_HITS = 200;

/** What each caller is shown of the sources' tools, prompts, resources and instructions. */
export class CatalogView {
  readonly #indexes = new WeakMap<Catalog, Promise<ToolIndex>>();
  readonly #pageTools = new WeakMap<Catalog, WeakMap<Profile, PageTools>>();

  constructor(
    private readonly sources: SourceManager,
    private readonly resourceMap: ResourceMap,
    private readonly config: () => GatewayConfig,
  ) {}

  /** The sources and catalogs with the caller's own, whatever its profile. */
  offerTo(caller: Principal): Offer {
    return this.sources.of(caller);
  }

  /** Every tool that is the same for all callers. */
  get catalog(): Catalog {
    return this.sources.catalog;
  }

  get profiles(): Iterable<Profile> {
    return this.config().profiles.values();
  }

  profileOf(principal: Principal): Profile {
    return profileOf(this.config(), principal);
  }

  /** False once a reload has removed the principal's profile. */
  hasProfile({ profile }: Principal): boolean {
    return profile === undefined || this.config().profiles.has(profile);
  }

  decide(profile: Profile, kind: 'prompts' | 'resources', name: string, source: Source): Decision {
    const plain = kind === 'resources' ? plainPageUri(source, name) : undefined;
    return profile.decideRelayed(kind, plain ? [name, plain] : [name], this.sources.entriesOf(source));
  }

  /** The tools that the caller may call through its interface, without the gateway's own. */
  reachable(caller: Caller): CatalogEntry[] {
    return this.sources.of(caller).serveCatalog().entries.filter(this.#reachTest(caller));
  }

  /** Whether the caller's list holds the search tools in place of the others just now. */
  searches(caller: Caller): boolean {
    const { searches, listTokens } = this.profileOf(caller);
    // A person is better served by the whole list.
    if (!searches || isPerson(caller)) return false;
    if (listTokens === undefined) return true;
    const reachable = this.sources.of(caller).catalog.entries.filter(this.#reachTest(caller));
    return this.#maySearch(caller) && tokensOf(reachable, listTokens) > listTokens;
  }

  #maySearch(caller: Caller): boolean {
    return [SEARCH_TOOLS, CALL_TOOL].every((name) => {
      const entry = this.catalog.get(name);
      return entry && this.profileOf(caller).permits(entry);
    });
  }

  /** What the caller's list of tools holds right now. */
  listed(caller: Caller): CatalogEntry[] {
    const profile = this.profileOf(caller);
    const reachable = this.reachable(caller);
    const searches = this.searches(caller);
    const cutsResults =
      searches ||
      profile.runsCode ||
      profile.settings.outputChars !== undefined ||
      reachable.some(({ source }) => !source.passesResultsWhole);
    const isNeeded = ({ name }: CatalogEntry): boolean => {
      if (name === RUN_CODE || name === GET_SIGNATURES) return profile.runsCode;
      return name === READ_OUTPUT ? cutsResults && caller.via !== 'rest' : searches;
    };
    const own = this.sources
      .of(caller)
      .catalog.entries.filter((entry) => entry.source.isGatewaysOwn && profile.permits(entry) && isNeeded(entry));
    const withHints = (entry: CatalogEntry): CatalogEntry => {
      if (entry.name === SEARCH_TOOLS) return withSources(entry, reachable);
      if (entry.name !== CALL_TOOL && entry.name !== RUN_CODE) return entry;
      return { ...entry, definition: { ...entry.definition, annotations: worstHints(reachable) } };
    };
    return [...own.map(withHints), ...reachable.filter((entry) => !searches || profile.staysListed(entry))];
  }

  /** The same for an MCP client, which needs more if it shows pages. */
  listedFor(caller: Caller, clientCapabilities: JsonObject | undefined): CatalogEntry[] {
    const listed = this.listed(caller);
    return declaresApps(clientCapabilities) ? this.pageTools(caller).addTo(listed) : listed;
  }

  pageTools(caller: Caller): PageTools {
    const { catalog } = this.sources.of(caller);
    const profile = this.profileOf(caller);
    const byProfile = this.#pageTools.get(catalog) ?? new WeakMap<Profile, PageTools>();
    const tools = byProfile.get(profile) ?? new PageTools(catalog, profile);
    this.#pageTools.set(catalog, byProfile.set(profile, tools));
    return tools;
  }

  definitionOf({ definition, restName }: CatalogEntry, caller: Caller): ToolDefinition {
    if (caller.via === 'rest') return { ...definition, name: restName };
    if (this.profileOf(caller).settings.outputChars === undefined) return definition;
    // A client refuses a result that lacks what this schema promises, as a cut one may.
    const { outputSchema: _outputSchema, ...withoutPromise } = definition;
    return withoutPromise;
  }

  /** Returns the best match first. */
  async search(
    query: string,
    caller: Caller,
    { limit = MOST_HITS, source }: SearchOptions = {},
  ): Promise<CatalogEntry[]> {
    await this.sources.awaitLists(caller, 'tools');
    const catalog = this.sources.of(caller).serveCatalog();
    const index =
      this.#indexes.get(catalog) ?? import('./search/index.js').then(({ ToolIndex }) => new ToolIndex(catalog));
    this.#indexes.set(catalog, index);
    const isReached = this.#reachTest(caller);
    const isWanted = (entry: CatalogEntry): boolean =>
      (!source || entry.source.name === source) && isReached(entry) && isForModel(entry);
    const ranked = (await index).search(query, limit, isWanted);
    const named = catalog.get(query.trim());
    return named && isWanted(named) ? [...new Set([named, ...ranked])].slice(0, limit) : ranked;
  }

  prompts(caller: Caller): JsonObject[] {
    const profile = this.profileOf(caller);
    return [...this.sources.of(caller).servePrompts().entries]
      .filter(([name, { source }]) => this.decide(profile, 'prompts', name, source).verdict !== 'deny')
      .map(([, { definition }]) => definition);
  }

  resources(list: 'resources' | 'resourceTemplates' | 'skills', caller: Caller): JsonObject[] {
    const profile = this.profileOf(caller);
    const isShown = (source: Source, uri: string) => this.decide(profile, 'resources', uri, source).verdict !== 'deny';
    if (list === 'skills') return listSkills(this.sources.of(caller).all, isShown);
    return this.resourceMap.list(this.sources.of(caller).all, list, isShown);
  }

  instructions(caller: Caller): string | undefined {
    const profile = this.profileOf(caller);
    const sections = this.config().isStandIn ? [] : this.#ownInstructions(caller);
    for (const source of this.sources.of(caller).all) {
      const whole = source.relay?.inventory().instructions;
      if (!whole || !profile.reaches(this.sources.entriesOf(source))) continue;
      const text = withoutNames(whole, this.#deniedNames(source, profile, caller));
      const prefix = source.prefix?.text;
      sections.push(
        prefix ? `# ${source.name} (the names of its tools and prompts start with ${prefix})\n\n${text}` : text,
      );
    }
    return sections.join('\n\n') || undefined;
  }

  /** Returns a test of whether the caller may learn of a source, or of a tool or a method that was called there. */
  disclosureTo(caller: Caller): (sourceName: string, tool?: string) => boolean {
    const profile = this.profileOf(caller);
    if (profile.deniesNoTool) return () => true;
    const isReached = (source: Source): boolean => {
      const entries = this.sources.entriesOf(source);
      // A server that is down has no tools to judge it by.
      if (entries.length === 0) return profile.permitsName(source.prefix?.text ?? '');
      return source.isGatewaysOwn || profile.reaches(entries);
    };
    const reached = new Set(
      this.sources
        .of(caller)
        .all.filter(isReached)
        .map(({ name }) => name),
    );
    return (sourceName, tool) => {
      if (!reached.has(sourceName)) return false;
      if (tool === undefined || tool === 'prompts/get' || tool === 'resources/read' || isSkillMethod(tool)) return true;
      const entry = this.sources.of(caller).catalog.get(tool);
      return entry !== undefined && profile.permits(entry);
    };
  }

  #ownInstructions(caller: Caller): string[] {
    const profile = this.profileOf(caller);
    // Until a server has listed its tools, nothing shows whether a profile that denies some would allow any of them.
    const starting = profile.deniesNoTool
      ? this.sources.of(caller).all.filter((one) => one.status?.().state === 'starting')
      : [];
    const served = introduction(this.sources.of(caller).catalog.entries.filter(this.#reachTest(caller)), starting);
    if (!served) return [];
    const searches = this.searches(caller) && this.#maySearch(caller);
    return [searches ? `${served} Find one with ${SEARCH_TOOLS}, and run it with ${CALL_TOOL}.` : served];
  }

  /** The server's own names, and the public ones, of its tools and prompts that the profile denies. */
  #deniedNames(source: Source, profile: Profile, caller: Caller): Set<string> {
    const denied = new Set<string>();
    for (const entry of profile.deniesNoTool ? [] : this.sources.entriesOf(source)) {
      if (!profile.permits(entry)) denied.add(entry.name).add(entry.tool.name);
    }
    for (const [name, prompt] of profile.hasRulesOn('prompts') ? this.sources.of(caller).prompts.entries : []) {
      const isDenied = prompt.source === source && this.decide(profile, 'prompts', name, source).verdict === 'deny';
      if (isDenied) denied.add(name).add(prompt.ownName);
    }
    return denied;
  }

  #reachTest(caller: Caller): (entry: CatalogEntry) => boolean {
    const profile = this.profileOf(caller);
    const where = caller.via === 'rest' ? 'rest' : 'mcp';
    return (entry) =>
      (entry.tool.listed ?? where) === where &&
      !entry.source.isGatewaysOwn &&
      profile.permits(entry) &&
      (isPerson(caller) || isForModel(entry));
  }
}

function isPerson({ via }: Caller): boolean {
  return via === 'terminal' || via === 'console';
}

/** A name that is also a plain word, such as "search", counts only in quotes. */
function withoutNames(text: string, names: ReadonlySet<string>): string {
  if (names.size === 0) return text;
  return text.replace(/[\w-]+(?:\.[\w-]+)*/g, (word, at: number) => {
    const isProse = /^[A-Za-z][a-z]*$/.test(word) && !/[`"']/.test(text.charAt(at - 1));
    return names.has(word) && !isProse ? '[not available]' : word;
  });
}
