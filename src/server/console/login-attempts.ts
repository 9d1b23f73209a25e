import type { Admin } from '../../app/admin.js';
import type { App } from '../../app/app.js';
import type { ServerOrApi } from '../../config/settings.js';
import { messageOf, UsageError } from '../../core/errors.js';
import type { Login } from '../../credentials/oauth/login.js';
import type { LoginAttemptView } from './shapes/sources.js';

interface Attempt extends LoginAttemptView {
  login?: Login;
  ended?: Promise<void>;
}

/** The logins that were begun in the console: the latest for each server. */
export class LoginAttempts {
  readonly #latest = new Map<string, Attempt>();

  constructor(
    private readonly app: App,
    private readonly admin: Admin,
  ) {}

  of(server: string): LoginAttemptView | undefined {
    const attempt = this.#latest.get(server);
    return attempt && { page: attempt.page, problem: attempt.problem };
  }

  /** Returns the page to visit, if there is one. The login goes on after that. */
  begin(server: ServerOrApi): Promise<string | undefined> {
    // An abandoned login may hold the port that this one needs.
    const isFree = this.cancel(server.name);
    const attempt: Attempt = {};
    this.#latest.set(server.name, attempt);
    return new Promise((resolve, reject) => {
      attempt.ended = isFree.then(() => this.#run(server, attempt, resolve)).then(() => resolve(undefined), reject);
    });
  }

  /** Takes the address that a browser on another machine was sent back to. */
  finishWith(server: string, address: string): void {
    if (!this.#latest.get(server)?.login?.finishWith(address))
      throw new UsageError('That is not the address of this login. It has "code=" and "state=" in it.');
  }

  async cancel(server: string): Promise<void> {
    const attempt = this.#latest.get(server);
    this.#latest.delete(server);
    attempt?.login?.cancel();
    await attempt?.ended;
  }

  async #run(server: ServerOrApi, attempt: Attempt, show: (page: string) => void): Promise<void> {
    const isWanted = (): boolean => this.#latest.get(server.name) === attempt;
    const { log, redactor } = this.app.services;
    try {
      attempt.login = await this.admin.logIn(server, ({ href }) => {
        attempt.page = href;
        show(href);
      });
      if (!isWanted()) attempt.login.cancel();
      await attempt.login.done;
      if (isWanted()) this.#latest.delete(server.name);
    } catch (error) {
      if (isWanted()) log.warn(`The login to "${server.name}" failed: ${messageOf(error)}`);
      // Before there is a page, the request that began it is told.
      if (attempt.page) attempt.problem = redactor.redact(messageOf(error));
      attempt.page = undefined;
      throw error;
    }
  }
}
