// Needs the example servers of MCP Apps from test-full/package.json. They run on stdio, and reach no other host.
import { expect } from 'vitest';
import { inProject } from '../test/support/box.js';
import { overHttp, overStdio, SHOWS_PAGES, serveHttp } from '../test/support/clients.js';
import { test } from '../test/support/scratch.js';

const scriptOf = (name) => inProject(`test-full/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const configOf = (box, names) => {
  const entries = names.map((name) => [name, { command: process.execPath, args: [scriptOf(name), '--stdio'] }]);
  return box.config({ startupWaitMs: 60_000, mcpServers: Object.fromEntries(entries) });
};

async function pageOf(client, prefix = '') {
  const { tools } = await client.listTools();
  const { _meta } = tools.find((tool) => tool.name.startsWith(prefix) && tool._meta?.ui?.resourceUri);
  const [{ uri, ...page }] = (await client.readResource({ uri: _meta.ui.resourceUri })).contents;
  expect(uri).toBe(_meta.ui.resourceUri);
  expect((await client.listResources()).resources.map((resource) => resource.uri)).toContain(uri);
  return page;
}

test('two apps with one URI each show the page that they show directly', async ({ box }) => {
  const names = ['basic-vanillajs', 'basic-preact'];
  const client = await overStdio(box, configOf(box, names), { capabilities: SHOWS_PAGES });
  const texts = new Set();
  for (const name of names) {
    const direct = await overStdio(box, ['--stdio'], { bin: scriptOf(name), capabilities: SHOWS_PAGES });
    const page = await pageOf(client, name);
    expect(page).toEqual(await pageOf(direct));
    texts.add(page.text);
  }
  expect(texts.size).toBe(2);
});

test('the pages of two apps call their tools by the names in their HTML', async ({ box }) => {
  const names = ['basic-vanillajs', 'system-monitor'];
  const { url } = await serveHttp(box, configOf(box, names));
  for (const kind of ['legacy', 'modern']) {
    const client = await overHttp(box, url, { kind, capabilities: SHOWS_PAGES });
    const { tools } = await client.listTools();
    for (const server of names) {
      const [, name] = /callServerTool\(\{name:"([^"]+)"/.exec((await pageOf(client, server)).text);
      expect(tools.find((tool) => tool.name === name)._meta.ui.visibility).toEqual(['app']);
      expect((await client.callTool({ name, arguments: {} })).structuredContent).toBeTypeOf('object');
    }
  }
});
