import type { Writable } from 'node:stream';
import type { StdioTransportSettings } from '../../config/settings.js';
import { waitAtMost } from '../../core/cancellation.js';
import type { JsonObject } from '../../core/json.js';
import { programEnvironment } from '../../system/launcher/environment.js';
import { describeExit, startProcess } from '../../system/launcher/process.js';
import { lineReader, MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { type ConnectOptions, NotDeliveredError, unavailable } from './connection.js';
import { messagesIn, serialize, standInsFor } from './framing.js';
import type { Transport } from './transport.js';

const STDERR_KEPT_CHARS = 16_384;
const STDERR_SHOWN_CHARS = 2000;
const STDERR_SHOWN_LINES = 20;
/** How long a server has to end by itself, and its pipes to empty, before its tree is ended. */
const LINGER_MS = 300;

const MESSAGE_START = /(?:\[\s*)?\{\s*"(?:jsonrpc|id|result|error)"/;

/** Starts a server's process. Closing the transport ends the process and all that it started. */
export async function stdioTransport(
  name: string,
  { command, args, env, inheritedEnv, cwd }: StdioTransportSettings,
  { onStderr, diagnostics: { log, redactor } }: ConnectOptions,
): Promise<Transport> {
  const { child, exited, stop } = await startProcess(command, args, {
    cwd,
    env: programEnvironment({ ...inheritedEnv, ...env }),
  });
  const drained = new Promise((resolve) => child.once('close', resolve));
  const linger = (): Promise<void> => waitAtMost(LINGER_MS, drained);
  let stderr = '';

  child.stdout.on(
    'data',
    messageReader((message) => transport.onMessage?.(message)),
  );
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT_CHARS);
    onStderr(text);
    log.debug(`${name}: ${text.trimEnd()}`);
  });
  const lost = exited.then(async (exit) => {
    await linger();
    const cause = `Its process ended (${describeExit(exit)}).`;
    transport.onLost?.(cause, lastLines(redactor.redact(stderr)));
    return cause;
  });

  const transport: Transport = {
    kind: 'stdio',
    async send(message) {
      if (child.exitCode !== null || child.signalCode !== null) throw new NotDeliveredError(await lost);
      writeLine(child.stdin, serialize(message));
    },
    async close() {
      child.stdin.end();
      await linger();
      await stop();
      child.stdout.destroy();
      child.stderr.destroy();
    },
  };
  return transport;
}

/** The lines of one turn go out together, since the system call is the largest cost of relaying. */
function writeLine(stream: Writable, line: string): void {
  if (stream.writableLength > MAX_MESSAGE_BYTES)
    throw unavailable('It is not reading what it is sent. The call was not sent: try again.');
  if (!stream.writableCorked) {
    stream.cork();
    setImmediate(() => stream.uncork());
  }
  stream.write(`${line}\n`);
}

/** Skips the banners and log lines that servers print between their messages. */
function messageReader(deliver: (message: JsonObject) => void): (chunk: Buffer) => void {
  let hasSpoken = false;
  return lineReader(MAX_MESSAGE_BYTES, {
    line(bytes) {
      const text = bytes.toString().trimStart();
      // A banner without a line end runs into the first reply. Later, such a line is more likely a log of the traffic.
      const start = hasSpoken ? 0 : Math.max(0, text.search(MESSAGE_START));
      for (const message of messagesIn(text.slice(start))) {
        if (start > 0 && 'method' in message) continue;
        hasSpoken = true;
        deliver(message);
      }
    },
    overlong(head, tail) {
      for (const message of standInsFor(head, tail)) deliver(message);
    },
  });
}

/** Secrets are hidden before the text is cut, so that no half of one is left. */
function lastLines(stderr: string): string {
  return stderr.trim().slice(-STDERR_SHOWN_CHARS).split('\n').slice(-STDERR_SHOWN_LINES).join('\n');
}
