// MCP on standard input and output, one message a line.

import { once } from 'node:events';
import type { App } from '../app/app.js';
import { LAST_REPLY_MS, stopping, waitAtMost } from '../core/cancellation.js';
import { messageOf, RpcError } from '../core/errors.js';
import { legacy } from '../mcp/revisions/legacy.js';
import { ClientConnection } from '../mcp/server/connection.js';
import { SuspendedCalls } from '../mcp/server/suspended-calls.js';
import { parseJson, TooLargeError } from '../mcp/wire/json-input.js';
import type { Batch } from '../mcp/wire/messages.js';
import {
  isPlainLegacyMessage,
  MAX_UNREAD_BYTES,
  type Reply,
  type RequestId,
  requestIdOf,
  type Send,
} from '../mcp/wire/messages.js';
import { idAtEdge } from '../mcp/wire/oversize.js';
import { PARSE_ERROR } from '../mcp/wire/protocol.js';
import { EDGE_BYTES, lineReader, MAX_MESSAGE_BYTES } from '../system/line-reader.js';
import { ProjectFollower } from './stdio/project-follower.js';
import { ClientWorkspace } from './stdio/workspace.js';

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

export function serveStdio(app: App): StdioServer {
  const { stdin, stdout } = process;
  const answering = new Set<Promise<unknown>>();
  const send: Send = (json) => {
    if (stdout.writable) stdout.write(`${json}\n`);
    return stdout.writable;
  };
  const tell: Send = (json, isDispensable) => {
    const isDropped = isDispensable === true && stdout.writableLength > MAX_UNREAD_BYTES;
    return isDropped || send(json);
  };
  const connection = connect(app, tell);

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
      app.services.log.debug(`standard input ended: ${messageOf(error)}`);
    }
    await classifier;
    connection.endInput();
    await waitAtMost(DRAIN_MS, Promise.all(answering));
  }

  async function shutDown(): Promise<void> {
    stdin.destroy();
    connection.close(stopping());
    connection.suspended.close();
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

function connect(app: App, send: Send): ClientConnection {
  const workspace = new ClientWorkspace(app.workspace.folder, app.services.log);
  const caller = { ...app.callerVia('mcp'), workspace, workspaceFolders: workspace.clientRoots.bind(workspace) };
  const connection = new ClientConnection(app.gateway, new SuspendedCalls(), caller, {
    id: 'stdio',
    send,
    announce: send,
  });
  const projects = new ProjectFollower(app, workspace);
  connection.prepare = (client, canAsk) => projects.prepare(client, canAsk);
  connection.onActive = (session) => {
    connection.onActive = undefined;
    app.gateway.attachSoleClient(session);
    projects.refresh(session);
  };
  connection.onRootsChanged = () => {
    workspace.forgetRoots();
    projects.refresh(connection.session);
  };
  workspace.onLateRoots = () => projects.refresh(connection.session);
  return connection;
}

async function answer(connection: ClientConnection, bytes: Buffer, send: Send): Promise<Reply | undefined> {
  if (bytes.every((byte) => byte <= 0x20)) return undefined;
  let body: unknown;
  try {
    body = parseJson(bytes);
    if (!classifier && isPlainLegacyMessage(body)) return await connection.receive(body, legacy, send);
    classifier ??= import('../mcp/server/classify.js');
    return await connection.receive(body as Batch, (await classifier).classify(body), send);
  } catch (error) {
    const pastLimit = body === undefined && error instanceof RpcError && error.code !== PARSE_ERROR;
    if (!pastLimit) return refuse(connection, requestIdOf(body), error);
    const id = idAtEdge(bytes.subarray(0, EDGE_BYTES).toString(), bytes.subarray(-EDGE_BYTES).toString());
    return refuse(connection, id, error);
  }
}

/** A bad response to an input request fails the call that made it, and gets no reply. */
function refuse(connection: ClientConnection, id: RequestId | null, error: unknown): Reply | undefined {
  if (id !== null && connection.session?.inputRequests.fail(id, error)) return undefined;
  return connection.errorReply(id, error);
}
