import type { CallContext } from '../core/call-context.js';
import type { Caller } from '../core/caller.js';
import type { ClientSession } from '../core/client.js';
import type { CallOptions, Endpoint, ListName, OpenCall, ToolDefinition } from '../core/endpoint.js';
import type { RpcError, ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import type { Logger } from '../core/logger.js';
import type { ListKind } from '../core/relay.js';
import type { ToolResult } from '../core/result.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import { isForModel } from './apps/visibility.js';
import { type CallObserver, Recorder } from './audit/recorder.js';
import { Call } from './call.js';
import { CatalogView } from './catalog-view.js';
import { signaturesTool } from './code/signatures/tool.js';
import { CodeTool } from './code/tool.js';
import { type GatewayConfig, profileOf } from './config.js';
import { Pipeline } from './pipeline.js';
import { markedDirect } from './policy/direct.js';
import { Resolver } from './resolver.js';
import { ResourceAccess } from './resources/access.js';
import { ResourceMap } from './resources/resource-map.js';
import { Subscriptions } from './resources/subscribe.js';
import { readOutputTool } from './results/read-output.js';
import { OutputStore } from './results/store.js';
import { RunningCalls } from './running-calls.js';
import { callTool, searchTool } from './search/tools.js';
import { SourceManager } from './source-manager.js';

/** Joins the sources, the pipeline and each caller's view of the catalog into one endpoint. */
export class Gateway implements Endpoint {
  readonly log: Logger;
  /** What each caller is shown. */
  readonly view: CatalogView;
  #config: GatewayConfig;
  readonly #sources: SourceManager;
  readonly #resolver: Resolver;
  readonly #subscriptions: Subscriptions;
  readonly #recorder: Recorder;
  readonly #pipeline: Pipeline;
  readonly #running = new RunningCalls();
  readonly #outputs = new OutputStore(() => this.#config.services.state.cluster);
  readonly #readOutput = readOutputTool(
    this.#outputs,
    (caller) => profileOf(this.#config, caller).settings.outputChars ?? this.#config.outputChars,
  );
  readonly #searchTools = [searchTool(() => this.view), callTool];
  readonly #code = new CodeTool(
    () => this.#config,
    (caller) =>
      this.view
        .reachable(caller)
        .filter(isForModel)
        .map(({ name }) => name),
  );
  readonly #signatures = signaturesTool(async (caller) => {
    await this.#sources.awaitLists(caller, 'tools');
    const profile = this.view.profileOf(caller);
    return this.view
      .reachable(caller)
      .filter(isForModel)
      .map((entry) => (profile.isDirect(entry) ? markedDirect(entry) : entry));
  });
  readonly #ownSource: Source = { name: 'toolpier', isGatewaysOwn: true, tools: () => this.#ownTools() };

  constructor(initial: GatewayConfig) {
    const config = (): GatewayConfig => this.#config;
    const resources = new ResourceMap();
    this.#config = initial;
    this.log = initial.services.log;
    this.#recorder = new Recorder(config);
    this.#sources = new SourceManager(this.log, (event, details) => this.#recorder.audit.event(event, details));
    this.view = new CatalogView(this.#sources, resources, config);
    const access = new ResourceAccess(this.#sources, this.view, resources);
    this.#resolver = new Resolver(this.#sources, this.view, access);
    this.#subscriptions = new Subscriptions(this.#sources, access, this.view, this.log);
    const parts = {
      resolver: this.#resolver,
      recorder: this.#recorder,
      running: this.#running,
      outputs: this.#outputs,
    };
    this.#pipeline = new Pipeline({ config, ...parts });
    this.apply(initial);
  }

  /** Sources that stay keep running. One that goes is closed when its calls have ended. */
  apply(config: GatewayConfig): void {
    this.#config = config;
    this.#recorder.audit.configure(config.audit);
    this.#sources.join(config.services.state.cluster);
    const sources = [this.#ownSource, ...config.sources];
    this.#sources.replace(sources, config.startupWaitMs, (source) => this.#running.drain(source), config.overrides);
  }

  openCall(caller: Caller, options: CallOptions = {}): OpenCall {
    return new Call(this.#pipeline, caller, options);
  }

  /** A whole call of a tool, for the interfaces that have no requests of their own to keep. */
  callTool(caller: Caller, params: JsonObject, options?: CallOptions): Promise<ToolResult> {
    return this.openCall(caller, options).run('tools/call', params) as Promise<ToolResult>;
  }

  async list(name: ListName, caller: Caller, clientCapabilities?: JsonObject): Promise<JsonObject[]> {
    if (name === 'tools') return this.listTools(caller, clientCapabilities);
    await this.#sources.awaitLists(caller, name);
    await this.#sources.refresh(name);
    return name === 'prompts' ? this.view.prompts(caller) : this.view.resources(name, caller);
  }

  async listTools(caller: Caller, clientCapabilities?: JsonObject): Promise<ToolDefinition[]> {
    await this.#sources.awaitLists(caller, 'tools');
    await this.#sources.refresh('tools');
    return this.view.listedFor(caller, clientCapabilities).map((entry) => this.view.definitionOf(entry, caller));
  }

  async findTool(name: string, caller: Caller): Promise<ToolDefinition | undefined> {
    const entry = (await this.#sources.findTool(name, caller)) ?? this.view.pageTools(caller).soleNamed(name);
    return entry && this.view.profileOf(caller).permits(entry) ? entry.definition : undefined;
  }

  async instructions(caller: Caller): Promise<string | undefined> {
    await this.#sources.awaitGreetable();
    return this.view.instructions(caller);
  }

  subscribe(uri: string, context: CallContext, listener: (update: JsonObject) => void): Promise<() => void> {
    return this.#subscriptions.add(uri, context, listener);
  }

  onListChanged(listener: (kind: ListKind) => void, caller?: Caller): () => void {
    return this.#sources.onChange(listener, caller);
  }

  expectSoleClient(): void {
    this.#sources.expectSoleClient();
  }

  attachSoleClient(session: ClientSession): void {
    this.#sources.attachSoleClient(session);
    if (session.capabilities.roots) this.rootsChanged(session);
  }

  rootsChanged(session: ClientSession): void {
    for (const { relay } of this.sources) relay?.rootsChanged?.(session.id);
  }

  presentable(error: unknown): ToolError | RpcError {
    return this.#recorder.presentable(error);
  }

  /** The configured sources, without the gateway's own. */
  get sources(): readonly Source[] {
    return this.#config.sources;
  }

  /** What a list holds under search discovery. */
  get searchTools(): Tool[] {
    return [...this.#searchTools, this.#readOutput];
  }

  get callsInFlight(): number {
    return this.#running.size;
  }

  /** Starts sources, by default all, and settles when each has ended its first attempt. */
  startSources(sources?: readonly Source[]): Promise<void> {
    return this.#sources.start(sources);
  }

  /** Starts all sources, and also connects the caller to those that take its own credential. */
  async startSourcesFor(caller: Caller): Promise<void> {
    await Promise.all([this.#sources.start(), this.#sources.open(caller, 'tools')]);
  }

  /** Starts all sources, but waits for them only as long as a first list does. */
  awaitStartup(): Promise<void> {
    return this.#sources.awaitStartup();
  }

  observe(observer: CallObserver): void {
    this.#recorder.observers.push(observer);
  }

  async close(): Promise<void> {
    await Promise.all([this.#running.abortAll(), this.#sources.close()]);
    await this.#code.close();
    this.#outputs.clear();
    await this.#recorder.close();
  }

  /** Only those that some profile needs are offered, so that they take no name from an upstream otherwise. */
  #ownTools(): Tool[] {
    const profiles = [...this.#config.profiles.values()];
    const code = profiles.some((profile) => profile.runsCode) ? [this.#code.tool, this.#signatures] : [];
    if (profiles.some((profile) => profile.searches)) return [...this.#searchTools, ...code, this.#readOutput];
    const cutsResults =
      code.length > 0 ||
      profiles.some(({ settings }) => settings.outputChars) ||
      this.sources.some((source) => !source.passesResultsWhole && source.tools().length > 0);
    return cutsResults ? [...code, this.#readOutput] : [];
  }
}
