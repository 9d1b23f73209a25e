// Records what a built release offers and the files that it writes, for test/released/.
// Usage: node scripts/record-release.mjs FOLDER NAME
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { loginServer } from '../test/released/login-server.js';
import { CLIENT_FILE, CLIENT_TEXT, CONFIGS, placeholders, writeUpstream } from '../test/released/stored.js';
import { programIn, SURFACE } from '../test/released/surface.js';
import { inProject, Scratch } from '../test/support/box.js';
import { overStdio } from '../test/support/clients.js';

const folder = resolve(process.argv[2]);
const box = new Scratch();
// `connect` copies PATH into the client's file.
box.env.PATH = [...new Set([dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'])].join(':');
const start = (...args) => box.node([programIn(folder), ...args]);

async function run(args) {
  const child = start(...args);
  child.stdout.resume();
  assert.equal(await child.exited, 0, child.log);
}

async function logIn(server) {
  const child = start('login', 'up', '--no-browser', ...box.config({ mcpServers: { up: { url: server.url } } }));
  const address = await new Promise((found) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => {
        const match = /http\S+authorize\S+/.exec(chunk);
        if (match) found(match[0]);
      });
  });
  await fetch(address);
  assert.equal(await child.exited, 0, child.log);
}

async function storedFiles() {
  const server = await loginServer(box);
  writeUpstream(box, pathToFileURL(inProject('test/fixtures/listed-tools.mjs')), ['first', 'second']);
  await run(['tools', ...box.config(CONFIGS.lazy)]);
  const pinned = box.config(CONFIGS.pinned);
  const client = await overStdio(box, pinned, { bin: programIn(folder) });
  await client.listTools();
  await client.callTool({ name: 'up_first', arguments: {} });
  const refusal = await client.callTool({ name: 'up_second', arguments: {} });
  await client.close();
  await run(['approve', /toolpier approve (\w+)/.exec(refusal.content[0].text)[1], '--yes', ...pinned]);
  await logIn(server);
  box.write(CLIENT_FILE, CLIENT_TEXT);
  await run(['import', 'cursor']);
  await run(['connect', 'cursor']);
  const program = box.write('../greet', "#!/bin/sh\necho 'Usage: greet [-v] NAME'\n");
  chmodSync(program, 0o755);
  box.write('../home/greet.json', await text(start('learn', program).stdout));

  const names = readdirSync(box.home, { recursive: true }).map((name) => `../home/${name}`);
  const files = names.filter((name) => statSync(box.path(name)).isFile() && !name.endsWith('.gitconfig'));
  let recording = JSON.stringify(Object.fromEntries(files.sort().map((name) => [name, box.read(name)])));
  for (const [placeholder, value] of Object.entries({ ...placeholders(box, server), '<package>': folder })) {
    assert.ok(recording.includes(value), `The release wrote nothing for ${placeholder}.`);
    recording = recording.replaceAll(value, placeholder);
  }
  return JSON.parse(recording);
}

try {
  const files = await storedFiles();
  const surface = {};
  for (const [part, list] of Object.entries(SURFACE)) surface[part] = await list(box, folder);
  mkdirSync(inProject('test/released/samples'), { recursive: true });
  writeFileSync(
    inProject(`test/released/samples/${process.argv[3]}.json`),
    `${JSON.stringify({ surface, files }, null, 1)}\n`,
  );
} finally {
  await box.clear();
}
