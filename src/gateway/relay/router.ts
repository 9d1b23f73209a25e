import type { CallContext, CallOrigin } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import type { ClientSession } from '../../core/client.js';
import type { Endpoint, RelayEndpoint } from '../../core/endpoint.js';
import { INVALID_PARAMS, messageOf, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { didYouMean } from '../../core/nearest.js';
import type { RelayedMethod } from '../../core/relay.js';
import type { Source } from '../../core/source.js';
import { log } from '../../system/log.js';
import type { Recorder } from '../audit/recorder.js';
import { couldBelongTo } from '../names.js';
import type { Profile } from '../policy/profile.js';
import { presentable } from '../presentable.js';
import type { RunningCalls } from '../running-calls.js';
import type { SourceManager } from '../source-manager.js';
import { type PromptEntry, promptCatalog } from './prompts.js';
import { type Located, Resources } from './resources.js';
import { publicUri } from './uris.js';

const RESOURCE_NOT_FOUND = -32002;

/** The gateway's rules, which bind prompts and resources too. */
export interface Rules {
  profileOf(caller: Caller): Profile;
  count(profile: Profile, caller: Caller): Promise<void>;
  recorder: Recorder;
  call: Endpoint['call'];
}

/** Sends each request for a prompt or a resource to the source that has it. */
export class RelayRouter implements RelayEndpoint {
  readonly #resources = new Resources();
  #promptCache: Map<string, PromptEntry> | undefined;

  constructor(
    private readonly registry: SourceManager,
    private readonly running: RunningCalls,
    private readonly rules: Rules,
  ) {
    registry.onChange((kind) => {
      if (kind === 'prompts') this.#promptCache = undefined;
    });
  }

  async instructions(caller: Caller): Promise<string | undefined> {
    await this.registry.awaitStartup();
    const profile = this.rules.profileOf(caller);
    const sections = this.registry.sources
      .filter((source) => profile.reaches(this.registry.catalog.entriesOf(source)))
      .flatMap(({ name, prefix, relay }) => {
        const text = relay?.inventory().instructions;
        if (!text) return [];
        return prefix?.text
          ? `# ${name} (the names of its tools and prompts start with ${prefix.text})\n\n${text}`
          : text;
      });
    return sections.join('\n\n') || undefined;
  }

  async list(kind: 'prompts' | 'resources' | 'resourceTemplates', caller: Caller): Promise<JsonObject[]> {
    await this.registry.awaitStartup();
    if (kind !== 'prompts')
      return this.#resources.list(
        this.registry.sources,
        kind,
        (source, uri) => !this.#refusalOf('resources', source, uri, caller),
      );
    return [...this.#prompts].flatMap(([name, { source, listing }]) =>
      this.#refusalOf('prompts', source, name, caller) ? [] : [listing],
    );
  }

  async request(method: RelayedMethod, params: JsonObject, origin: CallOrigin): Promise<JsonObject> {
    const { caller } = origin;
    const { recorder, profileOf, count, call } = this.rules;
    // A completion comes with each key that is typed, and is neither counted nor recorded.
    const record = method === 'completion/complete' ? undefined : recorder.begin(caller, method, params, origin.meta);
    try {
      const { source, ownParams } = await this.#route(method, params, caller);
      if (record) record.source = source.name;
      if (record) await count(profileOf(caller), caller);
      const callTool: CallContext['callTool'] = (name, args = {}) => call({ ...origin, name, arguments: args });
      const run = async (signal: AbortSignal) =>
        (await source.relay?.request(method, ownParams, {
          ...origin,
          meta: record?.meta ?? origin.meta,
          signal,
          callTool,
          canReturnInputRequired: Boolean(origin.client?.round),
          inputRound: origin.client?.round,
        } as CallContext)) ?? {};
      const result = await this.running.run(source, caller, run, origin.signal);
      if (record) recorder.end(record, result);
      return this.withPublicUris(source, result);
    } catch (error) {
      throw asRpcError(record ? recorder.fail(record, error, origin.signal) : presentable(error));
    }
  }

  async subscribe(uri: string, origin: CallOrigin, listener: (update: JsonObject) => void): Promise<() => void> {
    let located = await this.#resource(uri);
    this.#admit('resources', located.source, publicUri(located.source, located.ownUri), origin.caller, asRpcError);
    let ended = false;
    const subscribeAt = async ({ source, ownUri }: Located, from: CallOrigin): Promise<() => void> => {
      if (!source.relay?.subscribe) throw new RpcError(INVALID_PARAMS, `${uri} cannot be subscribed to.`);
      // An update may name a part of the resource.
      const updatedUri = (own: unknown): string => (own === ownUri ? uri : publicUri(source, String(own)));
      return source.relay.subscribe(ownUri, from as CallContext, (update) =>
        listener({ ...update, uri: updatedUri(update.uri) }),
      );
    };
    let unsubscribe = await subscribeAt(located, origin).catch((error) => Promise.reject(presentable(error)));

    // A reload may replace the source, which the client cannot know.
    const follow = async (successor: Located): Promise<void> => {
      unsubscribe();
      located = successor;
      await this.registry.start([successor.source]);
      unsubscribe = await subscribeAt(successor, { caller: origin.caller, client: origin.client });
      if (ended) unsubscribe();
    };
    const stopFollowing = this.registry.onChange(() => {
      const { sources } = this.registry;
      const successor = !sources.includes(located.source) && this.#resources.locate(sources, uri);
      if (successor)
        follow(successor).catch((error) => log.warn(`A subscription ended with a reload: ${messageOf(error)}`));
    });
    return () => {
      ended = true;
      stopFollowing();
      unsubscribe();
    };
  }

  attach(session: ClientSession): void {
    this.registry.soleClient = session;
    if (session.capabilities.roots) this.rootsChanged(session);
  }

  rootsChanged(session: ClientSession): void {
    for (const { relay } of this.registry.sources) relay?.rootsChanged?.(session.id);
  }

  withPublicUris<Result extends JsonObject>(source: Source, result: Result): Result {
    return this.#resources.publish(source, result);
  }

  #refusalOf(kind: 'prompts' | 'resources', source: Source, name: string, caller: Caller): string | undefined {
    return this.rules.profileOf(caller).refusalOf(kind, name, this.registry.catalog.entriesOf(source));
  }

  #admit(
    kind: 'prompts' | 'resources',
    source: Source,
    name: string,
    caller: Caller,
    shown = (error: unknown): unknown => error,
  ): void {
    const rule = this.#refusalOf(kind, source, name, caller);
    if (rule) throw shown(new ToolError(`${name.slice(0, 200)} is not allowed: ${rule}.`, 'denied'));
  }

  async #route(
    method: RelayedMethod,
    params: JsonObject,
    caller: Caller,
  ): Promise<{ source: Source; ownParams: JsonObject }> {
    const isCompletion = method === 'completion/complete';
    const target = isCompletion ? params.ref : params;
    if (!isJsonObject(target)) throw new RpcError(INVALID_PARAMS, `${method} needs a "ref" to a prompt or a resource.`);
    const field = method === 'prompts/get' || (isCompletion && target.type === 'ref/prompt') ? 'name' : 'uri';
    const given = target[field];
    if (typeof given !== 'string') throw new RpcError(INVALID_PARAMS, `${method} needs a "${field}" that is a string.`);
    const found = field === 'name' ? await this.#prompt(given) : await this.#resource(given);
    // By its public URI, however the caller spelt it.
    if ('ownName' in found) this.#admit('prompts', found.source, given, caller);
    else this.#admit('resources', found.source, publicUri(found.source, found.ownUri), caller);
    const own = { ...target, [field]: 'ownName' in found ? found.ownName : found.ownUri };
    return { source: found.source, ownParams: isCompletion ? { ...params, ref: own } : own };
  }

  async #prompt(name: string): Promise<PromptEntry> {
    const find = (): PromptEntry | undefined => this.#prompts.get(name);
    const entry =
      find() ??
      (await this.registry.awaitFound(
        find,
        this.registry.sources.filter((source) => couldBelongTo(name, source)),
      ));
    if (entry) return entry;
    throw new RpcError(
      INVALID_PARAMS,
      `Unknown prompt ${JSON.stringify(name.slice(0, 200))}.${didYouMean(name, this.#prompts.keys())}`,
    );
  }

  async #resource(uri: string): Promise<Located> {
    const locate = (): Located | undefined => this.#resources.locate(this.registry.sources, uri);
    const located = locate() ?? (await this.registry.awaitStartup().then(locate));
    if (!located) throw new RpcError(RESOURCE_NOT_FOUND, 'Resource not found: no server has that URI.', { uri });
    await this.registry.start([located.source]);
    return located;
  }

  get #prompts(): Map<string, PromptEntry> {
    this.#promptCache ??= promptCatalog(this.registry.sources);
    return this.#promptCache;
  }
}

/** Only a tool call can fail with a result. */
function asRpcError(error: unknown): unknown {
  return error instanceof ToolError && error.kind === 'denied' ? new RpcError(INVALID_PARAMS, error.message) : error;
}
