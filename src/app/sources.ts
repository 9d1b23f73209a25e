import type { CommandSettings, Settings } from '../config/settings.js';
import type { Source } from '../core/source.js';
import { log } from '../system/log.js';
import type { Services } from '../system/services.js';

/** Sources by the settings that made them. */
export type SourceSet = ReadonlyMap<string, Source>;

/**
 * The sources that the settings turn on, built-in ones first. The code of the others is not loaded.
 * One whose settings have not changed is taken from `running`.
 */
export async function sourcesFor(settings: Settings, running: SourceSet, services: Services): Promise<SourceSet> {
  const { roots, git, files, echo, search, commands, servers, unusable } = settings;
  const sources = new Map<string, Source>();
  const add = async (identity: unknown, make: () => Source | Promise<Source>): Promise<void> => {
    const key = JSON.stringify(identity);
    sources.set(key, running.get(key) ?? (await make()));
  };
  if (roots.length > 0 && git)
    await add({ git }, async () => (await import('../sources/git/source.js')).gitSource(git));
  if (roots.length > 0 && files)
    await add('files', async () => (await import('../sources/files/source.js')).filesSource());
  if (echo) await add('echo', async () => (await import('../sources/echo.js')).echoSource);
  if (search) await add({ search }, async () => (await import('../sources/web/source.js')).webSource(search, services));
  if (commands.length > 0) {
    const { commandSource, JobSource } = await import('../sources/command/source.js');
    // Jobs outlive a reload, and so their source does.
    const hasJobs = ({ tools }: CommandSettings): boolean => tools?.some((tool) => tool.background) ?? false;
    if (commands.some(hasJobs)) await add('jobs', () => new JobSource());
    const jobs = [...sources.values()].find((source) => source instanceof JobSource);
    const shared = { hasRoots: roots.length > 0, maxPrograms: settings.maxPrograms, configFile: settings.file };
    for (const command of commands) await add({ command, shared }, () => commandSource(command, { ...shared, jobs }));
  }
  for (const server of servers)
    await add({ server }, async () => (await import('../sources/upstream/source.js')).upstreamSource(server, services));
  for (const entry of unusable) await add({ entry }, () => unusableSource(entry));
  return sources;
}

/** Stands in for a config entry that cannot be used, so that a call to it is told why. */
function unusableSource({ name, problem }: Settings['unusable'][number]): Source {
  log.warn(`"${name}" is off: ${problem}`);
  return {
    name,
    prefix: { text: `${name}_`, explicit: false },
    tools: () => [],

    status: () => ({ state: 'down', problem }),
  };
}
