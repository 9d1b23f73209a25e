// MCP on standard input and output, one message a line.

import { once } from 'node:events';
import { type Caller, LOCAL_CALLER } from '../core/caller.js';
import { LAST_REPLY_MS, stopping, waitAtMost } from '../core/cancellation.js';
import type { Endpoint } from '../core/endpoint.js';
import { messageOf, RpcError } from '../core/errors.js';
import { Connection } from '../mcp/server/connection.js';
import { SuspendedCalls } from '../mcp/server/suspended-calls.js';
import { parseJson, TooLargeError } from '../mcp/wire/json-input.js';
import {
  errorReply,
  isDispensable,
  isPlainOlder,
  MAX_UNREAD_BYTES,
  type Reply,
  type RequestId,
  requestIdOf,
  type Send,
} from '../mcp/wire/messages.js';
import { idAtEdge } from '../mcp/wire/oversize.js';
import { PARSE_ERROR } from '../mcp/wire/protocol.js';
import { EDGE_BYTES, lineReader, MAX_MESSAGE_BYTES } from '../system/line-reader.js';
import { log } from '../system/log.js';
import { Workspace } from './stdio/workspace.js';

/** How long calls may go on after the input has ended, and how long the reader gets to take the last replies. */
export const DRAIN_MS = 5000;

/** Loaded for the first message that needs it. From then on all wait for it, which keeps them in order. */
let classifier: Promise<typeof import('../mcp/server/classify.js')> | undefined;

export interface StdioServer {
  /** Settles when the input has ended and its requests are answered, the output broke, or `close` is done. */
  closed: Promise<void>;
  /** Waits for the requests that are running, but at most `ms`. */
  drain(ms: number): Promise<void>;
  close(): Promise<void>;
}

export function serveStdio(endpoint: Endpoint): StdioServer {
  const { stdin, stdout } = process;
  const answering = new Set<Promise<unknown>>();
  const send: Send = (json) => {
    if (stdout.writable) stdout.write(`${json}\n`);
    return stdout.writable;
  };
  const tell: Send = (json) => (stdout.writableLength > MAX_UNREAD_BYTES && isDispensable(json)) || send(json);
  const connection = connect(endpoint, tell);

  function deliver(reply: Reply | undefined): void {
    if (reply) send(reply.json);
  }

  const take = lineReader(MAX_MESSAGE_BYTES, {
    line(bytes) {
      const work = answer(connection, bytes, tell).then((reply) => {
        deliver(reply);
        answering.delete(work);
      });
      answering.add(work);
    },
    overlong: (head, tail) => deliver(refuse(connection, idAtEdge(head, tail), new TooLargeError())),
  });

  async function read(): Promise<void> {
    try {
      for await (const chunk of stdin) {
        take(chunk);
        // A client that does not read its replies gets to send no more requests.
        if (stdout.writableLength > MAX_MESSAGE_BYTES) await once(stdout, 'drain');
      }
      // The last line may have no end.
      take(Buffer.from('\n'));
    } catch (error) {
      log.debug(`standard input ended: ${messageOf(error)}`);
    }
    await classifier;
    connection.endInput();
    await waitAtMost(DRAIN_MS, Promise.all(answering));
  }

  async function shutDown(): Promise<void> {
    stdin.destroy();
    connection.close(stopping());
    connection.parked.close();
    await waitAtMost(LAST_REPLY_MS, Promise.all(answering));
    await waitAtMost(DRAIN_MS, new Promise((flushed) => stdout.write('', flushed)));
  }

  let stop = () => {};
  const closed = new Promise<void>((resolve) => {
    stop = resolve;
  }).then(shutDown);
  stdout.on('error', () => stop());
  read().then(stop);
  return {
    closed,
    drain: (ms) => waitAtMost(ms, connection.idle()),
    close() {
      stop();
      return closed;
    },
  };
}

function connect(endpoint: Endpoint, send: Send): Connection {
  const workspace = new Workspace();
  const caller: Caller = {
    name: LOCAL_CALLER,
    via: 'mcp',
    workspace: { folder: process.cwd(), clientRoots: ({ client }) => workspace.folders(client) },
  };
  const connection = new Connection(endpoint, new SuspendedCalls(), caller, { id: 'stdio', send, announce: send });
  connection.onActive = (session) => {
    connection.onActive = undefined;
    endpoint.relay.attach(session);
  };
  connection.onRootsChanged = () => workspace.forget();
  return connection;
}

async function answer(connection: Connection, bytes: Buffer, send: Send): Promise<Reply | undefined> {
  if (bytes.every((byte) => byte <= 0x20)) return undefined;
  let body: unknown;
  try {
    body = parseJson(bytes);
    if (!classifier && isPlainOlder(body)) return await connection.receive({ era: 'older', body }, send);
    classifier ??= import('../mcp/server/classify.js');
    return await connection.receive((await classifier).classify(body), send);
  } catch (error) {
    const pastLimit = body === undefined && error instanceof RpcError && error.code !== PARSE_ERROR;
    if (!pastLimit) return refuse(connection, requestIdOf(body), error);
    const id = idAtEdge(bytes.subarray(0, EDGE_BYTES).toString(), bytes.subarray(-EDGE_BYTES).toString());
    return refuse(connection, id, error);
  }
}

/** A bad answer to a question of ours fails the call that asked, and gets no reply. */
function refuse(connection: Connection, id: RequestId | null, error: unknown): Reply | undefined {
  return id !== null && connection.questions.fail(id, error) ? undefined : errorReply(id, error);
}
