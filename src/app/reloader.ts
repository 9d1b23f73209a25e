import { realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../config/settings.js';
import { messageOf } from '../core/errors.js';
import type { App, ConfigWatch } from './app.js';
import { versionOf } from './file-version.js';

// Polled, since a watch is lost when an editor or a deployment replaces the file or a link to it.
const POLL_MS = 250;

/** Applies the config anew when asked to, or when one of its files changes. */
export class Reloader implements ConfigWatch {
  unapplied: ConfigWatch['unapplied'];
  readonly #timer = setInterval(() => this.#poll(), POLL_MS).unref();
  /** The version of each file as it was last read. */
  #read = new Map<string, string>();
  #lastPolled = '';
  #lastHandled = '';
  #turn = Promise.resolve();
  #stopped = false;
  readonly #atStart: Settings;

  constructor(
    private readonly app: App,
    private readonly readSettings: () => Settings,
  ) {
    this.#atStart = app.settings;
    this.#noteVersions();
  }

  reload(): Promise<void> {
    this.#turn = this.#turn.then(() => this.#reload());
    return this.#turn;
  }

  catchUp(): Promise<void> {
    this.#poll({ isWhole: true });
    return this.#turn;
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
  }

  async #reload(): Promise<void> {
    if (this.#stopped) return;
    const {
      settings: before,
      services: { log },
    } = this.app;
    try {
      this.#noteVersions();
      const settings = this.readSettings();
      await this.app.apply(settings);
      if (!this.#stopped) void this.app.gateway.startSources();
      for (const key of keysThatWait(settings, before, this.#atStart))
        log.warn(`A change to "${key}" takes effect at the next start.`);
      this.#read = new Map(settings.ownFiles.map((file) => [file, this.#read.get(file) ?? versionOf(file)]));
      this.unapplied = undefined;
      log.info('The config was reloaded.');
    } catch (error) {
      this.unapplied = { cause: 'error', message: messageOf(error) };
      log.warn(`The config was not reloaded, and the old one still serves.\n${messageOf(error)}`);
    }
  }

  #poll({ isWhole = false } = {}): void {
    const changed = [...this.#read].filter(([file, version]) => versionOf(file) !== version).map(([file]) => file);
    const state = changed.map(versionOf).join();
    // The same twice in a row, so that a file is not read half written.
    const isSettled = isWhole || state === this.#lastPolled;
    this.#lastPolled = state;
    if (changed.length === 0 || !isSettled || state === this.#lastHandled) return;
    this.#lastHandled = state;
    const exposed = changed.find((file) => this.#isInWritableFolder(file));
    if (exposed === undefined) {
      void this.reload();
      return;
    }
    const message = `${exposed} changed inside a writable root, where a checkout could have done it.`;
    this.unapplied = { cause: 'held', message };
    this.app.services.log.warn(`${message} If you meant it: kill -HUP ${process.pid}`);
  }

  #noteVersions(): void {
    this.#read = new Map(this.app.settings.ownFiles.map((file) => [file, versionOf(file)]));
  }

  /** The file itself, or any folder on the way to it, since a link there can be pointed elsewhere. */
  #isInWritableFolder(path: string): boolean {
    const real = join(realPathOf(path), sep);
    if ([...this.app.writableFolders].some((folder) => real.startsWith(join(folder, sep)))) return true;
    return dirname(path) !== path && this.#isInWritableFolder(dirname(path));
  }
}

/** The changed keys that a reload does not apply. */
function keysThatWait(now: Settings, before: Settings, atStart: Settings): string[] {
  const fixed = ({ http, tracing, logFormat }: Settings): Record<string, unknown> => ({
    http: { ...http, console: undefined },
    tracing,
    logFormat,
  });
  const [wanted, held] = [fixed(now), fixed(before)];
  const keys = Object.keys(wanted).filter((key) => !isDeepStrictEqual(wanted[key], held[key]));
  const [page, firstPage] = [now.http.console, atStart.http.console];
  // The console's routes are made at the start, and only then is a made-up token printed.
  const cannotBeOpened = page && (!firstPage || (firstPage.token && !page.token));
  return cannotBeOpened && !isDeepStrictEqual(page, before.http.console) ? [...keys, 'http.console'] : keys;
}

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
