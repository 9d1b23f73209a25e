import { describe, expect } from 'vitest';
import { http, postModern, rpc } from '../server/wire.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { sharedSetup } from '../support/shared-setup.js';
import { as, clientsWith, PRIVATE_SERVER } from './support.js';

const limited = {
  deny: ['up_payroll*', 'vault_*'],
  prompts: { deny: ['up_layoff*'] },
  resources: { deny: ['*secret*'] },
};

describe('a caller with a limited profile', () => {
  const test = sharedSetup(async (box) => {
    const mcpServers = { vault: PRIVATE_SERVER, up: PRIVATE_SERVER };
    const config = {
      startupWaitMs: 30_000,
      mcpServers,
      clients: clientsWith({ bo: 'limited' }),
      profiles: { limited },
    };
    const { url } = await serveHttp(box, box.config(config));
    const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, as(name))));
    for (const name of ['up_payroll_export', 'vault_work']) await ada.ok(name);
    return { url, ada, bo };
  });

  test('finds no denied tool or server in the metrics, whose totals stay true', async ({ url }) => {
    const [whole, shown] = await Promise.all(['ada', 'bo'].map((name) => http(`${url}/metrics`, as(name))));
    expect(whole.text).toMatch(/tool="up_payroll_export".*source="vault"/s);
    expect(shown.text).not.toMatch(/payroll|vault/);
    expect(shown.text).toMatch(/^toolpier_calls_total\{source="",tool="",outcome="ok"\} 2$/m);
    expect(shown.text).toContain('toolpier_source_up{source="up"} 1');
  });

  test('finds no denied name in the instructions', ({ ada, bo }) => {
    expect(ada.getInstructions()).toContain('payroll_export');
    expect(bo.getInstructions()).toContain('Call work first');
    expect(bo.getInstructions()).not.toMatch(/payroll|layoff|vault/);
  });

  test('is suggested no denied name', async ({ bo }) => {
    await expect(bo.getPrompt({ name: 'up_layoff_pla' })).rejects.toThrow(/"up_layoff_pla"\.$/);
    await expect(bo.callTool({ name: 'up_payroll_expor' })).rejects.toThrow(/"up_payroll_expor"\.$/);
  });

  test('hears of no denied part of a resource that it follows', async ({ bo }) => {
    const updated = [];
    bo.setNotificationHandler('notifications/resources/updated', ({ params }) => updated.push(params.uri));
    await bo.subscribeResource({ uri: 'up+d://docs/' });
    await bo.ok('up_touch');
    await expect.poll(() => updated).toEqual(['up+d://docs/open.txt']);
  });

  test("gets no denied contents with a folder's", async ({ bo }) => {
    const { contents } = await bo.readResource({ uri: 'up+d://docs/' });
    expect(contents.map(({ uri }) => uri)).toEqual(['up+d://docs/open.txt']);
  });

  test('gets no link to a denied resource', async ({ bo }) => {
    const { content } = await bo.callTool({ name: 'up_links' });
    expect(content).toMatchObject([{ uri: 'up+d://docs/open.txt' }, { text: expect.stringContaining('left out') }]);
  });

  test('gets no completion that names a denied resource', async ({ bo }) => {
    const ref = { type: 'ref/resource', uri: 'up+d://docs/{file}' };
    const { completion } = await bo.complete({ ref, argument: { name: 'file', value: '' } });
    expect(completion).toEqual({ values: ['open.txt'] });
  });

  test('reads a URI with no tag from a server that is open to it', async ({ bo }) => {
    expect((await bo.readResource({ uri: 'd://docs/open.txt' })).contents[0].uri).toBe('up+d://docs/open.txt');
  });

  test('is not told which server has a denied URI', async ({ bo }) => {
    const refusal = await bo.readResource({ uri: 'd://docs/secret-merger.txt' }).catch(({ message }) => message);
    expect(refusal).toContain('is not allowed');
    expect(refusal).not.toContain('vault');
  });

  test('cannot follow a link that only another caller was handed', async ({ ada, bo }) => {
    const uri = 'https://wiki.test/page';
    await ada.ok('up_links', { uris: [uri] });
    expect((await ada.readResource({ uri })).contents).toHaveLength(1);
    await expect(bo.readResource({ uri })).rejects.toThrow('Resource not found');
  });

  test('gets nothing that is marked for a shared cache', async ({ url }) => {
    const uri = 'up+d://docs/open.txt';
    const read = await postModern(url, rpc(1, 'resources/read', { uri }), { ...as('bo').headers, 'mcp-name': uri });
    expect(read.json.result.cacheScope).toBe('private');
    expect((await http(`${url}/tools/list`, as('bo'))).headers['cache-control']).toBe('no-store');
  });
});
