import { existsSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { forgeApi, specWith } from './source-support.js';

const FILE = '../config.json';
const run = (box, args, env) => box.run(['--config', box.path(FILE), ...args], { env });
const saved = (box) => parse(box.read(FILE));
const securedBy = (securitySchemes) =>
  specWith({ components: { securitySchemes }, security: Object.keys(securitySchemes).map((name) => ({ [name]: [] })) });

test('add writes the base URL, and says what the API offers and which credentials it takes', async ({ box }) => {
  const forge = await forgeApi(
    box,
    securedBy({
      token: { type: 'http', scheme: 'bearer', description: 'Made under Settings.' },
      key: { type: 'apiKey', in: 'query', name: 'api_key' },
      session: { type: 'apiKey', in: 'cookie', name: 'sid' },
    }),
  );
  const { status, stdout } = await run(box, ['add', 'forge', '--openapi', forge.entry.spec]);
  expect([status, saved(box).apis]).toEqual([0, { forge: forge.entry }]);
  expect(stdout).toMatch(/offers 4 tools, about \d+ tokens: forge_issueList/);
  for (const step of [
    'Made under Settings.',
    '"headers": { "Authorization": "Bearer ${keychain:forge}" }',
    '"query": { "api_key": "${keychain:forge}" }',
    '"headers": { "Cookie": "sid=${keychain:forge}" }',
    'toolpier secret set forge',
  ])
    expect(stdout).toContain(step);

  expect((await run(box, ['add', 'forge', '--openapi', forge.entry.spec])).stderr).toContain('"forge" already');
  await run(box, ['disable', 'forge']);
  expect(saved(box).apis.forge.enabled).toBe(false);
  await run(box, ['enable', 'forge']);
  expect((await run(box, ['call', 'forge_userGet'])).stdout).toContain('/v1/user');
  await run(box, ['remove', 'forge']);
  expect(saved(box).apis).toEqual({});
});

test('add takes a file, a base URL, credentials and a project', async ({ box }) => {
  const forge = await forgeApi(box);
  const spec = box.write('forge.json', specWith());
  const add = ['add', 'forge', '--openapi', 'forge.json', '--header', 'X-Key: ${KEY}', '--query', 'key=${KEY}'];
  expect((await run(box, add)).stderr).toContain('Add --base-url');
  expect(existsSync(box.path(FILE))).toBe(false);
  const env = { KEY: 'the-s3cret' };
  expect((await run(box, [...add, '--base-url', forge.entry.baseUrl, '--project', '.'], env)).status).toBe(0);
  expect(saved(box).projects[box.dir].apis.forge).toEqual({
    spec,
    baseUrl: forge.entry.baseUrl,
    headers: { 'X-Key': '${KEY}' },
    query: { key: '${KEY}' },
  });
  await run(box, ['call', 'forge_userGet'], env);
  expect(forge.seen).toMatchObject([{ url: '/v1/user?key=the-s3cret', headers: { 'x-key': 'the-s3cret' } }]);
});

test("add writes a login's addresses, and no address of a spec can name a variable", async ({ box }) => {
  const flows = { authorizationCode: { authorizationUrl: '/authorize', tokenUrl: '/token?${KEY}', scopes: {} } };
  const forge = await forgeApi(box, securedBy({ login: { type: 'oauth2', flows } }));
  const { stdout } = await run(box, ['add', 'forge', '--openapi', forge.entry.spec], { KEY: 'the-s3cret' });
  expect(saved(box).apis.forge.oauth).toEqual({
    authorizationUrl: `${forge.origin}/authorize`,
    tokenUrl: `${forge.origin}/token?$\${KEY}`,
  });
  expect(stdout).toContain('and run: toolpier login forge --config');
});

test('add changes nothing if the spec cannot be read', async ({ box }) => {
  const forge = await forgeApi(box, null);
  const { status, stderr } = await run(box, ['add', 'forge', '--openapi', forge.entry.spec]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Nothing was added.*503/)]);
  expect(existsSync(box.path(FILE))).toBe(false);
});

test("another program's apis are left alone", async ({ box }) => {
  const forge = await forgeApi(box);
  box.write(FILE, { mcpServers: { billing: { command: 'server' } }, apis: { billing: { url: 'x' } } });
  expect((await run(box, ['add', 'forge', '--openapi', forge.entry.spec])).stderr).toContain('Rename it first');
  await run(box, ['remove', 'billing']);
  expect(saved(box)).toEqual({ mcpServers: {}, apis: { billing: { url: 'x' } } });
});
