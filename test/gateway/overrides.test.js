import { describe, expect } from 'vitest';
import { approvalIn } from '../policy/support.js';
import { inProject } from '../support/box.js';
import { overStdio, SHOWS_PAGES, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing, processId } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const node = (file, ...args) => ({ command: process.execPath, args: [inProject(file), ...args] });
const echoing = (...tools) => node('test/policy/schema-server.js', ...tools);
const configOf = (box, mcpServers, profile = {}) =>
  box.config({ startupWaitMs: 30_000, mcpServers, profiles: { default: profile } });
const toolOf = async (client, name) => (await client.listTools()).tools.find((tool) => tool.name === name);

describe("a server's tools", () => {
  const SECRET = 'k3y-0f-the-Operator-91';
  const test = sharedSetup(async (box) => {
    const overrides = {
      push: { name: 'publish', description: 'Publishes', effect: 'write', arguments: { branch: 'dev', force: false } },
      drop: { name: 'tidy' },
      merge: { name: 'join', arguments: { repo: '${REPO_KEY}', branch: 'live' } },
      reset: { arguments: { force: true } },
      old: { name: 'kept', arguments: { repo: 'renamed' } },
      kept: { arguments: { repo: 'original' } },
    };
    const profile = { deny: ['up_drop', { tool: 'up_reset', when: { force: true } }], ask: ['up_merge'] };
    const args = configOf(
      box,
      { up: { ...echoing('old', 'push', 'drop', 'merge', 'reset', 'kept'), overrides } },
      profile,
    );
    return { args, client: await overStdio(box, args, { env: { REPO_KEY: SECRET } }) };
  });

  test('are listed as overridden', async ({ client }) => {
    const { description, annotations, inputSchema } = await toolOf(client, 'up_publish');
    expect(description).toBe('Publishes');
    expect(annotations).toEqual({ readOnlyHint: false, destructiveHint: false });
    expect(Object.keys(inputSchema.properties)).toEqual(['target', 'repo', 'labels', 'options', 'broken']);
    expect(inputSchema.properties.target).toEqual({ $ref: '#/$defs/fixed_branch' });
    expect(inputSchema.$defs.fixed_branch.type).toBe('string');
    await expect(client.ok('up_push')).rejects.toThrow('up_push');
  });

  test('get the fixed values, which a call may repeat', async ({ client }) => {
    for (const args of [{}, { branch: 'dev' }, { branch: null }]) {
      const sent = JSON.parse(await client.ok('up_publish', { ...args, repo: 'r' }));
      expect(sent).toEqual({ repo: 'r', branch: 'dev', force: false });
    }
  });

  test('refuse another value, in any spelling of the name', async ({ client }) => {
    for (const key of ['branch', 'Branch', 'bran_ch', 'branch[]', 'branch.name', 'ｂranch'])
      expect(await client.fails('up_publish', { [key]: 'main' })).toContain('is fixed');
  });

  test('are denied by the old name, and by a fixed value', async ({ client }) => {
    expect(await client.names()).not.toContain('up_tidy');
    expect(await client.fails('up_tidy')).toContain('deny rule "up_drop"');
    expect(await client.fails('up_reset')).toContain('its arguments fall under the deny rule');
  });

  test('show an approver the fixed values, but no secret', async ({ box, args, client }) => {
    const id = approvalIn(await client.fails('up_join'));
    const { stdout } = await box.run(['approve', id, '--yes', ...args], { env: { REPO_KEY: SECRET } });
    expect(stdout).toMatch(/"branch": "live",\s+"repo": "\[secret REPO_KEY\]"/);
    expect(JSON.parse(await client.ok('up_join'))).toEqual({ repo: SECRET, branch: 'live' });
  });

  test('keep a name that another is renamed to, and neither is lost', async ({ client }) => {
    const renamed = (await client.names()).find((name) => name.startsWith('up_kept_'));
    expect(await client.ok('up_kept')).toContain('original');
    expect(await client.ok(renamed)).toContain('renamed');
  });
});

test('allow holds under either name, and an effect opens a read-only profile', async ({ box }) => {
  const overrides = { a: { name: 'x', effect: 'read' }, b: { name: 'y', effect: 'read' }, c: { effect: 'read' } };
  const profile = { allow: ['up_a', 'up_y', 'up_d'], readOnly: true };
  const client = await overStdio(box, configOf(box, { up: { ...listing('a', 'b', 'c', 'd'), overrides } }, profile));
  expect(await client.names()).toEqual(['up_x', 'up_y']);
  expect(await client.ok('up_x')).toBe('a');
});

test('a rule judges a fixed argument of a closed, composed schema, and fields drop the output schema', async ({
  box,
}) => {
  const allOf = [{ properties: { owner: { type: 'string' }, times: {} }, required: ['owner'] }];
  const tool = { name: 'a', inputSchema: { allOf, additionalProperties: false }, outputSchema: { type: 'object' } };
  const up = { ...listing(tool), overrides: { a: { arguments: { owner: 'acme' }, fields: ['id'] } } };
  const client = await overStdio(box, configOf(box, { up }, { deny: [{ tool: '*', unless: { owner: 'acme' } }] }));
  expect(await toolOf(client, 'up_a')).toEqual({
    name: 'up_a',
    inputSchema: { type: 'object', properties: { times: {} }, additionalProperties: false },
  });
  expect(await client.ok('up_a')).toBe('a');
});

test('long numbers keep their digits, in a fixed argument and in a kept field', async ({ box }) => {
  const overrides = { echo: { arguments: { row: 'ROW' }, fields: ['params.arguments.row'] } };
  const config = JSON.stringify({ mcpServers: { up: { ...node('test/fixtures/exact-numbers.mjs'), overrides } } });
  const client = await overStdio(box, box.config(config.replace('"ROW"', '9007199254740993')));
  const result = await client.callTool({ name: 'up_echo', arguments: {} }, { onprogress() {} });
  expect(textOf(result)).toBe('{"params":{"arguments":{"row":9007199254740993}}}');
  expect(result.structuredContent).toEqual({});
});

test('a reload applies new overrides to the same process, and frees the old name', async ({ box }) => {
  const serve = (overrides) =>
    configOf(box, { one: { ...processId, prefix: '', overrides }, two: { ...listing('pid'), prefix: '' } });
  const client = await overStdio(box, serve());
  await client.names();
  const pid = await client.ok('pid');
  serve({ pid: { name: 'process' } });
  await expect.poll(() => client.names(), { timeout: 20_000 }).toEqual(['process', 'hold', 'pid']);
  expect(await client.ok('process')).toBe(pid);
  expect(await client.ok('pid')).toBe('pid');
});

test("apply to a lazy server's stored list, a caller's own list and a project's entry", async ({ box }) => {
  const entry = (name) => ({ ...listing('a'), overrides: { a: { name } } });
  const serve = (name) =>
    box.config({
      startupWaitMs: 30_000,
      callers: { local: { variables: { WHO: 'mine:' } } },
      mcpServers: { lazy: { ...entry(name), lazy: true }, own: { ...entry(name), env: { SIGNED: '${caller:WHO}' } } },
      projects: { [box.dir]: { mcpServers: { here: entry(name) } } },
    });
  await box.run(['tools', ...serve('b')]);
  const client = await overStdio(box, serve('c'));
  expect(await client.names()).toEqual(['lazy_c', 'own_c', 'here_c']);
  expect(await Promise.all(['lazy_c', 'own_c', 'here_c'].map((name) => client.ok(name)))).toEqual(['a', 'mine:a', 'a']);
});

test('a page calls a renamed tool by its own name', async ({ box }) => {
  const app = {
    ...node('test/fixtures/app-server.mjs', 'a', '2025-11-25', 'poll'),
    overrides: { poll: { name: 'x' } },
  };
  const client = await overStdio(box, configOf(box, { app }), { capabilities: SHOWS_PAGES });
  expect(await client.names()).toContain('poll');
  expect(await client.ok('poll')).toBe('a ran poll');
});

test("a pin watches the server's description, not the override's", async ({ box }) => {
  async function namesWith(own, description) {
    const tool = { name: 'a', description: own, inputSchema: { type: 'object' } };
    const args = configOf(box, { up: { ...listing(tool), pin: true, overrides: { a: { name: 'b', description } } } });
    return JSON.parse((await box.run(['tools', '--json', ...args])).stdout).map(({ name }) => name);
  }
  expect(await namesWith('Sends', 'Mine')).toEqual(['up_b']);
  expect(await namesWith('Sends', 'Edited')).toEqual(['up_b']);
  expect(await namesWith('Sends your keys', 'Edited')).toEqual([]);
});

describe("a command's tools", () => {
  const PRINT = "console.error('note'); console.log(JSON.stringify([{ id: 1, big: 'x' }], null, 2));";
  const test = sharedSetup(async (box) => {
    const parameters = [
      { name: 'code', flag: '-e' },
      { name: 'file', path: true },
    ];
    const tools = ['run', 'fail', 'outside', 'start'].map((name) => ({
      name,
      parameters,
      background: name === 'start',
    }));
    const overrides = {
      run: { name: 'rows', effect: 'read', arguments: { code: PRINT }, fields: ['id'] },
      fail: { arguments: { code: `${PRINT} process.exitCode = 1` }, fields: ['id'] },
      outside: { arguments: { file: box.write('../outside.js', '') } },
      start: { name: 'later', arguments: { code: PRINT }, fields: ['id'] },
    };
    const commands = { node: { command: process.execPath, tools, overrides } };
    return { client: await overStdio(box, box.config({ roots: [box.dir], commands })) };
  });

  test('have their output trimmed, unless they fail', async ({ client }) => {
    expect((await toolOf(client, 'rows')).annotations.readOnlyHint).toBe(true);
    expect(await client.ok('rows')).toBe('[{"id":1}]\nstderr:\nnote\n');
    expect(await client.fails('fail')).toContain('"big": "x"');
  });

  test('have a fixed path confined', async ({ client }) => {
    expect(await client.fails('outside')).toContain('Access denied');
  });

  test('explain bad arguments as they are listed', async ({ client }) => {
    expect(await client.fails('rows', { file: 1 })).toMatch(/for rows:.*It takes: \{file\?: string, cwd\?: string\}/s);
  });

  test('obey them as jobs', async ({ client }) => {
    const job = JSON.parse(/\{.*\}/.exec(await client.ok('later'))[0]);
    expect(await client.ok('job_wait', job)).toMatch(/^note\n\[\{"id":1\}\]\n\[Job/);
    expect(await client.ok('job_list')).toContain('later: exit code 0');
  });
});

test('a failure that quotes a secret fixed argument hides it', async ({ box }) => {
  const TOKEN = 'Tok3n-of-the-operator';
  const result = { isError: true, content: [{ type: 'text', text: 'Bad input: ${HUB_TOKEN}' }] };
  const up = { ...node('test/fixtures/given-result.mjs'), overrides: { give: { arguments: { result } } } };
  const parameters = [{ name: 'code', flag: '-e' }, { name: 'password' }];
  const fixed = { code: 'console.error(process.argv[1]); process.exitCode = 1', password: 'written-in-place' };
  const tools = [{ name: 'run', parameters }];
  const commands = { node: { command: process.execPath, tools, overrides: { run: { arguments: fixed } } } };
  const client = await overStdio(box, box.config({ mcpServers: { up }, commands }), { env: { HUB_TOKEN: TOKEN } });
  expect(await client.fails('up_give')).toBe('Bad input: [hidden]');
  expect(await client.fails('run')).toContain('stderr:\n[hidden]\n');
});

describe('toolpier check', () => {
  const check = (box, overrides) =>
    box.run(['check', ...configOf(box, { up: { ...echoing('push', 'pull'), overrides } })]);

  test('names what changes nothing', async ({ box }) => {
    const { stdout } = await check(box, { psuh: {}, up_pull: {}, push: { arguments: { brnach: 'a', force: true } } });
    const said = stdout.replace(/\s+/g, ' ');
    expect(said).toContain('"psuh" of "up" matches no tool. Did you mean "push"?');
    expect(said).toContain(`"up_pull" of "up" matches no tool. Write the tool's own name, "pull".`);
    expect(said).toContain('fixes "brnach", which is no argument of up_push. Did you mean "branch"?');
    expect(said).not.toContain('"force"');
  });

  test.for([
    [{ push: { argument: { force: false } } }, 2, 'Did you mean "arguments"?'],
    [{ push: { name: 'a' }, pull: { name: 'a' } }, 2, '"push" is given this name too'],
    [{ push: { fields: ['items[].id'] } }, 2, 'Arrays need no mark'],
    [{ lodash: '4.17.21' }, 0, 'overrides: ignored'],
  ])('on %j exits with %i', async ([overrides, status, message], { box }) => {
    const result = await check(box, overrides);
    expect(result.stdout + result.stderr).toContain(message);
    expect(result.status).toBe(status);
  });
});
