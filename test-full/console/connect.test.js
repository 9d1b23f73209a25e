import { expect } from 'vitest';
import { serveHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { visit } from './support.js';

async function openConnect(box, args, options) {
  const page = await visit(box, await serveHttp(box, args, options));
  await page.view('Connect');
  await page.press('Cursor');
  await page.sees('.cursor/mcp.json');
  const entry = JSON.parse(await page.getByRole('region', { name: 'entry' }).textContent()).mcpServers.toolpier;
  return { page, args: entry.args.slice(1) };
}

test('the entry and the command keep the flags that narrow what runs', async ({ box }) => {
  box.write('app/note.txt', 'Hello');
  const config = box.config({ roots: [box.dir], profiles: { careful: { deny: ['git_*'] } } });
  const { page, args } = await openConnect(box, [...config, '--read-only', '--profile', 'careful', '--root', 'app']);
  const flags = ['--read-only', '--profile', 'careful', '--root', box.path('app')];
  expect(args).toEqual([...flags, ...config]);

  const command = await page.getByRole('region', { name: 'Run this in a terminal' }).textContent();
  expect((await box.run(command.split(' ').slice(1))).status).toBe(0);
  const written = JSON.parse(box.read('../home/.cursor/mcp.json')).mcpServers.toolpier;
  expect(written.args.slice(1)).toEqual([...config, ...flags]);

  expect((await box.run(['connect', 'cursor', '--root', '.', ...config])).status).toBe(0);
  const rewritten = JSON.parse(box.read('../home/.cursor/mcp.json')).mcpServers.toolpier;
  expect(rewritten.args.slice(1)).toEqual([...config, ...flags.slice(0, -1), box.dir]);
  expect((await box.run(['connect', 'cursor', '--profile', 'carful', ...config])).stderr).toContain(
    'no profile "carful"',
  );
});

test.for([
  [['fs', '.', '--read-only-dir', 'docs'], (dir) => ['fs', dir, '--read-only-dir', `${dir}/docs`]],
  [['git', '-r', '.', '--read-only'], (dir) => ['git', '--repository', dir, '--read-only']],
  [['wrap', 'cat', '--root', 'docs'], (dir) => ['wrap', 'cat', '--root', `${dir}/docs`]],
])('the entry for %j serves no more than that', async ([given, expected], { box }) => {
  box.write('docs/note.txt', 'Hello');
  const { page, args } = await openConnect(box, given);
  expect(args).toEqual(expected(box.dir));
  expect(await page.getByText('toolpier connect').count()).toBe(0);
});

test('the warnings are those that connect prints', async ({ box }) => {
  const config = box.config({ commands: { cat: { command: 'cat', env: { KEY: '${NOTES_KEY}' } } } });
  const options = { env: { NOTES_KEY: 'a-key-for-the-notes' } };
  const { page } = await openConnect(box, config, options);
  await page.press('Claude Desktop');
  await page.sees('may not hand on NOTES_KEY');
  const warnings = await page.locator('.note').allTextContents();
  const { stdout, stderr } = await box.run(['connect', 'claude-desktop', ...config], options);
  expect(warnings).toHaveLength(2);
  for (const warning of warnings) expect(stdout + stderr).toContain(warning);
});
