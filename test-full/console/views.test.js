import { describe, expect } from 'vitest';
import { approvalIn } from '../../test/policy/support.js';
import { overHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { everything, listing } from '../../test/support/servers.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { protectedServer } from '../../test/upstream/servers/protected.js';
import { stdioServer } from '../../test/upstream/support.js';
import { open } from './support.js';

describe('with the file tools and an upstream', () => {
  const test = sharedSetup(async (box) => {
    const page = await open(box, { roots: [box.dir], mcpServers: { everything } });
    return { page };
  });

  test('the Connect view shows the config for the chosen client', async ({ page }) => {
    await page.view('Connect');
    await page.press('Codex');
    await page.sees('[mcp_servers.toolpier]');
    await page.shoot('connect');
  });
});

test('a crashed upstream shows why it is down, and can be restarted', async ({ box }) => {
  const gate = box.write(
    'gate.mjs',
    "import { existsSync } from 'node:fs'; if (existsSync('broken')) { console.error('database is locked'); process.exit(4); }",
  );
  const up = stdioServer('unruly');
  const page = await open(
    box,
    { roots: [box.dir], mcpServers: { notes: { ...up, args: ['--import', gate, ...up.args] }, everything } },
    'dark',
  );
  const notes = page.getByRole('article', { name: 'notes' });
  await page.sees('ready', notes);
  box.write('broken', '');
  await (await overHttp(box, page.url)).fails('notes_crash');
  await page.sees('database is locked', notes);
  await page.sees('down', notes);
  await page.shoot('sources');
  await (await overHttp(box, page.url)).ok('delete_file', { path: 'broken' });
  await page.press('Restart', notes);
  await page.sees('ready', notes);

  page.child.kill('SIGINT');
  await page.sees('does not answer');
  await page.shoot('lost');
});

test('an approval is granted, and a changed tool accepted', async ({ box }) => {
  const page = await open(box, {
    echo: true,
    mcpServers: { notes: { ...stdioServer('unruly'), pin: true } },
    profiles: { default: { ask: ['echo'] } },
  });
  const agent = await overHttp(box, page.url);
  await page.view('Approvals');
  await page.sees('Nothing waits for you');
  await page.sees(approvalIn(await agent.fails('echo', { message: 'Ship it' })));
  await agent.ok('notes_grow');
  await page.sees('notes has added grown');
  await page.shoot('approvals');
  await page.press('Approve once');
  await page.press('Accept');
  await page.sees('Nothing waits for you');
  expect(await agent.ok('echo', { message: 'Ship it' })).toContain('Ship it');
  await expect.poll(agent.names).toContain('notes_grown');
});

test('a login is begun from the page', async ({ box }) => {
  const page = await open(box, { mcpServers: { docs: { url: (await protectedServer(box)).url } } });
  await page.press('Log in');
  await page.sees('ready');
  expect(await (await overHttp(box, page.url)).ok('docs_run')).toBe('run 1');
});

test("an upstream's markup stays text", async ({ box }) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  const tool = {
    name: 'odd',
    description: markup,
    inputSchema: { type: 'object', properties: { [markup]: { description: markup, enum: [markup] } } },
  };
  const page = await open(box, { mcpServers: { up: listing(tool) } });
  await page.view('Tools');
  await page.getByRole('button', { name: 'up_odd' }).click();
  await page.sees(markup, page.locator('form'));
  expect(await page.locator('main img, main b').count()).toBe(0);
});
