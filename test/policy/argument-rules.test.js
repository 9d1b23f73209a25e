import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { inProject } from '../support/box.js';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { restCall } from './support.js';

const serverWith = (...tools) => ({
  command: process.execPath,
  args: [inProject('test/policy/schema-server.js'), ...tools],
});

describe("rules on an upstream's arguments", () => {
  const conditions = {
    force: { when: { force: true } },
    both: { when: { force: true, branch: 'main' } },
    own: { unless: { repo: { pattern: '^acme/' } } },
    loose: { when: { repo: 7 } },
    target: { when: { target: { enum: ['live'] } } },
    referred: { when: { target: 'main' } },
    labels: { when: { labels: { contains: { const: 'secret' } } } },
    prune: { when: { options: { properties: { prune: { const: true } }, required: ['prune'] } } },
    slow: { when: { branch: { pattern: '^(a+)+$' } } },
    broken: { when: { broken: 1 } },
  };
  const test = sharedSetup(async (box) => {
    const deny = Object.entries(conditions).map(([name, condition]) => ({ tool: `up_${name}`, ...condition }));
    const mcpServers = { up: serverWith(...Object.keys(conditions)) };
    return { client: await overStdio(box, box.config({ mcpServers, profiles: { default: { deny } } })) };
  });

  test('the tool stays listed', async ({ client }) => {
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('up_force');
  });

  test('a refusal names the rule and its profile', async ({ client }) => {
    expect(await client.fails('up_force', { force: true })).toContain(
      'deny rule {"tool":"up_force","when":{"force":true}} of the profile "default"',
    );
  });

  test('an allowed call reaches the server unchanged, with no default added', async ({ client }) => {
    expect(await client.ok('up_both', { force: false })).toBe('{"force":false}');
  });

  for (const [behaviour, tool, refused, allowed] of [
    ['"when" needs every argument to match', 'both', { force: true, branch: 'main' }, { force: true, branch: 'x' }],
    ["the schema's default counts", 'both', { force: true }, {}],
    ['a default behind a reference counts', 'referred', {}, { target: 'other' }],
    ['a default inside an object counts', 'prune', { options: {} }, { options: { prune: false } }],
    ['"unless" binds when the argument is absent', 'own', {}, { repo: 'acme/app' }],
    ['a value of another type does not lift "unless"', 'own', { repo: ['other/app'] }, { repo: 'acme/app' }],
    ['climbing out of a prefix does not lift "unless"', 'own', { repo: 'acme/../other' }, { repo: 'acme/a/../b' }],
    ['a named argument that breaks the schema is refused', 'force', { force: 'true' }, { branch: 5 }],
    ['an array sent as text is refused', 'labels', { labels: '["secret"]' }, { labels: ['open'] }],
    ['a schema is followed through its references', 'target', { target: ['live'] }, { target: 'test' }],
    ['text counts as its JSON where the schema gives no type', 'loose', { repo: '7' }, { repo: '8' }],
    ['a name in other letter case is refused', 'force', { Force: true }, { Branch: 'x' }],
    ['a pattern that backtracks ends in a refusal', 'slow', { branch: `${'a'.repeat(60)}!` }, { branch: 'b' }],
  ]) {
    test(behaviour, async ({ client }) => {
      expect(await client.fails(`up_${tool}`, refused)).toContain('is not allowed');
      await client.ok(`up_${tool}`, allowed);
    });
  }

  test('a schema that cannot be read refuses the call', async ({ client }) => {
    expect(await client.fails('up_broken', { broken: 2 })).toContain('schema for broken cannot be read');
  });
});

describe("rules on a built-in tool's arguments", () => {
  const test = sharedSetup(async (box) => {
    for (const folder of ['docs', 'private']) mkdirSync(box.path(folder));
    for (const file of ['private/key', 'notes', 'open', 'kept']) box.write(file, 'text');
    symlinkSync('../private', box.path('docs/link'));
    symlinkSync('kept', box.path('.env'));
    const deny = [
      { tool: 'read_text_file', when: { path: { pattern: '^private/|\\.env$' } } },
      { tool: 'read_text_file', when: { path: './notes' } },
      { tool: 'read_multiple_files', when: { paths: { contains: { pattern: '^private/' } } } },
      { tool: 'write_file', unless: { path: { pattern: '^docs/' } } },
      { tool: 'get_file_info', unless: { path: { not: { pattern: '^private/' } } } },
      { tool: 'edit_file', when: { dryRun: false } },
    ];
    const args = box.config({ roots: [box.dir], profiles: { default: { deny, discovery: 'search' } } });
    const { url } = await serveHttp(box, args);
    return { args, url, client: await overHttp(box, url) };
  });

  test('no spelling of a path slips past "when"', async ({ box, client }) => {
    const spellings = [
      'private/key',
      './private//key',
      'docs/../private/key',
      'docs/link/key',
      box.path('private/key'),
    ];
    for (const path of [...spellings, box.path('notes'), 'docs/../.env'])
      expect(await client.fails('read_text_file', { path }), path).toContain('fall under the deny rule');
    await client.ok('read_text_file', { path: 'open' });
  });

  test('"unless" goes by where a path leads', async ({ box, client }) => {
    for (const path of ['docs/../new', 'docs/link/new']) await client.fails('write_file', { path, content: '' });
    await client.ok('write_file', { path: box.path('docs/new'), content: '' });
    expect(['new', 'private/new', 'docs/new'].map((path) => existsSync(box.path(path)))).toEqual([false, false, true]);
  });

  test('a negated pattern holds for every spelling', async ({ box, client }) => {
    await client.fails('get_file_info', { path: box.path('private/key') });
    await client.ok('get_file_info', { path: box.path('open') });
  });

  test('an array sent as text is judged as the array, path by path', async ({ client }) => {
    expect(await client.fails('read_multiple_files', { paths: '["open", "docs/link/key"]' })).toContain('deny rule');
  });

  test("the tool's default counts", async ({ client }) => {
    const edit = { path: 'open', edits: [{ oldText: 'text', newText: 'other' }] };
    expect(await client.fails('edit_file', edit)).toContain('deny rule');
    await client.ok('edit_file', { ...edit, dryRun: true });
  });

  test('a rule holds through an alias, call_tool, REST and the terminal', async ({ box, args, url, client }) => {
    const call = { path: 'private/key' };
    const answers = [
      await client.fails('read_file', call),
      await client.fails('call_tool', { name: 'read_text_file', arguments: call }),
      await (await restCall(url, 'filesystem:read_file', call)).text(),
      (await box.run(['call', 'read_text_file', JSON.stringify(call), ...args])).stderr,
    ];
    for (const answer of answers) expect(answer).toContain('fall under the deny rule');
  });
});

test('a conditional "ask" allows nothing that "allow" does not', async ({ box }) => {
  const profile = { allow: ['up_a'], ask: [{ tool: 'up_*', when: { force: true } }] };
  const client = await overStdio(
    box,
    box.config({ mcpServers: { up: serverWith('a', 'b') }, profiles: { default: profile } }),
  );
  await client.ok('up_a', {});
  expect(await client.fails('up_a', { force: true })).toContain('needs an approval');
  for (const args of [{}, { force: true }]) expect(await client.fails('up_b', args)).toContain('matches no allow rule');
});

describe("rules on git's tools", () => {
  const test = sharedSetup(async (box) => {
    box.git('init', '-b', 'main');
    box.git('commit', '--allow-empty', '-m', 'one');
    box.git('init', '--bare', 'remote.git');
    box.git('remote', 'add', 'origin', box.path('remote.git'));
    box.git('push', 'origin', 'main', 'main:kept');
    box.git('commit', '--amend', '--allow-empty', '-m', 'two');
    for (const file of ['private/key', 'open']) box.write(file, '');
    const profile = {
      ask: [{ tool: 'git_push', when: { force_with_lease: true } }],
      deny: [{ tool: 'git_add', when: { files: { contains: { pattern: '^private/' } } } }],
    };
    return { client: await overStdio(box, box.config({ roots: [box.dir], profiles: { default: profile } })) };
  });

  test('one rule covers every way in which git_push could overwrite or delete', async ({ box, client }) => {
    const remoteRefs = () => box.git('ls-remote', 'origin');
    const before = remoteRefs();
    box.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
    for (const branch of ['main', '+main', '+main:main', '+refs/heads/main', ':kept', 'main:kept'])
      expect(await client.fails('git_push', { branch }), branch).toMatch(/other commits|not a refspec/);
    expect(await client.fails('git_push', { force_with_lease: true })).toContain('needs an approval');
    expect([before.includes('kept'), remoteRefs()]).toEqual([true, before]);
  });

  test('no spelling of a pathspec slips past "when"', async ({ box, client }) => {
    const calls = ['./private/key', box.path('private/key'), 'priv*', ':/private/key'].map((file) => ({
      files: [file],
    }));
    for (const call of [...calls, { repo_path: 'private', files: ['key'] }])
      expect(await client.fails('git_add', call)).toContain('deny rule');
    await client.ok('git_add', { files: ['open'] });
  });
});

test('a rule that comes while a person is asked binds the approved call', async ({ box }) => {
  const config = (deny) =>
    box.config({ echo: true, profiles: { default: { ask: [{ tool: 'echo', when: { message: 'x' } }], deny } } });
  const client = await overStdio(box, config([]), {
    capabilities: { elicitation: { form: {} } },
    prepare: (client) =>
      client.setRequestHandler('elicitation/create', async () => {
        config([{ tool: 'echo', unless: { message: 'y' } }]);
        await expect
          .poll(async () => (await client.callTool({ name: 'echo', arguments: { message: 'z' } })).isError)
          .toBe(true);
        return { action: 'accept', content: {} };
      }),
  });
  expect(await client.fails('echo', { message: 'x' })).toContain('deny rule');
});

test('check names an argument that the tool lacks', async ({ box }) => {
  const deny = [{ tool: 'echo', when: { mesage: 'x' } }];
  const { stdout, stderr } = await box.run(['check', ...box.config({ echo: true, profiles: { default: { deny } } })]);
  expect(stdout + stderr).toMatch(/"mesage", which is no argument of echo.*"?message/);
});

for (const [flaw, rule, message] of [
  [
    'an unknown keyword',
    { when: { a: { items: { patern: 'x' } } } },
    /:\d+:\d+.*a\.items\.patern.*unknown JSON.*pattern/,
  ],
  ['a format', { when: { a: { format: 'email' } } }, /formats are not checked/],
  ['a broken pattern', { when: { a: { pattern: '(' } } }, /Invalid regular expression/],
  ['a keyword of the wrong type', { unless: { a: { enum: 'x' } } }, /must be array/],
  ['a misspelt key', { wehn: { a: 1 } }, /wehn.*when/],
  ['no argument', { unless: {} }, /names no argument/],
  ['both conditions', { when: { a: 1 }, unless: { b: 1 } }, /either "when" or "unless"/],
]) {
  test(`a rule with ${flaw} is a config error`, async ({ box }) => {
    const profiles = { default: { deny: [{ tool: 'echo', ...rule }] } };
    const { status, stderr } = await box.run(['tools', ...box.config({ echo: true, profiles })]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
}
