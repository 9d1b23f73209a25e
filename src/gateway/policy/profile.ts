import { unescape as percentDecode } from 'node:querystring';
import type { ProfileSettings } from '../../config/settings.js';
import type { CatalogEntry } from '../catalog.js';
import { globList } from './globs.js';

const LONGEST_JUDGED_URI = 16_384;

export type Decision = { verdict: 'allow' } | { verdict: 'ask' | 'deny'; rule: string };

const ALLOW: Decision = { verdict: 'allow' };

/** What one kind of caller may do. Each answer depends on its arguments alone. */
export class Profile {
  readonly #globs: Record<'allow' | 'ask' | 'deny' | 'listed', ReturnType<typeof globList>>;
  readonly #offerGlobs: Record<'prompts' | 'resources', Record<'allow' | 'deny', ReturnType<typeof globList>>>;
  readonly #decisions = new WeakMap<CatalogEntry, Decision>();

  constructor(
    readonly name: string,
    readonly settings: ProfileSettings,
    /** `--read-only`, which binds every profile. */
    private readonly isServerReadOnly: boolean,
  ) {
    const { allow, ask, deny, listed, prompts, resources } = settings;
    this.#globs = { allow: globList(allow), ask: globList(ask), deny: globList(deny), listed: globList(listed) };
    const pair = (rules: typeof prompts) => ({ allow: globList(rules?.allow), deny: globList(rules?.deny) });
    this.#offerGlobs = { prompts: pair(prompts), resources: pair(resources) };
  }

  get searches(): boolean {
    return this.settings.discovery === 'search';
  }

  decide(entry: CatalogEntry): Decision {
    const decision = this.#decisions.get(entry) ?? this.#decide(entry);
    this.#decisions.set(entry, decision);
    return decision;
  }

  permits(entry: CatalogEntry): boolean {
    return this.decide(entry).verdict !== 'deny';
  }

  staysListed({ names }: CatalogEntry): boolean {
    return this.#globs.listed(names) !== undefined;
  }

  /** The rule that keeps a prompt or resource from the caller. `entries` are its source's tools. */
  refusalOf(kind: 'prompts' | 'resources', name: string, entries: readonly CatalogEntry[]): string | undefined {
    const rules = this.settings[kind];
    if (rules) {
      // The server may read such a URI as another one.
      const spellings = [name, percentDecode(name)];
      if (name.length > LONGEST_JUDGED_URI || /[/\\]\.\.?([/\\?#]|$)/.test(spellings.join('/')))
        return `${this.#has(kind)}, which cannot judge so long a URI, nor one with dot segments`;
      const denying = this.#offerGlobs[kind].deny(spellings);
      if (denying) return `${this.#has(`${kind}.deny`)} ${JSON.stringify(denying)}`;
      if (rules.allow)
        return this.#offerGlobs[kind].allow([name])
          ? undefined
          : `${this.#has(`${kind}.allow`)}, and nothing there matches`;
    }
    return this.reaches(entries)
      ? undefined
      : `the profile "${this.name}" allows no tool of that server, and has no "${kind}.allow"`;
  }

  /** Whether a source with these tools is open to the caller at all. */
  reaches(entries: readonly CatalogEntry[]): boolean {
    return entries.length === 0
      ? !this.settings.allow
      : entries.some(({ names }) => this.#byName(names).verdict !== 'deny');
  }

  #decide({ tool, names, source }: CatalogEntry): Decision {
    const named = this.#byName(names, source.isGatewaysOwn);
    if (named.verdict === 'deny') return named;
    if (tool.withheld) return { verdict: 'deny', rule: tool.withheld.replace(/\.$/, '') };
    if (tool.effect === 'read' || !(this.isServerReadOnly || this.settings.readOnly)) return named;
    const rule = this.isServerReadOnly ? 'this server is read-only' : this.#has('readOnly');
    return { verdict: 'deny', rule: `${rule}, and the tool is not known to only read` };
  }

  /** The gateway's own tools only lead to others, so they need no `allow` and ask nothing. */
  #byName(names: readonly string[], isOwn = false): Decision {
    const denying = this.#globs.deny(names);
    if (denying) return { verdict: 'deny', rule: `${this.#has('deny')} ${JSON.stringify(denying)}` };
    if (isOwn) return ALLOW;
    const asking = this.#globs.ask(names);
    if (asking) return { verdict: 'ask', rule: `${this.#has('ask')} ${JSON.stringify(asking)}` };
    if (!this.settings.allow || this.#globs.allow(names)) return ALLOW;
    return { verdict: 'deny', rule: `${this.#has('allow')}, and nothing there matches` };
  }

  #has(key: string): string {
    return `the profile "${this.name}" has ${key}`;
  }
}
