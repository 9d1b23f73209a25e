// The HTTP server: MCP at /mcp and /sse, and the REST dialect beside it.

import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { App } from '../app/app.js';
import type { HttpSettings } from '../config/settings.js';
import { Cancellation, LAST_REPLY_MS, stopping, waitAtMost } from '../core/cancellation.js';
import { codeOf, messageOf } from '../core/errors.js';
import { InFlight } from '../core/in-flight.js';
import type { Logger } from '../core/logger.js';
import { SuspendedCalls } from '../mcp/server/suspended-calls.js';
import { Identifier, METADATA_PATH } from './auth/identify.js';
import { watchWithdrawals } from './auth/withdrawals.js';
import { consoleAt } from './console/access.js';
import { Backlog } from './http/backlog.js';
import { Drain } from './http/drain.js';
import { Exchange, HttpError, type Routes } from './http/exchange.js';
import { Guard } from './http/guard.js';
import { mcpRoutes } from './http/mcp.js';
import { metricsOf } from './http/metrics.js';
import { OpenRequests } from './http/open-requests.js';
import { restRoutes } from './http/rest.js';
import { Sessions } from './http/sessions.js';
import { sseRoutes } from './http/sse.js';
import { LOGIN_ROUTE, loginRoutes } from './login/routes.js';

/** Longer than clients keep an idle connection, so that none sends a call into one that is being closed. */
const KEEP_ALIVE_MS = 120_000;
const MAX_CONNECTIONS = 30_000;

export interface HttpServer {
  /** The base, with the real port: `http://127.0.0.1:3333`. */
  url: string;
  /** With its credential, unless the config sets that. Undefined when the console is off. */
  consoleUrl: string | undefined;
  /** Takes no more calls, and waits for those in flight, but at most `ms`. */
  drain(ms: number): Promise<void>;
  close(): Promise<void>;
}

interface Router {
  guard: Guard;
  identifier: Identifier;
  drain: Drain;
  requests: OpenRequests;
  /** Those that need a caller. */
  routes: Routes;
  /** Those that need no credential, or have one of their own. */
  openRoutes: Routes;
}

export async function serveHttp(app: App, settings: HttpSettings): Promise<HttpServer> {
  const { gateway } = app;
  const { log } = gateway;
  const guard = new Guard(settings, app.settings);
  const identifier = new Identifier(app, guard.isExposed);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  server.maxConnections = MAX_CONNECTIONS;
  const url = guard.listeningOn(await listen(server, settings));
  app.site.publicUrl = settings.publicUrl ?? url;
  server.on('error', (error) => log.warn(`A connection was not accepted: ${error.message}`));
  const suspended = new SuspendedCalls();
  const sessions = new Sessions(gateway, suspended);
  const drain = new Drain(suspended);
  const backlog = new Backlog();
  const metrics = metricsOf(gateway, () => sessions.size);
  const page = settings.console && consoleAt(url, settings.console.token, app);
  const routes: Routes = new Map([
    ['/metrics', { GET: async (exchange) => exchange.text(200, (await metrics(exchange.caller('rest'))).trimEnd()) }],
    ...mcpRoutes(gateway, suspended, sessions, drain),
    ...sseRoutes(sessions),
    ...restRoutes(gateway),
  ]);
  const metadata = {
    GET: async (exchange: Exchange) => exchange.json(200, JSON.stringify(await identifier.metadata(exchange))),
  };
  const ready = async (exchange: Exchange): Promise<void> => {
    await gateway.awaitStartup();
    const problem = drain.hasBegun ? 'toolpier is stopping.' : await app.services.state.cluster?.problem();
    exchange.text(problem ? 503 : 200, problem ?? 'ready');
  };
  const openRoutes: Routes = new Map([
    ['/healthz', { GET: (exchange) => exchange.text(200, 'ok') }],
    ['/readyz', { GET: ready }],
    ...(page ? page.routes : []),
    ...loginRoutes(app, identifier),
    [METADATA_PATH, metadata],
    [`${METADATA_PATH}/mcp`, metadata],
  ]);
  const router = { guard, identifier, drain, requests: new OpenRequests(), routes, openRoutes };
  const open = new InFlight<Exchange>();
  const stopWatching = watchWithdrawals(app, identifier, { open, sessions, suspended });

  server.on('request', (request, response) => {
    const exchange = new Exchange(request, response, backlog, app);
    const id = open.add(exchange);
    response.on('close', () => {
      open.delete(id);
      exchange.release();
      if (!response.writableEnded) exchange.interrupt(new Cancellation());
    });
    dispatch(exchange, router).catch((error) => refuse(exchange, error, log));
  });

  async function close(): Promise<void> {
    const ended = open.all().map(({ response }) => once(response, 'close'));
    const closed = new Promise((resolve) => server.close(resolve));
    stopWatching();
    sessions.close();
    suspended.close();
    for (const exchange of open.all()) exchange.interrupt(stopping());
    await waitAtMost(LAST_REPLY_MS, Promise.all(ended));
    server.closeAllConnections();
    await closed;
  }

  const isBusy = (): boolean => gateway.callsInFlight > 0 || open.all().some(({ isEndless }) => !isEndless);
  return {
    url,
    consoleUrl: page ? page.url : undefined,
    close,
    drain: (ms) => drain.run(settings.drainDelayMs, ms, isBusy),
  };
}

async function listen(server: Server, { host, port }: HttpSettings): Promise<number> {
  try {
    await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening');
  } catch (error) {
    const problem =
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} on ${host} is already in use. Stop what listens there, or choose`
        : `Cannot listen on port ${port} of ${host} (${codeOf(error) ?? messageOf(error)}). Choose`;
    throw new Error(`${problem} another with --http PORT.`, { cause: error });
  }
  return (server.address() as AddressInfo).port;
}

async function dispatch(exchange: Exchange, router: Router): Promise<void> {
  const { guard, identifier, drain, requests, routes, openRoutes } = router;
  const { method = '', url = '' } = exchange.request;
  guard.admit(exchange);
  const [path = ''] = url.split('?', 1);
  const name = identifier.hasMetadataAt(path) ? METADATA_PATH : path.endsWith('/') ? path.slice(0, -1) : path;
  const route = openRoutes.get(name) ?? routes.get(name);
  // A browser sends no credential with its preflight.
  if (!openRoutes.has(name) && method !== 'OPTIONS') {
    drain.admit(exchange, name);
    const principal = identifier.identify(exchange);
    exchange.principal = principal instanceof Promise ? await principal : principal;
    if (exchange.principal.profile !== undefined) requests.admit(exchange, exchange.principal.name);
    // A proxy must not serve one caller's list to another.
    if (method === 'GET') exchange.response.setHeader('cache-control', 'no-store');
  }
  if (!route) throw new HttpError(404, `There is no such route. There are: ${[...routes.keys()].join(', ')}.`);
  const handle = route[method];
  if (handle) {
    if (name !== LOGIN_ROUTE) guard.requireJson(exchange);
    return handle(exchange);
  }
  const allowed = Object.keys(route).join(', ');
  exchange.response.setHeader('allow', allowed);
  if (method !== 'OPTIONS') throw new HttpError(405, `${path} takes ${allowed}, not ${method}.`);
  guard.answerPreflight(exchange, allowed);
}

function refuse(exchange: Exchange, error: unknown, log: Logger): void {
  if (error instanceof Cancellation) return;
  if (!(error instanceof HttpError)) log.warn(`A request failed: ${messageOf(error)}`);
  if (exchange.response.headersSent) exchange.response.destroy();
  else exchange.text(error instanceof HttpError ? error.status : 500, messageOf(error));
}
