import type { Logger } from '../core/logger.js';
import type { Source } from '../core/source.js';
import { Catalog } from './catalog.js';
import type { Owners } from './name-owners.js';
import { type PromptCatalog, promptCatalog } from './prompt-catalog.js';

/** The sources as some callers see them, and the catalogs made of those. */
export interface Offer {
  readonly all: readonly Source[];
  readonly catalog: Catalog;
  readonly prompts: PromptCatalog;
  /** The catalog for a caller to see, after which its names keep their owners. */
  serveCatalog(): Catalog;
  servePrompts(): PromptCatalog;
}

type Served = Readonly<Record<'tools' | 'prompts', Owners>>;

/** A step for each source that differs by caller. A branch goes when no caller is shown its source. */
interface Branch {
  readonly next: WeakMap<Source, Branch>;
  offer?: Offer;
}

/** The offers of callers that have sources of their own. Callers who are shown the same sources share one. */
export class CallerCatalogs {
  readonly #root: Branch = { next: new WeakMap() };
  readonly #all: readonly Source[];
  /** The sources that differ by caller. */
  readonly personal: readonly Source[];

  constructor(
    private readonly common: Offer,
    private readonly served: Served,
    private readonly log: Logger,
    /** Filled with an offer that each shown source is in. */
    private readonly offersWith: WeakMap<Source, Offer>,
  ) {
    this.#all = common.all;
    this.personal = common.all.filter((source) => source.byCaller);
  }

  of(caller: string): Offer {
    if (this.personal.length === 0) return this.common;
    const shown = (source: Source): Source => source.byCaller?.shownTo(caller) ?? source;
    let branch = this.#root;
    for (const source of this.personal.map(shown)) {
      const next = branch.next.get(source) ?? { next: new WeakMap() };
      branch.next.set(source, next);
      branch = next;
    }
    if (branch.offer) return branch.offer;
    branch.offer = new CallerOffer(this.#all.map(shown), this.common, this.served, this.log);
    for (const source of branch.offer.all) if (source.origin) this.offersWith.set(source, branch.offer);
    return branch.offer;
  }
}

/** The names that are taken here bind nobody else, or one caller's tools would show in another's names. */
class CallerOffer implements Offer {
  #tools: { common: Catalog; own: Catalog } | undefined;
  #prompts: { common: PromptCatalog; own: PromptCatalog } | undefined;
  readonly #served: Record<keyof Served, Owners> = { tools: new Map(), prompts: new Map() };

  constructor(
    readonly all: readonly Source[],
    private readonly common: Offer,
    private readonly servedToAll: Served,
    private readonly log: Logger,
  ) {}

  get catalog(): Catalog {
    const common = this.common.catalog;
    if (this.#tools?.common !== common)
      this.#tools = { common, own: new Catalog(this.all, this.#owners('tools'), common.overrides) };
    return this.#tools.own;
  }

  get prompts(): PromptCatalog {
    const common = this.common.prompts;
    if (this.#prompts?.common !== common)
      this.#prompts = { common, own: promptCatalog(this.all, this.#owners('prompts'), this.log) };
    return this.#prompts.own;
  }

  serveCatalog(): Catalog {
    const { catalog } = this;
    this.common.serveCatalog();
    this.#served.tools = catalog.owners;
    return catalog;
  }

  servePrompts(): PromptCatalog {
    const { prompts } = this;
    this.common.servePrompts();
    this.#served.prompts = prompts.owners;
    return prompts;
  }

  #owners(kind: keyof Served): Owners {
    return new Map([...this.servedToAll[kind], ...this.#served[kind]]);
  }
}
