// What the four commands that serve have in common.

import { Runtime } from '../app/app.js';
import { Reloader } from '../app/reloader.js';
import { readSettings } from '../config/load.js';
import { emptySettings, type HttpSettings, type Settings } from '../config/settings.js';
import type { Gateway } from '../gateway/gateway.js';
import { announceHttp, announceStdio } from './announce.js';
import { log } from './log.js';
import type { ServingOptions } from './options.js';
import { stopSignal } from './stop-signal.js';

// The servers that `git`, `fs` and `wrap` stand in for cut nothing, so these cut only what no client could take.
const STAND_IN_OUTPUT_CHARS = 1_000_000;

export async function serve(read: () => Settings, options: ServingOptions, outputChars?: number): Promise<void> {
  log.isVerbose = options.verbose === true;
  // Ctrl-C is a person who wants it to stop now.
  const stopped = stopSignal(['SIGTERM', 'SIGINT']).then((signal) =>
    signal === 'SIGTERM' ? (runtime.settings ?? settings).drainMs : 0,
  );
  const settings = read();
  log.format = settings.logFormat;
  const runtime = new Runtime({ readOnly: options.readOnly, profile: options.profile, outputChars });
  const gateway = await runtime.apply(settings);
  const reloader = new Reloader(runtime, settings, read);
  process.on('SIGHUP', () => reloader.reload());
  try {
    if (options.http)
      await overHttp(
        gateway,
        () => runtime.settings ?? settings,
        { ...settings.http, ...(options.http !== true && options.http) },
        stopped,
      );
    else await overStdio(gateway, stopped);
  } finally {
    reloader.stop();
    await gateway.close();
  }
}

/** Serves only what `choose` turns on. A config, if one is named, gives the rules and adds no tools. */
export function serveStandIn(
  options: ServingOptions,
  choose: (configured: Settings) => Partial<Settings>,
): Promise<void> {
  const noTools = { echo: false, search: undefined, commands: [], servers: [], unusable: [] };
  const read = (): Settings => {
    const configured = options.config === undefined ? emptySettings() : readSettings(options.config);
    return { ...configured, ...noTools, ...choose(configured) };
  };
  return serve(read, options, STAND_IN_OUTPUT_CHARS);
}

/** `stopped` gives how long calls in flight may take to finish. */
async function overHttp(
  gateway: Gateway,
  current: () => Settings,
  settings: HttpSettings,
  stopped: Promise<number>,
): Promise<void> {
  const { serveHttp } = await import('../server/http.js');
  const server = await serveHttp(gateway, settings, current);
  // Under steady load V8 would double its young generation again and again, for 100 MB more and no more speed.
  (await import('node:v8')).setFlagsFromString('--semi-space-growth-factor=1');
  void gateway.registry.start();
  await announceHttp(gateway, server);
  const drainMs = await stopped;
  if (drainMs > 0) {
    log.info(`Stopping. Calls in flight have ${drainMs} ms to finish.`);
    await server.drain(drainMs);
  }
  await server.close();
}

async function overStdio(gateway: Gateway, stopped: Promise<number>): Promise<void> {
  void gateway.registry.start();
  const { serveStdio } = await import('../server/stdio.js');
  const server = serveStdio(gateway);
  announceStdio(gateway);
  await Promise.race([server.closed, stopped.then(server.drain)]);
  await server.close();
}
