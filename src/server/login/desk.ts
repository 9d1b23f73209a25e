// A link must not work for another person, or its owner could have a colleague log in for them and then act as that
// colleague. So whoever opens it first proves to be its caller, and only that browser can finish the login.

import type { App } from '../../app/app.js';
import { serversAndApis } from '../../config/settings.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { Account, accountFor } from '../../credentials/oauth/account.js';
import { type BegunLogin, beginLogin, finishLogin } from '../../credentials/oauth/begun-login.js';
import { withChallenge } from '../../credentials/oauth/login.js';
import {
  type Addressee,
  LINK_MINUTES,
  LOGIN_PATH,
  LoginLinks,
  newTicket,
} from '../../credentials/oauth/login-links.js';
import { recordEvent } from '../../gateway/audit/log.js';
import { StateError } from '../../system/state/file-store.js';
import { bearerOf, type Identifier, wantsToken } from '../auth/identify.js';
import { type Exchange, HttpError, queryOf } from '../http/exchange.js';
import { askForToken, hasMark, newMark, protect, sendOn, tokenInForm } from './browser.js';

const gone = (): HttpError =>
  new HttpError(
    410,
    `This link has been used, or is more than ${LINK_MINUTES} minutes old. Ask your agent for a new one.`,
  );

export class LoginDesk {
  constructor(
    private readonly app: App,
    private readonly identifier: Identifier,
  ) {}

  async handle(step: 'open' | 'submit' | 'comeBack', exchange: Exchange): Promise<void> {
    protect(exchange);
    try {
      await this[step](exchange);
    } catch (error) {
      if (error instanceof StateError) throw new HttpError(503, error.message);
      throw error instanceof ToolError ? new HttpError(502, `${error.message} You are not logged in.`) : error;
    }
  }

  private async open(exchange: Exchange): Promise<void> {
    const { link, addressee } = await this.#linkOf(exchange);
    if (bearerOf(exchange) || !wantsToken(this.app.settings)) return this.#admit(exchange, link, addressee);
    if (!addressee.caller.startsWith('oauth:')) return askForToken(exchange, addressee.server, addressee.caller);
    if (!(await this.#links.countSignIn(link))) throw gone();
    const { account, discovery } = await this.#signInAccount(exchange);
    await this.#sendOn(exchange, addressee, link, (consent) =>
      beginLogin(account, {}, consent, discovery).catch((error: unknown) => {
        const cause = messageOf(error).replaceAll('"oauth.', '"http.signIn.');
        throw new ToolError(`toolpier cannot have you signed in. ${cause}`);
      }),
    );
  }

  private async submit(exchange: Exchange): Promise<void> {
    const { link, addressee } = await this.#linkOf(exchange);
    await this.#admit(exchange, link, addressee, await tokenInForm(exchange));
  }

  private async comeBack(exchange: Exchange): Promise<void> {
    const query = queryOf(exchange);
    const visit = await this.#links.visitWith(query.get('state') ?? '');
    if (!visit) throw gone();
    if (!hasMark(exchange, visit.key, visit.browser)) {
      if (!bearerOf(exchange))
        throw new HttpError(403, 'This login was begun in another browser, or cookies are off. Nothing was stored.');
      await this.#requireCaller(exchange, visit);
    }
    if (!(await this.#links.endVisit(visit.state))) throw gone();
    if (visit.link !== undefined) {
      const { tokens } = await finishLogin((await this.#signInAccount(exchange)).account, visit.login, query);
      return this.#admit(exchange, visit.link, visit, tokens.access_token);
    }
    const account = this.#accountOf(visit);
    await account.save({
      grant: await finishLogin(account, visit.login, query),
      challenge: visit.login.known.challenge,
    });
    await this.#links.withdraw(visit.key);
    const { settings, services } = this.app;
    recordEvent(settings.audit, services, 'logged_in', { caller: visit.caller, server: visit.server });
    exchange.text(200, `You are logged in to "${visit.server}". You can close this page.`);
  }

  /** Sends the link's own caller on to the server's provider, which uses the link up. */
  async #admit(exchange: Exchange, link: string, addressee: Addressee, token?: string): Promise<void> {
    if (token !== undefined) exchange.request.headers.authorization = `Bearer ${token}`;
    await this.#requireCaller(exchange, addressee);
    const account = this.#accountOf(addressee);
    await this.#sendOn(exchange, addressee, undefined, async (consent) => {
      // The link stays good if the provider cannot be reached.
      const begun = await beginLogin(account, await withChallenge(account), consent);
      if (!(await this.#links.spend(link))) throw gone();
      return begun;
    });
  }

  async #requireCaller(exchange: Exchange, { caller, server }: Addressee): Promise<void> {
    const { name } = await this.identifier.identify(exchange);
    if (name === caller) return;
    const { settings, services } = this.app;
    recordEvent(settings.audit, services, 'login_refused', { caller, server, openedBy: name });
    throw new HttpError(403, 'This link was made for somebody else. Ask your own agent for a link.');
  }

  async #sendOn(
    exchange: Exchange,
    { key }: Addressee,
    link: string | undefined,
    begin: (consent: BegunLogin['consent']) => Promise<BegunLogin>,
  ): Promise<void> {
    const { publicUrl = '' } = this.app.site;
    const state = newTicket(key);
    const login = await begin({ redirectUrl: `${publicUrl}${LOGIN_PATH}/callback`, state });
    const { mark, digest } = newMark();
    if (!(await this.#links.addVisit({ state, browser: digest, link, login }))) throw gone();
    sendOn(exchange, login.page, { key, mark }, publicUrl);
  }

  get #links(): LoginLinks {
    return new LoginLinks(this.app.services);
  }

  async #linkOf(exchange: Exchange): Promise<{ link: string; addressee: Addressee }> {
    const link = queryOf(exchange).get('link') ?? '';
    const addressee = await this.#links.addresseeOf(link);
    if (!addressee) throw gone();
    return { link, addressee };
  }

  #accountOf({ server, caller, key }: Addressee): Account {
    const entry = serversAndApis(this.app.settings).find(({ name, perCaller }) => perCaller && name === server);
    const account = entry && accountFor(entry, this.app.services, caller);
    if (account?.key === key) return account;
    throw new HttpError(410, `"${server}" has changed since this link was made. Ask your agent for a new one.`);
  }

  /**
   * toolpier as a client of itself. It gets an access token like any caller's, since some providers give each
   * application another `sub` in an ID token. The token is checked and dropped.
   */
  async #signInAccount(exchange: Exchange) {
    const { settings, services } = this.app;
    const resourceMetadata = await this.identifier.metadata(exchange);
    const { resource, authorization_servers } = resourceMetadata as {
      resource: string;
      authorization_servers: string[];
    };
    const { signIn } = settings.http;
    const oauth = { ...signIn, issuer: signIn?.issuer ?? settings.oauth?.issuer, grant: 'authorization_code' as const };
    return {
      account: new Account({ name: 'toolpier' }, { type: 'http', url: resource, headers: {} }, oauth, services),
      discovery: {
        authorizationServerUrl: authorization_servers[0] ?? '',
        resourceMetadata: { ...resourceMetadata, resource },
      },
    };
  }
}
