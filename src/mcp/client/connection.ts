import type { CallContext } from '../../core/call-context.js';
import type { ClientSession } from '../../core/client.js';
import { ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { Diagnostics } from '../../system/services.js';
import type { Waits } from './waits.js';

export const TOOLS_CHANGED = 'notifications/tools/list_changed';
export const PROMPTS_CHANGED = 'notifications/prompts/list_changed';
export const RESOURCES_CHANGED = 'notifications/resources/list_changed';
export const RESOURCE_UPDATED = 'notifications/resources/updated';

/** What a server declared in the handshake. */
export interface ServerDescription {
  capabilities: JsonObject;
  instructions: string | undefined;
}

/** One request to a server. The same object goes from the source to the transport. */
export interface ServerRequest {
  readonly method: string;
  readonly params: JsonObject;
  /** Counted anew from each report of progress. */
  readonly timeoutMs: number;
  /** How far progress can extend the time in all. By default a day, and never less than `timeoutMs`. */
  readonly totalTimeoutMs?: number | undefined;
  /** The call that this request serves. Undefined for toolpier's own requests, such as lists. */
  readonly context?: CallContext | undefined;
  /** The arguments marked `x-mcp-header`, which are sent only on HTTP under 2026-07-28. */
  readonly headers?: Record<string, string> | undefined;
  /** The tool's `execution.taskSupport`, by which a server of 2025-11-25 offers or demands a task. */
  readonly taskSupport?: unknown;
}

export interface SubscribeRequest extends Pick<ServerRequest, 'timeoutMs' | 'context'> {
  readonly uri: string;
  /** Who wants it. A subscription that is restored has no call to say so. */
  readonly caller: string;
}

/** What differs between the legacy protocol versions and 2026-07-28. */
export interface RevisionAdapter {
  /** Throws the server's RpcError, the signal's reason, or a ToolError that has the cause but no server's name. */
  send(request: ServerRequest): Promise<JsonObject>;
  /** These two throw as `send` does. For one URI they are called in turn, and never at once. */
  subscribe(request: SubscribeRequest): Promise<void>;
  unsubscribe(uri: string, timeoutMs: number): Promise<void>;
}

/** One live connection to a server. It hides the transport and the protocol version, and never reopens. */
export interface ServerConnection extends RevisionAdapter {
  readonly server: ServerDescription;
  /** Its transport and protocol version, for a person. */
  readonly protocol: string;
  /** The capabilities of the one client, if the server was told those, and not those of any client. */
  readonly ownerCapabilities?: JsonObject | undefined;
  /** Whether arguments marked `x-mcp-header` travel as headers too. */
  readonly mirrorsHeaders?: boolean;
  /** Tells the server that its owner's roots have changed, or that the owner has just come. */
  rootsChanged(): void;
  /** Settles with the cause when the connection has ended, for whatever reason. Any caller may be told it. */
  readonly closed: Promise<string>;
  /** What only the operator may be told beside that cause. */
  readonly privateDetails?: string;
  /** Settles when nothing is left of the connection, nor of its process tree. */
  close(): Promise<void>;
}

export interface ConnectOptions {
  /** What the server has asked by Retry-After, which also binds the next connection. */
  waits?: Waits;
  /** Aborts the attempt. It has no hold on the connection that results. */
  signal: AbortSignal;
  timeoutMs: number;
  diagnostics: Diagnostics;
  /** The one client that this connection serves: the stdio client, or an isolated instance's. */
  owner(): ClientSession | undefined;
  /** Settles when that client has come. Undefined if none is expected. */
  awaitOwner(): Promise<void> | undefined;
  /** Set for a process that is known to need 2026-07-28, which is then offered first. */
  prefersModern?: boolean;
  onStderr(text: string): void;
  /** Gets the three list changes and resource updates, under every protocol version. */
  onNotification(method: string, params: JsonObject): void;
}

/** The request surely did not run, so it may be sent again on a new connection. */
export class NotDeliveredError extends ToolError {
  constructor(cause: string) {
    super(cause, 'unavailable');
  }
}

export function unavailable(cause: string): ToolError {
  return new ToolError(cause, 'unavailable');
}

export function tookTooLong(totalMs: number): ToolError {
  return unavailable(
    `The request reported progress, but had not ended after ${totalMs} ms. Its "totalTimeoutMs" sets the limit.`,
  );
}

export function timedOut(timeoutMs: number): ToolError {
  return unavailable(`The request timed out after ${timeoutMs} ms, and may have run. Its "timeoutMs" sets the limit.`);
}
