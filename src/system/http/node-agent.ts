// The way through a proxy for a library that sends with node:http.
import { Agent, type ClientRequest } from 'node:http';
import { type AgentOptions, Agent as SecureAgent } from 'node:https';
import { connect, type Socket } from 'node:net';
import { type ConnectionOptions, connect as connectSecurely } from 'node:tls';
import { type HttpProxy, hostOf, portOf } from './proxies.js';
import { openTunnel, serverNameOf } from './tunnel.js';

/** Node.js documents or calls these, but its types leave them out. */
interface AgentHooks {
  createConnection(options: ConnectionOptions, done: (error: Error | null, socket?: Socket) => void): unknown;
  addRequest(request: ClientRequest, options: unknown): void;
}

/** An agent that takes every request through `proxy` to the origin of `target`. */
export function agentThrough(proxy: HttpProxy, target: URL, timeoutMs: number, tls: AgentOptions): Agent {
  if (target.protocol === 'https:') {
    const createConnection: AgentHooks['createConnection'] = (options, done) => {
      openTunnel(proxy, target, timeoutMs)
        .then((socket) => done(null, connectSecurely({ ...options, socket })))
        .catch(done);
    };
    return Object.assign(new SecureAgent({ keepAlive: true, ...tls }), { createConnection });
  }
  const agent = new Agent() as Agent & AgentHooks;
  const address = { host: hostOf(proxy.url), port: portOf(proxy.url) };
  const addRequest = agent.addRequest.bind(agent);
  agent.createConnection = () =>
    proxy.url.protocol === 'https:'
      ? connectSecurely({ ...address, servername: serverNameOf(proxy) })
      : connect(address);
  agent.addRequest = (request, options) => {
    request.path = target.origin + request.path;
    for (const [name, value] of Object.entries(proxy.headers)) request.setHeader(name, value);
    addRequest(request, options);
  };
  return agent;
}
