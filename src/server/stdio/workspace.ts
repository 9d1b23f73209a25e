import { fileURLToPath } from 'node:url';
import { waitAtMost } from '../../core/cancellation.js';
import type { RequestChannel } from '../../core/client.js';
import { messageOf } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { log } from '../../system/log.js';

export const ROOTS_WAIT_MS = 5000;

type Folders = readonly string[] | undefined;

interface Inquiry {
  waited: Promise<void>;
  folders?: Folders;
}

/** The folders that a client has open. An older one is asked once, and again after it says that they changed. */
export class Workspace {
  #inquiry: Inquiry | undefined;
  readonly #byCall = new WeakMap<RequestChannel, Promise<Folders>>();

  async folders(client: RequestChannel | undefined): Promise<Folders> {
    if (client?.round) return this.#askForCall(client);
    if (client?.capabilities.roots) this.#inquiry ??= inquire(client);
    const inquiry = this.#inquiry;
    await inquiry?.waited;
    return inquiry?.folders;
  }

  forget(): void {
    this.#inquiry = undefined;
  }

  /** A 2026-07-28 client cannot say that its roots changed, so each call asks. */
  #askForCall(client: RequestChannel): Promise<Folders> | undefined {
    if (!client.capabilities.roots) return undefined;
    const folders = this.#byCall.get(client) ?? client.requestInput('roots/list', {}).then(foldersIn);
    this.#byCall.set(client, folders);
    return folders;
  }
}

function inquire(client: RequestChannel): Inquiry {
  // The question outlives the call that raised it, and the wait: a late answer still serves later calls.
  const never = new AbortController().signal;
  const answered = client.requestInput('roots/list', {}, never).then(
    (answer) => {
      inquiry.folders = foldersIn(answer);
    },
    (error) => log.warn(`the client's roots are not known: ${messageOf(error)}`),
  );
  const inquiry: Inquiry = { waited: waitAtMost(ROOTS_WAIT_MS, answered) };
  return inquiry;
}

function foldersIn({ roots }: JsonObject): Folders {
  const folders = Array.isArray(roots) ? roots.flatMap(pathOf) : [];
  return folders.length > 0 ? folders : undefined;
}

function pathOf(root: unknown): string[] {
  try {
    return [fileURLToPath(isJsonObject(root) ? String(root.uri) : '')];
  } catch {
    log.warn(`a root of the client is not a file: URL on this machine, and is left out: ${JSON.stringify(root)}`);
    return [];
  }
}
