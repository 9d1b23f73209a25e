// One toolpier serves all the tests of a file, because starting a process costs more than any of them.
import { readdirSync, rmSync } from 'node:fs';
import { afterAll, test as baseTest, beforeAll } from 'vitest';
import { Scratch } from '../support/box.js';

/**
 * Returns a `test` whose tests get `box` and, under `name`, the client that `start(box)` returned.
 * The working folder is emptied after each test, except for `state`, where toolpier may be writing.
 */
export function sharingOneServer(name, start) {
  let box;
  let client;
  beforeAll(async () => {
    box = new Scratch();
    client = await start(box);
  });
  afterAll(() => box.clear());
  return baseTest.extend({
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    box: async ({}, use) => {
      await use(box);
      const entries = readdirSync(box.dir).filter((entry) => entry !== 'state');
      for (const entry of entries) rmSync(box.path(entry), { recursive: true });
    },
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    [name]: ({}, use) => use(client),
  });
}
