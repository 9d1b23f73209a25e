import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { secretText } from '../config/stored-secrets.js';
import { messageOf, UsageError } from '../core/errors.js';
import { MAX_SECRET_KIB } from '../system/keychain/keychain.js';

/** The lines of a paste arrive within this time of each other, and a person's next line does not. */
const PASTE_MS = 50;

/** Reads a secret from a prompt that does not show it, or from standard input where that is no terminal. */
export async function readSecret(prompt: string): Promise<string> {
  const bytes = process.stdin.isTTY ? Buffer.from(await typedUnseen(prompt)) : await piped();
  try {
    return secretText(bytes, 'The input');
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

async function piped(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_SECRET_KIB * 1024) break;
  }
  return Buffer.concat(chunks);
}

/** Takes all lines of a paste, such as a private key, since the shell would otherwise show and run the rest. */
async function typedUnseen(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  const lines: string[] = [];
  terminal.on('line', (line) => lines.push(line));
  process.stderr.write(prompt);
  await new Promise((resolve) => terminal.once('line', resolve).once('close', resolve));
  for (let count = 0; count < lines.length; await sleep(PASTE_MS)) count = lines.length;
  const unended = terminal.line;
  terminal.close();
  process.stderr.write('\n');
  if (lines.length === 0) throw new Error('Nothing was stored.');
  return [...lines, unended].join('\n');
}
