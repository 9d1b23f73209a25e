import { mkdirSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { forgeApi, operation, specWith } from '../../test/openapi/source-support.js';
import { overHttp, serveHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { listing } from '../../test/support/servers.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { stdioServer } from '../../test/upstream/support.js';
import { open, visit } from './support.js';

const server = listing({ name: 'find', inputSchema: { type: 'object' } });
const rowOf = (page, name) => page.getByRole('article', { name, exact: true });

test('Restart says that it is under way, and how it ended', async ({ box }) => {
  const gate = box.write(
    'gate.mjs',
    `import { existsSync } from 'node:fs';
     while (existsSync('held')) await new Promise((resolve) => setTimeout(resolve, 20));
     if (existsSync('broken')) { console.error('database is locked'); process.exit(4); }`,
  );
  const up = stdioServer('unruly');
  const page = await open(box, { mcpServers: { notes: { ...up, args: ['--import', gate, ...up.args] } } });
  await page.sees('ready');
  box.write('held', '');
  await page.press('Restart');
  await page.sees('Restarting…');
  rmSync(box.path('held'));
  await page.sees(/Restarted at .* It came back\./);
  box.write('broken', '');
  await page.press('Restart');
  await page.sees('It failed to come back.');
  await page.sees('database is locked');
});

describe('with projects and an API', () => {
  const test = sharedSetup(async (box) => {
    const spec = specWith();
    spec.paths = { ...spec.paths, '/lost': { get: operation('lostGet', { parameters: [{ $ref: '#/nowhere' }] }) } };
    const forge = await forgeApi(box, spec);
    const other = box.path('../other');
    mkdirSync(other);
    const config = {
      mcpServers: { docs: server, wiki: { ...server, enabled: false } },
      apis: { forge: { ...forge.entry, excludeTools: ['issueDelete'] } },
      profiles: { careful: {} },
      projects: { [box.dir]: { mcpServers: { db: server } }, [other]: { profile: 'careful' } },
    };
    const page = await open(box, config);
    const saved = () => JSON.parse(box.read('../config.json'));
    return { page, config, other, saved, agent: await overHttp(box, page.url) };
  });

  test('an API lists the operations that it does not serve, and why', async ({ page }) => {
    await rowOf(page, 'forge').getByText('2 operations not served').click();
    await page.sees(/issueDelete: .*"excludeTools"/);
    await page.sees(/lost/i, page.getByRole('region', { name: 'Operations of forge' }));
  });

  test('a source is switched off and on, stays in the list, and the audit log says by whom', async ({
    box,
    page,
    agent,
    saved,
  }) => {
    await page.sees('switched off in the config', rowOf(page, 'wiki'));
    await page.press('Switch off', rowOf(page, 'docs'));
    await page.sees('"docs" is switched off in the config.');
    expect(saved().mcpServers.docs.enabled).toBe(false);
    expect(await agent.names()).not.toContain('docs_find');
    await page.sees('Switch on', rowOf(page, 'docs'));
    await page.keyboard.press('Enter');
    await page.sees('ready', rowOf(page, 'docs'));
    expect(saved().mcpServers.docs).toEqual(server);
    expect(await agent.names()).toContain('docs_find');
    expect(box.read('../home/.local/state/toolpier/audit.jsonl')).toMatch(/entry_disabled.*"by":"console"/);
  });

  test("a project's own source is switched in that project", async ({ box, page, saved }) => {
    await page.sees('applies here', rowOf(page, box.dir));
    await page.press('Switch off', rowOf(page, 'db'));
    await page.sees(`switched off for ${box.dir}`, rowOf(page, 'db'));
    expect(saved().projects[box.dir].mcpServers.db.enabled).toBe(false);
    await page.press('Switch on', rowOf(page, 'db'));
    await page.sees(`server of ${box.dir}`, rowOf(page, 'db'));
  });

  test('a source is switched off for another project alone', async ({ page, other, agent, saved }) => {
    const project = rowOf(page, other);
    await project.getByText('Switch its sources').click();
    await page.press('Switch off', project.getByRole('listitem', { name: 'docs' }));
    await page.sees('profile careful · switches off docs', project);
    expect(saved().projects[other].mcpServers).toEqual({ docs: { enabled: false } });
    await expect.poll(agent.names).toContain('docs_find');
  });

  test('a broken edit shows in every view, cannot be switched, and goes when it is mended', async ({
    box,
    page,
    config,
    agent,
  }) => {
    box.write('../config.json', '{ "mcpServers": {,');
    await page.sees('The old config still runs.');
    await page.sees(/config\.json:1:\d+/, page.getByRole('alert'));
    await page.press('Switch off', rowOf(page, 'docs'));
    await page.sees(/"docs" was not switched off\. .*config\.json:1/);
    await expect.poll(agent.names).toContain('docs_find');
    await page.view('Tools');
    await page.sees('The changed config did not load');
    box.config(config);
    await page.getByText('The changed config did not load').waitFor({ state: 'detached' });
    await page.view('Sources');
  });
});

test('a config that tools could have written is loaded only when the operator says so', async ({ box }) => {
  const file = box.write('toolpier.json', { roots: [box.dir], mcpServers: { docs: server } });
  const page = await visit(box, await serveHttp(box, ['--config', file]));
  await page.press('Switch off');
  await page.sees('A change to the config waits for you');
  await page.sees('ready', rowOf(page, 'docs'));
  await page.press('Load it');
  await page.sees('switched off in the config', rowOf(page, 'docs'));
});

test('a source that is in no config file says why it cannot be switched', async ({ box }) => {
  const url = await box.mockServer((_, response) => response.writeHead(503).end());
  const env = { MCP_SERVERS: JSON.stringify([{ name: 'docs', url, transport: 'http', enabled: true }]) };
  const page = await visit(box, await serveHttp(box, [], { env }));
  await page.press('Switch off', rowOf(page, 'docs'));
  await page.sees('comes from no config file');
});
