import { randomUUID } from 'node:crypto';
import type { CallContext } from '../../core/call-context.js';
import { LOCAL_CALLER } from '../../core/caller.js';
import { defineTool } from '../../core/define-tool.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import type { Tool } from '../../core/tool.js';
import { serverCommand } from '../../system/command-line.js';
import type { SendHttp } from '../../system/http-client.js';
import type { Services } from '../../system/services.js';
import type { CallerCredential, CallerCredentials, NoCredential } from '../caller-credentials.js';
import { LoginRequiredError } from '../login-required.js';
import type { Account, AccountEntry } from './account.js';
import { authorizedSend } from './authorized-send.js';
import { LoginInvitations } from './login-invitations.js';
import { endLogin } from './logout.js';

/** How long a call waits for a user who has agreed to open the link. Clients give a call a minute. */
const WAIT_FOR_LOGIN_MS = 40_000;

/** Each caller's own OAuth login to one entry. */
export class CallerLogins implements CallerCredentials {
  readonly #accounts = new Map<string, Account>();
  readonly #listeners = new Set<(caller: string) => void>();
  readonly #stops: (() => void)[] = [];
  readonly #invitations: LoginInvitations;
  readonly #none: NoCredential;
  readonly #toolsWhenHeld: readonly Tool[];
  #lastProblem: string | undefined;

  constructor(
    private readonly entry: AccountEntry,
    private readonly services: Services,
    private readonly newAccount: (caller: string) => Account,
  ) {
    const { name } = entry;
    this.#invitations = new LoginInvitations(services);
    const login = defineTool({
      name: 'login',
      description: `Get the link at which the user logs in to ${name}. Its tools are listed after that.`,
      // It changes nothing by itself, and a caller who may only read has to log in too.
      effect: 'read',
      run: async (_, context) => (await this.#ask(context)) ?? `Logged in to "${name}". Its tools are listed now.`,
    });
    const logout = defineTool({
      name: 'logout',
      description: `Log the user out of ${name}, and delete their tokens for it.`,
      effect: 'destructive',
      idempotent: true,
      endsOwnLogin: true,
      run: (_, { caller }) => endLogin(this.#accountOf(caller.name)).then(() => `Logged out of "${name}".`),
    });
    this.#toolsWhenHeld = [logout];
    this.#none = {
      kind: 'none',
      problem: `You have not logged in to "${name}". Its login tool gives you a link.`,
      tools: [login],
      refuse: async (context) => {
        const instruction = await this.#ask(context);
        if (instruction) throw new ToolError(`You are not logged in to "${name}". ${instruction}`, 'unavailable');
        return undefined;
      },
    };
  }

  async of(caller: string): Promise<CallerCredential | NoCredential> {
    const account = this.#accountOf(caller);
    try {
      const { grant, login } = await account.read();
      this.#lastProblem = undefined;
      if (!grant || !login) return this.#none;
      return { kind: 'held', id: login.since, send: this.#sendAs(account, caller), tools: this.#toolsWhenHeld };
    } catch (error) {
      const problem = `Your login to "${this.entry.name}" cannot be read. ${messageOf(error)}`;
      if (!this.#lastProblem)
        this.services.log.warn(`A login to "${this.entry.name}" cannot be read. ${messageOf(error)}`);
      this.#lastProblem = problem;
      return { kind: 'none', problem };
    }
  }

  onChange(listener: (caller: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    for (const stop of this.#stops.splice(0)) stop();
    this.#invitations.close();
  }

  #accountOf(caller: string): Account {
    const known = this.#accounts.get(caller);
    if (known) return known;
    const account = this.newAccount(caller);
    this.#accounts.set(caller, account);
    const changed = (): void => {
      for (const listener of this.#listeners) listener(caller);
    };
    this.#stops.push(account.watch(changed));
    return account;
  }

  /** A refusal ends a login that cannot be renewed. Any other is kept, since it may be good for the next request. */
  #sendAs(account: Account, caller: string): SendHttp {
    let send: SendHttp | undefined;
    return async (request) => {
      try {
        send ??= authorizedSend(account);
        return await send(request);
      } catch (error) {
        if (!(error instanceof LoginRequiredError)) throw error;
        const { refused } = error;
        if (refused?.status === 401) await account.dropIfSpent(refused.token);
        const cause = refused?.status === 403 ? 'It wants more scopes than your login has.' : 'It refused your login.';
        const link = await this.#invitations.linkFor(account, caller);
        throw new LoginRequiredError(`${cause} ${instructionWith(link)}`, error.hasLoggedIn);
      }
    };
  }

  /** Returns what the user has to do, or undefined if they have logged in by now. */
  async #ask(context: CallContext): Promise<string | undefined> {
    const { caller, client, signal } = context;
    const account = this.#accountOf(caller.name);
    if ((await account.read()).grant) return undefined;
    // This process ends with the call, and so would its link.
    if (caller.via === 'terminal' && caller.name === LOCAL_CALLER)
      return `To log in, run: ${serverCommand('login', this.entry)}`;
    const url = await this.#invitations.linkFor(account, caller.name);
    const elicitation = client?.capabilities.elicitation;
    if (!client || !isJsonObject(elicitation) || !elicitation.url) return instructionWith(url);

    const id = !client.isStateless && { elicitationId: randomUUID() };
    const request = { mode: 'url', url, message: `Log in to ${this.entry.name}, so that its tools act as you.`, ...id };
    const response = await client.requestInput('elicitation/create', request).catch(() => signal.throwIfAborted());
    if (response?.action === 'decline') throw new ToolError(`The user chose not to log in to "${this.entry.name}".`);
    if (response?.action !== 'accept') return instructionWith(url);
    if (!(await loginWithin(WAIT_FOR_LOGIN_MS, account, signal)))
      return 'The user has not finished logging in. Call again when they have.';
    if (id) client.notify('notifications/elicitation/complete', id);
    return undefined;
  }
}

const instructionWith = (link: string): string =>
  `Ask the user to open this link, and call again when they have logged in. It is for them alone, and works once:\n${link}`;

async function loginWithin(ms: number, account: Account, signal: AbortSignal): Promise<boolean> {
  const ends: (() => void)[] = [];
  try {
    signal.throwIfAborted();
    return await new Promise<boolean>((resolve, reject) => {
      const look = (): void => void account.read().then(({ grant }) => grant && resolve(true), reject);
      const abort = (): void => reject(signal.reason);
      const timer = setTimeout(resolve, ms, false);
      signal.addEventListener('abort', abort);
      ends.push(
        account.watch(look),
        () => clearTimeout(timer),
        () => signal.removeEventListener('abort', abort),
      );
      look();
    });
  } finally {
    for (const end of ends) end();
  }
}
