import type { ServerOrApi } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { bodyOf, type ConsoleContext, type Endpoint, serverNamed } from '../endpoint.js';

export function sourceEndpoints({ app, admin }: ConsoleContext): Record<'restart' | 'login', Endpoint> {
  /** The login goes on after this has returned its page. */
  function loginPageOf(server: ServerOrApi): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      admin
        .logIn(server, (page) => resolve(page.href))
        .then(({ done }) => done)
        .then(() => resolve(undefined))
        .catch((error: unknown) => {
          app.services.log.warn(`The login to "${server.name}" failed: ${messageOf(error)}`);
          reject(error);
        });
    });
  }

  return {
    async restart(exchange) {
      admin.restart(serverNamed(app, (await bodyOf(exchange)).server));
      return {};
    },

    async login(exchange) {
      return { page: await loginPageOf(serverNamed(app, (await bodyOf(exchange)).server)) };
    },
  };
}
