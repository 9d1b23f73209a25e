import { unescape as percentDecode } from 'node:querystring';
import type { ProfileSettings } from '../../config/settings.js';
import { globList } from '../../core/name-globs.js';
import type { CatalogEntry } from '../catalog.js';
import { RUN_CODE } from '../code/name.js';
import { ArgumentRule } from './argument-rule.js';

const LONGEST_JUDGED_URI = 16_384;
const DOT_SEGMENT = /[/\\]\.\.?([/\\?#]|$)/;

/** A `rule` ends a sentence, and says which rule decided. */
export type Decision = { verdict: 'allow' } | { verdict: 'ask' | 'deny'; rule: string };

export const ALLOW: Decision = { verdict: 'allow' };
export const deny = (rule: string): Decision => ({ verdict: 'deny', rule });

export const isGlob = (rule: unknown): rule is string => typeof rule === 'string';

/** The rules of one entry of `profiles`. Each answer depends on its arguments alone. */
export class Layer {
  readonly argumentRules: readonly ArgumentRule[];
  readonly deniesNoTool: boolean;
  readonly #globs: Record<'allow' | 'ask' | 'deny' | 'listed' | 'direct', ReturnType<typeof globList>>;
  readonly #relayedGlobs: Record<'prompts' | 'resources', Record<'allow' | 'deny', ReturnType<typeof globList>>>;

  constructor(
    readonly name: string,
    readonly settings: ProfileSettings,
    /** `--read-only`, which binds every profile. */
    private readonly isServerReadOnly: boolean,
  ) {
    const { allow, ask, deny, listed, direct, prompts, resources } = settings;
    this.#globs = {
      allow: globList(allow),
      ask: globList(ask?.filter(isGlob)),
      deny: globList(deny?.filter(isGlob)),
      listed: globList(listed),
      direct: globList(direct),
    };
    this.argumentRules = (['deny', 'ask'] as const).flatMap((verdict) =>
      (settings[verdict] ?? []).flatMap((rule) => (isGlob(rule) ? [] : new ArgumentRule(verdict, rule, name))),
    );
    this.deniesNoTool = !allow && !deny?.some(isGlob) && !settings.readOnly;
    const pair = (rules: typeof prompts) => ({ allow: globList(rules?.allow), deny: globList(rules?.deny) });
    this.#relayedGlobs = { prompts: pair(prompts), resources: pair(resources) };
  }

  staysListed({ names }: CatalogEntry): boolean {
    return this.#globs.listed(names) !== undefined;
  }

  isDirect({ names }: CatalogEntry): boolean {
    return this.#globs.direct(names) !== undefined;
  }

  permitsNames(names: readonly string[]): boolean {
    return this.#byName(names).verdict !== 'deny';
  }

  /** Decides on a prompt or a resource, by each name that it has. `entries` are its source's tools. */
  decideRelayed(kind: 'prompts' | 'resources', names: readonly string[], entries: readonly CatalogEntry[]): Decision {
    const rules = this.settings[kind];
    if (rules) {
      // The server may read such a URI as another one.
      const spellings = names.flatMap((name) => [name, percentDecode(name)]);
      if (names.some(({ length }) => length > LONGEST_JUDGED_URI) || DOT_SEGMENT.test(spellings.join('/'))) {
        return deny(`the "${kind}" rules of ${this.#title} cannot judge so long a URI, nor one with dot segments.`);
      }
      const denying = this.#relayedGlobs[kind].deny(spellings);
      if (denying) return deny(this.#matches(`${kind}.deny`, denying));
      if (rules.allow) return this.#relayedGlobs[kind].allow(names) ? ALLOW : deny(this.#matchesNo(`${kind}.allow`));
    }
    return this.#reaches(entries)
      ? ALLOW
      : deny(`${this.#title} allows no tool of that server, and has no "${kind}.allow".`);
  }

  /** Whether a `resources.deny` rule matches a URI that a server brought up. */
  hidesUri(uri: string): boolean {
    if (!this.settings.resources?.deny?.length) return false;
    return (
      uri.length > LONGEST_JUDGED_URI || this.#relayedGlobs.resources.deny([uri, percentDecode(uri)]) !== undefined
    );
  }

  #reaches(entries: readonly CatalogEntry[]): boolean {
    if (entries.length === 0) return !this.settings.allow;
    return entries.some(({ names }) => this.permitsNames(names));
  }

  decide({ tool, names, source }: CatalogEntry): Decision {
    const named = this.#byName(names, source.isGatewaysOwn);
    if (named.verdict === 'deny') return named;
    if (tool.withheld) return deny(tool.withheld);
    if (tool.effect === 'read' || tool.endsOwnLogin || !(this.isServerReadOnly || this.settings.readOnly)) return named;
    const rule = this.isServerReadOnly ? 'this server is read-only' : `${this.#title} has readOnly`;
    return deny(`${rule}, and the tool is not known to only read.`);
  }

  /** The gateway's own tools only lead to others, so they need no `allow`. Only `run_code` can ask, by its very name. */
  #byName(names: readonly string[], isOwn = false): Decision {
    const denying = this.#globs.deny(names);
    if (denying) return deny(this.#matches('deny', denying));
    if (isOwn) {
      const asks = names.includes(RUN_CODE) && this.settings.ask?.includes(RUN_CODE);
      return asks ? { verdict: 'ask', rule: this.#matches('ask', RUN_CODE) } : ALLOW;
    }
    const asking = this.#globs.ask(names);
    if (asking) return { verdict: 'ask', rule: this.#matches('ask', asking) };
    return !this.settings.allow || this.#globs.allow(names) ? ALLOW : deny(this.#matchesNo('allow'));
  }

  get #title(): string {
    return `the profile "${this.name}"`;
  }

  #matches(key: string, glob: string): string {
    return `it matches the ${key} rule ${JSON.stringify(glob)} of ${this.#title}.`;
  }

  #matchesNo(key: string): string {
    return `it matches no ${key} rule of ${this.#title}.`;
  }
}
