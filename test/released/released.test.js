// Each file in samples/ was recorded from a release by scripts/record-release.mjs.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { inProject, test } from '../support/scratch.js';
import { loginServer } from './login-server.js';
import { CLIENT_FILE, CLIENT_TEXT, CONFIGS, digestOf, placeholders, STATE, writeUpstream } from './stored.js';
import { SURFACE } from './surface.js';

const LISTED_TOOLS = pathToFileURL(inProject('test/fixtures/listed-tools.mjs'));

describe.for(readdirSync(inProject('test/released/samples')))('%s', (sample) => {
  const { surface, files } = JSON.parse(readFileSync(inProject(`test/released/samples/${sample}`), 'utf8'));

  async function restore(box, tools = ['first', 'second']) {
    const server = await loginServer(box);
    const values = { ...placeholders(box, server), '<package>': inProject('.') };
    const fill = (text) => text.replace(/<[a-z ]+>/g, (placeholder) => values[placeholder] ?? placeholder);
    for (const [name, content] of Object.entries(files)) box.write(fill(name), fill(content));
    writeUpstream(box, LISTED_TOOLS, tools);
    const stateFile = (kind) => `${STATE}/${kind}/${readdirSync(box.path(`${STATE}/${kind}`))[0]}`;
    function editState(kind, edit) {
      const document = JSON.parse(box.read(stateFile(kind)));
      edit(document.value);
      box.write(stateFile(kind), document);
    }
    return { server, editState };
  }

  test.for(Object.keys(SURFACE))('its %s are still offered', async (part, { box }) => {
    const offered = await SURFACE[part](box, inProject('.'));
    expect(surface[part]).not.toEqual([]);
    expect(surface[part].filter((name) => !offered.includes(name))).toEqual([]);
  });

  test('the config from import serves its server', async ({ box }) => {
    await restore(box);
    expect(await (await overStdio(box, [])).ok('up_first')).toBe('first');
  });

  test('the tools file from learn runs its program', async ({ box }) => {
    await restore(box);
    const command = box.write('../greet', '#!/bin/sh\necho "hello $*"\n');
    chmodSync(command, 0o755);
    const client = await overStdio(
      box,
      box.config({ commands: { greet: { command, tools: box.path('../home/greet.json') } } }),
    );
    expect(await client.ok('greet', { name: 'Ana' })).toContain('hello Ana');
  });

  test('its pins withhold a new tool, and its seen tools name it', async ({ box }) => {
    await restore(box, ['first', 'second', 'third']);
    const client = await overStdio(box, box.config(CONFIGS.pinned));
    expect((await client.names()).filter((name) => name.startsWith('up_'))).toEqual(['up_first', 'up_second']);
    await expect.poll(() => client.log).toContain('"third" added');
  });

  test('its approval lets the call through once', async ({ box }) => {
    const { editState } = await restore(box);
    editState('approvals', ([approval]) => Object.assign(approval, { expiresAt: Date.now() + 600_000 }));
    const client = await overStdio(box, box.config(CONFIGS.pinned));
    expect(await client.ok('up_second')).toBe('second');
    expect(await client.fails('up_second')).toContain('toolpier approve');
  });

  test('its lazy catalog is listed without asking the server', async ({ box }) => {
    await restore(box, ['other']);
    expect(await (await overStdio(box, box.config(CONFIGS.lazy))).names()).toContain('up_second');
  });

  test('its login is used', async ({ box }) => {
    const { server } = await restore(box);
    const client = await overStdio(box, box.config({ mcpServers: { up: { url: server.url } } }));
    expect(await client.ok('up_run')).toBe('logged in');
  });

  test('every line of its audit log is read', async ({ box }) => {
    await restore(box);
    const parse = (text) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const [, written] = Object.entries(files).find(([name]) => name.includes('audit'));
    expect(parse((await box.run(['audit', '--json'])).stdout)).toEqual(parse(written));
  });

  test('its backup from connect is restored byte for byte', async ({ box }) => {
    const { editState } = await restore(box);
    editState('connections', (connection) => Object.assign(connection, { digest: digestOf(box.read(CLIENT_FILE)) }));
    await box.run(['connect', 'cursor', '--undo']);
    expect(box.read(CLIENT_FILE)).toBe(CLIENT_TEXT);
  });
});
