import type { CallContext } from '../core/call-context.js';
import type { Caller } from '../core/caller.js';
import type { CallMethod } from '../core/endpoint.js';
import { INVALID_PARAMS, RpcError, ToolError, UnknownToolError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { nearestNames } from '../core/nearest.js';
import type { RelayedMethod } from '../core/relay.js';
import type { ToolResult } from '../core/result.js';
import type { Source } from '../core/source.js';
import type { Tool } from '../core/tool.js';
import { declaresApps } from '../mcp/extensions/apps.js';
import { isSkillMethod } from '../mcp/extensions/skills.js';
import { toolCallOf } from '../mcp/wire/tool-call.js';
import { type PageShare, pageShareOf } from './apps/page-share.js';
import { isForModel } from './apps/visibility.js';
import type { CallRecord } from './audit/recorder.js';
import type { CatalogEntry } from './catalog.js';
import type { CatalogView } from './catalog-view.js';
import { GET_SIGNATURES, RUN_CODE } from './code/name.js';
import { couldBelongTo } from './names.js';
import { decideCall } from './policy/decide-call.js';
import type { Decision, Profile } from './policy/profile.js';
import type { CheckedCall } from './policy/readings.js';
import type { ResourceAccess } from './resources/access.js';
import type { Located } from './resources/resource-map.js';
import { requestSkill } from './resources/skill-requests.js';
import { CALL_TOOL, callTool, SEARCH_TOOLS } from './search/tools.js';
import type { SourceManager } from './source-manager.js';

const NAME_SHOWN_CHARS = 200;
const NAMES_SUGGESTED = 3;

/** The tool, prompt or resource that a request names. */
export interface Target {
  /** The public name, or the URI as the caller gave it, since the public one would show which server has it. */
  readonly name: string;
  readonly source: Source;
  /** Only a tool has one. */
  readonly entry?: CatalogEntry;
  readonly pageShare?: PageShare | undefined;
  readonly arguments: JsonObject;
  readonly operation: Pick<Tool, 'name' | 'aliasOf' | 'validate' | 'paths' | 'timeoutMs' | 'run'>;
  /** Rules on arguments count only once the call's arguments are `checked`. */
  decide(profile: Profile, checked?: CheckedCall): Decision;
}

/** Throws a `denied` ToolError that names the rule. */
export function authorize(target: Pick<Target, 'name' | 'decide'>, profile: Profile, checked?: CheckedCall): Decision {
  const decision = target.decide(profile, checked);
  if (decision.verdict !== 'deny') return decision;
  throw new ToolError(`${target.name.slice(0, NAME_SHOWN_CHARS)} is not allowed: ${decision.rule}`, 'denied');
}

/** The first step of the pipeline: from a public name or URI to the source that has it. */
export class Resolver {
  constructor(
    private readonly sources: SourceManager,
    private readonly view: CatalogView,
    readonly resources: ResourceAccess,
  ) {}

  /** Notes in `record` what it learns, since a request that fails here is audited too. */
  async resolve(method: CallMethod, params: JsonObject, context: CallContext, record: CallRecord): Promise<Target> {
    const target = await (method === 'tools/call'
      ? this.#tool(params, context, record)
      : this.#relayed(method, params, context.caller));
    if (target.entry) record.tool = target.name;
    record.source = target.source.name;
    return target;
  }

  async #tool(params: JsonObject, context: CallContext, record: CallRecord): Promise<Target> {
    const { caller } = context;
    const profile = this.view.profileOf(caller);
    let call = toolCallOf(params);
    if (call.name === CALL_TOOL && profile.searches) {
      const wrapper = this.sources.catalog.get(CALL_TOOL);
      const target = wrapper && this.#targetOf(wrapper, call.arguments, caller);
      if (target) authorize(target, profile);
      const args = await callTool.validate(call.arguments);
      if (target && profile.hasArgumentRules) authorize(target, profile, { args });
      call = toolCallOf(args);
      record.tool = call.name;
      record.arguments = call.arguments;
      record.through ??= CALL_TOOL;
    }
    const isFromClient = caller.via === 'mcp' && !record.through && !context.parent;
    const entry =
      (await this.sources.findTool(call.name, caller)) ??
      (isFromClient ? await this.#pageTool(call.name, context) : undefined);
    const needsSearch = entry?.source.isGatewaysOwn && (entry.name === CALL_TOOL || entry.name === SEARCH_TOOLS);
    const needsCode = entry?.source.isGatewaysOwn && (entry.name === RUN_CODE || entry.name === GET_SIGNATURES);
    if (
      !entry ||
      (needsCode && !profile.runsCode) ||
      (needsSearch && !profile.searches) ||
      (record.through && !isForModel(entry))
    )
      throw this.#whyMissing(call.name, caller, record);
    if (record.through && profile.isDirect(entry))
      throw new ToolError(
        `${entry.name} cannot be called through ${record.through}, since the profile has it under "direct". It is in your list of tools: call it by its own name.`,
        'denied',
      );
    return this.#targetOf(
      entry,
      call.arguments,
      caller,
      isFromClient ? pageShareOf(entry, call.name, context) : undefined,
    );
  }

  /** A page calls a tool by its server's own name for it. */
  async #pageTool(name: string, { caller, client }: CallContext): Promise<CatalogEntry | undefined> {
    // Such a name does not show which server to wait for.
    if (declaresApps(client?.capabilities)) await this.sources.awaitLists(caller, 'tools');
    const entries = this.view.pageTools(caller).named(name);
    if (entries.length < 2) return entries[0];
    const servers = entries.map(({ source }) => `"${source.name}"`).join(' and ');
    throw new UnknownToolError(
      `The servers ${servers} each have pages and a tool ${JSON.stringify(name)}, and toolpier cannot tell which is meant. Call it with its prefix, or give this client a profile that allows only one of them.`,
    );
  }

  #targetOf(entry: CatalogEntry, args: JsonObject, caller: Caller, pageShare?: PageShare): Target {
    const { name, source, tool } = entry;
    // A decision after an approval is about the tool as it is by then.
    const decide: Target['decide'] = (profile, checked) => {
      const current = this.sources.of(caller).catalog.get(name) ?? entry;
      return checked ? decideCall(profile, current, checked) : profile.decide(current);
    };
    return { name, source, entry, pageShare, arguments: args, operation: tool, decide };
  }

  #whyMissing(name: string, caller: Caller, { through }: CallRecord): Error {
    // Only a caller that could use the tool learns of its server, and of what that wrote on stderr.
    const owners = this.view.profileOf(caller).permitsName(name) ? this.sources.all : [];
    for (const source of owners.filter((one) => one.prefix?.text && couldBelongTo(name, one))) {
      const status = source.status?.();
      if (status?.state !== 'down') continue;
      return new ToolError(`${name} cannot be called, as "${source.name}" is down: ${status.problem}`, 'unavailable');
    }
    const listed = this.view.listed(caller);
    const known = [...this.view.reachable(caller), ...(through ? [] : listed)];
    const names = new Set(known.map((entry) => this.view.definitionOf(entry, caller).name));
    const searches = listed.some((entry) => entry.source.isGatewaysOwn && entry.name === SEARCH_TOOLS);
    const message = `${unknown('tool', name, [...names])}${searches ? ` ${SEARCH_TOOLS} finds tools.` : ''}`;
    return through ? new ToolError(message, 'invalid') : new UnknownToolError(message);
  }

  async #relayed(method: RelayedMethod, params: JsonObject, caller: Caller): Promise<Target> {
    const isCompletion = method === 'completion/complete';
    const reference = isCompletion ? params.ref : params;
    if (!isJsonObject(reference))
      throw new RpcError(INVALID_PARAMS, `${method} needs a "ref" to a prompt or a resource.`);
    const isPrompt = method === 'prompts/get' || (isCompletion && reference.type === 'ref/prompt');
    const field = isPrompt ? 'name' : 'uri';
    const given = reference[field];
    if (typeof given !== 'string') throw new RpcError(INVALID_PARAMS, `${method} needs a "${field}" that is a string.`);

    const found = isPrompt ? await this.#prompt(given, caller) : await this.#resource(given, caller);
    const { name, source, decide } = found;
    const own = { ...reference, [field]: 'ownName' in found ? found.ownName : found.ownUri };
    const operation: Target['operation'] = {
      name: method,
      validate: (args) => args,
      run: async (args, context) => {
        if (isSkillMethod(method) && 'ownUri' in found)
          return requestSkill(method, args, found, context, this.resources) as Promise<ToolResult>;
        const result = (await source.relay?.request(method, args, context)) ?? {};
        return ('ownUri' in found ? this.resources.withoutDenied(result, found, params, caller) : result) as ToolResult;
      },
    };
    return { name, source, decide, operation, arguments: isCompletion ? { ...params, ref: own } : own };
  }

  async #resource(uri: string, caller: Caller): Promise<Located & Pick<Target, 'name' | 'decide'>> {
    const located = await this.resources.locate(uri, caller);
    return { ...located, name: uri, decide: (profile) => this.resources.decide(located, profile) };
  }

  async #prompt(
    name: string,
    caller: Caller,
  ): Promise<{ ownName: string } & Pick<Target, 'name' | 'source' | 'decide'>> {
    const prompt = await this.sources.findPrompt(name, caller);
    if (prompt)
      return { ...prompt, name, decide: (profile) => this.view.decide(profile, 'prompts', name, prompt.source) };
    const names = this.view.prompts(caller).map((definition) => String(definition.name));
    throw new RpcError(INVALID_PARAMS, unknown('prompt', name, names));
  }
}

function unknown(kind: string, name: string, known: readonly string[]): string {
  const [best, ...others] = nearestNames(name, known, NAMES_SUGGESTED).map((one) => JSON.stringify(one));
  const hints = [best && ` Did you mean ${best}?`, others.length > 0 && ` Also near: ${others.join(', ')}.`];
  return `Unknown ${kind} ${JSON.stringify(name.slice(0, NAME_SHOWN_CHARS))}.${hints.filter(Boolean).join('')}`;
}
