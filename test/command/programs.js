// Node.js stands in for the wrapped programs, so that the tests need no others.
import { chmodSync } from 'node:fs';
import { overStdio } from '../support/clients.js';

/** Writes an executable script outside the roots, and returns its path. */
export function program(box, name, source) {
  const path = box.write(`../bin/${name}.cjs`, `#!/usr/bin/env node\n${source}`);
  chmodSync(path, 0o755);
  return path;
}

export const argumentPrinter = (box) => program(box, 'argv', 'console.log(JSON.stringify(process.argv.slice(2)))');

export function serveCommands(box, commands, options) {
  return overStdio(box, ['serve', ...box.config({ roots: [box.dir], git: false, files: false, commands })], options);
}

/** Returns a function that calls a tool of `argumentPrinter`, and returns the arguments that the program got. */
export const argvFrom = (client) => async (name, args) => JSON.parse(await client.ok(name, args));
