import { join } from 'node:path';
import { expect, vi } from 'vitest';
import * as z from 'zod';
import { configSchema } from '../../src/config/schema.js';
import { errorOf, setEnv, settingsFrom, test } from './support.js';

const url = 'http://127.0.0.1:1/mcp';

test('paths start at the file, and defaults are applied', ({ box, config }) => {
  const near = (name) => join(config.folder, name);
  const tools = box.write('../etc/gh.json', { tools: [{ name: 'pr_list' }] });
  const settings = config.read({
    $schema: 'any',
    roots: ['${workspaceFolder}', '~/notes', { path: 'data', readOnly: true }],
    git: { trusted: ['${workspaceFolder}/', '${userHome}/mine'] },
    files: false,
    commands: { jq: {}, gh: { command: './bin/gh', tools: 'gh.json', cwd: '.', env: { N: 1 } } },
    mcpServers: { a: { command: 'node', args: ['./a.js', 8], lazy: true } },
    http: { port: '8080', allowedOrigins: ['http://localhost:5173/'] },
  });
  expect(settings).toMatchObject({
    roots: [
      { path: '${workspaceFolder}', readOnly: false },
      { path: join(box.home, 'notes'), readOnly: false },
      { path: near('data'), readOnly: true },
    ],
    git: { trusted: ['${workspaceFolder}', join(box.home, 'mine')] },
    files: false,
    echo: false,
    commands: [
      { command: 'jq', rawTool: 'jq_run', tools: undefined, cwd: undefined, inheritEnv: false },
      { command: near('bin/gh'), tools: [{ name: 'pr_list' }], cwd: config.folder, env: { N: '1' } },
    ],
    servers: [{ timeoutMs: 60_000, trustHints: false, transport: { args: ['./a.js', '8'], cwd: undefined } }],
    http: { host: '127.0.0.1', port: 8080, allowedOrigins: ['http://localhost:5173'] },
    ownFiles: [near('config.json'), tools],
  });
  expect(config.warnings()).toBe('');
});

test('variables are filled in once, and what is meant for a shell is left', ({ box, config }) => {
  setEnv({ A: 'a', EMPTY: '', NESTED: '${A}$&' });
  const expected = {
    '${A}-${env:A}': 'a-a',
    '${UNSET:-x} ${EMPTY:-y} ${A:-z} ${UNSET:-}.': 'x y a .',
    '${UNSET:-${A}}': 'a',
    '${NESTED}': '${A}$&',
    '$${A} $A ${1} ${A%b}': '${A} $A ${1} ${A%b}',
    '${workspaceFolder}/src': box.path('src'),
  };
  const entry = { command: 'x', args: Object.keys(expected), env: { WHOLE: '$A', PART: 'pa$A' } };
  const { args, env } = config.read({ mcpServers: { entry } }).servers[0].transport;
  expect([args, env]).toEqual([Object.values(expected), { WHOLE: 'a', PART: 'pa$A' }]);
});

test('a variable that is unset or unfit turns off its entry alone', ({ box, config }) => {
  setEnv({ EMPTY: '', BROKEN: 'one\ntwo' });
  const tools = box.write('../etc/t.json', { tools: [] });
  const settings = config.read({
    roots: ['${UNSET}', '${EMPTY}', '.'],
    search: { provider: 'brave', apiKey: '${UNSET}' },
    commands: { c: { tools: 't.json', env: { X: '${constructor}' } } },
    mcpServers: {
      good: { url },
      prompt: { command: 'x', args: ['${input:api-key}'] },
      header: { url, headers: { 'X-Key': '${BROKEN}' } },
      address: { url: '${EMPTY}/mcp' },
      off: { command: '${UNSET}', enabled: false },
    },
  });
  expect(Object.fromEntries(settings.unusable.map(({ name, problem }) => [name, problem]))).toEqual({
    'roots[0]': expect.stringContaining('UNSET is not set'),
    'roots[1]': expect.stringContaining('is empty'),
    search: expect.stringContaining('UNSET is not set'),
    c: expect.stringContaining('constructor is not set'),
    prompt: expect.stringContaining('${input:api-key}'),
    header: expect.stringContaining('line break'),
    address: expect.stringContaining('expected a URL'),
  });
  expect(settings).toMatchObject({ roots: [{ path: config.folder }], servers: [{ name: 'good' }], commands: [] });
  expect(settings.ownFiles).toContain(tools);
});

test('an unset variable under http is an error', ({ config }) => {
  expect(config.errors({ http: { port: '${UNSET}' } })[0]).toMatch(/:1:10: http.port: The variable UNSET/);
});

test('${workspaceFolder} is never the home folder or above it', ({ box, config }) => {
  for (const folder of ['/', box.base, box.home]) {
    vi.mocked(process.cwd).mockReturnValue(folder);
    const settings = config.read({ mcpServers: { fs: { command: 'x', args: ['${workspaceFolder}'] } } });
    expect(settings.unusable[0].problem).toMatch(/too wide/);
  }
});

function readClientConfig(box, config) {
  box.write('../etc/.env', '# for local\r\nA="from file"\r\nB=2\r\n');
  return config.read({
    numStartups: 3,
    oauthAccount: {},
    projects: { '/p': { mcpServers: { other: { command: 'x' } } } },
    hooks: {},
    tools: {},
    sandbox: false,
    mcp: { excluded: ['excluded'] },
    mcpServers: {
      local: { type: 'stdio', command: 'x', args: null, envFile: '.env', env: { B: '3' }, timeout: 5, autoApprove: [] },
      windsurf: { serverUrl: url },
      gemini: { httpUrl: url, trust: true, oauth: { enabled: true }, excludeTools: ['drop'] },
      cline: { type: 'streamableHttp', url, disabled: false },
      old: { type: 'sse', url },
      disabled: { command: 'x', disabled: true },
      excluded: { command: 'x' },
    },
  });
}

test("each enabled server in a client's own file gets its transport", ({ box, config }) => {
  const settings = readClientConfig(box, config);
  expect(settings.servers.map(({ transport }) => transport.type)).toEqual([
    'stdio',
    'http-or-sse',
    'http',
    'http',
    'sse',
  ]);
});

test('env overrides the variables of an env file', ({ box, config }) => {
  const settings = readClientConfig(box, config);
  expect(settings.servers[0].transport.env).toEqual({ A: 'from file', B: '3' });
});

test('an env file is one of the protected files', ({ box, config }) => {
  const settings = readClientConfig(box, config);
  expect(settings.ownFiles).toContain(box.path('../etc/.env'));
});

test("a client's excludeTools applies", ({ box, config }) => {
  const settings = readClientConfig(box, config);
  expect(settings.servers[2].excludeTools).toEqual(['drop']);
});

test("a client's other keys are ignored with a warning", ({ box, config }) => {
  readClientConfig(box, config);
  expect(config.warnings()).toMatch(/does not have: mcpServers.local.timeout, /);
});

test('allowMCPServers leaves the other servers out', ({ config }) => {
  const allowed = config.read({ allowMCPServers: ['b'], mcpServers: { a: { url }, b: { url } } });
  expect(allowed.servers).toMatchObject([{ name: 'b' }]);
});

test('secrets are hidden from messages, and plain settings are not', ({ config }) => {
  setEnv({ FILLED: 'Filled-Value-1', SOME_TOKEN: '/slash+first' });
  const env = { API_KEY: 'lowercase', ODD: 'Xy-93-Qz', DB: 'postgres://me:p%40ssword@db/app', NODE_ENV: 'production' };
  const args = [
    '${FILLED}',
    '${SOME_TOKEN}',
    '${HOME}',
    '--api-key',
    'in-argument',
    '--header',
    'Authorization: Bearer in-header',
  ];
  config.read({
    search: { provider: 'brave', apiKey: 'search-key' },
    mcpServers: {
      a: { command: 'x', args, env: { ...env, PATH: '${PATH}' } },
      b: {
        url: `${url}?api_key=in-query`,
        headers: { Authorization: 'Bearer after-bearer', Accept: 'application/json' },
      },
      c: { url: 'http://user:url-password@127.0.0.1:1/mcp' },
    },
  });
  const secrets =
    'Filled-Value-1 /slash+first lowercase Xy-93-Qz p@ssword in-argument in-header search-key in-query after-bearer url-password';
  expect(config.redactor.redact(secrets)).toBe(secrets.replace(/\S+/g, '[hidden]'));
  const plain = `production application/json ${process.env.HOME} ${process.env.PATH} ${url}`;
  expect(config.redactor.redact(plain)).toBe(plain);
});

test('a user and password in a URL become a header', ({ config }) => {
  const { servers } = config.read({ mcpServers: { c: { url: 'http://user:url-password@127.0.0.1:1/mcp' } } });
  expect(servers[0].transport).toMatchObject({ url, headers: { Authorization: `Basic ${btoa('user:url-password')}` } });
});

test('a secret is shown by its name, and a plain value as it is', ({ config }) => {
  const env = { REPO: 'acme/production', GITHUB_TOKEN: 'secret', ID: 'f3a9c1d07be24458' };
  const headers = { 'Content-Type': 'application/json', Authorization: 'Api-Key sesame' };
  config.read({ mcpServers: { a: { command: 'x', env }, b: { url: `${url}?mode=default&c=x7Kq92Lm`, headers } } });
  expect(
    config.redactor.redactByName('acme/production application/json default secret f3a9c1d07be24458 sesame x7Kq92Lm'),
  ).toBe(
    'acme/production application/json default [secret GITHUB_TOKEN] [secret ID] [secret Authorization] [secret c]',
  );
});

test.for(['\n', '\r', '\r\n', '\n  \n', '\n\t', '\n  # a=b\n', '\nstray\n', '\n=1\n'])(
  'an env file keeps every variable with %j between them',
  (gap, { box, config }) => {
    box.write('../etc/.env', ['export A=1', 'Logging:Level=debug # note', 'B="x\n \ny"'].join(gap));
    const { servers } = config.read({ mcpServers: { a: { command: 'x', envFile: '.env' } } });
    expect(servers[0].transport.env).toEqual({ A: '1', 'Logging:Level': 'debug', B: 'x\n \ny' });
  },
);

test('a config given in code is read like a file', ({ box }) => {
  const settings = settingsFrom(
    { roots: ['.'], search: undefined, commands: { x: { tools: [{ name: 'y' }] } } },
    box.dir,
  );
  expect(settings).toMatchObject({
    file: undefined,
    roots: [{ path: box.dir }],
    commands: [{ tools: [{ name: 'y' }] }],
  });
});

test('a config given in code is checked like a file', ({ box }) => {
  expect(errorOf(() => settingsFrom({ root: ['.'] }, box.dir))).toBe(
    'config: root: unknown key. Did you mean "roots"?',
  );
});

test('the JSON Schema describes every key', () => {
  const undescribed = (schema) => [
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
      ...(inner.description ? [] : [key]),
      ...(key === 'tools' ? [] : undescribed(inner)),
    ]),
    ...[schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])].filter(Boolean).flatMap(undescribed),
  ];
  const schema = z.toJSONSchema(configSchema, { io: 'input' });
  expect(schema.properties).toHaveProperty('mcpServers');
  expect(undescribed(schema)).toEqual([]);
});
