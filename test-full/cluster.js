// Debian's redis-server and nginx, with two replicas that have nothing else in common.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { expect } from 'vitest';
import { clientsWith } from '../test/policy/support.js';
import { inProject } from '../test/support/box.js';
import { serveHttp } from '../test/support/clients.js';
import { freePort } from '../test/support/processes.js';

const example = (name) => readFileSync(inProject(`examples/deploy/${name}`), 'utf8');

async function daemon(box, port, program, ...args) {
  const child = spawn(program, args, { cwd: box.base, env: { PATH: `${box.env.PATH}:/usr/sbin` }, stdio: 'ignore' });
  const ended = once(child, 'close');
  const stop = () => {
    child.kill();
    return ended;
  };
  box.afterwards(stop);
  const probe = async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    return socket.destroy().destroyed;
  };
  await expect.poll(probe).toBe(true);
  return { child, stop };
}

/** Gives `url`, `child`, `stop()` and `start(...flags)`. */
export async function redisServer(box) {
  const port = await freePort();
  const flags = ['--bind', '127.0.0.1', '--port', port, '--save', ''];
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    start: async (...more) => Object.assign(redis, await daemon(box, port, 'redis-server', ...flags, ...more)),
  };
  return redis.start();
}

/** The example's config on loopback ports, without TLS. */
async function nginx(box, [first, second], port) {
  const site = example('nginx.conf')
    .replaceAll(/:334([12]) /g, (_, digit) => `:${digit === '1' ? first : second} `)
    .replace('443 ssl', `127.0.0.1:${port}`)
    .replace(/^ *ssl_.*\n/gm, '');
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { ${folders.join(' ')} ${site} }`;
  await daemon(box, port, 'nginx', '-p', box.base, '-e', 'nginx.log', '-c', box.write('../nginx.conf', config));
  return `http://127.0.0.1:${port}`;
}

/** `url` is the balancer's. Each replica has `url`, `child`, `start()` and `run(args)` for its terminal. */
export async function cluster(box, config, port) {
  const redis = await redisServer(box);
  const settings = {
    ...JSON.parse(example('config.json')),
    http: { allowedHosts: ['127.0.0.1'] },
    clients: clientsWith(),
    profiles: {},
    ...config,
  };
  const replicas = [];
  for (const name of ['first', 'second']) {
    const args = ['--config', box.write(`../${name}/config.json`, settings)];
    const env = { REDIS_URL: redis.url, XDG_STATE_HOME: box.path(`../${name}/state`) };
    const replica = {
      args,
      env,
      port: await freePort(),
      start: async () => Object.assign(replica, await serveHttp(box, args, { port: replica.port, env })),
      run: (words) => box.run([...words, ...args], { env }),
    };
    replicas.push(await replica.start());
  }
  const ports = replicas.map(({ port }) => port);
  return { url: await nginx(box, ports, port ?? (await freePort())), replicas, redis };
}
