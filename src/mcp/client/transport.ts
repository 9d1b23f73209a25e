import type { JsonObject } from '../../core/json.js';

/** What carries the messages of a connection: a process, or an address. No field of a message has been checked. */
export interface Transport {
  readonly kind: 'stdio' | 'HTTP' | 'SSE';
  /** Whether each request has a stream of its own. */
  readonly hasStreams?: boolean;
  /** Set by the connection. It gets the messages that come on no request's stream. */
  onMessage?: (message: JsonObject) => void;
  /** Set by the connection, and called with the cause once nothing more can pass, and with a process's last lines. */
  onLost?: (cause: string, stderr?: string) => void;
  /** Set by the handshake. */
  protocolVersion?: string;
  /** Settles when messages can be sent. */
  start?(): Promise<void>;
  /** Throws a NotDeliveredError when the message surely did not arrive. */
  send(message: JsonObject, stream?: RequestStream): Promise<void>;
  close(): Promise<void>;
}

export interface RequestStream {
  /** Closes the stream. */
  readonly signal: AbortSignal;
  readonly headers: Record<string, string>;
  onMessage(message: JsonObject): void;
  /** The stream has ended, with or without a reply. */
  onEnd(): void;
}
