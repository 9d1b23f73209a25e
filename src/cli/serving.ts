// What the four commands that serve have in common.
import { App } from '../app/app.js';
import { Reloader } from '../app/reloader.js';
import { readSettings } from '../config/load.js';
import { emptySettings, type HttpSettings, type Settings } from '../config/settings.js';
import type { Diagnostics } from '../system/services.js';
import { announceHttp, announceStdio } from './announce.js';
import { terminalClosed } from './hang-up.js';
import { diagnostics, log } from './log.js';
import { narrowingFlags, type ServingOptions } from './options.js';
import { stopSignal } from './stop-signal.js';

// The servers that `git`, `fs` and `wrap` stand in for cut nothing, so these cut only what no client could take.
const STAND_IN_OUTPUT_CHARS = 1_000_000;

/** `launch` is the command and its own arguments, with absolute paths, as a client would have to give them. */
export async function serve(
  read: (diagnostics: Diagnostics) => Settings,
  options: ServingOptions,
  launch: readonly string[],
  outputChars?: number,
): Promise<void> {
  const signalled = Promise.race([stopSignal(['SIGTERM', 'SIGINT']), terminalClosed()]);
  const { readOnly, profile, http } = options;
  const app = await App.start(diagnostics.read(read), diagnostics, {
    readOnly,
    profile,
    outputChars,
    awaitsWorkspace: !http,
    launch: [...launch, ...narrowingFlags(options)],
  });
  // Ctrl-C or a closed terminal is a person who wants it to stop now.
  const drainMs = signalled.then((signal) => (signal === 'SIGTERM' ? app.settings.drainMs : 0));
  const reloader = new Reloader(app, () => read(diagnostics));
  app.configWatch = reloader;
  process.on('SIGHUP', () => void reloader.reload());
  try {
    if (http) await overHttp(app, { ...app.settings.http, ...(http === true ? {} : http) }, drainMs);
    else await overStdio(app, drainMs);
  } finally {
    reloader.stop();
    await app.close();
  }
}

/** Serves only what `choose` turns on. A config, if one is named, supplies the rules and adds no tools. */
export function serveStandIn(
  options: ServingOptions,
  launch: readonly string[],
  choose: (configured: Settings, diagnostics: Diagnostics) => Partial<Settings>,
): Promise<void> {
  const noTools = {
    echo: false,
    search: undefined,
    commands: [],
    servers: [],
    apis: [],
    unusable: [],
    entryNames: undefined,
  };
  const read = (reporting: Diagnostics): Settings => {
    const configured = options.config === undefined ? emptySettings() : readSettings(options.config, reporting);
    const replaced = { roots: configured.roots, files: configured.files };
    const projects = configured.projects.map((project) => ({ ...project, entries: new Map() }));
    return { ...configured, ...noTools, projects, ...choose(configured, reporting), replaced };
  };
  return serve(read, options, launch, STAND_IN_OUTPUT_CHARS);
}

/** `stopped` settles with how long calls in flight may take to finish. */
async function overHttp(app: App, settings: HttpSettings, stopped: Promise<number>): Promise<void> {
  const server = await (await import('../server/http.js')).serveHttp(app, settings);
  // Under steady load V8 would double its young generation again and again, for 100 MB more and no more speed.
  (await import('node:v8')).setFlagsFromString('--semi-space-growth-factor=1');
  void app.gateway.startSources();
  await announceHttp(app, server);
  const drainMs = await stopped;
  if (drainMs > 0) {
    log.info(`Stopping. Calls in flight have ${drainMs} ms to finish.`);
    await server.drain(drainMs);
  }
  await server.close();
}

async function overStdio(app: App, stopped: Promise<number>): Promise<void> {
  app.gateway.expectSoleClient();
  void app.gateway.startSources();
  const server = (await import('../server/stdio.js')).serveStdio(app);
  announceStdio(app);
  await Promise.race([server.closed, stopped.then(server.drain)]);
  await server.close();
}
