import type { App } from '../../app/app.js';
import type { ClientSession, RequestChannel } from '../../core/client.js';
import { messageOf } from '../../core/errors.js';
import type { ClientWorkspace, RootsSource } from './workspace.js';

/** Keeps the app in the projects that its stdio client has open. With no projects in the config, it asks nothing. */
export class ProjectFollower {
  #changes = 0;

  constructor(
    private readonly app: App,
    private readonly workspace: ClientWorkspace,
  ) {}

  /** What a request has to wait for. `canAsk` says whether the client can be asked for its roots during it. */
  prepare(client: RequestChannel | undefined, canAsk: boolean): Promise<void> | undefined {
    if (!this.app.hasProjects) return undefined;
    if (!client?.capabilities.roots) return this.#openWorkingFolder();
    if (canAsk) return this.#follow(client);
    // A stateless client tells its roots only in a call. Until its first, a list goes by the working folder.
    return this.app.hasWorkspace ? undefined : this.#openWorkingFolder();
  }

  /** Follows a legacy client between its requests, so that its servers start early and it hears of a change. */
  refresh(session: ClientSession | undefined): void {
    this.#changes++;
    if (!this.app.hasProjects || !session?.capabilities.roots) return;
    this.#follow(session).catch((error) =>
      this.app.services.log.warn(`The projects of the client's roots could not be opened: ${messageOf(error)}`),
    );
  }

  async #follow(client: RootsSource): Promise<void> {
    const changes = this.#changes;
    const roots = await this.workspace.rootsOf(client);
    if (changes !== this.#changes) return this.#follow(client);
    if (!roots) return this.app.open({ folders: [this.workspace.folder], isGuess: true });
    return roots.length > 0 ? this.app.open({ folders: roots }) : this.#openWorkingFolder();
  }

  #openWorkingFolder(): Promise<void> {
    return this.app.open({ folders: [this.workspace.folder] });
  }
}
