import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';

test.for(['audit', 'import', 'connect cursor --dry-run', 'learn absent', 'approve', 'trust absent', 'login absent'])(
  'toolpier %s takes -v',
  async (command, { box }) => {
    expect((await box.run([...command.split(' '), '-v'])).stderr).not.toContain('unknown option');
  },
);

test.for(['tools', 'call echo', 'check'])('toolpier %s logs in the configured format', async (command, { box }) => {
  const config = { logFormat: 'json', echo: true, mcpServers: { off: { command: '${UNSET}' } }, theme: 'dark' };
  const { stderr } = await box.run([...command.split(' '), ...box.config(config)]);
  const lines = stderr.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).level)).toEqual(expect.arrayContaining(['warn']));
});

test('fs keeps read-only a folder that the config marks so', async ({ box }) => {
  const client = await overStdio(box, ['fs', box.dir, ...box.config({ roots: [{ path: box.dir, readOnly: true }] })]);
  expect(await client.fails('write_file', { path: 'a', content: '' })).toContain('read-only');
});

test('fs keeps read-only a marked folder inside its own, and nothing else', async ({ box }) => {
  box.write('docs/kept', '');
  const client = await overStdio(box, ['fs', ...box.config({ roots: [{ path: box.path('docs'), readOnly: true }] })]);
  expect(await client.fails('write_file', { path: 'docs/a', content: '' })).toContain('read-only');
  await client.ok('write_file', { path: 'a', content: '' });
});

test("wrap applies the config's files.unprotect", async ({ box }) => {
  const parameters = [{ name: 'file', type: 'string', path: true, required: true }];
  const tools = box.write('../tools.json', { tools: [{ name: 'touch', description: 'Touch', parameters }] });
  const client = await overStdio(box, ['wrap', 'touch', tools, ...box.config({ files: { unprotect: ['.mcp.json'] } })]);
  await client.ok('touch', { file: '.mcp.json' });
  expect(await client.fails('touch', { file: 'opencode.json' })).toContain('protected');
});

test('check names every rule that can bind nothing', async ({ box }) => {
  const searching = { discovery: 'search', ask: ['call_tool', 'echo'], deny: ['echo'], prompts: { deny: ['none'] } };
  const config = { echo: true, profiles: { default: searching, plain: { listed: ['echo'] } } };
  const { notes } = JSON.parse((await box.run(['check', '--json', ...box.config(config)])).stdout);
  expect(notes).toEqual([
    expect.stringMatching(/^ask "call_tool" .* obey only "deny"/),
    expect.stringMatching(/^ask "echo" .* "deny" covers/),
    expect.stringMatching(/^prompts.deny "none" .* matches no prompt/),
    expect.stringMatching(/^listed "echo" .* no "discovery"/),
  ]);
});
