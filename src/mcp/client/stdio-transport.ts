import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JSONRPCMessage, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import type { StdioTransportSettings } from '../../config/settings.js';
import { parseJsonObject } from '../../core/json.js';
import { minimalEnvironment } from '../../system/launcher/environment.js';
import { describeExit, startProcess } from '../../system/launcher/process.js';
import { lineReader, MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { log } from '../../system/log.js';
import { addSecret, redact } from '../../system/redactor.js';
import { NotDeliveredError, unavailable } from './connection.js';
import { assertSendable, standIn } from './message-limit.js';
import type { Link, Message } from './transport.js';

const STDERR_KEPT_CHARS = 16_384;
const STDERR_SHOWN_CHARS = 2000;
const STDERR_SHOWN_LINES = 20;
/** How long a server has to end by itself, and its pipes to empty, before its tree is ended. */
const LINGER_MS = 300;

const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error)"/;
const SECRET_NAME = /key|token|secret|passw|credential/i;

/** Starts a server's process. The SDK's own transport would leave its children running. */
export async function stdioLink(
  name: string,
  { command, args, env, cwd }: StdioTransportSettings,
  onStderr: (text: string) => void,
): Promise<Link> {
  for (const [variable, value] of Object.entries(env)) if (SECRET_NAME.test(variable)) addSecret(value);
  const { child, exited, stop } = await startProcess(command, args, { cwd, env: minimalEnvironment(env) });
  const drained = new Promise((resolve) => child.once('close', resolve));
  const linger = (): Promise<unknown> => Promise.race([drained, sleep(LINGER_MS, undefined, { ref: false })]);
  let transport: Transport | undefined;
  let stderr = '';

  child.stdout.on(
    'data',
    messageReader((message) => transport?.onmessage?.(message as JSONRPCMessage)),
  );
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT_CHARS);
    onStderr(text);
    log.debug(`${name}: ${text.trimEnd()}`);
  });
  const lost = exited.then(async (exit) => {
    await linger();
    const cause = `Its process ended (${describeExit(exit)}).${lastWords(stderr)}`;
    link.onLost?.(cause);
    return cause;
  });

  const link: Link = {
    kind: 'stdio',
    // `initialize` first: a newer server refuses it and goes on, while an older one may not survive an unknown method.
    handshakes: [{ mode: 'legacy' }, { mode: 'auto' }],
    mayTryNext: (error) => error instanceof ProtocolError,
    transport() {
      transport = {
        start: async () => {},
        send: (message) => link.send(message),
        async close() {
          this.onclose?.();
        },
      };
      return transport;
    },
    async send(message) {
      if (child.exitCode !== null || child.signalCode !== null) throw new NotDeliveredError(await lost);
      writeLine(child.stdin, JSON.stringify(message));
    },
    async close() {
      await transport?.close();
      child.stdin.end();
      await linger();
      await stop();
      child.stdout.destroy();
      child.stderr.destroy();
    },
  };
  return link;
}

/** The lines of one turn go out together, since the system call is the largest cost of relaying. */
function writeLine(stream: Writable, line: string): void {
  assertSendable(line);
  if (stream.writableLength > MAX_MESSAGE_BYTES)
    throw unavailable('It is not reading what it is sent. The call was not sent: try again.');
  if (!stream.writableCorked) {
    stream.cork();
    setImmediate(() => stream.uncork());
  }
  stream.write(`${line}\n`);
}

/** Skips the banners and log lines that servers print between their messages. */
function messageReader(deliver: (message: Message) => void): (chunk: Buffer) => void {
  let hasSpoken = false;
  return lineReader(MAX_MESSAGE_BYTES, {
    line(bytes) {
      const text = bytes.toString().trimStart();
      // A banner without a line end runs into the first reply. Later, such a line is more likely a log of the traffic.
      const start = hasSpoken ? 0 : Math.max(0, text.search(MESSAGE_START));
      const message = parseJsonObject(text.slice(start));
      if (message?.jsonrpc !== '2.0' || (start > 0 && 'method' in message)) return;
      hasSpoken = true;
      deliver(message);
    },
    overlong(head, tail) {
      const message = standIn(head, tail);
      if (message) deliver(message);
    },
  });
}

function lastWords(stderr: string): string {
  // Hidden before it is cut, so that no half of a secret is left.
  const lines = redact(stderr).trim().slice(-STDERR_SHOWN_CHARS).split('\n').slice(-STDERR_SHOWN_LINES).join('\n');
  return lines === '' ? '' : ` Its last lines on stderr:\n${lines}`;
}
