import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { everything } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const PATIENT = { startupWaitMs: 30_000 };

describe('with two servers that have the same URIs and prompts', () => {
  const test = sharedSetup(async (box) => {
    const client = await overStdio(
      box,
      box.config({ ...PATIENT, mcpServers: { one: everything, My_Two: everything } }),
    );

    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    const [first, second] = uris.filter((uri) => uri.endsWith('/architecture.md'));
    return { client, first, second };
  });

  test('the instructions have a section for each server', async ({ client }) => {
    expect(client.getInstructions()).toMatch(/\n# one \(.*start with one_\).*\n# My_Two /s);
  });

  test("each resource URI has its server's prefix", async ({ first, second }) => {
    expect(first).toBe('one+demo://resource/static/document/architecture.md');
    expect(second).toMatch(/^my-two\.[\da-f]{6}\+demo:/);
  });

  test('a resource is read by its prefixed URI', async ({ client, second }) => {
    expect((await client.readResource({ uri: second })).contents[0].uri).toBe(second);
  });

  test('a resource is also read by its original URI', async ({ client, first }) => {
    expect((await client.readResource({ uri: first.replace('one+', '') })).contents[0].text).toContain('Architecture');
  });

  test('an unknown URI is not found', async ({ client }) => {
    await expect(client.readResource({ uri: 'other://x' })).rejects.toThrow('Resource not found');
  });

  test('a resource link in a result is prefixed and can be read', async ({ client }) => {
    const { content } = await client.callTool({ name: 'My_Two_get-resource-links', arguments: { count: 2 } });
    const link = content.findLast(({ type }) => type === 'resource_link');
    expect(link.uri).toMatch(/^my-two\./);
    expect((await client.readResource({ uri: link.uri })).contents).toHaveLength(1);
  });

  test("a resource template's argument is completed", async ({ client }) => {
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    const completed = await client.complete({
      ref: { type: 'ref/resource', uri: uriTemplate },
      argument: { name: 'resourceId', value: '7' },
    });
    expect(completed.completion.values).toEqual(['7']);
  });

  test('a prompt is fetched by its prefixed name', async ({ client }) => {
    expect((await client.getPrompt({ name: 'My_Two_simple-prompt' })).messages).toHaveLength(1);
  });

  test('a misspelled prompt name gets a suggestion', async ({ client }) => {
    await expect(client.getPrompt({ name: 'one_simple-promt' })).rejects.toThrow('Did you mean "one_simple-prompt"?');
  });
});

test('a subscription outlives a reload that replaces its server', async ({ box }) => {
  const updated = [];
  const prepare = (client) =>
    client.setNotificationHandler('notifications/resources/updated', ({ params }) => updated.push(params.uri));
  const client = await overStdio(box, box.config({ ...PATIENT, mcpServers: { all: everything } }), { prepare });
  const [{ uri }] = (await client.listResources()).resources;
  await client.subscribeResource({ uri });
  box.config({ ...PATIENT, mcpServers: { all: { ...everything, env: { NEW: '1' } } } });
  await expect.poll(() => client.log).toContain('reloaded');
  await client.ok('all_toggle-subscriber-updates');
  await expect.poll(() => updated).toContain(uri);
});
