// What the commands that use tools from a terminal have in common.

import { createGateway } from '../app/app.js';
import { loadSettings } from '../config/load.js';
import type { Settings } from '../config/settings.js';
import { type Caller, LOCAL_CALLER } from '../core/caller.js';
import { waitAtMost } from '../core/cancellation.js';
import type { Gateway } from '../gateway/gateway.js';
import { withoutControlCharacters } from '../system/log.js';
import { log } from './log.js';
import type { CommonOptions } from './options.js';
import { StatusLine } from './status-line.js';
import { stopSignal } from './stop-signal.js';

export const TERMINAL_CALLER: Caller = { name: LOCAL_CALLER, via: 'terminal', workspace: { folder: process.cwd() } };

export async function withGateway(
  options: CommonOptions,
  use: (gateway: Gateway) => Promise<void>,
  adjust = (settings: Settings): Settings => settings,
): Promise<void> {
  log.isVerbose = options.verbose === true;
  const interrupted = stopSignal().then(() => Promise.reject(new Error('Interrupted.')));
  const gateway = await createGateway(
    adjust(loadSettings({ file: options.config, roots: options.root ?? [] })),
    options,
  );
  try {
    await Promise.race([use(gateway), interrupted]);
  } finally {
    await gateway.close();
  }
}

/** Starts every source, and shows which are slow. */
export async function awaitSources(gateway: Gateway, longestMs: number): Promise<void> {
  const status = new StatusLine();
  const starting = (): string[] =>
    gateway.sources.filter((source) => source.status?.().state === 'starting').map(({ name }) => name);
  const timer = setInterval(
    () => starting().length > 0 && status.show(`waiting for ${starting().join(', ')}`),
    process.stderr.isTTY ? 300 : 2000,
  );
  await waitAtMost(longestMs, gateway.registry.start());
  clearInterval(timer);
  status.clear();
}

/** A pipe gets the text unchanged. */
export function print(text: string): void {
  process.stdout.write(process.stdout.isTTY ? withoutControlCharacters(text) : text);
}
