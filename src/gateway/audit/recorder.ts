import type { CallMethod } from '../../core/endpoint.js';
import { messageOf, RpcError, ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { copyOf } from '../../core/numbers.js';
import { digestOf } from '../../system/digest.js';
import type { Call } from '../call.js';
import { RUN_CODE } from '../code/name.js';
import type { GatewayConfig } from '../config.js';
import type { AuditEntry, Outcome } from './entry.js';
import { AuditLog } from './log.js';
import { PausedCalls } from './paused-calls.js';

/** What is known of a call that is under way. The pipeline fills it in as it learns more. */
export interface CallRecord extends Pick<AuditEntry, 'tool' | 'source' | 'approval' | 'through' | 'arguments'> {
  readonly method: CallMethod;
  readonly call: Call;
  /** Those that applied when the call began. */
  readonly projects: GatewayConfig['projects'];
  /** On the clock of `performance.now()`. */
  began: number;
  /** Whether this request counts against a rate limit. One that resumes a call does not. */
  isCounted: boolean;
  /** How often the call has paused for the client's input. */
  pauses: number;
}

/** Metrics and traces. A call that pauses for the client's input has several requests. */
export interface CallObserver {
  requestBegan?(record: CallRecord): void;
  requestEnded?(entry: AuditEntry, record: CallRecord): void;
  callEnded?(entry: AuditEntry): void;
  close?(): Promise<void>;
}

/** Sees to it that each call leaves one line in the audit log. */
export class Recorder {
  readonly observers: CallObserver[] = [];
  readonly audit: AuditLog;
  readonly #paused: PausedCalls;

  constructor(private readonly config: () => GatewayConfig) {
    this.audit = new AuditLog(config().services);
    this.#paused = new PausedCalls(
      () => config().services.state.cluster,
      (entry) => this.#write({ ...entry, time: new Date().toISOString() }),
    );
  }

  begin(method: CallMethod, params: JsonObject, call: Call): CallRecord {
    const isTool = method === 'tools/call';
    const record: CallRecord = {
      method,
      call,
      projects: this.config().projects,
      tool: isTool ? String(params.name) : method,
      source: undefined,
      arguments: isTool ? (params.arguments ?? {}) : params,
      through: call.isInScript ? RUN_CODE : undefined,
      began: performance.now(),
      isCounted: isRecorded(method),
      pauses: 0,
    };
    if (isRecorded(method)) for (const observer of this.observers) observer.requestBegan?.(record);
    return record;
  }

  /** The call's source returned `input_required`. Its line is written when it ends, or when the client stays away. */
  async pause(record: CallRecord, params: JsonObject, requestState: unknown): Promise<void> {
    const entry = this.#endRequest(record, 'cancelled', undefined);
    // The copy lets go of the long texts that the summary's were cut from.
    await this.#paused.add(pauseKey(record, params, requestState), copyOf(entry), record.pauses + 1);
  }

  /** Makes the request a part of the paused call that it answers. Without one, it stays a call of its own. */
  async resume(record: CallRecord, params: JsonObject): Promise<void> {
    const paused = await this.#paused.take(pauseKey(record, params, record.call.inputRound?.requestState));
    if (!paused) return;
    record.began -= Date.now() - paused.beganAt;
    record.pauses = paused.pauses;
    record.isCounted = paused.isCountedAgain;
  }

  end(record: CallRecord, result: JsonObject, errorText: string | undefined): void {
    this.#endCall(record, result.isError ? 'error' : 'ok', errorText);
  }

  /** Returns what the call is to throw. */
  fail(record: CallRecord, error: unknown): unknown {
    const { cancellation } = record.call;
    if (cancellation) {
      this.#endCall(record, 'cancelled', undefined);
      return cancellation.reason;
    }
    const shown = this.presentable(error);
    this.#endCall(record, shown instanceof ToolError && shown.kind === 'denied' ? 'denied' : 'error', shown.message);
    return shown;
  }

  /** Whatever was thrown, as an error that an interface can show: of a known class, with no secret in it. */
  presentable(error: unknown): ToolError | RpcError {
    const { log, redactor } = this.config().services;
    const isKnown = error instanceof ToolError || error instanceof RpcError;
    if (!isKnown) log.error(`A request failed unexpectedly: ${error instanceof Error ? error.stack : String(error)}`);
    const shown = isKnown ? error : new ToolError(messageOf(error));
    shown.message = redactor.redact(shown.message);
    return shown;
  }

  async close(): Promise<void> {
    await this.#paused.close();
    this.audit.close();
    await Promise.allSettled(this.observers.map((observer) => observer.close?.()));
  }

  #endCall(record: CallRecord, outcome: Outcome, error: string | undefined): void {
    if (isRecorded(record.method)) this.#write(this.#endRequest(record, outcome, error));
  }

  #endRequest(record: CallRecord, outcome: Outcome, error: string | undefined): AuditEntry {
    const { caller } = record.call;
    const entry = this.audit.summarize({
      time: new Date().toISOString(),
      caller: caller.name,
      via: caller.via,
      profile: caller.profile,
      project: record.projects?.of(record.source),
      tool: record.tool,
      source: record.source,
      outcome,
      ms: Math.round((performance.now() - record.began) * 10) / 10,
      approval: record.approval,
      through: record.through,
      script: record.call.script?.id,
      arguments: record.arguments,
      error,
    });
    for (const observer of this.observers) observer.requestEnded?.(entry, record);
    return entry;
  }

  #write(entry: AuditEntry): void {
    this.audit.call(entry);
    for (const observer of this.observers) observer.callEnded?.(entry);
  }
}

/** A completion comes with each key that is typed, so it is neither counted nor recorded. */
const isRecorded = (method: CallMethod): boolean => method !== 'completion/complete';

/** A request resumes a call only if it repeats all of this, so the upstream's state can pass unchanged. */
function pauseKey({ call, method }: CallRecord, params: JsonObject, requestState: unknown): string {
  return digestOf([call.caller.name, method, params.name, params.uri, params.arguments ?? {}, requestState]);
}
