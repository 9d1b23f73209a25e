// What the tests of the move share.

import { parse } from 'jsonc-parser';
import { expect } from 'vitest';

export const CONFIG = '../home/.config/toolpier/config.json';

export const inHome = (box, path, content) => box.write(`../home/${path}`, content);
export const jsonInHome = (box, path) => parse(box.read(`../home/${path}`));
export const configOf = (box) => parse(box.read(CONFIG));

/** Runs a command that must succeed, and returns what it said. */
export async function said(box, args, options) {
  const { status, stdout, stderr } = await box.run(args, options);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** Imports without starting anything, for servers that do not exist. */
export const imported = (box, name, options) => said(box, ['import', name, '--no-lazy'], options);
export const replaced = (box, client, options) => said(box, ['connect', client, '--replace'], options);
