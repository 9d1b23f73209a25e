import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { App } from '../../app/app.js';
import { messageOf } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { bearerOf } from '../auth/identify.js';
import { tokenDigest } from '../auth/token-digest.js';
import { type Exchange, HttpError, type Routes } from '../http/exchange.js';
import type { ConsoleApi } from './api.js';
import { readingsOf, tokensInQuery } from './shapes/token.js';

const REFUSAL =
  'The console needs its own credential. Open the address that toolpier printed when it started. MCP is at /mcp.';
const API_PATH = '/console/';
/** Named here, so that the endpoints load only when the console is used. */
const METHODS: Record<keyof ConsoleApi, 'GET' | 'POST'> = {
  state: 'GET',

  restart: 'POST',
  login: 'POST',
  'login-answer': 'POST',
  'login-cancel': 'POST',
  logins: 'GET',
  revoke: 'POST',
  switch: 'POST',
  reload: 'POST',
  'left-out': 'GET',

  tools: 'GET',
  'tool-list': 'GET',
  tool: 'GET',
  call: 'POST',
  'watched-call': 'POST',
  resource: 'POST',

  activity: 'GET',
  history: 'GET',

  approval: 'POST',
  'approval-details': 'GET',
  pin: 'POST',
  'pin-verdict': 'GET',

  connect: 'GET',
};

/** The console's routes. Each needs the console's own credential, which no caller's token is. */
export function consoleAt(base: string, configured: string | undefined, app: App): { url: string; routes: Routes } {
  const madeUp = randomBytes(24).toString('base64url');
  let loading: Promise<ConsoleApi> | undefined;
  const api = (): Promise<ConsoleApi> => {
    loading ??= import('./api.js').then(({ consoleApi }) => consoleApi(app, base));
    return loading;
  };

  function admits(exchange: Exchange, readings: readonly string[]): boolean {
    exchange.response
      .setHeader('cache-control', 'no-store')
      .setHeader('referrer-policy', 'no-referrer')
      .setHeader('x-content-type-options', 'nosniff');
    // It is read anew each time, so that a reload withdraws a token at once.
    const { console: current } = app.settings.http;
    if (!current) return false;
    return readings.some((given) => timingSafeEqual(tokenDigest(given), tokenDigest(current.token ?? madeUp)));
  }

  async function page(exchange: Exchange): Promise<void> {
    const isAdmitted = admits(exchange, tokensInQuery(exchange.request.url ?? ''));
    // The page holds no data. A browser gets it anyway, to ask for the token or to find the rest of it after a `#`.
    const isBrowser = exchange.header('accept')?.includes('text/html');
    if (!isAdmitted && !(isBrowser && app.settings.http.console)) throw new HttpError(401, REFUSAL);
    const { html, policy } = (await import('./page.js')).consolePage();
    exchange.response.setHeader('content-security-policy', policy);
    exchange.html(html, isAdmitted ? 200 : 401);
  }

  const answering = (name: keyof ConsoleApi) => async (exchange: Exchange) => {
    if (!admits(exchange, readingsOf(bearerOf(exchange) ?? ''))) throw new HttpError(401, REFUSAL);
    try {
      exchange.finish(200, stringifyExact(await (await api())[name](exchange)));
    } catch (error) {
      throw error instanceof HttpError ? error : new HttpError(400, messageOf(error));
    }
  };

  const routes: Routes = new Map([['', { GET: page }]]);
  for (const name of Object.keys(METHODS) as (keyof ConsoleApi)[])
    routes.set(API_PATH + name, { [METHODS[name]]: answering(name) });
  return { url: `${base}/?token=${configured ? 'YOUR_TOKEN' : madeUp}`, routes };
}
