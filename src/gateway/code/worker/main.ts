// The thread that runs scripts, one at a time and each in a new engine.
import { on } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { FromThread, ToThread } from '../protocol.js';
import { ScriptLog } from './log.js';
import { Machine } from './machine.js';

async function serve(port: MessagePort): Promise<void> {
  const send = (message: FromThread): void => port.postMessage(message);
  const newMachine = () => Machine.create(new ScriptLog((text) => send({ type: 'log', text })));
  const messages = on(port, 'message') as AsyncIterable<[ToThread]>;
  let machine = await newMachine();
  for await (const [message] of messages) {
    if (message.type === 'start') send(machine.start(message.code, message.toolNames));
    else if (message.type === 'continue') send(machine.continue(message.replies, message.suspendedMs));
    // The next script then finds its engine ready.
    else machine = await newMachine();
  }
}

if (parentPort) void serve(parentPort);
