import { isForEachCaller, type Settings } from '../config/settings.js';
import { stringifyExact } from '../core/exact-json.js';
import type { Overrides } from '../core/override.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import { CallerVariables } from '../credentials/caller-variables.js';
import type { GatewayConfig } from '../gateway/config.js';
import type { ProgramLimiter } from '../sources/command/limiter.js';
import type { Services } from '../system/services.js';

const CALLERS_AT_FULL_USE = 8;

/** Makes the sources of one instance. Across a reload it keeps each source whose settings have not changed. */
export class SourceFactory {
  /** By the settings that made them. */
  #running = new Map<string, Source>();
  #limiter: ProgramLimiter | undefined;
  readonly #variables = new CallerVariables();

  constructor(private readonly libraryTools: readonly Tool[]) {}

  /** The sources that the settings turn on, built-in ones first. The code of the others is not loaded. */
  async sourcesFor(settings: Settings, services: Services): Promise<Pick<GatewayConfig, 'sources' | 'overrides'>> {
    const { roots, git, files, echo, search, commands, servers, apis, unusable, redis } = settings;
    const sources = new Map<string, Source>();
    const overridesBySource = new Map<Source, Overrides>();
    const add = async (identity: unknown, make: () => Source | Promise<Source>, overrides?: Overrides) => {
      const key = stringifyExact(identity);
      const source = this.#running.get(key) ?? (await make());
      sources.set(key, source);
      if (overrides) overridesBySource.set(source, overrides);
    };
    const hasRoots = roots.length > 0;

    if (this.libraryTools.length > 0) await add('library', () => ({ name: 'library', tools: () => this.libraryTools }));
    if (hasRoots && git) await add({ git }, async () => (await import('../sources/git/source.js')).gitSource(git));
    if (hasRoots && files) await add('files', async () => (await import('../sources/files/source.js')).filesSource());
    if (echo) await add('echo', async () => (await import('../sources/echo.js')).echoSource);
    if (search)
      await add({ search }, async () => (await import('../sources/web/source.js')).webSource(search, services));
    if (commands.length > 0) {
      const { commandSource, JobSource, ProgramLimiter } = await import('../sources/command/source.js');
      // Jobs outlive a reload, and so their source does.
      if (commands.some(({ tools }) => tools?.some((tool) => tool.background)))
        await add('jobs', () => new JobSource());
      const jobs = [...sources.values()].find((source) => source instanceof JobSource);
      this.#limiter ??= new ProgramLimiter();
      const runners = { jobs, limiter: this.#limiter };
      const { maxPrograms, maxProgramsInAll = CALLERS_AT_FULL_USE * maxPrograms } = settings;
      const shared = {
        hasRoots,
        maxPrograms,
        maxProgramsInAll,
        configFile: settings.file,
        secretFiles: settings.secretFiles,
      };
      for (const command of commands)
        await add({ command, shared }, () => commandSource(command, { ...shared, ...runners }), command.overrides);
    }
    // The gateway applies overrides, so a server is the same source when only they change.
    for (const { overrides, ...server } of servers) {
      const make = async (): Promise<Source> =>
        isForEachCaller(server)
          ? (await import('../sources/upstream/callers/source.js')).callersSource(server, services, this.#variables)
          : (await import('../sources/upstream/source.js')).upstreamSource(server, services);
      await add({ server, redis, redisKey: settings.redisKey }, make, overrides);
    }
    for (const { overrides, ...api } of apis) {
      const { makeApiSource, versionOfSpec } = await import('./api-source.js');
      const identity = { api, version: versionOfSpec(api), redis, redisKey: settings.redisKey };
      await add(identity, () => makeApiSource(api, services, this.#variables), overrides);
    }
    for (const entry of unusable) await add({ entry }, () => unusableSource(entry, services));
    this.#running = sources;
    this.#variables.update(settings.callers);
    return { sources: [...sources.values()], overrides: overridesBySource };
  }
}

/** Stands in for a config entry that cannot be used, so that a call to it is told why. */
function unusableSource({ name, problem }: Settings['unusable'][number], { log }: Services): Source {
  log.warn(`"${name}" is off: ${problem}`);
  return {
    name,
    prefix: { text: `${name}_`, explicit: false },
    tools: () => [],
    status: () => ({ state: 'down', problem }),
  };
}
