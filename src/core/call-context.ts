import type { Caller } from './caller.js';
import type { RequestChannel } from './client.js';
import type { JsonObject } from './json.js';
import type { ToolResult } from './result.js';
import type { Roots } from './roots.js';

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** What a client sends with a request that it repeats after an `input_required` result. */
export interface InputRound {
  inputResponses?: unknown;
  requestState?: string;
}

/** One call. The same object goes from the transport to the tool, and is never copied. */
export interface CallContext {
  readonly caller: Caller;
  /** Aborts when the caller cancels, the time is up or toolpier stops. Its reason says which. */
  readonly signal: AbortSignal;
  /** Undefined unless the caller is an MCP client. */
  readonly client?: RequestChannel | undefined;
  /** The request's `_meta`, without the protocol's envelope and progress token. */
  readonly meta?: JsonObject | undefined;
  /** Undefined when the caller did not ask for progress. */
  readonly progress?: ((update: Progress) => void) | undefined;
  /** The call that made this one with `callTool`. */
  readonly parent?: CallContext | undefined;
  /** Code reads the result, so it is never cut, and a tool with a `dataSchema` returns `data` in place of text. */
  readonly wantsData: boolean;
  /** Whether a source may return an `input_required` result to the client, in place of using `requestInput`. */
  readonly canReturnInputRequired: boolean;
  /** What the client sent back for such a result. */
  readonly inputRound?: InputRound | undefined;
  /** The real path of an argument that is declared in the tool's `paths`, already confined to the roots. */
  path(argument: string): string;
  /** The same for a list of paths. It is empty for an argument that was left out. */
  paths(argument: string): readonly string[];
  /** The caller's roots, for paths that only become known while the tool runs. */
  roots(): Promise<Roots>;
  /** Calls another tool for the same caller, under the same rules as any call. */
  callTool(name: string, args?: JsonObject, options?: ChildCallOptions): Promise<ToolResult>;
}

export interface ChildCallOptions {
  /** The result is never cut, and a built-in tool that returns a list gives its data as `structuredContent`. */
  wantsData?: boolean | undefined;
}
