// Redis as hosting services run it: behind TLS, and behind an address that moves. Needs redis-server and openssl.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect } from 'vitest';
import { openSharedState } from '../src/system/state/shared-state.js';
import { serveHttp } from '../test/support/clients.js';
import { freePort } from '../test/support/processes.js';
import { test } from '../test/support/scratch.js';
import { redisServer } from './cluster.js';

const portOf = ({ url }) => new URL(url).port;
const cli = (redis, ...words) => execFileSync('redis-cli', ['-u', redis.url, ...words]).toString();
const readinessOf = async ({ url }) => (await fetch(`${url}/readyz`)).status;

function certificates(box) {
  const [ca, caKey, cert, key] = ['ca.pem', 'ca.key', 'cert.pem', 'cert.key'].map((name) => box.path(name));
  const request = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  const make = (...words) => execFileSync('openssl', [...request, ...words], { stdio: 'pipe' });
  make('-subj', '/CN=Test CA', '-keyout', caKey, '-out', ca);
  const signed = ['-CA', ca, '-CAkey', caKey, '-addext', 'subjectAltName=DNS:localhost'];
  make('-subj', '/CN=localhost', '-keyout', key, '-out', cert, ...signed);
  return { ca, cert, key };
}

/** Leads each connection to the Redis that `route` names for it. Gives the port. */
async function relay(box, server, event, route) {
  server.on(event, (near) => {
    const redis = route(near);
    if (!redis) return near.destroy();
    const far = connect(portOf(redis), '127.0.0.1');
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) socket.on('error', () => {}).on('close', () => far.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => server.close());
  return server.address().port;
}

test('a private CA is trusted once it is named, and the host name is checked', async ({ box }) => {
  const { ca, cert, key } = certificates(box);
  const [redis, port] = [await redisServer(box), await freePort()];
  await redis.stop();
  await redis.start('--tls-port', port, '--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no');
  const serve = (host, env) => serveHttp(box, box.config({ redis: `rediss://${host}:${port}` }), { env });

  const distrustful = await serve('localhost');
  expect(await readinessOf(distrustful)).toBe(503);
  expect(distrustful.child.log).toContain('NODE_EXTRA_CA_CERTS');
  const misnamed = await serve('127.0.0.1', { NODE_EXTRA_CA_CERTS: ca });
  expect(await readinessOf(misnamed)).toBe(503);
  expect(misnamed.child.log).toContain('for another host name');
  const trusting = await serve('localhost', { NODE_EXTRA_CA_CERTS: ca });
  await expect.poll(() => readinessOf(trusting)).toBe(200);
});

test('a service that routes by the server name is reached', async ({ box }) => {
  const { ca, cert, key } = certificates(box);
  const redis = await redisServer(box);
  const front = createTlsServer({ cert: readFileSync(cert), key: readFileSync(key) });
  const port = await relay(box, front, 'secureConnection', ({ servername }) => servername === 'localhost' && redis);
  const args = box.config({ redis: `rediss://localhost:${port}` });
  const toolpier = await serveHttp(box, args, { env: { NODE_EXTRA_CA_CERTS: ca } });
  await expect.poll(() => readinessOf(toolpier)).toBe(200);
});

test('after a failover, writes and notices move to the new primary without being asked', async ({ box }) => {
  const [old, next] = [await redisServer(box), await redisServer(box)];
  let primary = old;
  const url = `redis://127.0.0.1:${await relay(box, createServer(), 'connection', () => primary)}`;
  const log = [];
  const note = (line) => log.push(line);
  const state = await openSharedState(url, { warn: note, info: note, debug() {} });
  box.afterwards(() => state.close());
  const heard = [];
  state.cluster.subscribe((message) => heard.push(message));
  await expect.poll(() => cli(old, 'pubsub', 'channels')).toContain('toolpier');

  // The old primary is cut off from the new one.
  cli(old, 'replicaof', '127.0.0.1', String(await freePort()));
  expect(await state.cluster.problem()).toContain('Redis');
  primary = next;
  await expect.poll(() => cli(next, 'pubsub', 'channels')).toContain('toolpier');
  await state.cluster.putTicket('key', { kept: true }, 60_000);
  expect(cli(next, 'keys', '*')).toContain('tickets:key');
  cli(next, 'publish', 'toolpier:changes:0', '{"from":"other"}');
  await expect.poll(() => heard).toEqual([{ from: 'other' }]);
  expect(log).toEqual([expect.stringContaining('READONLY'), 'Redis can be reached again.']);
});
