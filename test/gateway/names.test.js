import { createHash } from 'node:crypto';
import { describe, expect, vi } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

describe('the names of upstream tools', () => {
  const test = sharedSetup(async (box) => {
    const long = 'x'.repeat(60);
    const mcpServers = {
      plain: listing('get.item', 'plain_again', long),
      cf: { ...listing('zones', 'cf:zones', 'radar'), prefix: 'cf:' },
      bare: { ...listing('as_it_is'), prefix: '' },
    };
    const { url } = await serveHttp(box, box.config({ mcpServers }));
    const client = await overHttp(box, url);
    const shortened = `plain_${'x'.repeat(33)}_${createHash('sha256').update(`plain_${long}`).digest('hex').slice(0, 6)}`;
    await vi.waitFor(async () => expect(await client.names()).toHaveLength(6), 20_000);
    return { url, client, long, shortened };
  });

  test('are prefixed and made portable for MCP clients', async ({ client, shortened }) => {
    expect(await client.names()).toEqual([
      'plain_get_item',
      'plain_plain_again',
      shortened,
      'cf_zones',
      'cf_radar',
      'as_it_is',
    ]);
  });

  test('keep their own spelling on the REST routes', async ({ url, long }) => {
    const { tools } = await (await fetch(`${url}/tools/list`)).json();
    expect(tools.map(({ name }) => name)).toEqual([
      'plain_get.item',
      'plain_plain_again',
      `plain_${long}`,
      'cf:zones',
      'cf:radar',
      'as_it_is',
    ]);
  });

  test('can be called in their shortened form', async ({ client, long, shortened }) => {
    expect(await client.ok(shortened)).toBe(long);
  });

  test('can be called by either spelling', async ({ client }) => {
    expect([await client.ok('cf_zones'), await client.ok('cf:zones')]).toEqual(['cf:zones', 'cf:zones']);
  });
});

test('a collision is reported, and both tools can be called', async ({ box }) => {
  const client = await overStdio(
    box,
    box.config({ echo: true, mcpServers: { twin: { ...listing('echo'), prefix: '' } } }),
  );
  await expect
    .poll(() => client.log)
    .toMatch(/name collision: echo is a tool of "echo", so echo of "twin" is served as echo_\w{6}\./);
  expect(await client.ok('echo', { message: 'built in' })).toBe('built in');
  expect(await client.ok(/served as (\w+)/.exec(client.log)[1])).toBe('echo');
});

test("an upstream named filesystem keeps its names beside the REST dialect's aliases", async ({ box }) => {
  const client = await overStdio(
    box,
    box.config({ roots: [box.dir], mcpServers: { filesystem: listing('read_file') } }),
  );
  await expect.poll(() => client.names()).toContain('filesystem_read_file');
  expect(await client.ok('filesystem_read_file')).toBe('read_file');
  expect(client.log).not.toContain('collision');
});

describe('the error for a wrong call', () => {
  const test = sharedSetup(async (box) => {
    const client = await overStdio(
      box,
      box.config({ echo: true, mcpServers: { keyed: { command: 'x', env: { KEY: '${NOT_SET}' } } } }),
    );
    return { client };
  });

  test('suggests the nearest tool name', async ({ client }) => {
    await expect(client.callTool({ name: 'ecoh' })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('Did you mean "echo"?'),
    });
  });

  test('lists each wrong argument and what the tool takes', async ({ client }) => {
    expect(await client.fails('echo', { mesage: 'x' })).toBe(
      'Invalid arguments for echo:\n- mesage: there is no such argument. Did you mean "message"?\n- message: is required.\nIt takes: {message: string}',
    );
  });

  test('names the expected type', async ({ client }) => {
    expect(await client.fails('echo', { message: 1 })).toContain('- message: expected string, received number');
  });

  test("says why the tool's server is down", async ({ client }) => {
    expect(await client.fails('keyed_anything')).toMatch(/"keyed" is down: .*NOT_SET/);
  });
});
