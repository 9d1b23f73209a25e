// What the commands that a person runs from a terminal have in common.
import type { Admin } from '../app/admin.js';
import { App } from '../app/app.js';
import type { Settings } from '../config/settings.js';
import { waitAtMost } from '../core/cancellation.js';
import { withoutControlCharacters } from '../system/log.js';
import { openServices } from '../system/services.js';
import { diagnostics, settingsFor } from './log.js';
import type { CommonOptions } from './options.js';
import { StatusLine } from './status-line.js';
import { stopSignal } from './stop-signal.js';

export async function withApp(
  options: CommonOptions,
  use: (app: App) => Promise<void>,
  adjust = (settings: Settings): Settings => settings,
): Promise<void> {
  const interrupted = stopSignal().then(() => Promise.reject(new Error('Interrupted.')));
  const app = await App.start(
    adjust(settingsFor({ file: options.config, roots: options.root ?? [] })),
    diagnostics,
    options,
  );
  try {
    await Promise.race([use(app), interrupted]);
  } finally {
    await app.close();
  }
}

/** The admin operations for a config, with none of its sources made. */
export async function adminFor(settings: Settings): Promise<Admin> {
  const services = await openServices(settings.redis, diagnostics, process.cwd(), settings);
  return new (await import('../app/admin.js')).Admin({ settings, services }, 'terminal');
}

/** Starts every source, and shows which are slow. */
export async function awaitSources(app: App, longestMs: number): Promise<void> {
  const { gateway } = app;
  const status = new StatusLine();
  const showStarting = (): void => {
    const names = gateway.sources.filter((source) => source.status?.().state === 'starting').map(({ name }) => name);
    if (names.length > 0) status.show(`waiting for ${names.join(', ')}`);
  };
  const timer = setInterval(showStarting, process.stderr.isTTY ? 300 : 2000);
  await waitAtMost(longestMs, gateway.startSourcesFor(app.callerVia('terminal')));
  clearInterval(timer);
  status.clear();
}

/** A pipe gets the text unchanged. */
export function print(text: string): void {
  process.stdout.write(process.stdout.isTTY ? withoutControlCharacters(text) : text);
}
