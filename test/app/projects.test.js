import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, vi } from 'vitest';
import { CLIENT_KINDS, overHttp, overStdio, serveHttp } from '../support/clients.js';
import { inProject, test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';
import { protectedServer } from '../upstream/servers/protected.js';
import { logIn } from '../upstream/support.js';

const WAIT = { timeout: 20_000 };
const signed = (mark, ...tools) => ({ ...listing('who', ...tools), env: { SIGNED: `${mark}:` } });
/** A server that leaves a file behind if it is ever started. */
const telltale = (box) => ({
  command: process.execPath,
  args: ['-e', 'fs.writeFileSync(process.argv[1], "")', box.path('started')],
});

function twoProjects(box, { acme, globex, ...others } = {}) {
  for (const folder of ['acme/deep', 'globex']) mkdirSync(box.path(folder), { recursive: true });
  return box.config({
    echo: true,
    profiles: { careful: { deny: ['echo'] }, asking: { ask: ['db_*'] } },
    projects: {
      [box.path('acme')]: { mcpServers: { db: signed('acme') }, ...acme },
      [box.path('globex')]: { mcpServers: { db: signed('globex') }, ...globex },
    },
    ...others,
  });
}

/** Options for a client whose roots are the folders that `open` returns at that moment. */
function withRoots(box, open, kind = 'legacy') {
  const answer = async () => ({ roots: (await open()).map((name) => ({ uri: pathToFileURL(box.path(name)).href })) });
  const prepare = async (client) => {
    const method =
      kind === 'sdk1' ? (await import('@modelcontextprotocol/sdk/types.js')).ListRootsRequestSchema : 'roots/list';
    client.setRequestHandler(method, answer);
  };
  return { kind, capabilities: { roots: { listChanged: true } }, prepare };
}

const runIn = (box, folder, args) => box.run(args, { cwd: box.path(folder) });

describe("a stdio client's roots", () => {
  test("choose the first list, and the working folder's project is never started", async ({ box }) => {
    const config = twoProjects(box, { globex: { mcpServers: { other: telltale(box) } } });
    const client = await overStdio(box, config, { ...withRoots(box, () => ['acme/deep']), cwd: box.path('globex') });
    expect(await client.names()).toEqual(expect.arrayContaining(['db_who']));
    expect(await client.ok('db_who')).toBe('acme:who');
    expect(existsSync(box.path('started'))).toBe(false);
  });

  test("choose for the library's stdio server too", async ({ box }) => {
    const [, config] = twoProjects(box, { globex: { mcpServers: { other: telltale(box) } } });
    const library = JSON.stringify(pathToFileURL(inProject('dist/index.js')).href);
    const bin = box.write(
      'serve.mjs',
      `import { createToolpier } from ${library};\nawait (await createToolpier({ config: process.argv[2] })).serveStdio();`,
    );
    const client = await overStdio(box, [config], { ...withRoots(box, () => ['acme']), cwd: box.path('globex'), bin });
    expect(await client.ok('db_who')).toBe('acme:who');
    expect(existsSync(box.path('started'))).toBe(false);
  });

  for (const kind of CLIENT_KINDS)
    test(`bind the project's profile before the first call of a ${kind} client`, async ({ box }) => {
      const client = await overStdio(
        box,
        twoProjects(box, { acme: { profile: 'careful' } }),
        withRoots(box, () => ['acme'], kind),
      );
      expect(await client.fails('echo', { message: 'x' })).toContain('"careful"');
      expect(await client.ok('db_who')).toBe('acme:who');
    });

  test('choose anew when they change, and the client is told', async ({ box }) => {
    let roots = ['acme'];
    const client = await overStdio(
      box,
      twoProjects(box, { globex: { profile: 'careful' } }),
      withRoots(box, () => roots),
    );
    expect(await client.ok('db_who')).toBe('acme:who');
    const told = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
    roots = ['globex'];
    await client.sendRootsListChanged();
    await told;
    expect(await client.ok('db_who')).toBe('globex:who');
    expect(await client.names()).not.toContain('echo');
  });

  test("bind every project's profile while they are not told, and no longer", async ({ box }) => {
    let tell;
    const late = new Promise((resolve) => {
      tell = resolve;
    });
    const client = await overStdio(
      box,
      twoProjects(box, { globex: { profile: 'careful' } }),
      withRoots(box, () => late),
    );
    expect(await client.fails('echo', { message: 'x' })).toContain('"careful"');
    expect(client.log).toContain("every project's profile binds");
    tell(['acme']);
    await vi.waitFor(() => client.ok('echo', { message: 'x' }), WAIT);
    expect(await client.ok('db_who')).toBe('acme:who');
  });

  test('in two projects turn off a name that both have, and bind both profiles', async ({ box }) => {
    const config = twoProjects(box, { globex: { profile: 'careful' }, mcpServers: { db: signed('global') } });
    const client = await overStdio(
      box,
      config,
      withRoots(box, () => ['acme', 'globex']),
    );
    expect((await client.names()).filter((name) => /^(db_|echo)/.test(name))).toEqual([]);
    await vi.waitFor(() => expect(client.log).toContain('each have an entry "db"'), WAIT);
  });

  test("bind every project's profile when the client answers with an error", async ({ box }) => {
    const failing = withRoots(box, () => Promise.reject(new Error('No roots today.')));
    const client = await overStdio(box, twoProjects(box, { globex: { profile: 'careful' } }), failing);
    expect(await client.fails('echo', { message: 'x' })).toContain('"careful"');
  });

  test('keep a global server that their project turns off from ever starting', async ({ box }) => {
    const config = twoProjects(box, {
      acme: { mcpServers: { loud: { enabled: false } } },
      mcpServers: { loud: telltale(box) },
    });
    const client = await overStdio(
      box,
      config,
      withRoots(box, () => ['acme']),
    );
    await client.names();
    await client.close();
    expect(existsSync(box.path('started'))).toBe(false);
  });

  test('are not asked for under a config with no projects', async ({ box }) => {
    const open = vi.fn(() => ['.']);
    const client = await overStdio(box, box.config({ echo: true }), withRoots(box, open));
    await client.ok('echo', { message: 'x' });
    expect(open).not.toHaveBeenCalled();
  });

  test('choose among projects that a reload brings', async ({ box }) => {
    const client = await overStdio(
      box,
      box.config({ echo: true }),
      withRoots(box, () => ['acme']),
    );
    await client.names();
    twoProjects(box);
    await vi.waitFor(async () => expect(await client.ok('db_who')).toBe('acme:who'), WAIT);
  });
});

describe('the working folder', () => {
  test('chooses for a stdio client with no roots', async ({ box }) => {
    const client = await overStdio(box, twoProjects(box), { cwd: box.path('globex') });
    expect(await client.ok('db_who')).toBe('globex:who');
  });

  test("chooses a stateless client's list until a call has told its roots", async ({ box }) => {
    const config = twoProjects(box, { globex: { mcpServers: { other: listing('far') } } });
    const client = await overStdio(box, config, {
      ...withRoots(box, () => ['globex'], 'modern'),
      cwd: box.path('acme'),
    });
    expect(await client.names()).toContain('db_who');
    expect(await client.ok('other_far')).toBe('far');
    expect(await client.names()).not.toContain('db_who');
  });

  test('chooses on HTTP', async ({ box }) => {
    const { url } = await serveHttp(box, twoProjects(box, { acme: { profile: 'careful' } }), { cwd: box.path('acme') });
    const client = await overHttp(box, url);
    expect(await client.ok('db_who')).toBe('acme:who');
    expect(await client.names()).not.toContain('echo');
  });

  test('binds the profile of its project under a command that stands in for one server', async ({ box }) => {
    const config = twoProjects(box, { acme: { profile: 'careful' }, profiles: { careful: { deny: ['write_file'] } } });
    const names = await (await overStdio(box, ['fs', '.', ...config], { cwd: box.path('acme') })).names();
    expect(names).toContain('read_text_file');
    expect(names.filter((name) => /^(write_file|db_)/.test(name))).toEqual([]);
  });
});

describe('nested projects, named through a link and a variable', () => {
  const test = sharedSetup(async (box) => {
    mkdirSync(box.path('outer/inner/deep'), { recursive: true });
    symlinkSync(box.path('outer'), `${box.home}/link`);
    const node = { command: process.execPath, env: { HERE: '${workspaceFolder}' } };
    const config = box.config({
      roots: [box.dir],
      commands: { gone: { command: process.execPath } },
      profiles: { outer: { deny: ['db_first'] }, inner: { deny: ['db_second'] } },
      projects: {
        '${WORK}/outer/inner': {
          mcpServers: { db: signed('inner', 'first', 'second') },
          commands: { gone: { enabled: false } },
          profile: 'inner',
        },
        '~/link': { mcpServers: { db: signed('outer') }, commands: { node }, profile: 'outer' },
        [box.path('out')]: {
          mcpServers: {
            far: {
              command: 'x',
              envFile: box.path('far.env'),
              env: { A: '${UNSET}', B: `\${file:${box.path('far.key')}}` },
            },
          },
          commands: { tool: { tools: box.path('far.json') } },
        },
      },
    });
    box.write('far.key', 'a secret of another project');
    const client = await overStdio(box, config, { cwd: box.path('outer/inner/deep'), env: { WORK: box.dir } });
    return { client };
  });

  test('the innermost has the name', async ({ client }) => {
    expect(await client.ok('db_who')).toBe('inner:who');
  });

  test('the profiles of both bind', async ({ client }) => {
    expect((await client.names()).filter((name) => name.startsWith('db_'))).toEqual(['db_who']);
  });

  test('a global command can be turned off', async ({ client }) => {
    expect(await client.names()).not.toContain('gone_run');
  });

  test("a program starts in its project's folder, which is also its workspaceFolder", async ({ box, client }) => {
    const script = 'process.cwd() + " " + fs.realpathSync(process.env.HERE)';
    expect(await client.ok('node_run', { args: ['-p', script] })).toContain(
      `${box.path('outer')} ${box.path('outer')}`,
    );
  });

  test("another project's unset variables and missing files are no warning", async ({ client }) => {
    await client.names();
    expect(client.log).toBe('');
  });

  test("another project's files are protected", async ({ box, client }) => {
    for (const name of ['far.env', 'far.json', 'far.key'])
      expect(await client.fails('write_file', { path: box.path(name), content: 'x' })).toMatch(/^Access denied/);
    expect(await client.fails('read_text_file', { path: box.path('far.key') })).toMatch(/^Access denied/);
  });
});

test("a project's entry can take a secret from a file in its folder", async ({ box }) => {
  box.write('acme/mark', 'yes\n');
  const db = { ...listing('who'), env: { SIGNED: '${file:${workspaceFolder}/mark}' } };
  const config = twoProjects(box, { acme: { mcpServers: { db } } });
  expect((await runIn(box, 'acme/deep', ['call', 'db_who', ...config])).stdout).toContain('yeswho');
});

test('the audit log names the project', async ({ box }) => {
  const config = twoProjects(box);
  await runIn(box, 'acme/deep', ['call', 'db_who', ...config]);
  expect(JSON.parse((await box.run(['audit', '--json', ...config])).stdout).project).toBe(box.path('acme'));
});

test("an approval in one project grants nothing in another's server of that name", async ({ box }) => {
  let roots = ['acme'];
  const config = twoProjects(box, { acme: { profile: 'asking' }, globex: { profile: 'asking' } });
  const client = await overStdio(
    box,
    config,
    withRoots(box, () => roots, 'modern'),
  );
  const [, id] = /toolpier approve (\w+)/.exec(await client.fails('db_who'));
  expect((await box.run(['approve', id, '--yes', ...config])).stdout).toContain(`in ${box.path('acme')}`);
  roots = ['globex'];
  expect(await client.fails('db_who')).toContain('needs an approval');
  roots = ['acme'];
  expect(await client.ok('db_who')).toBe('acme:who');
});

test('each project has its own pins, which trust reaches from any folder', async ({ box }) => {
  const pinned = (...tools) => ({ mcpServers: { db: { ...listing(...tools), pin: true } } });
  const config = twoProjects(box, { acme: pinned('a'), globex: pinned('b') });
  expect((await runIn(box, 'acme', ['call', 'db_a', ...config])).status).toBe(0);
  expect((await runIn(box, 'globex', ['call', 'db_b', ...config])).status).toBe(0);
  twoProjects(box, { acme: pinned('a', 'b') });
  const refused = await runIn(box, 'acme', ['call', 'db_b', ...config]);
  expect(refused.stdout + refused.stderr).toContain(`trust db --project ${box.path('acme')}`);
  expect((await box.run(['trust', 'db', '--project', 'acme', '--yes', ...config])).status).toBe(0);
  expect((await runIn(box, 'acme', ['call', 'db_b', ...config])).status).toBe(0);
});

test("a login in one project is none in another's server of the same name and address", async ({ box }) => {
  const project = { mcpServers: { up: { url: (await protectedServer(box)).url } } };
  const config = twoProjects(box, { acme: project, globex: project });
  await logIn(box, ['--project', 'acme', ...config]);
  expect((await runIn(box, 'acme', ['call', 'up_run', ...config])).status).toBe(0);
  const { stderr } = await runIn(box, 'globex', ['call', 'up_run', ...config]);
  expect(stderr).toContain(`toolpier login up --project ${box.path('globex')}`);
});

test("login outside a server's project says where it belongs", async ({ box }) => {
  const { status, stderr } = await box.run(['login', 'db', ...twoProjects(box)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`belongs to the project ${box.path('acme')}`)]);
});

test('check says which projects apply, and validates the others without starting them', async ({ box }) => {
  const globex = { mcpServers: { other: telltale(box) }, commands: { jq: { tools: box.write('broken.json', '{') } } };
  const { status, stdout } = await runIn(box, 'acme', ['check', ...twoProjects(box, { globex })]);
  expect(stdout).toContain(`The project ${box.path('acme')} applies here: db.`);
  expect(stdout).toContain(`error ${box.path('globex')}: ${box.path('broken.json')}`);
  expect([status, existsSync(box.path('started'))]).toEqual([1, false]);
});
