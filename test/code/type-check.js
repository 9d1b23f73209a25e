import { spawnSync } from 'node:child_process';
import { inProject } from '../support/box.js';

/** Compiles each text as a module of its own, and returns what the compiler has against them. */
export function typeErrors(box, texts) {
  const files = texts.map((text, at) => box.write(`../types/${at}.ts`, `${text}\nexport {};\n`));
  const compilerOptions = { strict: true, noEmit: true, lib: ['es2022'], types: [] };
  const project = box.write('../types/tsconfig.json', { compilerOptions, files });
  const tsc = inProject('node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, '-p', project], { encoding: 'utf8' });
  return status === 0 ? '' : stdout + stderr || `tsc ended with ${status}`;
}
