import { inWorkspace } from '../config/projects.js';
import type { Settings } from '../config/settings.js';
import { type Caller, LOCAL_CALLER, type Principal, type Workspace } from '../core/caller.js';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { Tool } from '../core/tool.js';
import type { GatewayConfig } from '../gateway/config.js';
import { Gateway } from '../gateway/gateway.js';
import { Profile } from '../gateway/policy/profile.js';
import { closeServices, type Diagnostics, openServices, type Services } from '../system/services.js';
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
}

const DEFAULT_OUTPUT_CHARS = 32_000;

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
  /** By their Redis URL. Those of an earlier config stay open for the calls that still use them. */
  readonly #opened = new Map<string | undefined, Services>();
  readonly #sources: SourceFactory;

  private constructor(
    private readonly diagnostics: Diagnostics,
    private readonly options: AppOptions,
  ) {
    this.#sources = new SourceFactory(options.tools ?? []);
  }

  /** No upstream starts until it is listed, called or started. */
  static async start(settings: Settings, diagnostics: Diagnostics, options: AppOptions = {}): Promise<App> {
    const app = new App(diagnostics, options);
    app.gateway = new Gateway(await app.#adopt(settings));
    if (wantsTraces(settings)) app.gateway.observe((await import('../gateway/tracing.js')).tracer(settings.tracing));
    return app;
  }

  /** If this throws, nothing has changed. */
  async apply(settings: Settings): Promise<void> {
    this.gateway.apply(await this.#adopt(settings));
  }

  callerVia(via: Caller['via'], { name, profile }: Principal = { name: LOCAL_CALLER }): Caller {
    return { name, profile, via, workspace: this.workspace };
  }

  async close(): Promise<void> {
    await this.gateway.close();
    await Promise.all([...this.#opened.values()].map(closeServices));
    this.#opened.clear();
  }

  async #adopt(configured: Settings): Promise<GatewayConfig> {
    const settings = inWorkspace(configured, [this.workspace.folder], this.diagnostics);
    const { readOnly = false, outputChars = DEFAULT_OUTPUT_CHARS, profile: localProfile = 'default' } = this.options;
    const { profiles, redis } = settings;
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
    const services = this.#opened.get(redis) ?? (await openServices(redis, this.diagnostics, this.workspace.folder));
    this.#opened.set(redis, services);
    const sources = await this.#sources.sourcesFor(settings, services);
    this.settings = settings;
    this.services = services;
    return {
      services,
      sources,
      profiles: new Map([...profiles].map(([name, rules]) => [name, new Profile(name, rules, readOnly)])),
      localProfile,
      outputChars,
      audit: settings.audit,
      configFile: settings.file,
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
