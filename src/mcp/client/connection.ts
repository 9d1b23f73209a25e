import type { Progress } from '../../core/call-context.js';
import type { ClientSession, RequestChannel } from '../../core/client.js';
import { ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';

export const TOOLS_CHANGED = 'notifications/tools/list_changed';
export const PROMPTS_CHANGED = 'notifications/prompts/list_changed';
export const RESOURCES_CHANGED = 'notifications/resources/list_changed';
export const RESOURCE_UPDATED = 'notifications/resources/updated';

/** One live link to a server. It hides the transport and the protocol revision, and never reopens. */
export interface Connection {
  /** As the server declared them. */
  readonly server: { capabilities: JsonObject; instructions: string | undefined };
  /** Its transport and revision, for a person. */
  readonly protocol: string;
  /** Whether arguments marked `x-mcp-header` travel as headers too: on HTTP under 2026-07-28. */
  readonly mirrorsHeaders?: boolean;
  /** Throws the server's RpcError, the signal's reason, or a ToolError that gives the cause but no server's name. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject>;
  /** Makes the set of subscribed URIs exactly this. Throws as `request` does. */
  watchResources(uris: readonly string[], options: RequestOptions): Promise<void>;
  /** Tells the server that its owner's roots have changed, or that the owner has just come. */
  rootsChanged(): void;
  /** Gives the cause when the link has ended, for whatever reason. */
  readonly closed: Promise<string>;
  /** Settles when nothing is left of the link, nor of its process tree. */
  close(): Promise<void>;
}

export interface RequestOptions {
  /** Counted anew from each report of progress. */
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  progress?: ((update: Progress) => void) | undefined;
  /** Gets the questions and log messages that this request causes. */
  client?: RequestChannel | undefined;
  /** For the HTTP request, under 2026-07-28 only. */
  headers?: Record<string, string> | undefined;
}

export interface ConnectOptions {
  /** Gives up the attempt. It has no hold on the connection that results. */
  signal: AbortSignal;
  timeoutMs: number;
  /** The one client that this connection serves: the stdio client, or an isolated instance's. */
  owner(): ClientSession | undefined;
  onStderr(text: string): void;
  /** Gets the three list changes and resource updates, in both eras. */
  onNotification(method: string, params: JsonObject): void;
}

/** The request surely did not run, so it may be sent again on a new connection. */
export class NotDeliveredError extends ToolError {
  constructor(cause: string) {
    super(cause, 'unavailable');
  }
}

/** The server refused before it ran anything, and a person has to act. */
export class LoginRequiredError extends ToolError {
  constructor(
    cause: string,
    /** Whether somebody has logged in since. It asks no server. */
    readonly isMended: () => Promise<boolean>,
  ) {
    super(cause, 'unavailable');
  }
}

export function unavailable(cause: string): ToolError {
  return new ToolError(cause, 'unavailable');
}

export function timedOut(timeoutMs: number): ToolError {
  return unavailable(`The request timed out after ${timeoutMs} ms, and may have run. Its "timeoutMs" sets the limit.`);
}

export function tooLarge(): ToolError {
  return new ToolError(`The reply is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB. Ask for less at a time.`);
}
