import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import { waitAtMost } from '../../../core/cancellation.js';
import type { ClientSession } from '../../../core/client.js';
import { ToolError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import type { ListKind } from '../../../core/relay.js';
import type { SourceStatus } from '../../../core/source.js';
import { LoginRequiredError } from '../../../credentials/login-required.js';
import type { ConnectOptions } from '../../../mcp/client/connection.js';
import {
  NotDeliveredError,
  PROMPTS_CHANGED,
  RESOURCE_UPDATED,
  RESOURCES_CHANGED,
  type ServerConnection,
  TOOLS_CHANGED,
  unavailable,
} from '../../../mcp/client/connection.js';
import type { Services } from '../../../system/services.js';
import { LIST_NAMES, LISTS, type ListName } from '../lists/inventory.js';
import { type InventoryEvents, InventorySync } from '../lists/inventory-sync.js';
import { ResourceSubscriptions, type Subscription } from './subscriptions.js';
import { Supervisor, serverUnavailable } from './supervisor.js';

/** How long calls wait for subscriptions to be restored, so that the updates they cause are heard. */
const RESTORE_WAIT_MS = 1000;

const CHANGED_KIND = new Map<string, ListKind>([
  [TOOLS_CHANGED, 'tools'],
  [PROMPTS_CHANGED, 'prompts'],
  [RESOURCES_CHANGED, 'resources'],
]);

export type InstanceEvents = InventoryEvents & Pick<ConnectOptions, 'onStderr'>;

export interface InstanceOptions extends InstanceEvents, Pick<ConnectOptions, 'awaitOwner'> {
  owner(): ClientSession | undefined;
  /** It serves one client of several, so its resources are not for the common list. */
  isPrivate: boolean;
  notBefore: Promise<unknown>;
}

/** One running copy of a server, across its restarts: a process, or a session with a remote one. */
export class Instance {
  readonly #supervisor: Supervisor;
  readonly #subscriptions: ResourceSubscriptions;
  #sync: InventorySync | undefined;
  /** Why the last call was refused, if that was for want of a login. */
  #loginProblem: LoginRequiredError | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
    private readonly options: InstanceOptions,
  ) {
    this.#subscriptions = new ResourceSubscriptions(settings, services.log);
    const lists = LIST_NAMES.filter((list) => !(options.isPrivate && LISTS[list].kind === 'resources'));
    this.#supervisor = new Supervisor(
      settings,
      services,
      {
        owner: options.owner,
        awaitOwner: options.awaitOwner,
        onStderr: options.onStderr,
        onNotification: (method, params) => this.#notified(method, params),
        prepare: (connection) => {
          this.#sync = new InventorySync(connection, settings, services.log, options, lists);
          return waitAtMost(RESTORE_WAIT_MS, this.#subscriptions.restore(connection));
        },
        wentDown: options.attempted,
      },
      options.notBefore,
    );
  }

  get status(): SourceStatus {
    const failure = this.#supervisor.failure ?? this.#sync?.failure;
    if (failure) return { state: 'down', ...this.#describe(failure) };
    return {
      state: this.#sync?.hasTools ? 'ready' : 'starting',
      protocol: this.#supervisor.connection?.protocol,
      startMs: this.#sync?.listedAt && Math.round(this.#sync.listedAt - this.#supervisor.attemptedAt),
      ...(this.#loginProblem && this.#describe(this.#loginProblem)),
    };
  }

  async subscribe(subscription: Subscription, context: CallContext): Promise<() => void> {
    const unsubscribe = (): void => this.#subscriptions.remove(subscription, this.#supervisor.connection);
    try {
      await this.withConnection(
        (connection) => this.#subscriptions.add(subscription, connection, context),
        context.signal,
      );
      return unsubscribe;
    } catch (error) {
      unsubscribe();
      throw error;
    }
  }

  /** Settles when the present connection has listed its tools, and throws if it could not. */
  async awaitTools(): Promise<void> {
    const sync = this.#sync;
    await sync?.toolsAttempt.opened;
    if (!sync?.hasTools) throw unavailable(sync?.failure?.message ?? 'It ended before it had listed its tools.');
  }

  refresh(list: ListName, evenIfFresh: boolean): Promise<void> | undefined {
    return this.#sync?.refresh(list, evenIfFresh);
  }

  rootsChanged(session: string): void {
    if (this.options.owner()?.id === session) this.#supervisor.connection?.rootsChanged();
  }

  async restart(): Promise<void> {
    await this.#supervisor.restart();
    if (this.#supervisor.connection) await this.#sync?.toolsAttempt.opened;
  }

  /** Forgets a refused call once somebody has logged in. */
  async recheckLogin(): Promise<void> {
    if (await this.#loginProblem?.hasLoggedIn()) this.#loginProblem = undefined;
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  /** Runs `send` once more, on a new connection, if its request surely did not arrive. */
  async withConnection<Result>(
    send: (connection: ServerConnection) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    for (let mayResend = true; ; mayResend = false) {
      let connection = this.#supervisor.connection;
      try {
        connection ??= await this.#supervisor.nextConnection(signal);
        const result = await send(connection);
        this.#loginProblem = undefined;
        return result;
      } catch (error) {
        if (error instanceof LoginRequiredError) this.#loginProblem = error;
        signal.throwIfAborted();
        if (connection && mayResend && error instanceof NotDeliveredError) this.#supervisor.abandon(connection);
        else if (!(error instanceof ToolError && error.kind === 'unavailable')) throw error;
        else throw serverUnavailable(this.settings.name, this.services.redactor.redact(error.message));
      }
    }
  }

  #describe(failure: Error): Pick<SourceStatus, 'problem' | 'needsLogin'> {
    const needsLogin = failure instanceof LoginRequiredError || failure.cause instanceof LoginRequiredError;
    return { problem: this.services.redactor.redact(failure.message), ...(needsLogin && { needsLogin }) };
  }

  #notified(method: string, params: JsonObject): void {
    if (method === RESOURCE_UPDATED) this.#subscriptions.deliver(params);
    const kind = CHANGED_KIND.get(method);
    if (kind) this.#sync?.changed(kind);
  }
}
