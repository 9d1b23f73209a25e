import { isDeepStrictEqual } from 'node:util';
import { InvalidArguments } from '../core/arguments.js';
import type { CallMethod } from '../core/endpoint.js';
import { INVALID_PARAMS, RpcError, ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import type { Roots } from '../core/roots.js';
import { withUrlElicitations } from '../mcp/server/url-elicitation.js';
import { errorTextOf } from './audit/error-text.js';
import type { Recorder } from './audit/recorder.js';
import type { Call, CallRunner } from './call.js';
import { type GatewayConfig, profileOf } from './config.js';
import { confineArguments } from './confine.js';
import { hidingSecretsOfFailure } from './overrides/hidden-secrets.js';
import { approve } from './policy/approve.js';
import { needsRoots } from './policy/decide-call.js';
import { rootsOfLayers } from './policy/layer-roots.js';
import { RateLimits } from './policy/rate-limits.js';
import type { CheckedCall } from './policy/readings.js';
import { authorize, type Resolver, type Target } from './resolver.js';
import { LargeReplies } from './results/large-replies.js';
import { READ_OUTPUT } from './results/read-output.js';
import { shapeOutput } from './results/shape.js';
import type { OutputStore } from './results/store.js';
import type { RunningCalls } from './running-calls.js';

export interface PipelineParts {
  config(): GatewayConfig;
  resolver: Resolver;
  recorder: Recorder;
  running: RunningCalls;
  outputs: OutputStore;
}

/** Every call of a tool, a prompt or a resource, from every interface, goes through `run`. */
export class Pipeline implements CallRunner {
  readonly #rateLimits = new RateLimits();
  readonly #largeReplies = new LargeReplies();

  constructor(private readonly parts: PipelineParts) {}

  /** The order of these steps is a security property, which is why they are one straight function. */
  async run(method: CallMethod, params: JsonObject, call: Call): Promise<JsonObject> {
    const { resolver, recorder, running, outputs } = this.parts;
    const { caller } = call;
    const record = recorder.begin(method, params, call);
    try {
      if (call.inputRound) await recorder.resume(record, params);
      const target = await resolver.resolve(method, params, call, record);
      const { source, operation, entry } = target;
      // Only now, since the config may be reloaded while a server starts.
      const config = this.parts.config();
      const profile = profileOf(config, caller);
      let decision = authorize(target, profile);
      if (profile.hasRateLimit && record.isCounted)
        await running.waitBeforeRun(source, this.#rateLimits.take(profile, caller, config.services));
      const args = await validArguments(target);
      call.confinedPaths = operation.paths && (await confineArguments(operation.paths, args, call));
      if (entry && profile.hasArgumentRules) {
        if (needsRoots(profile, entry)) await call.roots();
        decision = authorize(target, profile, checkedCall(args, call));
      }
      call.reauthorize = () => authorize(target, profileOf(this.parts.config(), caller), checkedCall(args, call));
      if (decision.verdict === 'ask')
        record.approval = await running.waitBeforeRun(source, this.#approve(target, decision.rule, args, call));

      const operate = async () => operation.run(args, call);
      const start = entry?.tool.hasLargeReply ? () => this.#largeReplies.make(call, operate) : operate;
      const mayVisitUrls = call.client?.isStateless && method !== 'completion/complete';
      const task = mayVisitUrls ? () => withUrlElicitations(start, call) : start;
      const ran = running.run(source, call, task, operation.timeoutMs);
      const output = await (entry?.tool.override?.arguments
        ? hidingSecretsOfFailure(ran, config.services.redactor)
        : ran);

      const whole = entry && shapeOutput(output);
      const errorText = whole && errorTextOf(whole);
      const result = whole
        ? await outputs.cut(whole, this.#outputLimit(target, call), call, target.pageShare === 'data')
        : (output as JsonObject);
      if (call.cancellation) throw call.cancellation.reason;
      if (result.resultType === 'input_required') await recorder.pause(record, params, result.requestState);
      else recorder.end(record, result, errorText);
      return resolver.resources.handOut(source, result, caller, profile, target.name);
    } catch (thrown) {
      const error = recorder.fail(record, thrown);
      // Only a tool call can fail with a result.
      const isRefusal = error instanceof ToolError && error.kind === 'denied';
      throw isRefusal && method !== 'tools/call' ? new RpcError(INVALID_PARAMS, error.message) : error;
    }
  }

  async rootsFor(call: Call): Promise<Roots> {
    const config = this.parts.config();
    const roots = await rootsOfLayers(profileOf(config, call.caller), call, config);
    call.confinedTo ??= roots;
    return roots;
  }

  async #approve(target: Target, rule: string, args: JsonObject, call: Call): Promise<string> {
    const approval = await approve(target, rule, call, this.parts.config());
    // A person takes a while, in which the rules and the disk may change.
    call.reauthorize?.();
    const { paths } = target.operation;
    if (paths && !isDeepStrictEqual(call.confinedPaths, await confineArguments(paths, args, call))) {
      throw new ToolError('A path led elsewhere by the time that the call was approved. Call again.', 'denied');
    }
    // An input request of the server must not end this request, since the next one would need another approval.
    call.canReturnInputRequired = false;
    call.inputRound = undefined;
    return approval;
  }

  #outputLimit({ source, name, pageShare }: Target, { caller, wantsData }: Call): number {
    if (wantsData) return Infinity;
    // Only on MCP does a model read the text, and stay connected to ask for the rest.
    if (caller.via !== 'mcp' || pageShare === 'all' || (source.isGatewaysOwn && name === READ_OUTPUT)) return Infinity;
    const config = this.parts.config();
    return (
      profileOf(config, caller).settings.outputChars ?? (source.passesResultsWhole ? Infinity : config.outputChars)
    );
  }
}

function checkedCall(args: JsonObject, { confinedPaths, confinedTo }: Call): CheckedCall {
  return { args, realPaths: confinedPaths, roots: confinedTo?.folders.map(({ path }) => path) };
}

/** A tool knows only its own name, and the caller only the one with its prefix or override. */
async function validArguments({ operation, name, arguments: given }: Target): Promise<JsonObject> {
  try {
    return await operation.validate(given);
  } catch (error) {
    throw error instanceof InvalidArguments ? new InvalidArguments(name, error.problems) : error;
  }
}
