import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';

/** Learns a program, and returns its tools and a client that can call them. */
export async function learned(box, program, ...options) {
  const file = box.path('../learned.json');
  const { status, stderr } = await box.run(['learn', ...options, '-o', file, '--force', program]);
  expect(status, stderr).toBe(0);
  return { ...JSON.parse(box.read('../learned.json')), stderr, client: await overStdio(box, ['wrap', program, file]) };
}
