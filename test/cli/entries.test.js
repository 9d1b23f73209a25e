import { existsSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { describe, expect } from 'vitest';
import { test } from '../support/scratch.js';
import { showingVariables } from '../support/servers.js';

const FILE = '../config.json';
const SERVER = [showingVariables.command, ...showingVariables.args];
const run = (box, args, env) => box.run(['--config', box.path(FILE), ...args], { env });
const saved = (box) => parse(box.read(FILE));
const shown = async (box, env) => JSON.parse((await run(box, ['call', 'up_env'], env)).stdout);
const server = { command: 'server' };

describe('add', () => {
  test('makes a private config that still serves the defaults, and says what the server offers', async ({ box }) => {
    const { status, stdout } = await run(box, ['add', 'up', '--', ...SERVER]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/offers 1 tool, about \d+ tokens: up_env/);
    expect(saved(box)).toEqual({ roots: ['${workspaceFolder}'], echo: true, mcpServers: { up: showingVariables } });
    expect(statSync(box.path(FILE)).mode & 0o777).toBe(0o600);
  });

  test('starts no other server', async ({ box }) => {
    box.write(FILE, { mcpServers: { other: { command: 'touch', args: [box.path('started')] } } });
    expect((await run(box, ['add', 'up', '--', ...SERVER])).status).toBe(0);
    expect(existsSync(box.path('started'))).toBe(false);
  });

  test("fills in toolpier's variables, and leaves other dollars to the program", async ({ box }) => {
    const env = ['A=${SET}', 'B=$SET', 'C=$ECRET', 'D=pa$$w=rd', 'OWN=1'].flatMap((pair) => ['--env', pair]);
    const args = ['${SET}', '${loop}', '${OWN}', '$SET', '${PORT:-80}', '$${SET}', '--env', ''];
    const { stdout } = await run(box, ['add', 'up', ...env, '--', ...SERVER, ...args], { SET: 'then' });
    expect(stdout).toContain('${loop} reaches the program as typed');
    expect(await shown(box, { SET: 'now' })).toMatchObject({
      env: { A: 'now', B: 'now', C: '$ECRET', D: 'pa$$w=rd' },
      args: ['now', '${loop}', '${OWN}', '$SET', '80', '${SET}', '--env', ''],
    });
  });

  test('keeps relative paths working from any folder', async ({ box }) => {
    symlinkSync(process.execPath, box.path('node'));
    symlinkSync(showingVariables.args[0], box.path('server.mjs'));
    box.write('key', 'from-here');
    await run(box, ['add', 'up', '--env', 'KEY=${file:key}', '--', './node', 'server.mjs']);
    const { stdout } = await box.run(['call', 'up_env', '--config', box.path(FILE)], { cwd: box.home });
    expect(JSON.parse(stdout)).toMatchObject({ env: { KEY: 'from-here' }, cwd: box.dir });
  });

  test('says why a server failed, without its secret, and how to take it out', async ({ box }) => {
    const env = ['--env', 'QUOTE=TOKEN', '--env', 'TOKEN=hunter2hunter2'];
    const { status, stdout, stderr } = await run(box, ['add', 'up', ...env, '--', ...SERVER]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/cannot use \[hidden\][\s\S]*toolpier remove up --config/);
    expect(stdout + stderr).not.toContain('hunter2');
  });

  test("sends a remote server's headers", async ({ box }) => {
    const sent = new Set();
    const url = await box.mockServer((request, response) => {
      sent.add(request.headers['x-key']);
      response.writeHead(403).end();
    });
    expect((await run(box, ['add', 'up', url, '--header', 'X-Key: a:${KEY}'], { KEY: 'b' })).status).toBe(1);
    expect([...sent]).toEqual(['a:b']);
    expect(saved(box).mcpServers.up).toEqual({ url, headers: { 'X-Key': 'a:${KEY}' } });
  });

  test('says how to log in to a server that asks for it', async ({ box }) => {
    const url = await box.mockServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Bearer' }).end());
    const { status, stdout } = await run(box, ['add', 'up', url]);
    expect([status, stdout]).toEqual([0, expect.stringContaining('toolpier login up')]);
  });

  test('puts a server in its project, under the key that the config has for it', async ({ box }) => {
    mkdirSync(box.path('../home/acme'));
    box.write(FILE, { projects: { '~/acme': {} } });
    const { stdout } = await run(box, ['add', 'up', '--project', '../home/acme/', '--', ...SERVER]);
    expect(stdout).toContain('up_env');
    expect(saved(box)).toEqual({ projects: { '~/acme': { mcpServers: { up: showingVariables } } } });
  });

  for (const [args, problem] of [
    [['jq', '--', 'server'], /has "jq" already/],
    [['https://hunter2@127.0.0.1', 'x'], /name comes first/],
    [['up'], /Give a name and then a URL/],
    [['up', 'server --token hunter2'], /No shell splits/],
    [['up', 'server', '--token=hunter2'], /Put -- before/],
    [['up', '--env', 'hunter2', '--', 'server'], /NAME=value/],
    [['up', 'http://127.0.0.1', '--header', 'Bearer hunter2'], /Name: value/],
    [['up', 'http://127.0.0.1', '--env', 'A=hunter2'], /--env is for a command/],
    [['up', '--project', 'absent', '--', 'server'], /is not a folder/],
  ])
    test(`refuses ${args.join(' ')}`, async ({ box }) => {
      box.write(FILE, { commands: { jq: {} } });
      const { status, stderr } = await run(box, ['add', ...args]);
      expect([status, stderr]).toEqual([2, expect.stringMatching(problem)]);
      expect(stderr).not.toContain('hunter2');
      expect(saved(box)).toEqual({ commands: { jq: {} } });
    });
});

describe('remove, enable and disable', () => {
  test('disable and enable leave the file as it was', async ({ box }) => {
    const text =
      '\ufeff{\r\n\t// mine\r\n\t"commands": {\r\n\t\t"jq": {\r\n\t\t\t"prefix": "" // none\r\n\t\t},\r\n\t},\r\n}\r\n';
    box.write(FILE, text);
    await run(box, ['disable', 'jq']);
    expect((await run(box, ['tools'])).stdout).not.toContain('jq_run');
    await run(box, ['enable', 'jq']);
    expect(box.read(FILE)).toBe(text);
  });

  test("enable undoes a client's spelling", async ({ box }) => {
    box.write(FILE, { mcpServers: { up: { ...server, disabled: true } } });
    await run(box, ['enable', 'up']);
    expect(saved(box).mcpServers.up).toEqual(server);
  });

  test('enable refuses an entry that would make the config wrong', async ({ box }) => {
    box.write(FILE, { mcpServers: { up: { enabled: false } } });
    expect((await run(box, ['enable', 'up'])).status).toBe(2);
    expect(saved(box).mcpServers.up).toEqual({ enabled: false });
  });

  test('remove takes out the entry that makes the config wrong', async ({ box }) => {
    box.write(FILE, { mcpServers: { up: { args: 'wrong' }, other: server } });
    await run(box, ['remove', 'up']);
    expect(saved(box)).toEqual({ mcpServers: { other: server } });
  });

  test('a near name is suggested', async ({ box }) => {
    box.write(FILE, { mcpServers: { memory: server } });
    expect(await run(box, ['remove', 'memroy'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean "memory"'),
    });
  });

  test('a name in two places must be chosen', async ({ box }) => {
    const holder = { mcpServers: { db: server } };
    box.write(FILE, { ...holder, projects: { [box.dir]: holder } });
    expect((await run(box, ['remove', 'db'])).stderr).toContain(`--global, --project ${box.dir}`);
    await run(box, ['remove', 'db', '--global']);
    expect(saved(box)).toEqual({ mcpServers: {}, projects: { [box.dir]: holder } });
  });

  test('inside a project, disable and enable mean its own entry of that name', async ({ box }) => {
    const holder = { mcpServers: { db: server } };
    const config = { ...holder, projects: { [box.dir]: holder, [box.path('other')]: holder } };
    box.write(FILE, config);
    expect((await run(box, ['disable', 'db'])).stdout).toContain(`"db" (project ${box.dir}) is now disabled`);
    const off = { mcpServers: { db: { ...server, enabled: false } } };
    expect(saved(box)).toEqual({ ...config, projects: { ...config.projects, [box.dir]: off } });
    await run(box, ['enable', 'db']);
    expect(saved(box)).toEqual(config);
    const outside = await box.run(['--config', box.path(FILE), 'disable', 'db'], { cwd: box.home });
    expect(outside.stderr).toContain('There is more than one "db"');
  });

  test('a global server is turned off and on for one project', async ({ box }) => {
    box.write(FILE, { mcpServers: { up: showingVariables } });
    await run(box, ['disable', 'up', '--project', '.']);
    expect((await run(box, ['tools'])).stdout).not.toContain('up_env');
    expect((await run(box, ['enable', 'up'])).stdout).toContain(`still disabled in ${box.dir}`);
    await run(box, ['enable', 'up', '--project', '.']);
    expect((await run(box, ['tools'])).stdout).toContain('up_env');
  });

  test('edits at the same time are all kept, and audited', async ({ box }) => {
    box.write(FILE, { mcpServers: { a: server, b: server, c: server }, audit: { file: 'audit.jsonl' } });
    await Promise.all(['a', 'b', 'c'].map((name) => run(box, ['remove', name])));
    expect(saved(box).mcpServers).toEqual({});
    expect(box.read('../audit.jsonl').match(/entry_removed/g)).toHaveLength(3);
  });
});
