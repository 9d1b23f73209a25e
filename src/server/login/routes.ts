import type { App } from '../../app/app.js';
import type { Identifier } from '../auth/identify.js';
import type { Exchange, Routes } from '../http/exchange.js';
import type { LoginDesk } from './desk.js';

/** The one route that takes a form. */
export const LOGIN_ROUTE = '/login';

/** Where a caller's login link leads, and where providers send the browser back to. Each step checks who is there. */
export function loginRoutes(app: App, identifier: Identifier): Routes {
  let loading: Promise<LoginDesk> | undefined;
  const handled = (step: 'open' | 'submit' | 'comeBack') => async (exchange: Exchange) => {
    loading ??= import('./desk.js').then(({ LoginDesk }) => new LoginDesk(app, identifier));
    await (await loading).handle(step, exchange);
  };
  const routes: Routes = new Map();
  return routes
    .set(LOGIN_ROUTE, { GET: handled('open'), POST: handled('submit') })
    .set(`${LOGIN_ROUTE}/callback`, { GET: handled('comeBack') });
}
