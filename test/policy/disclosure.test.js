import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';

const crashing = { command: process.execPath, args: ['-e', 'console.error("private words"); process.exit(1)'] };
const asking = { default: { ask: ['up_*'] } };

test('a caller that may not use a server is not told that it is down', async ({ box }) => {
  const config = { echo: true, mcpServers: { vault: crashing }, profiles: { default: { allow: ['echo'] } } };
  const client = await overStdio(box, box.config(config));
  const error = await client.callTool({ name: 'vault_read', arguments: {} }).catch((thrown) => thrown);
  expect(error.message).toMatch(/Unknown tool "vault_read"\.$/);
});

test('an approval shows a plain configured value, and a secret by its name', async ({ box }) => {
  const env = { REPO: 'acme/production', HUB_TOKEN: 'hunter2-hunter2' };
  const args = box.config({ mcpServers: { up: { ...listing('drop'), env } }, profiles: asking });
  await box.run(['call', 'up_drop', JSON.stringify({ delete: env.REPO, with: env.HUB_TOKEN }), ...args]);
  expect((await box.run(['approve'])).stdout).toMatch(/"delete": "acme\/production", "with": "\[secret HUB_TOKEN\]"/);
});

test('the printed approve command records the grant in the audit log of the server that asked', async ({ box }) => {
  const audit = { file: box.path('../audit.jsonl') };
  const args = box.config({ mcpServers: { up: listing('drop') }, profiles: asking, audit });
  const [, printed] = /toolpier (approve .*)/.exec((await box.run(['call', 'up_drop', ...args])).stderr);
  expect((await box.run([...printed.split(' '), '--yes'])).status).toBe(0);
  expect(box.read('../audit.jsonl')).toContain('"event":"approval_granted"');
});
