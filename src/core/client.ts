import type { JsonObject } from './json.js';

/** A way to reach an MCP client that hides its protocol version and transport. */
export interface ClientChannel {
  readonly capabilities: JsonObject;
  /** Sends an input request (`roots/list`, `elicitation/create`, `sampling/createMessage`) and returns the response. */
  requestInput(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject>;
  /** @deprecated This is the released name of `requestInput`. */
  ask: ClientChannel['requestInput'];
  /** Sends a notification. A log message below the client's level is dropped. */
  notify(method: string, params: JsonObject): void;
}

/** A client between its requests: one stdio connection or one HTTP session. */
export interface ClientSession extends ClientChannel {
  readonly id: string;
  readonly closed: AbortSignal;
}

/** What a server last said of the task that it runs a call as. */
export interface TaskReport {
  statusMessage?: string | undefined;
  /** How long after its start the server keeps the task. Undefined if it sets no limit. */
  ttlMs: number | undefined;
  pollIntervalMs: number;
}

/** The client behind one call. Whatever is sent through it belongs to that call. */
export interface RequestChannel extends ClientChannel {
  /** Undefined for a stateless client on HTTP, which has no session. */
  readonly session: ClientSession | undefined;
  /** The lowest level of log message that the client wants, or undefined if it wants none. */
  readonly logLevel: string | undefined;
  /** Whether the client's protocol version has no `initialize`, so that each request stands alone. */
  readonly isStateless: boolean;
  /** Defined if the client takes a handle in place of waiting. The call itself goes on to its result either way. */
  readonly reportTask?: ((report: TaskReport) => void) | undefined;
  /** How long the client asked for its task to be kept. */
  readonly taskTtlMs?: number | undefined;
}
