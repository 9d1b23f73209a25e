import { reportOn, tokensOf } from '../../app/report.js';
import { CLIENTS, ownFileOf } from '../../client-apps/client-apps.js';
import { snippetOf } from '../../client-apps/files/config-file.js';
import { startupOf } from '../../client-apps/startup.js';
import type { ServerSettings, Settings } from '../../config/settings.js';
import type { Caller } from '../../core/caller.js';
import { messageOf, UsageError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import type { JsonObject } from '../../core/json.js';
import { isJsonObject } from '../../core/json.js';
import type { ToolResult } from '../../core/result.js';
import { textResult } from '../../core/result.js';
import { AuditReader } from '../../gateway/audit/reader.js';
import { profileOf } from '../../gateway/config.js';
import type { Gateway } from '../../gateway/gateway.js';
import { Approvals } from '../../gateway/policy/approvals.js';
import { toolCallOf } from '../../mcp/wire/tool-call.js';
import { Pins } from '../../sources/upstream/lists/pins.js';
import { ownCommand } from '../../system/command-line.js';
import { KeyedQueue } from '../../system/keyed-queue.js';
import { log } from '../../system/log.js';
import { userConfigFile } from '../../system/paths/folders.js';
import type { Services } from '../../system/services.js';
import { wantsToken } from '../auth/identify.js';
import { type Exchange, HttpError, queryOf } from '../http/exchange.js';
import type { ActivityView, ClientView, PinView, SourceView, StateView, ToolView } from './shapes.js';

const CALLER: Caller = { name: 'console', via: 'console', workspace: { folder: process.cwd() } };
const ENTRIES_KEPT = 2000;
const BYTES_READ_BACK = 2 << 20;

/** What the page can ask and do, once it has shown the console's credential. */
export class ConsoleApi {
  readonly #turns = new KeyedQueue();
  #catalog = 0;
  #activity: { file: string; reader: AuditReader; entries: ActivityView['entries'] } | undefined;
  #seq = 0;

  constructor(
    private readonly gateway: Gateway,
    private readonly current: () => Settings,
    private readonly base: string,
  ) {
    gateway.onListChanged(() => this.#catalog++);
  }

  async answer(name: string, exchange: Exchange): Promise<unknown> {
    try {
      const query = queryOf(exchange);
      if (name === 'state') return await this.#state();
      if (name === 'tools') return await this.#tools(query.get('query')?.trim());
      if (name === 'activity') return await this.#turns.run('', () => this.#entriesAfter(Number(query.get('after'))));
      if (name === 'connect') return this.#clients(exchange);
      const body = await exchange.readJson();
      if (!isJsonObject(body)) throw new UsageError('The body must be a JSON object.');
      if (name === 'call') return await this.#call(body, exchange);
      return await this.#act(name, body);
    } catch (error) {
      throw error instanceof HttpError ? error : new HttpError(400, messageOf(error));
    }
  }

  async #state(): Promise<StateView> {
    const { servers, redis } = this.current();
    const report = await reportOn(this.gateway, CALLER);
    const orFault = <Item>(reading: Promise<Item[]>): Promise<Item[]> =>
      reading.catch((error: unknown) => {
        if (report.faults.length === 0) report.faults.push(messageOf(error));
        return [];
      });
    const changesOf = async (server: ServerSettings): Promise<PinView[]> =>
      (await new Pins(server, this.gateway.setup.services).pending()).map((change) => ({
        server: server.name,
        ...change,
      }));
    const sources = report.sources.map((shown, at): SourceView => {
      const source = this.gateway.sources[at];
      const canLogIn = shown.faults.some((fault) => fault.includes('toolpier login'));
      return { ...shown, stderr: source?.stderr?.() ?? '', canRestart: source?.restart !== undefined, canLogIn };
    });
    return {
      ...report,
      sources,
      version: identity.version,
      catalog: this.#catalog,
      approvals: await orFault(new Approvals(redis).pending()),
      pins: (await Promise.all(servers.filter(({ pin }) => pin).map((server) => orFault(changesOf(server))))).flat(),
    };
  }

  async #tools(query: string | undefined): Promise<ToolView[]> {
    const { directory, setup } = this.gateway;
    const all = directory.reachable(CALLER);
    // A person also types part of a name, which the index does not find.
    const entries = query
      ? new Set([...all.filter(({ name }) => name.includes(query)), ...(await directory.search(query, CALLER))])
      : all;
    return [...entries].map((entry) => ({
      name: entry.name,
      source: entry.source.name,
      description: entry.tool.description,
      effect: entry.tool.effect,
      needsApproval: profileOf(setup, CALLER).decide(entry).verdict === 'ask',
      tokens: tokensOf(entry),
      inputSchema: entry.listing.inputSchema,
    }));
  }

  /** From the file, so that the calls of toolpier's stdio processes show too. */
  async #entriesAfter(seq: number): Promise<ActivityView> {
    const { audit } = this.current();
    if (!audit) return { isOn: false, entries: [] };
    if (this.#activity?.file !== audit.file)
      this.#activity = { file: audit.file, reader: new AuditReader(audit, BYTES_READ_BACK), entries: [] };
    const { reader, entries } = this.#activity;
    for await (const entry of reader.read())
      if (entries.push({ ...entry, seq: ++this.#seq }) > 2 * ENTRIES_KEPT) entries.splice(0, ENTRIES_KEPT);
    return { isOn: true, entries: entries.slice(-ENTRIES_KEPT).filter((entry) => entry.seq > (seq || 0)) };
  }

  #clients(exchange: Exchange): ClientView[] {
    const { file } = this.current();
    const base = exchange.header('x-forwarded-proto') === 'https' ? `https://${exchange.header('host')}` : this.base;
    const headers = wantsToken(this.gateway.setup) ? { Authorization: 'Bearer YOUR_TOKEN' } : undefined;
    const startup = startupOf(file);
    return CLIENTS.map((client) => ({
      id: client.id,
      title: client.title,
      file: ownFileOf(client),
      command: ownCommand(['connect', client.id], file === userConfigFile() ? undefined : file),
      stdio: snippetOf(client, client.local(startup)),
      http: client.remote && snippetOf(client, client.remote(`${base}/mcp`, headers)),
    }));
  }

  async #call(body: JsonObject, exchange: Exchange): Promise<ToolResult> {
    const controller = new AbortController();
    exchange.onInterrupt((reason) => controller.abort(reason));
    return this.gateway
      .call({ ...toolCallOf(body), caller: CALLER, signal: controller.signal })
      .catch((error: unknown) => textResult(messageOf(error), true));
  }

  async #act(name: string, { id, server: serverName, digest, accept }: JsonObject): Promise<JsonObject> {
    const { servers, redis } = this.current();
    const gone = new HttpError(409, 'That no longer waits. It has expired, changed or been settled.');
    if (name === 'approval') {
      if (!(await new Approvals(redis).settle(String(id), accept === true))) throw gone;
      this.gateway.audit.event(accept === true ? 'approval_granted' : 'approval_refused', { id, by: 'console' });
      return {};
    }
    const server = servers.find((candidate) => candidate.name === serverName);
    if (!server) throw new HttpError(404, 'There is no such server.');
    if (name === 'login') return { page: await loginPageOf(server, this.gateway.setup.services) };
    if (name === 'restart') this.gateway.sources.findLast((source) => source.name === server.name)?.restart?.();
    else if ((await new Pins(server, this.gateway.setup.services).settle([String(digest)], accept === true)) === 0)
      throw gone;
    else
      this.gateway.audit.event(accept === true ? 'tools_trusted' : 'tools_refused', {
        server: server.name,
        by: 'console',
      });
    return {};
  }
}

/** The login goes on after this has given its page. */
async function loginPageOf(server: ServerSettings, services: Services): Promise<string | undefined> {
  const { logIn } = await import('../../credentials/oauth/login.js');
  return new Promise((resolve, reject) => {
    logIn(server, (page) => resolve(page.href), services).done.then(
      () => resolve(undefined),
      (error: unknown) => {
        log.warn(`The login to "${server.name}" failed: ${messageOf(error)}`);
        reject(error);
      },
    );
  });
}
