import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import type { ToolOutput } from '../../core/result.js';
import type { ByCaller, Source, SourceHost, SourceStatus } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import type { CallerCredential, CallerCredentials, NoCredential } from '../../credentials/caller-credentials.js';

/** Past this many, the caller who came first is forgotten, and looked up again when they come back. */
const MAX_CALLERS_KEPT = 10_000;
const NO_TOOLS: readonly Tool[] = [];

type Credential = CallerCredential | NoCredential;

/** An API as it is for anybody who has a credential. */
export interface SharedApi {
  source: Source;
  /** The same list until it changes. */
  tools(): readonly Tool[];
  status(): SourceStatus;
}

/** An API that each caller reaches with their own credential. Its tools are the same for all who have one. */
export class ApiCallers implements ByCaller {
  readonly #known = new Map<string, Credential>();
  readonly #lookups = new Map<string, Promise<Credential>>();
  /** By the API's tools, and then by the credential's own. */
  readonly #shown = new WeakMap<readonly Tool[], WeakMap<readonly Tool[], Source>>();
  #host: SourceHost | undefined;
  #stopListening: (() => void) | undefined;

  constructor(
    private readonly api: SharedApi,
    private readonly credentials: CallerCredentials,
  ) {}

  start(host: SourceHost): void {
    this.#host = host;
    this.#stopListening = this.credentials.onChange((caller) => {
      if (this.#known.has(caller) || this.#lookups.has(caller)) void this.#lookUp(caller);
    });
  }

  async close(): Promise<void> {
    this.#stopListening?.();
    await this.credentials.close?.();
  }

  shownTo(caller: string): Source {
    const { source } = this.api;
    const credential = this.#known.get(caller);
    if (!credential) return source;
    const tools = credential.kind === 'held' ? this.api.tools() : NO_TOOLS;
    const { tools: own = NO_TOOLS } = credential;
    const byOwnTools = this.#shown.get(tools) ?? new WeakMap<readonly Tool[], Source>();
    const known = byOwnTools.get(own);
    if (known) return known;
    // An API's own "logout" ends a session of its own, and must not keep a caller from deleting their tokens.
    const all = [...tools.filter((tool) => !own.some(({ name }) => name === tool.name)), ...own];
    const { byCaller: _, ...traits } = source;
    const shown: Source = { ...traits, origin: source, tools: () => all, start: async () => {} };
    this.#shown.set(tools, byOwnTools.set(own, shown));
    return shown;
  }

  async open(caller: string): Promise<void> {
    await this.#credentialOf(caller);
  }

  status(caller: string): SourceStatus {
    const status = this.api.status();
    const credential = this.#known.get(caller);
    if (status.state !== 'ready' || credential?.kind === 'held') return status;
    return credential ? { state: 'idle', problem: credential.problem, needsLogin: true } : { state: 'idle' };
  }

  standIn(publicName: string, caller: string): Tool | undefined {
    if (!this.status(caller).problem) return undefined;
    return {
      name: publicName.slice(this.api.source.prefix?.text.length),
      description: '',
      effect: 'read',
      inputSchema: { type: 'object' },
      validate: (args) => args,
      run: (args, context) => {
        const { problem } = this.api.status();
        if (problem) throw new ToolError(`"${this.api.source.name}" is down: ${problem}`, 'unavailable');
        return this.use(context, () => context.callTool(publicName, args));
      },
    };
  }

  /** Runs `task` with the credential of the caller in `context`, or says what they have to do. */
  async use(context: CallContext, task: (own: CallerCredential) => Promise<ToolOutput>): Promise<ToolOutput> {
    const { name } = context.caller;
    let credential = await this.#credentialOf(name);
    if (credential.kind === 'none' && credential.refuse) {
      const answer = await credential.refuse(context);
      if (answer !== undefined) return answer;
      credential = await this.#lookUp(name);
    }
    if (credential.kind === 'none') throw new ToolError(credential.problem, 'denied');
    return task(credential);
  }

  async #credentialOf(caller: string): Promise<Credential> {
    const known = this.#known.get(caller);
    return known?.kind === 'held' && !this.#lookups.has(caller) ? known : this.#lookUp(caller);
  }

  /** Lookups take turns, so that an old answer never replaces a newer one. */
  #lookUp(caller: string): Promise<Credential> {
    const lookup = Promise.resolve(this.#lookups.get(caller)).then(async () => {
      const credential = await this.credentials.of(caller);
      if (this.#lookups.get(caller) === lookup) this.#lookups.delete(caller);
      this.#adopt(caller, credential);
      return credential;
    });
    this.#lookups.set(caller, lookup);
    return lookup;
  }

  #adopt(caller: string, credential: Credential): void {
    const before = this.shownTo(caller);
    this.#known.set(caller, credential);
    const [first = caller] = this.#known.keys();
    if (this.#known.size > MAX_CALLERS_KEPT) this.#known.delete(first);
    if (this.shownTo(caller) !== before) this.#host?.changed('tools', caller);
  }
}
