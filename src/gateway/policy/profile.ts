import type { ProfileSettings } from '../../config/settings.js';
import type { CatalogEntry } from '../catalog.js';
import { RUN_CODE } from '../code/name.js';
import { portableCharacters } from '../names.js';
import type { ArgumentRule } from './argument-rule.js';
import { ALLOW, type Decision, deny, Layer } from './layer.js';

export type { Decision };

const DEFAULT_LIST_TOKENS = 20_000;

/** The settings that have one value for all layers together. */
type CombinedSettings = Pick<ProfileSettings, 'readOnly' | 'outputChars' | 'hidePaths' | 'roots'>;

/** What one kind of caller may do: its own profile and those stacked on it, of which the strictest wins. */
export class Profile {
  /** The caller's own comes first. */
  readonly layers: readonly Layer[];
  /** `roots` are only the first that a layer has. `rootsOfLayers` narrows them by the others. */
  readonly settings: CombinedSettings;
  readonly own: Layer;
  /** Whether it has the search tools. Under `auto` they can be called even while they are not listed. */
  readonly searches: boolean;
  /** Some layer turns `run_code` on, and none turns it off. */
  readonly runsCode: boolean;
  /** Set if it turns to search only once the list would cost more than this. */
  readonly listTokens: number | undefined;
  readonly deniesNoTool: boolean;
  readonly hasRateLimit: boolean;
  readonly hasArgumentRules: boolean;
  readonly #argumentRules = new WeakMap<CatalogEntry, readonly ArgumentRule[]>();
  readonly #decisions = new WeakMap<CatalogEntry, Decision>();
  readonly #stacks = new WeakMap<Layer, Profile>();

  constructor(
    readonly name: string,
    private readonly ownSettings: ProfileSettings,
    /** `--read-only`, which binds every profile. */
    private readonly isServerReadOnly: boolean,
    further: readonly Layer[] = [],
  ) {
    this.own = new Layer(name, ownSettings, isServerReadOnly);
    this.layers = [this.own, ...further];
    const all = this.layers.map(({ settings }) => settings);
    this.settings = combined(all);
    this.runsCode = all.some(({ code }) => code) && all.every(({ code }) => code !== false);
    const alwaysSearches = all.some(({ discovery }) => discovery === 'search');
    const budgets = all.flatMap(({ discovery, listTokens = DEFAULT_LIST_TOKENS }) =>
      discovery === 'auto' ? listTokens : [],
    );
    this.searches = alwaysSearches || budgets.length > 0;
    this.listTokens = this.searches && !alwaysSearches ? Math.min(...budgets) : undefined;
    this.deniesNoTool = this.layers.every((layer) => layer.deniesNoTool);
    this.hasArgumentRules = this.layers.some(({ argumentRules }) => argumentRules.length > 0);
    this.hasRateLimit = all.some(({ rateLimit }) => rateLimit);
  }

  /** This profile with others on top. The same stack is made only once, and a layer counts only once. */
  stackedWith(others: readonly Profile[]): Profile {
    let stack: Profile = this;
    for (const other of others) for (const layer of other.layers) stack = stack.#with(layer);
    return stack;
  }

  hasRulesOn(kind: 'prompts' | 'resources'): boolean {
    return this.layers.some(({ settings }) => settings[kind]);
  }

  /** Decides by the tool alone. A rule on arguments can only make this stricter. */
  decide(entry: CatalogEntry): Decision {
    let decision = this.#decisions.get(entry);
    if (!decision) {
      decision = strictest(this.layers.map((layer) => layer.decide(entry)));
      this.#decisions.set(entry, decision);
    }
    return decision;
  }

  /** Those that deny come first. */
  argumentRulesOn(entry: CatalogEntry): readonly ArgumentRule[] {
    let rules = this.#argumentRules.get(entry);
    if (!rules) {
      const all = this.layers.flatMap(({ argumentRules }) => argumentRules).filter((rule) => rule.covers(entry));
      rules = [...all.filter(({ verdict }) => verdict === 'deny'), ...all.filter(({ verdict }) => verdict === 'ask')];
      this.#argumentRules.set(entry, rules);
    }
    return rules;
  }

  permits(entry: CatalogEntry): boolean {
    return this.decide(entry).verdict !== 'deny';
  }

  staysListed(entry: CatalogEntry): boolean {
    return this.layers.some((layer) => layer.staysListed(entry)) || this.isDirect(entry);
  }

  /** Such a tool is called only by its own name, so that the client's rules on that name bind. */
  isDirect(entry: CatalogEntry): boolean {
    const canBeDirect = !entry.source.isGatewaysOwn || entry.name === RUN_CODE;
    return canBeDirect && this.layers.some((layer) => layer.isDirect(entry));
  }

  /** For a name that no tool has just now. */
  permitsName(name: string): boolean {
    return this.#permitsNames([name, portableCharacters(name)]);
  }

  /** Decides on a prompt or a resource, by each name that it has. `entries` are its source's tools. */
  decideRelayed(kind: 'prompts' | 'resources', names: readonly string[], entries: readonly CatalogEntry[]): Decision {
    const decision = strictest(this.layers.map((layer) => layer.decideRelayed(kind, names, entries)));
    if (decision.verdict === 'deny' || this.layers.length === 1) return decision;
    if (this.layers.some(({ settings }) => settings[kind]?.allow) || this.reaches(entries)) return decision;
    const titles = this.layers.map((layer) => `"${layer.name}"`).join(', ');
    return deny(`the profiles ${titles} together allow no tool of that server, and have no "${kind}.allow".`);
  }

  /** Whether a `resources.deny` rule matches a URI that a server brought up. */
  hidesUri(uri: string): boolean {
    return this.layers.some((layer) => layer.hidesUri(uri));
  }

  /** Whether a source with these tools is open to the caller at all. */
  reaches(entries: readonly CatalogEntry[]): boolean {
    if (entries.length === 0) return !this.layers.some(({ settings }) => settings.allow);
    return entries.some(({ names }) => this.#permitsNames(names));
  }

  #permitsNames(names: readonly string[]): boolean {
    return this.layers.every((layer) => layer.permitsNames(names));
  }

  #with(layer: Layer): Profile {
    if (this.layers.some(({ name }) => name === layer.name)) return this;
    const stack =
      this.#stacks.get(layer) ??
      new Profile(this.name, this.ownSettings, this.isServerReadOnly, [...this.layers.slice(1), layer]);
    this.#stacks.set(layer, stack);
    return stack;
  }
}

function strictest(decisions: readonly Decision[]): Decision {
  return (
    decisions.find(({ verdict }) => verdict === 'deny') ?? decisions.find(({ verdict }) => verdict === 'ask') ?? ALLOW
  );
}

function combined(layers: readonly ProfileSettings[]): CombinedSettings {
  const limits = layers.flatMap(({ outputChars }) => outputChars ?? []);
  const hidden = new Set(layers.flatMap(({ hidePaths }) => hidePaths ?? []));
  return {
    readOnly: layers.some(({ readOnly }) => readOnly),
    outputChars: limits.length > 0 ? Math.min(...limits) : undefined,
    hidePaths: hidden.size > 0 ? [...hidden] : undefined,
    roots: layers.find(({ roots }) => roots)?.roots,
  };
}
