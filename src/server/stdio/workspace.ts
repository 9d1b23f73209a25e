import { fileURLToPath } from 'node:url';
import type { Workspace } from '../../core/caller.js';
import { waitAtMost } from '../../core/cancellation.js';
import type { RequestChannel } from '../../core/client.js';
import { messageOf } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Logger } from '../../core/logger.js';

export const ROOTS_WAIT_MS = 5000;

/** One `roots/list` request to a legacy client. */
interface RootsRequest {
  waited: Promise<void>;
  folders?: string[];
}

/** The workspace of a stdio client. A legacy one is asked for its roots once, and again after it says that they changed. */
export class ClientWorkspace implements Workspace {
  #latest: RootsRequest | undefined;
  readonly #byCall = new WeakMap<RequestChannel, Promise<string[]>>();

  constructor(
    readonly folder: string,
    private readonly log: Logger,
  ) {}

  async clientRoots(client: RequestChannel | undefined): Promise<string[] | undefined> {
    const folders = client?.capabilities.roots ? await this.#foldersOf(client) : undefined;
    return folders?.length ? folders : undefined;
  }

  async #foldersOf(client: RequestChannel): Promise<string[] | undefined> {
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

  #requestRoots(client: RequestChannel): RootsRequest {
    // The request outlives the call that raised it, and the wait: a late response still serves later calls.
    const never = new AbortController().signal;
    const answered = client.requestInput('roots/list', {}, never).then(
      (response) => {
        request.folders = this.#foldersIn(response);
      },
      (error) => this.log.warn(`The client's roots are not known: ${messageOf(error)}`),
    );
    const request: RootsRequest = { waited: waitAtMost(ROOTS_WAIT_MS, answered) };
    return request;
  }

  readonly #foldersIn = ({ roots }: JsonObject): string[] =>
    (Array.isArray(roots) ? roots : []).flatMap((root: unknown) => {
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
