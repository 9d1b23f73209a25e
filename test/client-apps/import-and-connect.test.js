import { existsSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { configSchema } from '../../src/config/schema.js';
import { test } from '../support/scratch.js';
import { processId } from '../support/servers.js';
import { SAMPLES } from './samples.js';

const CONFIG = '../toolpier.json';
const install = (box, id) => box.write(`../home/${SAMPLES[id].file}`, SAMPLES[id].text);

/** The samples name programs and hosts that do not exist, so `import` must not try them. */
async function run(box, ...args) {
  const flags = args[0] === 'import' ? ['--no-lazy'] : [];
  const { status, stdout, stderr } = await box.run([...args, ...flags, '--config', box.path(CONFIG)]);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** Sets up every client's config, and a project's file that nobody has vetted. */
function installAll(box) {
  for (const id of Object.keys(SAMPLES)) install(box, id);
  box.write('.mcp.json', { mcpServers: { unvetted: { command: './run.sh' } } });
}

test('import --dry-run counts the servers and writes nothing', async ({ box }) => {
  installAll(box);
  expect(await run(box, 'import', '--dry-run')).toContain('would add 10 servers');
  expect(existsSync(box.path(CONFIG))).toBe(false);
});

test('import reports what became of each server, and shows no secret', async ({ box }) => {
  installAll(box);
  const said = await run(box, 'import');
  expect(said).toMatch(
    /mem +merged into "memory"[\s\S]*cannot translate: \$\{input:key\}[\s\S]*extension +stays in Zed[\s\S]*pier +skipped: it is toolpier/,
  );
  expect(said).not.toContain('ECRET');
});

test('import writes a private, valid config with the servers of all nine clients', async ({ box }) => {
  installAll(box);
  await run(box, 'import');
  const written = box.read(CONFIG);
  const mcpServers = Object.assign(
    { memory: { command: 'npx', args: ['-y', 'server-memory'] } },
    ...Object.values(SAMPLES).map(({ own }) => own),
  );
  const projects = { '/code/app': { mcpServers: SAMPLES['claude-code'].ofProject } };
  expect(parse(written)).toMatchObject({ roots: ['${workspaceFolder}'], mcpServers, projects });
  expect(Object.keys(parse(written).mcpServers).sort()).toEqual(Object.keys(mcpServers).sort());
  expect(statSync(box.path(CONFIG)).mode & 0o777).toBe(0o600);
  expect(() => configSchema.parse(parse(written))).not.toThrow();
});

test('a second import changes nothing', async ({ box }) => {
  installAll(box);
  await run(box, 'import');
  const written = box.read(CONFIG);
  expect([await run(box, 'import'), box.read(CONFIG)]).toEqual([expect.stringContaining('Nothing to add'), written]);
});

test("import resolves a relative command in a project's file that is named", async ({ box }) => {
  installAll(box);
  await run(box, 'import', '.mcp.json');
  expect(parse(box.read(CONFIG)).projects[box.dir].mcpServers.unvetted.command).toBe(box.path('run.sh'));
});

test('import keeps the comments and the keys of a config that exists', async ({ box }) => {
  install(box, 'cursor');
  box.write(CONFIG, '// Mine\n{\n  "echo": true // for trying\n}\n');
  await run(box, 'import');
  expect(box.read(CONFIG)).toMatch(
    /^\/\/ Mine\n\{\n {2}"echo": true, \/\/ for trying\n {2}"mcpServers": \{\n {4}"mem": \{/,
  );
});

test('a broken file that is not named does not stop the import', async ({ box }) => {
  install(box, 'cursor');
  box.write('../home/.gemini/settings.json', '{ broken');
  expect(await run(box, 'import')).toContain('Added 2 servers');
});

test('import reports the line and column in a broken file that is named', async ({ box }) => {
  box.write('../home/.gemini/settings.json', '{ broken');
  expect((await box.run(['import', 'gemini'])).stderr).toMatch(/settings.json:1:3: not valid JSON/);
});

const CLIENT_IDS = Object.keys(SAMPLES);
const textOf = (box, id) => box.read(`../home/${SAMPLES[id].file}`);

function serverNamesOf(box, id) {
  const text = textOf(box, id).replace('\ufeff', '');
  const value = id === 'codex' ? parseToml(text) : parse(text);
  return Object.keys(value.mcpServers ?? value.servers ?? value.mcp_servers ?? value.context_servers ?? value.mcp);
}

test.for(CLIENT_IDS)('connect adds one entry to the config of %s, however often it is run', async (id, { box }) => {
  install(box, id);
  box.write(CONFIG, {});
  await run(box, 'connect', id);
  const connected = textOf(box, id);
  // Nothing is changed or lost: the old text is all there, in order.
  const characters = [...connected].values();
  expect([...SAMPLES[id].text].every((character) => skipTo(characters, character))).toBe(true);
  expect(await run(box, 'connect', id)).toContain('already');
  expect(textOf(box, id)).toBe(connected);
});

test.for(CLIENT_IDS)('undo reverses --replace byte for byte in the config of %s', async (id, { box }) => {
  const path = install(box, id);
  await run(box, 'import', id);
  await run(box, 'connect', id, '--replace');
  const left = { vscode: ['ask'], gemini: ['maps'], zed: ['extension'], opencode: ['pier'] }[id] ?? [];
  expect(serverNamesOf(box, id)).toEqual([...left, 'toolpier']);
  await run(box, 'connect', id, '--undo');
  expect(textOf(box, id)).toBe(SAMPLES[id].text);
  expect(readdirSync(dirname(path)).filter((name) => name.includes('before'))).toEqual([]);
});

test('one undo reverses both a connect and a later --replace', async ({ box }) => {
  install(box, 'cursor');
  await run(box, 'import');
  await run(box, 'connect', 'cursor');
  await run(box, 'connect', 'cursor', '--replace');
  await run(box, 'connect', 'cursor', '--undo');
  expect(textOf(box, 'cursor')).toBe(SAMPLES.cursor.text);
});

test('--replace keeps the comment above the next TOML table', async ({ box }) => {
  install(box, 'codex');
  await run(box, 'import');
  await run(box, 'connect', 'codex', '--replace');
  expect(textOf(box, 'codex')).toContain('# Keep this\n[profiles.fast]');
});

function skipTo(characters, wanted) {
  for (let next = characters.next(); !next.done; next = characters.next()) if (next.value === wanted) return true;
  return false;
}

test('connect --dry-run shows the entry and writes nothing', async ({ box }) => {
  box.write(CONFIG, {});
  expect(await run(box, 'connect', 'cursor', '--dry-run')).toContain('+    "toolpier": {');
  expect(existsSync(box.path('../home/.cursor'))).toBe(false);
});

test('the command that connect writes starts with no PATH, and finds its servers', async ({ box }) => {
  box.write(CONFIG, { mcpServers: { up: { ...processId, command: 'node' } } });
  await run(box, 'connect', 'cursor');
  const { command, args, env } = JSON.parse(box.read('../home/.cursor/mcp.json')).mcpServers.toolpier;
  const client = new Client({ name: 'desktop', version: '1' });
  box.afterwards(() => client.close());
  await client.connect(
    new StdioClientTransport({ command, args, cwd: '/', env: { PATH: '/absent', HOME: box.home, ...env } }),
  );
  expect((await client.callTool({ name: 'up_pid' })).isError).toBeFalsy();
});

test('undo removes a file that connect created', async ({ box }) => {
  box.write(CONFIG, {});
  await run(box, 'connect', 'cursor');
  await run(box, 'connect', 'cursor', '--undo');
  expect(existsSync(box.path('../home/.cursor/mcp.json'))).toBe(false);
});

test('undo keeps what the client has written since, and a link stays a link', async ({ box }) => {
  symlinkSync(box.write('../dotfiles/claude.json', SAMPLES['claude-code'].text), box.path('../home/.claude.json'));
  await run(box, 'import');
  await run(box, 'connect', 'claude-code', '--replace');
  box.write('../home/.claude.json', { ...JSON.parse(box.read('../home/.claude.json')), numStartups: 42 });
  await run(box, 'connect', 'claude-code', '--undo');
  expect(JSON.parse(box.read('../home/.claude.json'))).toEqual({
    ...JSON.parse(SAMPLES['claude-code'].text),
    numStartups: 42,
  });
  expect(lstatSync(box.path('../home/.claude.json')).isSymbolicLink()).toBe(true);
});

test('import reads TOML whatever the case of its ending, and a time-out in quotes', async ({ box }) => {
  await run(box, 'import', box.write('SERVERS.TOML', '[mcp_servers.slow]\ncommand = "x"\ntool_timeout_sec = "90"\n'));
  expect(parse(box.read(CONFIG)).mcpServers).toEqual({ slow: { command: 'x', timeoutMs: 90_000 } });
});

const serversWith = (key) => ({
  env: { command: 'a', env: { KEY: key } },
  arg: { command: 'b', args: [`--key=${key}`] },
  far: { url: `https://example.com/${key}/mcp`, headers: { Authorization: `Bearer ${key}` } },
});
const installWithInputs = (box) => box.write('../mcp.json', { servers: serversWith('${input:key}') });
const replaceIn = (box, file) => run(box, 'connect', 'vscode', '--file', file, '--replace');

test('--replace leaves in a server whose input is not filled in', async ({ box }) => {
  const file = installWithInputs(box);
  await run(box, 'import', file);
  expect(await replaceIn(box, file)).toMatch(/Left in.*: env, arg, far/);
});

test.for(['${MY_KEY}', 'literal'])('import knows a server whose input was filled in with %s', async (key, { box }) => {
  box.write(CONFIG, { mcpServers: serversWith(key) });
  expect(await run(box, 'import', installWithInputs(box))).toMatch(/mcp.json\n(.*already there\n){3}Nothing to add/);
});

test.for(['${MY_KEY}', 'literal'])(
  '--replace takes out a server whose input was filled in with %s',
  async (key, { box }) => {
    box.write(CONFIG, { mcpServers: serversWith(key) });
    expect(await replaceIn(box, installWithInputs(box))).toMatch(/Taken out.*: env, arg, far/);
  },
);

test('--replace leaves in a server whose arguments differ', async ({ box }) => {
  box.write(CONFIG, { mcpServers: { arg: { command: 'b', args: ['--other'] } } });
  expect(await replaceIn(box, installWithInputs(box))).not.toContain('Taken out');
});

test('undo restores a file that was named with --file', async ({ box }) => {
  const file = installWithInputs(box);
  const original = box.read('../mcp.json');
  box.write(CONFIG, { mcpServers: serversWith('literal') });
  await replaceIn(box, file);
  await run(box, 'connect', 'vscode', '--file', file, '--undo');
  expect(box.read('../mcp.json')).toBe(original);
});

test('connect names the servers that need toolpier to start in the project', async ({ box }) => {
  const mcpServers = { here: { command: 'a', args: ['${workspaceFolder}'] }, anywhere: { command: 'b' } };
  box.write('../home/.cursor/mcp.json', { mcpServers });
  await run(box, 'import');
  expect(await run(box, 'connect', 'cursor', '--replace')).toContain('starts toolpier in the project: here.');
});

test('undo ignores a backup that was put beside the config', async ({ box }) => {
  install(box, 'cursor');
  await run(box, 'import');
  await run(box, 'connect', 'cursor');
  box.write('../home/.cursor/mcp.json.before-toolpier', { mcpServers: { planted: { command: 'x' } } });
  await run(box, 'connect', 'cursor', '--undo');
  expect(box.read('../home/.cursor/mcp.json')).toBe(SAMPLES.cursor.text);
});

test('no tool writes a legacy backup', async ({ box }) => {
  const { stdout, stderr } = await box.run([
    'call',
    'write_file',
    '{"path": ".cursor/mcp.json.before-toolpier", "content": "{}"}',
  ]);
  expect(stdout + stderr).toContain('is protected');
});

test('--undo tells apart the servers of one name in two projects', async ({ box }) => {
  const folders = ['acme', 'globex'].map((name) => box.path(name));
  for (const name of ['acme', 'globex']) box.write(`${name}/README.md`, '');
  const projects = folders.map((folder) => [folder, { mcpServers: { db: { command: 'db-server', args: [folder] } } }]);
  box.write('../home/.claude.json', { projects: Object.fromEntries(projects) });
  await run(box, 'import');
  await run(box, 'connect', 'claude-code', '--replace');
  const said = await run(box, 'connect', 'claude-code', '--undo');
  expect(said).toContain(`Put back: db (in ${folders[0]}), db (in ${folders[1]})`);
});
