import { isApi, type ServerOrApi } from '../config/settings.js';
import type { Services } from '../system/services.js';
import type { CallerCredential, CallerCredentials } from './caller-credentials.js';
import type { CallerVariables } from './caller-variables.js';
import { requireAccount } from './oauth/account.js';

/** The credentials of a server or an API that takes each caller's own: from their variables, their login, or both. */
export async function credentialsFor(
  server: ServerOrApi,
  services: Services,
  variables: CallerVariables,
): Promise<CallerCredentials> {
  const { name, callerValues } = server;
  const isProgram = !isApi(server) && server.transport.type === 'stdio';
  const values = variables.credentials(name, callerValues ?? {}, isProgram ? 'env' : 'headers');
  if (!server.perCaller) return values;
  const logins = await loginsFor(server, services);
  return callerValues ? both(values, logins) : logins;
}

async function loginsFor(server: ServerOrApi, services: Services): Promise<CallerCredentials> {
  const { CallerLogins } = await import('./oauth/caller-logins.js');
  return new CallerLogins(server, services, (caller) => requireAccount(server, services, caller));
}

function both(values: CallerCredentials, logins: CallerCredentials): CallerCredentials {
  return {
    async of(caller) {
      const own = await values.of(caller);
      if (own.kind === 'none') return own;
      const login = await logins.of(caller);
      if (login.kind === 'none') return login;
      return { ...login, id: `${login.id} ${own.id}`, values: own.values } satisfies CallerCredential;
    },
    onChange(listener) {
      const stops = [values.onChange(listener), logins.onChange(listener)];
      return () => {
        for (const stop of stops) stop();
      };
    },
    close: () => logins.close?.(),
  };
}
