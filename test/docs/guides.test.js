// Follows each guide as its reader would. A `console` block is run, and what follows each `$` line is its output.
// Any other block is saved as a file if the sentence before it ends with a path, as in "Save this as `~/a.json`:".
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { freePort } from '../support/processes.js';
import { test } from '../support/scratch.js';
import { blocksOf, PAGES, readPage } from './manual.js';
import { setUpReader } from './reader.js';
import { compare, expectShown } from './shown-output.js';
import { serveTickets } from './tickets-api.js';

const STEP = /^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm;
const SLOW_START = /^toolpier: waiting for .*\n/gm;

/** Runs a command line, and gives its output at its end. A server is left running once it has printed what is shown. */
async function run(box, command, shown) {
  const child = spawn('sh', ['-c', `exec ${command} 2>&1`], {
    cwd: box.dir,
    env: box.env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  box.afterwards(() => child.kill() && closed);
  let printed = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    printed = (printed + chunk).replace(SLOW_START, '');
  });
  if (command.includes('--http')) await expect.poll(() => compare(shown, printed) ?? printed).toEqual([]);
  else await closed;
  return printed;
}

for (const page of PAGES.filter((name) => name.startsWith('docs/guides/'))) {
  test(`${page} shows what its commands print`, async ({ box }) => {
    setUpReader(box);
    const standIns = new Map([
      ['3333', String(await freePort())],
      ['/home/me', box.home],
      ['https://tickets.example', await serveTickets(box)],
    ]);
    const here = (text) => [...standIns].reduce((result, [shown, real]) => result.replaceAll(shown, real), text);

    let commands = 0;
    for (const { language, text, line, leadIn } of blocksOf(readPage(page))) {
      const file = /`~\/([^`]+)`:$/.exec(leadIn)?.[1];
      if (file) box.write(`../${file}`, here(text));
      expect(language, 'commands go in a console block, so that they are run').not.toBe('sh');
      if (language !== 'console') continue;
      for (const [, command, shown] of text.matchAll(STEP)) {
        const printed = await run(box, here(command), here(shown));
        for (const ids of expectShown(here(shown), printed, `${page}:${line}: ${command}`)) standIns.set(...ids);
        commands += 1;
      }
    }
    expect(commands).toBeGreaterThan(0);
  });
}

test.for([
  ['ok  12.5 ms  id 3f9a2c71d0', 'ok 3 ms id 0123456789', true],
  ['first\n...\nlast ...', 'first\nsecond\nthird\nlast line', true],
  ['about 100 tokens', 'about 105 tokens', true],
  ['about 100 tokens', 'about 150 tokens', false],
  ['9 tools', '8 tools', false],
  ['first ...', 'first\nsecond', false],
  ['a.c', 'abc', false],
  ['', 'a warning', false],
])('%j against %j is %s', ([shown, printed, isSame]) => {
  expect(compare(shown, printed) !== undefined).toBe(isSame);
});
