import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { protectedServer } from '../upstream/servers/protected.js';

test('each error has its cause and its fix', async ({ box }) => {
  const odd = { name: 'odd', inputSchema: { type: 'object', properties: { list: { type: 'array' } } } };
  const args = box.config({
    echo: true,
    commands: { absent: {} },
    mcpServers: {
      fine: { ...listing('echo', 'hidden', odd), prefix: '', lazy: true, excludeTools: ['hidden'] },
      missing: { command: 'no-such-server' },
      unset: { command: 'x', env: { KEY: '${UNSET_KEY}' } },
      locked: { url: (await protectedServer(box)).url },
    },
    profiles: { default: { deny: ['ecoh'] } },
  });
  const { status, stdout } = await box.run(['check', ...args]);
  expect(status).toBe(1);
  for (const line of [
    /^fine +ready +stdio 2025-11-25 +2 +\d+ ms +~\d+$/m,
    /^error absent: The program absent was not found\. Install it/m,
    /^error missing: .*not found\. Install it/m,
    /^error unset: The variable UNSET_KEY is not set\. Set it/m,
    /^error locked: .*toolpier login locked/m,
    /^error fine: name collision: .*"prefix"/m,
    /^note {2}fine: schema repaired for odd/m,
    /^note {2}config: deny "ecoh" .* Did you mean "echo"\?/m,
  ])
    expect(stdout).toMatch(line);
  expect(stdout).not.toContain('\x1b');
});

test('a sound config passes, also as JSON', async ({ box }) => {
  const { status, stdout } = await box.run(['check', '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { ok: true, sources: [{ name: 'git', state: 'ready' }, { name: 'files' }, { name: 'echo', tools: 1 }] },
  ]);
});

test('every command has examples in its help', async ({ box }) => {
  const commands = (await box.run(['--help'])).stdout
    .split('Commands:')[1]
    .match(/(?<=^ {2})(?!help|toolpier)[a-z]+/gm);
  expect(commands).toEqual(expect.arrayContaining(['serve', 'import', 'logins']));
  for (const command of commands)
    expect((await box.run([command, '--help'])).stdout).toContain('Examples:\n  toolpier ');
});
