import type { Client, JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { LoginRequiredError } from './connection.js';
import { fromSdkError } from './sdk-errors.js';
import type { Link, Message } from './transport.js';

interface Handshake {
  timeoutMs: number;
  /** Sees each message first. The SDK's client gets those for which it says false. */
  take(message: Message): boolean;
  /** Gets each transport that is tried. */
  onTransport(transport: Transport): void;
  isGivenUp(): boolean;
}

/** Connects `client` by the first of the link's handshakes that works. */
export async function shakeHands(client: Client, link: Link, handshake: Handshake): Promise<void> {
  let failure: unknown;
  for (const negotiation of link.handshakes) {
    try {
      const transport = link.transport();
      handshake.onTransport(transport);
      client.setVersionNegotiation(negotiation);
      return await client.connect(leftovers(transport, handshake.take), { timeout: handshake.timeoutMs });
    } catch (error) {
      // A server that wants a login first may refuse the next handshake for no better reason.
      if (!(failure instanceof LoginRequiredError)) failure = fromSdkError(error, handshake.timeoutMs);
      if (handshake.isGivenUp() || !link.mayTryNext(error)) break;
    }
  }
  throw failure;
}

function leftovers(transport: Transport, take: Handshake['take']): Transport {
  const rest: Transport = {
    hasPerRequestStream: transport.hasPerRequestStream,
    start: () => transport.start(),
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
  };
  transport.onclose = () => rest.onclose?.();
  transport.onmessage = (message: JSONRPCMessage) => {
    if (!take(message)) rest.onmessage?.(message);
  };
  return rest;
}
