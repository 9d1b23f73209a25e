import type { ServerSettings } from '../../../config/settings.js';
import type { CallerCredential, CallerCredentials } from '../../../credentials/caller-credentials.js';
import type { CallerVariables } from '../../../credentials/caller-variables.js';
import { requireAccount } from '../../../credentials/oauth/account.js';
import type { Services } from '../../../system/services.js';

/** The credentials of a server that takes each caller's own: from their variables, their login, or both. */
export async function credentialsFor(
  server: ServerSettings,
  services: Services,
  variables: CallerVariables,
): Promise<CallerCredentials> {
  const { name, callerValues, transport } = server;
  const values = variables.credentials(name, callerValues ?? {}, transport.type === 'stdio' ? 'env' : 'headers');
  if (!server.perCaller) return values;
  const logins = await loginsFor(server, services);
  return callerValues ? both(values, logins) : logins;
}

async function loginsFor(server: ServerSettings, services: Services): Promise<CallerCredentials> {
  const { CallerLogins } = await import('../../../credentials/oauth/caller-logins.js');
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
