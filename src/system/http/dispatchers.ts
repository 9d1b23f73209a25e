import { setMaxListeners } from 'node:events';
import { Agent, buildConnector, type Dispatcher } from 'undici';
import { proxyUnreachable } from './errors.js';
import { type HttpProxy, hostOf, portOf, proxyFor } from './proxies.js';
import { openTunnel, serverNameOf } from './tunnel.js';

const CONNECT_TIMEOUT_MS = 60_000;
const MAX_ROUTES = 1000;

/** How the requests to one origin travel. */
export interface Route {
  readonly dispatcher: Dispatcher;
  /** The proxy that is handed each request whole, as plain HTTP is. Few proxies would open a tunnel for it. */
  readonly forwarder?: HttpProxy;
}

/** The sockets of one toolpier instance: direct ones, and those through a proxy. */
export class Dispatchers {
  readonly #connect = buildConnector({ timeout: CONNECT_TIMEOUT_MS });
  readonly #routes = new Map<string, Route>();
  readonly #agents = new Map<string, Agent>();
  readonly #closing = new AbortController();

  constructor() {
    setMaxListeners(0, this.#closing.signal);
  }

  routeTo(origin: string): Route {
    let route = this.#routes.get(origin);
    if (route) return route;
    if (this.#routes.size >= MAX_ROUTES) this.#routes.clear();
    route = this.#chooseRoute(new URL(origin));
    this.#routes.set(origin, route);
    return route;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  #chooseRoute(target: URL): Route {
    this.#closing.signal.throwIfAborted();
    const proxy = proxyFor(target);
    if (!proxy) return { dispatcher: this.#agent('direct', this.#connect) };
    if (target.protocol === 'https:') return { dispatcher: this.#agent('tunnel', this.#throughTunnel(proxy)) };
    return { dispatcher: this.#agent('forward', this.#toProxy(proxy)), forwarder: proxy };
  }

  #agent(kind: string, connect: buildConnector.connector): Agent {
    const agent = this.#agents.get(kind) ?? new Agent({ headersTimeout: 0, bodyTimeout: 0, connect });
    this.#agents.set(kind, agent);
    return agent;
  }

  #throughTunnel(proxy: HttpProxy): buildConnector.connector {
    return (options, done) => {
      openTunnel(proxy, new URL(`https://${options.host}`), CONNECT_TIMEOUT_MS, this.#closing.signal)
        .then((httpSocket) => this.#connect({ ...options, httpSocket }, done))
        .catch((error: Error) => done(error, null));
    };
  }

  #toProxy(proxy: HttpProxy): buildConnector.connector {
    const { url } = proxy;
    const { protocol, host } = url;
    const address = { protocol, host, hostname: hostOf(url), port: `${portOf(url)}`, servername: serverNameOf(proxy) };
    return (_, done) =>
      this.#connect(address, (...[error, socket]) =>
        error ? done(proxyUnreachable(proxy, error), null) : done(null, socket),
      );
  }
}
