// What an entry with a credential for each caller asks of whatever keeps those credentials.

import type { CallContext } from '../core/call-context.js';
import type { ToolOutput } from '../core/result.js';
import type { Tool } from '../core/tool.js';
import type { SendHttp } from '../system/http-client.js';

interface WithTools {
  /**
   * Listed for this caller, under the entry's prefix. Callers with equal lists share one catalog, so these are the same
   * objects for every caller, and learn from the call's context whom they serve.
   */
  readonly tools?: readonly Tool[] | undefined;
}

export interface CallerCredential extends WithTools {
  readonly kind: 'held';
  /** Stays the same while a token is renewed. With another one, the caller gets a new connection and new lists. */
  readonly id: string;
  /** The headers, or a program's variables, that are this caller's own. */
  readonly values?: Readonly<Record<string, string>> | undefined;
  /** Sends a request with the caller's token. */
  readonly send?: SendHttp | undefined;
}

export interface NoCredential extends WithTools {
  readonly kind: 'none';
  /** What is missing, and what to do. */
  readonly problem: string;
  /** Answers a call in place of `problem`. Returns undefined if the credential has come meanwhile. */
  refuse?(context: CallContext): Promise<ToolOutput | undefined>;
}

/** The credentials of one entry, by the caller's name. */
export interface CallerCredentials {
  /** Asked on first use, on each use while there is none, after a change, and after the server was unavailable. */
  of(caller: string): Promise<CallerCredential | NoCredential>;
  /** Calls `listener` when a caller's credential came, went or was replaced, until the returned function is called. */
  onChange(listener: (caller: string) => void): () => void;
  close?(): Promise<void> | void;
}
