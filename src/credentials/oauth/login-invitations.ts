import { LOCAL_CALLER } from '../../core/caller.js';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Services } from '../../system/services.js';
import type { Account } from './account.js';
import type { Login } from './login.js';
import { LOGIN_PATH, LoginLinks } from './login-links.js';

/** Makes the links at which callers log in to one entry. */
export class LoginInvitations {
  readonly #links: LoginLinks;
  #localPage: Promise<string> | undefined;
  #localLogin: Login | undefined;

  constructor(private readonly services: Services) {
    this.#links = new LoginLinks(services);
  }

  async linkFor(account: Account, caller: string): Promise<string> {
    const { publicUrl } = this.services.site;
    if (publicUrl) return `${publicUrl}${LOGIN_PATH}?link=${await this.#links.offer(account, caller)}`;
    if (caller !== LOCAL_CALLER) throw new ToolError(`"${caller}" can log in only while toolpier serves HTTP.`);
    this.#localPage ??= this.#beginLocally(account);
    return this.#localPage;
  }

  close(): void {
    this.#localLogin?.cancel();
  }

  /** Without an HTTP server, the link is the provider's own page, which returns to a port on this machine. */
  async #beginLocally(account: Account): Promise<string> {
    const { logInTo } = await import('./login.js');
    return new Promise((resolve, reject) => {
      this.#localLogin = logInTo(account, (page) => resolve(page.href));
      this.#localLogin.done
        .catch((error: unknown) => {
          this.services.log.info(`The login to "${account.server.name}" ended: ${messageOf(error)}`);
          reject(new ToolError(messageOf(error), 'unavailable'));
        })
        .finally(() => {
          this.#localPage = undefined;
        });
    });
  }
}
