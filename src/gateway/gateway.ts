import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../core/caller.js';
import type { CallRequest, Endpoint, ToolDefinition } from '../core/endpoint.js';
import { ToolError, UnknownToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import type { ListKind } from '../core/relay.js';
import type { ToolResult } from '../core/result.js';
import type { Roots } from '../core/roots.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import { AuditLog } from './audit/log.js';
import type { CallObserver, CallRecord } from './audit/recorder.js';
import { Recorder } from './audit/recorder.js';
import type { CatalogEntry } from './catalog.js';
import { CatalogView } from './catalog-view.js';
import type { GatewayConfig } from './config.js';
import { profileOf } from './config.js';
import { confineArguments, contextOf } from './confine.js';
import { couldBelongTo } from './names.js';
import { approve } from './policy/approve.js';
import type { Decision, Profile } from './policy/profile.js';
import { RateLimits } from './policy/rate-limits.js';
import { RelayRouter } from './relay/router.js';
import { readOutputTool } from './results/read-output.js';
import { OutputStore } from './results/store.js';
import { RunningCalls } from './running-calls.js';
import { CALL_TOOL, callTool, searchTool } from './search/tools.js';
import { SourceManager } from './source-manager.js';

/** Every way in calls tools through here. */
export class Gateway implements Endpoint {
  readonly audit = new AuditLog();
  readonly registry = new SourceManager((event, details) => this.audit.event(event, details));
  readonly directory = new CatalogView(this.registry, (caller) => profileOf(this.setup, caller));
  readonly running = new RunningCalls();
  readonly #recorder = new Recorder(this.audit);
  readonly #rateLimits = new RateLimits();
  readonly relay = new RelayRouter(this.registry, this.running, {
    profileOf: (caller) => profileOf(this.setup, caller),
    count: (profile, caller) => this.#rateLimits.take(profile, caller, this.setup.shared),
    recorder: this.#recorder,
    call: (request) => this.call(request),
  });
  readonly #outputs = new OutputStore(() => this.setup.shared.cluster);
  readonly #readOutput = readOutputTool(
    this.#outputs,
    (caller) => profileOf(this.setup, caller).settings.outputChars ?? this.setup.outputChars,
  );
  readonly #searchTools = [searchTool((query, caller) => this.directory.search(query, caller)), callTool];
  readonly #own: Source = { name: 'toolpier', isGatewaysOwn: true, tools: () => this.#ownTools() };
  setup: GatewayConfig;

  constructor(setup: GatewayConfig) {
    this.setup = setup;
    this.apply(setup);
  }

  /** Sources that stay keep running. One that goes is closed when its calls have ended. */
  apply(setup: GatewayConfig): void {
    this.setup = setup;
    this.audit.configure(setup.audit);
    this.registry.join(setup.shared.cluster);
    this.registry.replace([this.#own, ...setup.sources], setup.startupWaitMs, (source) => this.running.drain(source));
  }

  /** The order of these steps is a security property, which is why they are one straight function. */
  async call(given: CallRequest): Promise<ToolResult> {
    const record = this.#recorder.begin(given.caller, given.name, given.arguments, given.meta);
    try {
      const { caller } = given;
      const { setup } = this;
      const profile = profileOf(setup, caller);
      const request = given.name === CALL_TOOL && profile.searches ? await this.#unwrap(given, profile, record) : given;
      const { name } = request;

      const entry = this.registry.catalog.get(name) ?? (await this.registry.awaitTool(name));
      if (!entry || (!profile.searches && this.#searchTools.includes(entry.tool)))
        throw this.#whyMissing(request, request !== given);
      const { tool, source } = entry;
      record.tool = entry.name;
      record.source = source.name;

      const decision = decided(profile, entry);
      if (profile.settings.rateLimit) await this.#rateLimits.take(profile, caller, setup.shared);
      const args = await tool.validate(request.arguments);
      const roots = (): Promise<Roots> => setup.rootsFor(caller, request.client, profile.settings);
      const paths = tool.paths && (await confineArguments(tool.paths, args, roots));

      let { client } = request;
      if (decision.verdict === 'ask') {
        record.approval = await approve({ request, entry, rule: decision.rule, paths }, setup);
        // A person takes a while, in which the rules and the disk may change.
        decided(profileOf(this.setup, caller), this.registry.catalog.get(name) ?? entry);
        if (tool.paths && !isDeepStrictEqual(paths, await confineArguments(tool.paths, args, roots)))
          throw new ToolError('A path led elsewhere by the time that the call was approved. Call again.', 'denied');
        // A question of the server must not end this request: the next would need another approval.
        client &&= { ...client, round: undefined };
      }

      const origin = { caller, client, meta: record.meta, progress: request.progress };
      const run = async (signal: AbortSignal) => tool.run(args, contextOf(origin, signal, roots, paths));
      const output = await this.running.run(source, caller, run, request.signal, tool);

      // Only on MCP does a model read the text, and stay connected to ask for the rest.
      const isCut = caller.via === 'mcp' && tool !== this.#readOutput;
      const limit = profile.settings.outputChars ?? (tool.relayed ? Infinity : setup.outputChars);
      const result = await this.#outputs.cut(output, isCut ? limit : Infinity, caller);
      request.signal?.throwIfAborted();
      this.#recorder.end(record, result);
      return this.relay.withPublicUris(source, result);
    } catch (error) {
      throw this.#recorder.fail(record, error, given.signal);
    }
  }

  async list(caller: Caller): Promise<ToolDefinition[]> {
    await this.registry.awaitStartup();
    return this.directory.listed(caller).map((entry) => this.directory.listingOf(entry, caller));
  }

  async find(name: string, caller: Caller): Promise<ToolDefinition | undefined> {
    const entry = this.registry.catalog.get(name) ?? (await this.registry.awaitTool(name));
    return entry && profileOf(this.setup, caller).permits(entry) ? entry.listing : undefined;
  }

  /** The configured sources, without the gateway's own. */
  get sources(): readonly Source[] {
    return this.setup.sources;
  }

  rootsFor(caller: Caller): Promise<Roots> {
    return this.setup.rootsFor(caller, undefined, profileOf(this.setup, caller).settings);
  }

  onListChanged(listener: (kind: ListKind) => void): () => void {
    return this.registry.onChange(listener);
  }

  observe(observer: CallObserver): void {
    this.#recorder.observers.push(observer);
  }

  async close(): Promise<void> {
    await Promise.all([this.running.abortAll(), this.registry.close()]);
    this.#outputs.clear();
    await this.#recorder.close();
  }

  /** Only those that some profile needs, so that they take no name from an upstream otherwise. */
  #ownTools(): Tool[] {
    const profiles = [...this.setup.profiles.values()];
    const searches = profiles.some((profile) => profile.searches);
    const cuts =
      searches ||
      profiles.some(({ settings }) => settings.outputChars) ||
      this.sources.some((source) => source.tools().some((tool) => !tool.relayed));
    return [...(searches ? this.#searchTools : []), ...(cuts ? [this.#readOutput] : [])];
  }

  /** The call that `call_tool` stands for. */
  async #unwrap(request: CallRequest, profile: Profile, record: CallRecord): Promise<CallRequest> {
    const entry = this.registry.catalog.get(CALL_TOOL);
    if (entry) decided(profile, entry);
    const inner = toolCallIn(await callTool.validate(request.arguments));
    Object.assign(record, { tool: inner.name, arguments: inner.arguments, through: CALL_TOOL });
    return { ...request, ...inner };
  }

  #whyMissing({ name, caller }: CallRequest, isWrapped: boolean): Error {
    for (const source of this.registry.sources) {
      const { state, problem } = (source.prefix?.text && couldBelongTo(name, source) && source.status?.()) || {};
      if (state === 'down')
        return new ToolError(`${name} cannot be called, as "${source.name}" is down: ${problem}`, 'unavailable');
    }
    const names = this.directory.reachable(caller).map((entry) => this.directory.listingOf(entry, caller).name);
    const message = `Unknown tool ${JSON.stringify(name.slice(0, 200))}.${didYouMean(name, names)}`;
    return isWrapped ? new ToolError(`${message} search_tools finds tools.`, 'invalid') : new UnknownToolError(message);
  }
}

function decided(profile: Profile, entry: CatalogEntry): Decision {
  const decision = profile.decide(entry);
  if (decision.verdict === 'deny')
    throw new ToolError(`${entry.name} is not allowed: ${decision.rule}${entry.tool.withheld ? '' : '.'}`, 'denied');
  return decision;
}

const toolCallIn = (args: JsonObject): Pick<CallRequest, 'name' | 'arguments'> => ({
  name: String(args.name),
  arguments: args.arguments as JsonObject,
});
