import { type ApiSettings, isForEachCaller } from '../../config/settings.js';
import { isHttpUrl } from '../../config/values.js';
import { messageOf } from '../../core/errors.js';
import type { Source, SourceHost, SourceStatus } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import type { CallerVariables } from '../../credentials/caller-variables.js';
import { credentialsFor } from '../../credentials/entry-credentials.js';
import { serverCommand } from '../../system/command-line.js';
import type { Services } from '../../system/services.js';
import { callOperation } from './call.js';
import { ApiCallers } from './callers.js';
import { callersAccess, lacksLogin, sharedAccess, withoutQueryKeys } from './credentials.js';
import type { ApiDescription, Operation } from './operation.js';
import { baseUrlOf, readApi } from './read-api.js';
import type { ApiAccess } from './request/access.js';
import { selectedOperations, selectionNotes, unservedOperations } from './selection.js';
import { operationTool, type RunOperation } from './tool.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const REFRESH_MS = 3_600_000;

/** Withholds the operations of a pinned API that a person has not accepted. */
export interface PinWatch {
  see(definitions: readonly { name: string }[]): void;
  readonly settled: Promise<unknown>;
  whyWithheld(name: string): string | undefined;
  close(): Promise<void>;
}

interface Served {
  operations: readonly Operation[];
  run: RunOperation;
  summary: string;
  notes: string[];
  leftOut: ApiDescription['leftOut'];
}

/** Presents the operations of an OpenAPI document as tools. */
export async function apiSource(
  api: ApiSettings,
  services: Services,
  variables: CallerVariables,
  watchPins?: (host: SourceHost, onVerdict: () => void) => PinWatch,
): Promise<Source> {
  const { name, prefix } = api;
  const closed = new AbortController();
  let host: SourceHost | undefined;
  let pins: PinWatch | undefined;
  let served: Served | undefined;
  let tools: readonly Tool[] = [];
  let status: SourceStatus = { state: 'starting' };
  let needsLogin = false;
  let loading = Promise.resolve();
  let retry: NodeJS.Timeout | undefined;

  function present(): void {
    if (!served) return;
    const { operations, run } = served;
    tools = operations.map((operation) => operationTool(operation, run, pins?.whyWithheld(operation.name)));
    host?.changed('tools');
  }

  async function serve(description: ApiDescription): Promise<void> {
    const baseUrl = baseUrlOf(api, description);
    if (baseUrl === undefined) throw new Error('Its spec does not give the whole address of the API. Add "baseUrl".');
    const access = sharedAccess(api, baseUrl, services);
    const operations = selectedOperations(description, api);
    served = {
      operations,
      leftOut: unservedOperations(description, operations),
      run(operation, args, context) {
        const call = async (as: ApiAccess) => withoutQueryKeys(await callOperation(operation, args, as, context), as);
        return callers ? callers.use(context, (own) => call(callersAccess(access, own))) : call(access);
      },
      summary: [description.title, description.summary].filter(Boolean).join('. '),
      notes: selectionNotes(description, api),
    };
    pins?.see(served.operations);
    present();
    await pins?.settled;
  }

  /** After a failure, the operations of an earlier reading still serve. */
  async function attempt(read: () => Promise<ApiDescription>, retryMs: number): Promise<void> {
    clearTimeout(retry);
    const began = performance.now();
    try {
      await serve(await read());
      status = { state: 'ready', protocol: 'OpenAPI', startMs: Math.round(performance.now() - began) };
      retry = setTimeout(load, REFRESH_MS).unref();
    } catch (error) {
      if (closed.signal.aborted) return;
      const problem = services.redactor.redact(messageOf(error));
      if (problem !== status.problem) services.log.warn(`The spec of "${name}" cannot be used: ${problem}`);
      status = { state: served ? 'ready' : 'down', problem };
      // A file is read again when it changes.
      if (isHttpUrl(api.spec)) retry = setTimeout(load, retryMs, Math.min(2 * retryMs, LONGEST_RETRY_MS)).unref();
    }
  }

  /** `refreshed` is a spec that came after its stored copy had been served. */
  function load(retryMs = FIRST_RETRY_MS, refreshed?: ApiDescription): Promise<void> {
    const onRefreshed = (description: ApiDescription): void => void load(FIRST_RETRY_MS, description);
    const read = async () => refreshed ?? readApi(api, services, { signal: closed.signal, onRefreshed });
    loading = loading.then(() => attempt(read, retryMs));
    return loading;
  }

  const source: Source = {
    name,
    prefix: { text: prefix ?? `${name}_`, explicit: prefix !== undefined },
    // A pin does not cover the summary, so a changed spec could speak to the model through it.
    summary: () => (api.pin ? undefined : served?.summary || undefined),
    tools: () => (callers ? [] : tools),
    status: () => (needsLogin ? { ...status, needsLogin } : status),
    notes: () => [
      ...(needsLogin ? [`Nobody has logged in. To do so, run: ${serverCommand('login', api)}`] : []),
      ...(callers && served ? [`Each caller who has a credential gets ${tools.length} of its operations.`] : []),
      ...(served?.notes ?? []),
    ],
    async diagnose() {
      // Some operations may need no login, so its lack is no fault.
      needsLogin = await lacksLogin(api, services).catch(() => false);
      return undefined;
    },
    leftOut: () => served?.leftOut ?? [],
    restart: () => load(),
    async start(given) {
      host = given;
      pins = watchPins?.(given, present);
      callers?.start(given);
      await load();
    },
    async close() {
      closed.abort();
      clearTimeout(retry);
      await Promise.all([loading, pins?.close(), callers?.close()]);
    },
  };
  const shared = { source, tools: () => tools, status: () => status };
  const callers: ApiCallers | undefined = isForEachCaller(api)
    ? new ApiCallers(shared, await credentialsFor(api, services, variables))
    : undefined;
  return Object.assign(source, callers && { byCaller: callers });
}
