import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import {
  isApi,
  type RemoteTransportSettings,
  type ServerOrApi,
  type UpstreamOAuthSettings,
} from '../../config/settings.js';
import { LOCAL_CALLER } from '../../core/caller.js';
import { UsageError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import { digestOf } from '../../system/digest.js';
import type { Services } from '../../system/services.js';
import type { StateKind, StateStore } from '../../system/state/file-store.js';
import { loginChangesOf } from './login-changes.js';

/** What a server said when it last refused. A login asks for that. */
export interface Challenge {
  scope?: string | undefined;
  resourceMetadataUrl?: string | undefined;
}

/** Tokens, with all that is needed to renew them at the server that issued them and at no other. */
export interface Grant {
  issuer: string;
  discovery: OAuthDiscoveryState;
  /** Undefined for a configured client, whose secret stays in the config. */
  client?: OAuthClientInformationMixed | undefined;
  resource?: string | undefined;
  scope?: string | undefined;
  tokens: OAuthTokens;
  /** When to renew, in milliseconds since 1970. */
  renewAt?: number | undefined;
}

export interface Credentials {
  grant?: Grant | undefined;
  challenge?: Challenge | undefined;
  /** Only a caller's own credentials have this. */
  login?: CallerLogin | undefined;
}

/** Who logged in to what, for the operator. */
export interface CallerLogin {
  caller: string;
  server: string;
  project?: string | undefined;
  /** In ISO 8601. */
  since: string;
}

/** What an account needs to know of the entry that it is for. */
export type AccountEntry = Pick<ServerOrApi, 'name' | 'project' | 'configFile'>;

/** What the tokens are for: a remote server, or an API at its base URL. */
type Remote = Omit<RemoteTransportSettings, 'type'> & { type: RemoteTransportSettings['type'] | 'api' };

const OPERATORS: StateKind<Credentials> = { name: 'oauth', version: 1, isValid: isCredentials, isSecret: true };
export const CALLER_LOGINS: StateKind<Credentials> = { ...OPERATORS, name: 'caller-logins' };

/** Everybody on stdio is the local caller, so what is theirs stays on their machine even with Redis. */
export function storeFor<Value>(caller: string, kind: StateKind<Value>, { state }: Services): StateStore<Value> {
  return caller === LOCAL_CALLER ? state.localStore(kind) : state.store(kind);
}

const RENEW_EARLY_MS = 60_000;

/** The caller's own account or, without a caller, the operator's. */
export function accountFor(server: ServerOrApi, services: Services, caller?: string): Account | undefined {
  const remote = remoteOf(server);
  return remote && server.oauth && new Account(server, remote, server.oauth, services, caller);
}

function remoteOf(entry: ServerOrApi): Remote | undefined {
  if (!isApi(entry)) return entry.transport.type === 'stdio' ? undefined : entry.transport;
  return entry.baseUrl === undefined ? undefined : { type: 'api', url: entry.baseUrl, headers: entry.headers };
}

export function requireAccount(server: ServerOrApi, services: Services, caller?: string): Account {
  const account = accountFor(server, services, caller);
  if (account) return account;
  throw new UsageError(`There is no login for "${server.name}": ${whyNoAccount(server)}.`);
}

function whyNoAccount(entry: ServerOrApi): string {
  const isTurnedOff = 'its entry has an Authorization header or "oauth": false';
  if (isApi(entry)) return entry.baseUrl ? `${isTurnedOff}, or uses \${caller:NAME}` : 'its entry needs a "baseUrl"';
  return entry.transport.type === 'stdio'
    ? 'it is a program, which takes its credentials in "env"'
    : `${isTurnedOff}, or stands in mcp-config.json`;
}

/** One user's OAuth credentials for one server, which all toolpier processes share. */
export class Account {
  readonly #store: StateStore<Credentials>;
  readonly key: string;
  #hidden: string[] = [];

  constructor(
    readonly server: AccountEntry,
    readonly remote: Remote,
    readonly oauth: UpstreamOAuthSettings,
    readonly services: Services,
    readonly caller?: string,
  ) {
    // With the URL in it, an entry that is pointed elsewhere does not take its token along.
    this.key = digestOf([
      server.name,
      remote.url,
      oauth.grant,
      oauth.clientId,
      ...(server.project ? [server.project] : []),
      ...(caller ? [{ caller }] : []),
    ]);
    this.#store = caller ? storeFor(caller, CALLER_LOGINS, services) : services.state.store(OPERATORS);
  }

  get configuredClient(): OAuthClientInformationMixed | undefined {
    const { clientId, clientSecret } = this.oauth;
    return clientId ? { client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) } : undefined;
  }

  async read(): Promise<Credentials> {
    return this.#hide(await this.#store.read(this.key));
  }

  /** One at a time in all processes, since a refresh token may be good for one use only. */
  async update(change: (current: Credentials) => Credentials | Promise<Credentials>): Promise<Credentials> {
    const options = { mayStayInMemory: true };
    return this.#hide(await this.#store.update(this.key, (current) => change(this.#hide(current)), options));
  }

  /** Fails if they cannot be stored, since a login is for other processes too. */
  async save(credentials: Credentials): Promise<void> {
    const { caller, server } = this;
    const since = new Date().toISOString();
    const login = caller ? { caller, server: server.name, project: server.project, since } : undefined;
    await this.#store.update(this.key, () => this.#hide({ ...credentials, login }));
    if (caller) await loginChangesOf(this.services).announce(this.key);
  }

  async forget(): Promise<void> {
    await this.#store.update(this.key, () => undefined);
  }

  /** Ends the login if this token, which the server refused, is still its latest and cannot be renewed. */
  async dropIfSpent(token: string | undefined): Promise<void> {
    let isSpent = false;
    await this.update((stored) => {
      const tokens = stored.grant?.tokens;
      isSpent = tokens !== undefined && tokens.access_token === token && !tokens.refresh_token;
      return isSpent ? { challenge: stored.challenge } : stored;
    });
    if (isSpent) await loginChangesOf(this.services).announce(this.key);
  }

  /** Calls `listener` when its caller may have logged in or out, in any process, until the returned function is called. */
  watch(listener: () => void): () => void {
    return loginChangesOf(this.services).watch(this.key, listener);
  }

  #hide(credentials: Credentials = {}): Credentials {
    const { tokens, client } = credentials.grant ?? {};
    const secrets = [tokens?.access_token, tokens?.refresh_token, client?.client_secret].flatMap((one) => one ?? []);
    const fresh = secrets.filter((secret) => !this.#hidden.includes(secret));
    for (const secret of fresh) this.services.redactor.add(secret);
    this.#hidden.push(...fresh);
    // The set before this one may still be quoted in the reply to a request in flight.
    for (const old of this.#hidden.splice(0, this.#hidden.length - 6))
      if (!secrets.includes(old)) this.services.redactor.remove(old);
    return credentials;
  }
}

export function renewalTime({ expires_in }: OAuthTokens): number | undefined {
  if (expires_in === undefined) return undefined;
  const lifeMs = expires_in * 1000;
  return Date.now() + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 4);
}

function isCredentials(value: unknown): value is Credentials {
  if (!isJsonObject(value)) return false;
  const { grant } = value;
  if (grant === undefined) return true;
  return isJsonObject(grant) && isJsonObject(grant.discovery) && isJsonObject(grant.tokens);
}
