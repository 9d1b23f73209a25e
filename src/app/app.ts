import type { Settings } from '../config/settings.js';
import { type Caller, LOCAL_CALLER, type Principal, type Workspace } from '../core/caller.js';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { Tool } from '../core/tool.js';
import type { GatewayConfig } from '../gateway/config.js';
import { Gateway } from '../gateway/gateway.js';
import { closeServices, type Diagnostics, openServices, type Services, type Site } from '../system/services.js';
import { activeProjects, type Opened, profilesIn, selectionKey, settingsIn } from './opened-projects.js';
import { protectionFor } from './protection.js';
import { RootsResolver } from './roots.js';
import { SourceFactory } from './sources.js';

export interface AppOptions {
  readOnly?: boolean | undefined;
  outputChars?: number | undefined;
  /** The profile of callers that show no credential. */
  profile?: string | undefined;
  /** A program's own tools, when toolpier is its library. */
  tools?: readonly Tool[] | undefined;
  /** A client will say where it works, so no project applies until `open` is called. */
  awaitsWorkspace?: boolean | undefined;
  /** The arguments with which another toolpier serves the same, apart from `--config`. */
  launch?: readonly string[] | undefined;
}

/** Keeps an instance in step with the files of its config. */
export interface ConfigWatch {
  /** Why the config on disk is not the one that serves. */
  readonly unapplied: { cause: 'error' | 'held'; message: string } | undefined;
  /** Applies it, wherever it is. */
  reload(): Promise<void>;
  /** Treats a change as the watch would, without waiting for it to be noticed. */
  catchUp(): Promise<void>;
}

const DEFAULT_OUTPUT_CHARS = 32_000;
const GUESS_WARNING =
  "The client has not told its roots. Until it does, the working folder chooses the servers, and every project's profile binds.";

/** One toolpier instance: a gateway that is kept in step with its settings, and all that it owns. */
export class App {
  // `start` sets these three before it hands the app out.
  gateway!: Gateway;
  /** The settings that serve now. */
  settings!: Settings;
  services!: Services;
  /** The workspace of every caller that has none of its own. */
  readonly workspace: Workspace = { folder: process.cwd() };
  /** Every folder that tools have been allowed to write in. */
  readonly writableFolders = new Set<string>();
  readonly site: Site = {};
  configWatch: ConfigWatch | undefined;
  /** By their Redis URL and key. Those of an earlier config stay open for the calls that still use them. */
  readonly #opened = new Map<string, Services>();
  readonly #sources: SourceFactory;
  /** The settings as they were read, before any project was chosen. */
  #configured!: Settings;
  #place: Opened | undefined;
  #opening: { key: string; done: Promise<void> } | undefined;
  /** A reload and a change of workspace each start from what the other left. */
  #turn: Promise<unknown> = Promise.resolve();
  #followsClient: boolean;
  #isClosed = false;

  private constructor(
    private readonly diagnostics: Diagnostics,
    readonly options: AppOptions,
  ) {
    this.#sources = new SourceFactory(options.tools ?? []);
    this.#followsClient = options.awaitsWorkspace ?? false;
    this.#place = options.awaitsWorkspace ? undefined : { folders: [this.workspace.folder] };
  }

  /** No upstream starts until it is listed, called or started. */
  static async start(settings: Settings, diagnostics: Diagnostics, options: AppOptions = {}): Promise<App> {
    const app = new App(diagnostics, options);
    app.gateway = new Gateway(await app.#adopt(settings, app.#place));
    const tracing = wantsTraces(settings) ? await import('../gateway/tracing.js') : undefined;
    const tracer = tracing?.tracer(settings.tracing, app.services.log);
    if (tracer) app.gateway.observe(tracer);
    return app;
  }

  /** If this throws, nothing has changed. */
  apply(settings: Settings): Promise<void> {
    return this.#inTurn(async () => {
      this.gateway.apply(await this.#adopt(settings, this.#place));
      if (this.hasProjects || !this.#followsClient) return;
      // Without projects nobody follows the client, so its folders would be out of date when some come back.
      this.#place = undefined;
      this.#opening = undefined;
    });
  }

  /** Does what `awaitsWorkspace` does, for an instance that learns only later that it serves a client. */
  awaitWorkspace(): Promise<void> {
    this.#followsClient = true;
    this.#place = undefined;
    return this.hasProjects ? this.apply(this.#configured) : Promise.resolve();
  }

  get hasProjects(): boolean {
    return this.#configured.projects.length > 0;
  }

  get hasWorkspace(): boolean {
    return this.#place !== undefined;
  }

  /** Serves the projects of these folders from now on, and starts their sources. If this throws, nothing has changed. */
  open(place: Opened): Promise<void> {
    const key = JSON.stringify(place);
    if (this.#opening?.key === key) return this.#opening.done;
    const done = this.#inTurn(() => this.#open(place));
    this.#opening = { key, done };
    done.catch(() => {
      if (this.#opening?.done === done) this.#opening = undefined;
    });
    return done;
  }

  callerVia(via: Caller['via'], { name, profile }: Principal = { name: LOCAL_CALLER }): Caller {
    return { name, profile, via, workspace: this.workspace };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.gateway.close();
    await Promise.all([...this.#opened.values()].map(closeServices));
    this.#opened.clear();
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(change);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #open(place: Opened): Promise<void> {
    const configured = this.#configured;
    if (!this.#place || selectionKey(place, configured) !== selectionKey(this.#place, configured)) {
      const config = await this.#adopt(configured, place);
      if (this.#isClosed) return;
      if (place.isGuess) this.diagnostics.log.warn(GUESS_WARNING);
      this.gateway.apply(config);
      void this.gateway.startSources();
    }
    this.#place = place;
  }

  async #adopt(configured: Settings, place: Opened | undefined): Promise<GatewayConfig> {
    const settings = settingsIn(place, configured, this.diagnostics);
    const { readOnly = false, outputChars = DEFAULT_OUTPUT_CHARS, profile: localProfile = 'default' } = this.options;
    const { profiles, redis, redisKey } = settings;
    if (!profiles.has(localProfile)) {
      const names = [...profiles.keys()];
      const hint = `${didYouMean(localProfile, names)} The config has: ${names.join(', ')}.`;
      throw new UsageError(`There is no profile "${localProfile}".${hint}`);
    }
    const { log } = this.diagnostics;
    const roots = new RootsResolver(settings, {
      readOnly,
      log,
      protection: protectionFor(settings, log),
      writable: this.writableFolders,
    });
    roots.foldersIn([this.workspace.folder]);
    const stateKey = JSON.stringify([redis, redisKey]);
    const services =
      this.#opened.get(stateKey) ??
      (await openServices(redis, this.diagnostics, this.workspace.folder, { redisKey, site: this.site }));
    this.#opened.set(stateKey, services);
    const { sources, overrides } = await this.#sources.sourcesFor(settings, services);
    this.#configured = configured;
    this.settings = settings;
    this.services = services;
    return {
      services,
      sources,
      overrides,
      profiles: profilesIn(place, settings, readOnly),
      projects: activeProjects(settings),
      localProfile,
      outputChars,
      audit: settings.audit,
      configFile: settings.file,
      isStandIn: settings.replaced !== undefined,
      startupWaitMs: settings.startupWaitMs,
      rootsFor: (context, profile) => roots.rootsFor(context, profile.settings),
    };
  }
}

function wantsTraces({ tracing }: Settings): boolean {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, OTEL_SDK_DISABLED } = process.env;
  const hasEndpoint = Boolean(OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
  return tracing !== undefined || (hasEndpoint && OTEL_SDK_DISABLED !== 'true');
}
