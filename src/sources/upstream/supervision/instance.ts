import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import type { ClientSession } from '../../../core/client.js';
import { ToolError } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/json.js';
import type { ListKind } from '../../../core/relay.js';
import type { SourceStatus } from '../../../core/source.js';
import type { ConnectOptions } from '../../../mcp/client/connection.js';
import {
  type Connection,
  LoginRequiredError,
  NotDeliveredError,
  PROMPTS_CHANGED,
  RESOURCE_UPDATED,
  RESOURCES_CHANGED,
  TOOLS_CHANGED,
} from '../../../mcp/client/connection.js';
import { redact } from '../../../system/redactor.js';
import { InventorySync, type ListerEvents } from '../lists/inventory-sync.js';
import { pause } from './retry.js';
import { type Subscription, Subscriptions } from './subscriptions.js';
import { Supervisor, serverUnavailable } from './supervisor.js';

/** How long calls wait for subscriptions to be restored, so that the updates they cause are heard. */
const RESTORE_WAIT_MS = 1000;

const CHANGED_KIND = new Map<string, ListKind>([
  [TOOLS_CHANGED, 'tools'],
  [PROMPTS_CHANGED, 'prompts'],
  [RESOURCES_CHANGED, 'resources'],
]);

export type InstanceEvents = ListerEvents & Pick<ConnectOptions, 'onStderr'>;

export interface InstanceOptions extends InstanceEvents {
  owner(): ClientSession | undefined;
  /** It serves one client of several, so the resources that it gains are not for the common list. */
  isPrivate: boolean;
  notBefore: Promise<unknown>;
}

/** One running copy of a server, across its restarts: a process, or a session with a remote one. */
export class Instance {
  readonly #supervisor: Supervisor;
  readonly #subscriptions: Subscriptions;
  #lister: InventorySync | undefined;
  /** Why the last call was refused, if that was for want of a login. */
  #loginProblem: string | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly options: InstanceOptions,
  ) {
    this.#subscriptions = new Subscriptions(settings.name, settings.timeoutMs);
    this.#supervisor = new Supervisor(
      settings,
      {
        owner: options.owner,
        onStderr: options.onStderr,
        onNotification: (method, params) => this.#notified(method, params),
        prepare: (connection) => {
          this.#lister = new InventorySync(connection, settings, options);
          return Promise.race([this.#subscriptions.restore(connection), pause(RESTORE_WAIT_MS)]);
        },
        wentDown: options.attempted,
      },
      options.notBefore,
    );
  }

  get status(): SourceStatus {
    const problem = this.#supervisor.problem ?? this.#lister?.problem;
    if (problem !== undefined) return { state: 'down', problem: redact(problem) };
    return {
      state: this.#lister?.hasTools ? 'ready' : 'starting',
      protocol: this.#supervisor.connection?.protocol,
      startMs: this.#lister?.listedAt && Math.round(this.#lister.listedAt - this.#supervisor.attemptedAt),
      ...(this.#loginProblem && { problem: this.#loginProblem }),
    };
  }

  request(
    method: string,
    params: JsonObject,
    { meta, signal, progress, client }: CallContext,
    headers?: Record<string, string>,
  ): Promise<JsonObject> {
    const options = { timeoutMs: this.settings.timeoutMs, signal, progress, client, headers };
    return this.#send((to) => to.request(method, meta ? { ...params, _meta: meta } : params, options), signal);
  }

  async subscribe(subscription: Subscription, { signal, client }: CallContext): Promise<() => void> {
    const options = { timeoutMs: this.settings.timeoutMs, signal, client };
    const unsubscribe = (): void => this.#subscriptions.remove(subscription, this.#supervisor.connection);
    try {
      await this.#send((to) => this.#subscriptions.add(subscription, to, options), signal);
      return unsubscribe;
    } catch (error) {
      unsubscribe();
      throw error;
    }
  }

  rootsChanged(session: string): void {
    if (this.options.owner()?.id === session) this.#supervisor.connection?.rootsChanged();
  }

  restart(): void {
    this.#supervisor.restart();
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  async #send<Result>(send: (to: Connection) => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    for (let mayResend = true; ; mayResend = false) {
      let connection = this.#supervisor.connection;
      try {
        connection ??= await this.#supervisor.nextConnection(signal);
        const result = await send(connection);
        this.#loginProblem = undefined;
        return result;
      } catch (error) {
        if (error instanceof LoginRequiredError) this.#loginProblem = error.message;
        signal?.throwIfAborted();
        if (connection && mayResend && error instanceof NotDeliveredError) this.#supervisor.abandon(connection);
        else if (!(error instanceof ToolError && error.kind === 'unavailable')) throw error;
        else throw serverUnavailable(this.settings.name, error.message);
      }
    }
  }

  #notified(method: string, params: JsonObject): void {
    if (method === RESOURCE_UPDATED) this.#subscriptions.deliver(params);
    const kind = CHANGED_KIND.get(method);
    if (kind && !(kind === 'resources' && this.options.isPrivate)) this.#lister?.changed(kind);
  }
}
