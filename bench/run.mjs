// Measures toolpier beside its peers, as ratios from one run: every section, or those named in the arguments.

import { cpus } from 'node:os';
import { Scratch } from '../test/support/box.js';
import { activity } from './activity.mjs';
import { apiCalls } from './apis-call.mjs';
import { apiList } from './apis-list.mjs';
import { callers } from './callers.mjs';
import { code } from './code.mjs';
import { context } from './context.mjs';
import { files } from './files.mjs';
import { git } from './git.mjs';
import { learn } from './learn.mjs';
import { move } from './move.mjs';
import { relay, remote, scale } from './relay.mjs';
import { search } from './search.mjs';
import { startup } from './start.mjs';

const SECTIONS = {
  'api-calls': apiCalls,
  files,
  git,
  learn,
  search,
  context,
  code,
  startup,
  move,
  relay,
  remote,
  scale,
  callers,
  activity,
  apis: apiList,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (Number.parseInt(process.versions.node, 10) < 24 || names.some((name) => !SECTIONS[name])) {
  console.error(
    `This needs Node.js 24 and \`npm ci --prefix test-full\`. The sections are: ${Object.keys(SECTIONS).join(', ')}`,
  );
  process.exit(2);
}

console.log(`Node.js ${process.versions.node}, ${cpus().length} cores (${cpus()[0].model})\n`);
for (const name of names) {
  const box = new Scratch();
  try {
    for await (const { measure, figures, target, met } of SECTIONS[name](box)) {
      console.log(`${met ? 'met   ' : 'MISSED'} ${measure}: ${figures} (target: ${target})`);
      if (!met) process.exitCode = 1;
    }
  } finally {
    await box.clear();
  }
}
