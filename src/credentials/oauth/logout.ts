// Who is logged in, and ending a caller's login.
import { LOCAL_CALLER } from '../../core/caller.js';
import type { Services } from '../../system/services.js';
import { type Account, CALLER_LOGINS, type CallerLogin, storeFor } from './account.js';
import { loginChangesOf } from './login-changes.js';
import { LoginLinks } from './login-links.js';

export interface StoredLogin extends CallerLogin {
  key: string;
}

/** Includes those to entries that the config no longer has, so that their tokens can be deleted too. */
export async function storedLogins({ state }: Services): Promise<StoredLogin[]> {
  const stores = [state.store(CALLER_LOGINS), ...(state.cluster ? [state.localStore(CALLER_LOGINS)] : [])];
  const logins: StoredLogin[] = [];
  for (const store of stores) {
    for (const key of await store.digests()) {
      const { grant, login } = (await store.read(key)) ?? {};
      const isInUse = store === stores[0] || login?.caller === LOCAL_CALLER;
      if (grant && login && isInUse) logins.push({ ...login, key });
    }
  }
  return logins.sort((a, b) => a.server.localeCompare(b.server) || a.caller.localeCompare(b.caller));
}

/** Deletes the tokens, and every link that could bring new ones. */
export async function deleteLogin(
  { key, caller }: Pick<StoredLogin, 'key' | 'caller'>,
  services: Services,
): Promise<void> {
  await new LoginLinks(services).withdraw(key);
  await storeFor(caller, CALLER_LOGINS, services).update(key, () => undefined);
  await loginChangesOf(services).announce(key);
}

export function endLogin(account: Account): Promise<void> {
  const { key, caller, services } = account;
  return caller === undefined ? account.forget() : deleteLogin({ key, caller }, services);
}
