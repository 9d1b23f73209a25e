import { HttpError } from '../../http/exchange.js';
import { bodyOf, type ConsoleContext, type Endpoint, serverNamed } from '../endpoint.js';
import type { LoginView } from '../shapes/sources.js';

type Name = 'login' | 'login-answer' | 'login-cancel' | 'logins' | 'revoke';

export function loginEndpoints({ app, admin, loginAttempts }: ConsoleContext): Record<Name, Endpoint> {
  return {
    async login(exchange) {
      return { page: await loginAttempts.begin(serverNamed(app, (await bodyOf(exchange)).server)) };
    },

    async 'login-answer'(exchange) {
      const { server, address } = await bodyOf(exchange);
      loginAttempts.finishWith(serverNamed(app, server).name, String(address));
      return {};
    },

    async 'login-cancel'(exchange) {
      await loginAttempts.cancel(serverNamed(app, (await bodyOf(exchange)).server).name);
      return {};
    },

    async logins(): Promise<LoginView[]> {
      const shared = (await admin.sharedLogins()).map(({ name, project }) => ({ server: name, project }));
      return [...shared, ...(await admin.logins())];
    },

    async revoke(exchange) {
      const { server, caller } = await bodyOf(exchange);
      // What is left out would match every login.
      if (typeof server !== 'string' || typeof caller !== 'string')
        throw new HttpError(400, 'Give both "server" and "caller".');
      return { revoked: await admin.revokeLogins({ server, caller }) };
    },
  };
}
