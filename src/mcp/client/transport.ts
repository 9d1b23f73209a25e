import type { Transport, VersionNegotiationOptions } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../core/json.js';

/** A JSON-RPC message, of which no field has been checked. */
export type Message = JsonObject;

/** What carries an MCP connection: a process, or an address. */
export interface Link {
  readonly kind: 'stdio' | 'HTTP' | 'SSE';
  /** The handshakes to try, in order. */
  readonly handshakes: readonly VersionNegotiationOptions[];
  /** Whether each request has a stream of its own. */
  readonly hasStreams?: boolean;
  /** Whether a handshake that failed in this way leaves hope for the next. */
  mayTryNext(error: unknown): boolean;
  /** A new one for each handshake, since the SDK closes the transport of one that fails. */
  transport(): Transport;
  /** Sends on the latest transport. Throws a NotDeliveredError when the message surely did not arrive. */
  send(message: Message, stream?: RequestStream): Promise<void>;
  /** Set by the connection, and called with the cause once nothing more can pass. */
  onLost?: (cause: string) => void;
  /** Ends what outlives a transport. */
  close?(): Promise<void>;
}

export interface RequestStream {
  /** Closes the stream. */
  signal: AbortSignal;
  headers: Record<string, string> | undefined;
  onMessage(message: Message): void;
  /** The server ended it, with or without a reply. */
  onEnd(): void;
}
