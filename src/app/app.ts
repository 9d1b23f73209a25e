import type { Settings } from '../config/settings.js';
import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import type { GatewayConfig } from '../gateway/config.js';
import { Gateway } from '../gateway/gateway.js';
import { Profile } from '../gateway/policy/profile.js';
import { log } from '../system/log.js';
import { processRedactor } from '../system/redactor.js';
import { protectionFor } from './protection.js';
import { openServices } from './services.js';
import { type SourceSet, sourcesFor } from './sources.js';
import { Workspace } from './workspace.js';

export interface RuntimeOptions {
  readOnly?: boolean | undefined;
  outputChars?: number | undefined;
  /** The profile of callers that show no credential. */
  profile?: string | undefined;
  /** A program's own tools, when toolpier is its library. */
  tools?: readonly Tool[] | undefined;
}

const DEFAULT_OUTPUT_CHARS = 32_000;

/** Builds the gateway that the settings describe. No upstream starts until it is listed, called or started. */
export function createGateway(settings: Settings, options: RuntimeOptions = {}): Promise<Gateway> {
  return new Runtime(options).apply(settings);
}

/** One gateway, kept in step with settings that may change. */
export class Runtime {
  /** Every folder that tools have been let write in. */
  readonly writableFolders = new Set<string>();
  readonly #library: Source[];
  #sources: SourceSet = new Map();
  #gateway: Gateway | undefined;
  /** Those that serve now. */
  settings: Settings | undefined;

  constructor(private readonly options: RuntimeOptions) {
    const { tools = [] } = options;
    this.#library = tools.length > 0 ? [{ name: 'library', tools: () => tools }] : [];
  }

  /** If this throws, nothing has changed. */
  async apply(settings: Settings): Promise<Gateway> {
    const { readOnly = false, outputChars = DEFAULT_OUTPUT_CHARS } = this.options;
    const { profile: localProfile = 'default' } = this.options;
    const { profiles, clients, oauth, audit, redis } = settings;
    if (!profiles.has(localProfile))
      throw new UsageError(
        `There is no profile "${localProfile}".${didYouMean(localProfile, profiles.keys())} The config has: ${[...profiles.keys()].join(', ')}.`,
      );
    const protection = protectionFor(settings, log);
    const roots = settings.roots.map((root) => ({ ...root, readOnly: root.readOnly || readOnly }));
    const workspace = new Workspace(roots, protection, this.writableFolders);
    const services = await openServices(redis, { log, redactor: processRedactor });
    this.#sources = await sourcesFor(settings, this.#sources, services);
    const setup: GatewayConfig = {
      sources: [...this.#library, ...this.#sources.values()],
      profiles: new Map([...profiles].map(([name, rules]) => [name, new Profile(name, rules, readOnly)])),
      services,
      localProfile,
      outputChars,
      clients,
      oauth,
      audit,
      redis,
      configFile: settings.file,
      shared: services.state,
      startupWaitMs: settings.startupWaitMs,
      rootsFor: (caller, client, profile) => workspace.rootsFor(caller, client, profile),
    };
    this.#gateway?.apply(setup);
    this.#gateway ??= await traced(new Gateway(setup), settings);
    this.settings = settings;
    return this.#gateway;
  }
}

async function traced(gateway: Gateway, { tracing }: Settings): Promise<Gateway> {
  const {
    OTEL_EXPORTER_OTLP_ENDPOINT: base,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: own,
    OTEL_SDK_DISABLED: off,
  } = process.env;
  if (tracing || ((base || own) && off !== 'true'))
    gateway.observe((await import('../gateway/tracing.js')).tracer(tracing));
  return gateway;
}
