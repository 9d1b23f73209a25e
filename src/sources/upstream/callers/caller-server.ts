import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import type { ListKind } from '../../../core/relay.js';
import type { Source, SourceHost, SourceStatus } from '../../../core/source.js';
import type { CallerCredential, CallerCredentials, NoCredential } from '../../../credentials/caller-credentials.js';
import type { Services } from '../../../system/services.js';
import type { Subscription } from '../supervision/subscriptions.js';
import { serverUnavailable } from '../supervision/supervisor.js';
import { type CallerShare, Upstream } from '../upstream.js';

const ALL_KINDS: readonly ListKind[] = ['tools', 'prompts', 'resources'];

/** What all callers of one entry have in common. */
export interface CommonParts extends CallerShare {
  readonly settings: ServerSettings;
  readonly services: Services;
  readonly host: SourceHost;
  readonly credentials: Promise<CallerCredentials>;
  /** The upstreams of earlier credentials, while they finish their calls. */
  readonly retiring: Set<Upstream>;
}

/** A server as one caller has it: their credential, and the upstream that runs with it. */
export class CallerServer {
  credential: CallerCredential | NoCredential | undefined;
  upstream: Upstream | undefined;
  /** What the caller is shown. Unset by each change. */
  shown: Source | undefined;
  /** Why the last attempt could not begin. */
  #obstacle: string | undefined;
  #lookup: Promise<void> = Promise.resolve();
  #lookups = 0;
  #isClosed = false;
  /** They outlast a change of credential. */
  readonly #subscriptions = new Map<Subscription, { context: CallContext; end: () => void }>();

  constructor(
    private readonly caller: string,
    private readonly common: CommonParts,
  ) {}

  get status(): SourceStatus {
    if (this.#obstacle) return { state: 'down', problem: this.#obstacle };
    if (this.credential?.kind === 'none') return { state: 'idle', problem: this.credential.problem, needsLogin: true };
    return this.upstream?.status ?? { state: 'idle' };
  }

  /** Whether it holds nothing but lists, which can be fetched again. */
  get isAtRest(): boolean {
    return this.#lookups === 0 && this.#subscriptions.size === 0 && (this.upstream?.status.state ?? 'idle') === 'idle';
  }

  /** Finds the credential, and settles when the caller's lists are known or the first attempt has failed. */
  async open(): Promise<void> {
    if (this.credential?.kind !== 'held' || this.#lookups > 0) await this.lookUp();
    if (this.credential?.kind !== 'held' || this.#isClosed) return;
    // One that never answered has been given up for idleness.
    if (this.upstream?.status.state === 'idle' && !this.upstream.hasLists) this.#retire();
    const upstream = this.upstream ?? this.#connect(this.credential);
    try {
      await upstream.start();
      this.#obstacle = undefined;
    } catch (error) {
      this.#obstacle = messageOf(error);
      if (upstream === this.upstream) this.#retire();
      return;
    }
    if (upstream.status.needsLogin) await this.lookUp();
    if (upstream !== this.upstream && this.upstream) await this.open();
  }

  /** Asks for the credential anew. Lookups take turns, so that an old answer never replaces a newer one. */
  lookUp(): Promise<void> {
    this.#lookups++;
    this.#lookup = this.#lookup.then(async () => {
      try {
        this.#adopt(await (await this.common.credentials).of(this.caller));
      } catch (error) {
        const cause = this.common.services.redactor.redact(messageOf(error));
        this.#obstacle = `The credential of "${this.caller}" cannot be read. ${cause}`;
      }
      this.#lookups--;
    });
    return this.#lookup;
  }

  /** Runs `task` with this caller's upstream, or throws why there is none. */
  async use<Result>(task: (upstream: Upstream) => Promise<Result>): Promise<Result> {
    if (!this.upstream || this.#lookups > 0) await this.open();
    try {
      if (this.upstream) return await task(this.upstream);
    } catch (error) {
      // The server may have refused the credential for good.
      if (error instanceof ToolError && error.kind === 'unavailable') await this.lookUp();
      throw error;
    }
    throw this.whyUnusable();
  }

  whyUnusable(): ToolError {
    const { problem = 'It was stopped.', needsLogin } = this.status;
    if (needsLogin && !this.upstream) return new ToolError(problem, 'denied');
    return serverUnavailable(this.common.settings.name, problem);
  }

  async subscribe(subscription: Subscription, context: CallContext): Promise<() => void> {
    const held = { context, end: await this.use((upstream) => upstream.subscribe(subscription, context)) };
    this.#subscriptions.set(subscription, held);
    return () => {
      this.#subscriptions.delete(subscription);
      held.end();
    };
  }

  close(): void {
    this.#isClosed = true;
    this.#retire();
  }

  #adopt(credential: CallerCredential | NoCredential): void {
    const before = this.credential;
    const idOf = (one: CallerCredential | NoCredential): unknown => one.kind === 'held' && one.id;
    this.credential = credential;
    this.#obstacle = undefined;
    if (before && idOf(before) === idOf(credential)) return;
    this.shown = undefined;
    if (!before || this.#isClosed) return;
    this.#retire();
    for (const kind of ALL_KINDS) this.common.host.changed(kind, this.caller);
    if (credential.kind === 'held')
      for (const subscription of this.#subscriptions.keys()) void this.#renew(subscription);
  }

  async #renew(subscription: Subscription): Promise<void> {
    const held = this.#subscriptions.get(subscription);
    if (!held) return;
    try {
      held.end = await this.use((upstream) => upstream.subscribe(subscription, held.context));
      if (!this.#subscriptions.has(subscription)) held.end();
    } catch (error) {
      this.common.services.log.warn(`A subscription ended with a new credential: ${messageOf(error)}`);
    }
  }

  #connect({ id, values, send }: CallerCredential): Upstream {
    const { settings, services, host } = this.common;
    const shared = settings.transport;
    const transport =
      shared.type === 'stdio'
        ? { ...shared, env: { ...shared.env, ...values } }
        : { ...shared, headers: { ...shared.headers, ...values } };
    const own = { ...settings, transport, caller: { name: this.caller, credentialId: id, send } };
    const changed = (kind: ListKind): void => {
      if (upstream !== this.upstream) return;
      this.shown = undefined;
      host.changed(kind, this.caller);
    };
    const upstream = new Upstream(own, services, host, this.common);
    upstream.attach({ ...host, changed }, own);
    this.upstream = upstream;
    return upstream;
  }

  #retire(): void {
    const { upstream } = this;
    const { retiring } = this.common;
    if (!upstream) return;
    this.upstream = undefined;
    this.shown = undefined;
    for (const { end } of this.#subscriptions.values()) end();
    retiring.add(upstream);
    void upstream
      .drained()
      .then(() => upstream.close())
      .finally(() => retiring.delete(upstream));
  }
}
