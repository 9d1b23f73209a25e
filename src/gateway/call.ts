import type { CallContext, ChildCallOptions, InputRound } from '../core/call-context.js';
import type { Caller } from '../core/caller.js';
import type { CallMethod, CallOptions, OpenCall } from '../core/endpoint.js';
import type { JsonObject } from '../core/json.js';
import type { ToolResult } from '../core/result.js';
import type { Roots } from '../core/roots.js';

export interface CallRunner {
  run(method: CallMethod, params: JsonObject, call: Call): Promise<JsonObject>;
  rootsFor(call: Call): Promise<Roots>;
}

/** The one CallContext of a call. An interface opens it, and the pipeline fills it in on the way to the tool. */
export class Call implements OpenCall {
  readonly #controller = new AbortController();
  readonly #runner: CallRunner;
  readonly #callerSignal: AbortSignal | undefined;
  readonly signal: AbortSignal = this.#controller.signal;
  readonly client: CallContext['client'];
  readonly progress: CallContext['progress'];
  readonly parent: CallContext | undefined;
  readonly wantsData: boolean;
  readonly addsData: boolean;
  /** Whether a script made this call, or the call that made it. */
  readonly isInScript: boolean;
  /** The script that this call runs or belongs to. Its signal is that of the calls which it makes. */
  script: { id: string; signal: AbortSignal } | undefined;
  meta: JsonObject | undefined;
  canReturnInputRequired: boolean;
  inputRound: InputRound | undefined;
  cancellation: { reason: unknown } | undefined;
  reauthorize: (() => void) | undefined;
  /** The real paths of the path arguments, by argument. */
  confinedPaths: ReadonlyMap<string, readonly string[]> | undefined;
  /** The roots that those paths were confined to. */
  confinedTo: Roots | undefined;
  /** For the pipeline alone, since a listener on the signal would be a large part of a call's cost. */
  onAbort: (() => void) | undefined;

  constructor(
    runner: CallRunner,
    readonly caller: Caller,
    options: CallOptions,
  ) {
    this.#runner = runner;
    this.#callerSignal = options.signal;
    this.client = options.client;
    this.progress = options.progress;
    this.parent = options.parent;
    this.wantsData = options.wantsData ?? false;
    this.addsData = options.addsData ?? false;
    this.script = options.parent instanceof Call ? options.parent.script : undefined;
    this.isInScript = this.script !== undefined;
    this.meta = options.meta;
    this.canReturnInputRequired = options.canReturnInputRequired ?? false;
    this.inputRound = options.inputRound;
  }

  run(method: CallMethod, params: JsonObject): Promise<JsonObject> {
    const signal = this.#callerSignal;
    if (!signal) return this.#runner.run(method, params, this);
    const cancel = (): void => this.cancel(signal.reason);
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    return this.#runner.run(method, params, this).finally(() => signal.removeEventListener('abort', cancel));
  }

  cancel(reason: unknown): void {
    this.cancellation ??= { reason };
    this.abort(reason);
  }

  /** Tells the tool to end. Unlike after `cancel`, what it returns then is still the result. */
  abort(reason: unknown): void {
    if (this.signal.aborted) return;
    this.onAbort?.();
    this.#controller.abort(reason);
  }

  // These are functions, not methods, since tools take them out of the context.
  readonly paths = (argument: string): readonly string[] => this.confinedPaths?.get(argument) ?? [];

  readonly path = (argument: string): string => {
    const [real] = this.paths(argument);
    if (real === undefined) throw new Error(`"${argument}" was not given, or is not declared in the tool's paths.`);
    return real;
  };

  readonly roots = (): Promise<Roots> => this.#runner.rootsFor(this);

  readonly callTool = (
    name: string,
    args: JsonObject = {},
    { wantsData }: ChildCallOptions = {},
  ): Promise<ToolResult> => {
    const { caller, client, meta } = this;
    const script = this.isInScript ? undefined : this.script;
    const signal = script?.signal ?? this.signal;
    // A script reports its own progress, since that of several calls would go up and down.
    const progress = script ? undefined : this.progress;
    const child = new Call(this.#runner, caller, { parent: this, client, meta, progress, signal, wantsData });
    return child.run('tools/call', { name, arguments: args }) as Promise<ToolResult>;
  };
}
