import { fileURLToPath } from 'node:url';
import type { Workspace } from '../../core/caller.js';
import { waitAtMost } from '../../core/cancellation.js';
import type { ClientChannel, RequestChannel } from '../../core/client.js';
import { messageOf } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';

export const ROOTS_WAIT_MS = 5000;

/** A request's channel, or a legacy client's session. */
export type RootsSource = ClientChannel & { readonly isStateless?: boolean };

/** One `roots/list` request to a legacy client. */
interface RootsRequest {
  waited: Promise<void>;
  folders?: string[] | undefined;
  hasWaited?: boolean;
}

/** The workspace of a stdio client. A legacy one is asked for its roots once, and again after it says that they changed. */
export class ClientWorkspace implements Workspace {
  /** Called when the client answers after the wait for it has ended. */
  onLateRoots: (() => void) | undefined;
  #latest: RootsRequest | undefined;
  readonly #byCall = new WeakMap<RootsSource, Promise<string[] | undefined>>();

  constructor(
    readonly folder: string,
    private readonly log: Logger,
  ) {}

  async clientRoots(client: RequestChannel | undefined): Promise<string[] | undefined> {
    const folders = client?.capabilities.roots ? await this.rootsOf(client) : undefined;
    return folders?.length ? folders : undefined;
  }

  /** Undefined if the client gives no answer that can be used. */
  async rootsOf(client: RootsSource): Promise<string[] | undefined> {
    if (client.isStateless) {
      // A stateless client cannot say that its roots changed, so each call asks.
      const folders = this.#byCall.get(client) ?? client.requestInput('roots/list', {}).then(this.#foldersIn);
      this.#byCall.set(client, folders);
      return folders;
    }
    this.#latest ??= this.#requestRoots(client);
    const request = this.#latest;
    await request.waited;
    return request.folders;
  }

  forgetRoots(): void {
    this.#latest = undefined;
  }

  #requestRoots(client: RootsSource): RootsRequest {
    // The request outlives the call that raised it, and the wait: a late response still serves later calls.
    const never = new AbortController().signal;
    const answered = client.requestInput('roots/list', {}, never).then(
      (response) => {
        request.folders = this.#foldersIn(response);
        if (request.hasWaited) this.onLateRoots?.();
      },
      (error) => this.log.warn(`The client's roots are not known: ${messageOf(error)}`),
    );
    const waited = waitAtMost(ROOTS_WAIT_MS, answered).then(() => {
      request.hasWaited = true;
    });
    const request: RootsRequest = { waited };
    return request;
  }

  readonly #foldersIn = ({ roots }: JsonObject): string[] | undefined =>
    (Array.isArray(roots) ? roots : undefined)?.flatMap((root: unknown) => {
      try {
        return [fileURLToPath(isJsonObject(root) ? String(root.uri) : '')];
      } catch {
        this.log.warn(
          `A root of the client is not a file: URL on this machine, and is left out: ${JSON.stringify(root)}`,
        );
        return [];
      }
    });
}
