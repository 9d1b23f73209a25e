// What an operator does to an instance. The command line and the console both call these.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ServerOrApi, type Settings, serversAndApis } from '../config/settings.js';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { CallerLogin } from '../credentials/oauth/account.js';
import type { Login } from '../credentials/oauth/login.js';
import { CHANGE_POLL_MS } from '../credentials/oauth/login-changes.js';
import { deleteLogin, type StoredLogin, storedLogins } from '../credentials/oauth/logout.js';
import { recordEvent } from '../gateway/audit/log.js';
import { type Approval, Approvals } from '../gateway/policy/approvals.js';
import { type PendingChange, Pins } from '../sources/upstream/lists/pins.js';
import type { Services } from '../system/services.js';
import type { App } from './app.js';
import type { EntryChange, EntryChoice, NewServer } from './config-entries.js';

/** A running app, or as much of one as a command needs. */
type Instance = { settings: Settings; services: Services } & Partial<Pick<App, 'gateway'>>;

/** What is left out matches every login. */
export interface LoginChoice {
  server?: string | undefined;
  caller?: string | undefined;
}

const withoutKey = ({ key: _, ...login }: StoredLogin): CallerLogin => login;

export class Admin {
  constructor(
    private readonly instance: Instance,
    /** Where the operator is, for the audit log. */
    private readonly by: 'terminal' | 'console',
  ) {}

  serverNamed(name: string): ServerOrApi {
    const { unusable } = this.instance.settings;
    const servers = serversAndApis(this.instance.settings);
    const server = servers.find((candidate) => candidate.name === name);
    if (server) return server;
    const off = unusable.find((entry) => entry.name === name);
    if (off) throw new UsageError(`"${name}" is off: ${off.problem}`);
    const owner = this.instance.settings.projects.find(({ entries }) => entries.get(name));
    if (owner && !this.instance.settings.applied?.some(({ entries }) => entries.has(name)))
      throw new UsageError(`"${name}" belongs to the project ${owner.folder}. Run this there, or add --project DIR.`);
    const names = servers.map((other) => other.name);
    const hint = didYouMean(name, names) || (names.length > 0 ? ` It has: ${names.join(', ')}.` : '');
    throw new UsageError(`The config has no server "${name}".${hint}`);
  }

  pendingApprovals(): Promise<Approval[]> {
    return new Approvals(this.instance.services.state).pending();
  }

  detailsOf(approval: Approval): Promise<{ details: string; isCut: boolean }> {
    return new Approvals(this.instance.services.state).detailsOf(approval);
  }

  /** Returns false if no call waits under this id. */
  async settleApproval(id: string, isGranted: boolean): Promise<boolean> {
    const { settings, services } = this.instance;
    const approval = await new Approvals(services.state).settle(id, isGranted);
    if (!approval) return false;
    const audit = approval.audit === undefined ? settings.audit : (approval.audit ?? undefined);
    recordEvent(audit, services, isGranted ? 'approval_granted' : 'approval_refused', { id, by: this.by });
    return true;
  }

  pendingToolChanges(server: ServerOrApi): Promise<PendingChange[]> {
    return new Pins(server, this.instance.services).pending();
  }

  isToolAccepted(server: ServerOrApi, digest: string): Promise<boolean> {
    return new Pins(server, this.instance.services).isAccepted(digest);
  }

  /** Settles just the versions that a person was shown, and returns how many of them were still pending. */
  async settleToolChanges(server: ServerOrApi, digests: readonly string[], isAccepted: boolean): Promise<number> {
    const { settings, services } = this.instance;
    const shown = (await this.pendingToolChanges(server)).filter(({ digest }) => digests.includes(digest));
    const count = await new Pins(server, services).settle(digests, isAccepted);
    const details = { server: server.name, project: server.project, tools: shown.map(({ tool }) => tool), by: this.by };
    if (count > 0) recordEvent(settings.audit, services, isAccepted ? 'tools_trusted' : 'tools_refused', details);
    return count;
  }

  /** Edits the config at `file`, and returns false if it said so already. `top` is the repository's real path. */
  async setRepositoryTrust(file: string, top: string, isTrusted: boolean): Promise<boolean> {
    const { settings, services } = this.instance;
    const isChanged = await (await import('./trusted-repositories.js')).setTrusted(file, top, isTrusted);
    const event = isTrusted ? 'repository_trusted' : 'repository_distrusted';
    if (isChanged) recordEvent(settings.audit, services, event, { repository: top, by: this.by });
    return isChanged;
  }

  /** This and the next two edit the config at `file`. */
  async addServer(file: string, server: NewServer): Promise<EntryChange> {
    const change = await (await import('./config-entries.js')).addServer(file, server);
    return this.#recorded('entry_added', change);
  }

  async removeEntry(file: string, choice: EntryChoice): Promise<EntryChange> {
    const change = await (await import('./config-entries.js')).removeEntry(file, choice);
    return this.#recorded('entry_removed', change);
  }

  async setEntryEnabled(file: string, choice: EntryChoice, isEnabled: boolean): Promise<EntryChange> {
    const change = await (await import('./config-entries.js')).setEnabled(file, choice, isEnabled);
    return this.#recorded(isEnabled ? 'entry_enabled' : 'entry_disabled', change);
  }

  #recorded(event: string, change: EntryChange): EntryChange {
    const { settings, services } = this.instance;
    const { name, project, isChanged } = change;
    if (isChanged) recordEvent(settings.audit, services, event, { entry: name, project, by: this.by });
    return change;
  }

  /** `show` gets the page that the user has to visit, if there is one. */
  async logIn(server: ServerOrApi, show: (page: URL) => void): Promise<Login> {
    return (await import('../credentials/oauth/login.js')).logIn(server, show, this.instance.services);
  }

  async logOut(server: ServerOrApi): Promise<void> {
    await (await import('../credentials/oauth/login.js')).logOut(server, this.instance.services);
  }

  /** The entries that somebody has logged in to for all callers. */
  async sharedLogins(): Promise<ServerOrApi[]> {
    const { settings, services } = this.instance;
    const { accountFor } = await import('../credentials/oauth/account.js');
    const shared = serversAndApis(settings).filter(
      ({ perCaller, oauth }) => !perCaller && oauth?.grant === 'authorization_code',
    );
    const stored = await Promise.all(shared.map((server) => accountFor(server, services)?.read()));
    return shared.filter((_, at) => stored[at]?.grant);
  }

  /** Who is logged in to `perCaller` entries. */
  async logins(choice: LoginChoice = {}): Promise<CallerLogin[]> {
    return (await this.#storedLogins(choice)).map(withoutKey);
  }

  /** Returns the logins that it ended, once every process has had time to hear of it. */
  async revokeLogins(choice: LoginChoice): Promise<CallerLogin[]> {
    const { settings, services } = this.instance;
    const logins = await this.#storedLogins(choice);
    for (const login of logins) {
      const { caller, server, project } = login;
      await deleteLogin(login, services);
      recordEvent(settings.audit, services, 'login_revoked', { caller, server, project, by: this.by });
    }
    if (logins.length > 0) await sleep(CHANGE_POLL_MS * 1.5);
    return logins.map(withoutKey);
  }

  async #storedLogins({ server, caller }: LoginChoice): Promise<StoredLogin[]> {
    const all = await storedLogins(this.instance.services);
    return all.filter(
      (login) => (server ?? login.server) === login.server && (caller ?? login.caller) === login.caller,
    );
  }

  /** Settles when the next attempt to start it has ended, well or not. */
  async restart({ name }: ServerOrApi): Promise<void> {
    await this.instance.gateway?.sources.findLast((source) => source.name === name)?.restart?.();
  }
}
