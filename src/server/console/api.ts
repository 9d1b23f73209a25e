import { Admin } from '../../app/admin.js';
import type { App } from '../../app/app.js';
import { reportOn } from '../../app/report.js';
import { CLIENT_APPS, userFileOf } from '../../client-apps/client-apps.js';
import { snippetOf } from '../../client-apps/files/config-file.js';
import { startupOf } from '../../client-apps/startup.js';
import type { ServerSettings } from '../../config/settings.js';
import type { Caller } from '../../core/caller.js';
import { messageOf } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { type ToolResult, textResult } from '../../core/result.js';
import { AuditReader } from '../../gateway/audit/reader.js';
import { tokensOf } from '../../gateway/list-cost.js';
import { toolCallOf } from '../../mcp/wire/tool-call.js';
import { ownCommand } from '../../system/command-line.js';
import { KeyedQueue } from '../../system/keyed-queue.js';
import { userConfigFile } from '../../system/paths/folders.js';
import { wantsToken } from '../auth/identify.js';
import { type Exchange, HttpError, queryOf } from '../http/exchange.js';
import type { ActivityView, ClientView, PinView, SourceView, StateView, ToolView } from './shapes.js';

const ENTRIES_KEPT = 2000;
const BYTES_READ_BACK = 2 << 20;

/** What the page can ask and do, once it has shown the console's credential. */
export class ConsoleApi {
  readonly #turns = new KeyedQueue();
  #catalog = 0;
  #activity: { file: string; reader: AuditReader; entries: ActivityView['entries'] } | undefined;
  #seq = 0;

  readonly #admin: Admin;
  readonly #caller: Caller;

  constructor(
    private readonly app: App,
    private readonly base: string,
  ) {
    this.#admin = new Admin(app, 'console');
    this.#caller = app.callerVia('console', { name: 'console' });
    app.gateway.onListChanged(() => this.#catalog++);
  }

  async answer(name: string, exchange: Exchange): Promise<unknown> {
    try {
      const query = queryOf(exchange);
      if (name === 'state') return await this.#state();
      if (name === 'tools') return await this.#tools(query.get('query')?.trim());
      if (name === 'activity') return await this.#turns.run('', () => this.#entriesAfter(Number(query.get('after'))));
      if (name === 'connect') return this.#clients(exchange);
      const body = await exchange.readJson();
      if (!isJsonObject(body)) throw new HttpError(400, 'The body must be a JSON object.');
      if (name === 'call') return await this.#call(body, exchange);
      return await this.#act(name, body);
    } catch (error) {
      throw error instanceof HttpError ? error : new HttpError(400, messageOf(error));
    }
  }

  async #state(): Promise<StateView> {
    const { servers } = this.app.settings;
    const report = await reportOn(this.app, this.#caller);
    const orReport = <Item>(reading: Promise<Item[]>): Promise<Item[]> =>
      reading.catch((error: unknown) => {
        if (report.faults.length === 0) report.faults.push(messageOf(error));
        return [];
      });
    const changesOf = async (server: ServerSettings): Promise<PinView[]> =>
      (await this.#admin.pendingToolChanges(server)).map((change) => ({
        server: server.name,
        ...change,
      }));
    const sources = report.sources.map((shown, at): SourceView => {
      const source = this.app.gateway.sources[at];
      const canLogIn = source?.status?.().needsLogin ?? false;
      return { ...shown, stderr: source?.stderr?.() ?? '', canRestart: source?.restart !== undefined, canLogIn };
    });
    return {
      ...report,
      sources,
      version: identity.version,
      catalog: this.#catalog,
      approvals: (await orReport(this.#admin.pendingApprovals())).map(({ audit: _audit, ...shown }) => shown),
      pins: (await Promise.all(servers.filter(({ pin }) => pin).map((server) => orReport(changesOf(server))))).flat(),
    };
  }

  async #tools(query: string | undefined): Promise<ToolView[]> {
    const { view } = this.app.gateway;
    const all = view.reachable(this.#caller);
    // A person also types part of a name, which the index does not find.
    const entries = query
      ? new Set([...all.filter(({ name }) => name.includes(query)), ...(await view.search(query, this.#caller))])
      : all;
    return [...entries].map((entry) => ({
      name: entry.name,
      source: entry.source.name,
      description: entry.tool.description,
      effect: entry.tool.effect,
      needsApproval: view.profileOf(this.#caller).decide(entry).verdict === 'ask',
      tokens: tokensOf([entry]),
      inputSchema: entry.definition.inputSchema,
    }));
  }

  /** From the file, so that the calls of toolpier's stdio processes show too. */
  async #entriesAfter(seq: number): Promise<ActivityView> {
    const { audit } = this.app.settings;
    if (!audit) return { isOn: false, entries: [] };
    if (this.#activity?.file !== audit.file)
      this.#activity = { file: audit.file, reader: new AuditReader(audit, BYTES_READ_BACK), entries: [] };
    const { reader, entries } = this.#activity;
    for await (const entry of reader.read()) {
      entries.push({ ...entry, seq: ++this.#seq });
      if (entries.length > 2 * ENTRIES_KEPT) entries.splice(0, ENTRIES_KEPT);
    }
    return { isOn: true, entries: entries.slice(-ENTRIES_KEPT).filter((entry) => entry.seq > (seq || 0)) };
  }

  #clients(exchange: Exchange): ClientView[] {
    const { file } = this.app.settings;
    const base = exchange.header('x-forwarded-proto') === 'https' ? `https://${exchange.header('host')}` : this.base;
    const headers = wantsToken(this.app.settings) ? { Authorization: 'Bearer YOUR_TOKEN' } : undefined;
    const startup = startupOf(file);
    return CLIENT_APPS.map((client) => ({
      id: client.id,
      title: client.title,
      file: userFileOf(client),
      command: ownCommand(['connect', client.id], file === userConfigFile() ? undefined : file),
      stdio: snippetOf(client, client.local(startup)),
      http: client.remote && snippetOf(client, client.remote(`${base}/mcp`, headers)),
    }));
  }

  async #call(body: JsonObject, exchange: Exchange): Promise<ToolResult> {
    const controller = new AbortController();
    exchange.onInterrupt((reason) => controller.abort(reason));
    return this.app.gateway
      .callTool(this.#caller, toolCallOf(body), { signal: controller.signal })
      .catch((error: unknown) => textResult(messageOf(error), true));
  }

  async #act(name: string, { id, server: serverName, digest, accept }: JsonObject): Promise<JsonObject> {
    const gone = new HttpError(
      409,
      'This is no longer waiting for a decision. It has expired, changed or been settled.',
    );
    if (name === 'approval') {
      if (await this.#admin.settleApproval(String(id), accept === true)) return {};
      throw gone;
    }
    const server = this.app.settings.servers.find((candidate) => candidate.name === serverName);
    if (!server) throw new HttpError(404, 'There is no such server.');
    if (name === 'login') return { page: await this.#loginPageOf(server) };
    if (name === 'restart') this.#admin.restart(server);
    else if ((await this.#admin.settleToolChanges(server, [String(digest)], accept === true)) === 0) throw gone;
    return {};
  }

  /** The login goes on after this has returned its page. */
  #loginPageOf(server: ServerSettings): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      this.#admin
        .logIn(server, (page) => resolve(page.href))
        .then(({ done }) => done)
        .then(() => resolve(undefined))
        .catch((error: unknown) => {
          this.app.services.log.warn(`The login to "${server.name}" failed: ${messageOf(error)}`);
          reject(error);
        });
    });
  }
}
