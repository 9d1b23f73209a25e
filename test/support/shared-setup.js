import { afterAll, beforeAll, test } from 'vitest';
import { Scratch } from './box.js';

/**
 * Runs `setUp(box)` once for a describe block, because starting a process is the slow part of a test.
 * Returns a `test` function whose tests receive `box` and whatever `setUp` returned.
 * Each of those tests must also pass when it runs alone.
 */
export function sharedSetup(setUp) {
  let box;
  let shared;
  beforeAll(async () => {
    box = new Scratch();
    shared = await setUp(box);
  });
  afterAll(() => box.clear());
  return (name, body) => test(name, () => body({ box, ...shared }));
}
