import type { ServerSettings, Settings } from '../config/settings.js';
import { quotesFolder } from '../sources/upstream/lists/inventory-cache.js';
import { type Trial, tryServer } from '../sources/upstream/trial.js';
import { closeServices, type Diagnostics, openServices } from '../system/services.js';

const DEFAULT_WAIT_MS = 30_000;

export interface ServerSurvey {
  name: string;
  /** Why it did not list its tools, if it did not. */
  problem: string | undefined;
  needsLogin: boolean;
  /** By the server's own names, before `includeTools` and `excludeTools`. */
  tools: string[];
  prompts: number;
  resources: number;
  startMs: number | undefined;
  /** Why it cannot be lazy without loss, as a clause that starts with "it" or "its". Undefined if it can. */
  whyNotLazy: string | undefined;
  /** The keys to add to its entry. Nothing shows what state a server keeps, so it is never stopped for idleness. */
  keys: { lazy?: true; idleMs?: false };
}

/**
 * Starts the servers once, side by side, stores their lists and stops them. The results are in the servers' order.
 * A server that fails has a `problem`, and holds up no other.
 */
export async function surveyServers(
  { servers, redis, redisKey }: Pick<Settings, 'servers' | 'redis' | 'redisKey'>,
  diagnostics: Diagnostics,
  workingFolder = process.cwd(),
): Promise<ServerSurvey[]> {
  // The result has each problem, so none is logged as well.
  const log = { ...diagnostics.log, warn: diagnostics.log.debug, info: diagnostics.log.debug };
  const services = await openServices(redis, { log, redactor: diagnostics.redactor }, workingFolder, { redisKey });
  try {
    return await Promise.all(
      servers.map(async (server) => {
        const waitMs = server.startupTimeoutMs ?? DEFAULT_WAIT_MS;
        return surveyOf(server, await tryServer(server, services, waitMs), waitMs, workingFolder);
      }),
    );
  } finally {
    await closeServices(services);
  }
}

function surveyOf(server: ServerSettings, trial: Trial, waitMs: number, workingFolder: string): ServerSurvey {
  const { status, lists } = trial;
  const whyNotLazy = lossIfLazy(server, trial, workingFolder);
  return {
    name: server.name,
    problem: status.state === 'starting' ? `It has not answered in ${waitMs} ms.` : status.problem,
    needsLogin: status.needsLogin === true,
    tools: lists.tools.map(({ name }) => name),
    prompts: lists.prompts.length,
    resources: lists.resources.length + lists.resourceTemplates.length,
    startMs: status.startMs,
    whyNotLazy,
    keys: whyNotLazy ? {} : { lazy: true, idleMs: false },
  };
}

function lossIfLazy({ transport }: ServerSettings, trial: Trial, workingFolder: string): string | undefined {
  const { status, lists } = trial;
  if (status.needsLogin) return 'it needs a login before it lists its tools';
  if (status.state !== 'ready') return 'it did not list its tools';
  if (trial.asksAtStart) return 'it asks its client a question as it starts';
  if (trial.listsKeepChanging) return 'its lists keep changing while it runs';
  if (trial.listsFollowRoots) return "its lists depend on the client's roots";
  if (lists.tools.length === 0) return 'it lists no tool whose call would start it';
  if (lists.resources.some(({ uri }) => uri.startsWith('file:'))) return 'it lists files, which come and go';
  const runsInAnyFolder = transport.type === 'stdio' && transport.cwd === undefined;
  if (runsInAnyFolder && quotesFolder(JSON.stringify(lists), workingFolder))
    return 'its lists depend on the folder that it runs in';
  return trial.areListsStored ? undefined : 'its lists cannot be stored';
}
