#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf, UsageError } from '../core/errors.js';
import { closeLostTerminal } from './hang-up.js';
import { log } from './log.js';
import { createProgram, withCommandFirst } from './program.js';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
process.on('exit', closeLostTerminal);

function report(error: unknown): void {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    log.error(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

async function run(): Promise<void> {
  const program = createProgram();
  await program.parseAsync(withCommandFirst(program, process.argv.slice(2)), { from: 'user' });
}

/** Once the output is written, whatever a connection to some server still holds open. */
async function exit(): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  process.exit();
}

void run().catch(report).then(exit);
