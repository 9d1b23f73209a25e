// Each test has a session bus and a GNOME Keyring of its own, in its scratch home.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'vitest';
import { variablesNeededBy } from '../src/config/inherited-variables.js';
import { BIN, test } from '../test/support/scratch.js';
import { showingVariables } from '../test/support/servers.js';

const SERVICE = 'org.freedesktop.secrets';
const needing = (name) => ({ ...showingVariables, env: { KEY: `\${keychain:${name}}` } });
const ask = (box, ...words) => execFileSync('dbus-send', ['--print-reply', ...words], { env: box.env }).toString();

async function startKeyring(box) {
  box.env.XDG_RUNTIME_DIR = box.home;
  const session = spawn('dbus-run-session', ['--', 'sh', '-c', 'echo "$DBUS_SESSION_BUS_ADDRESS"; exec cat'], {
    env: box.env,
  });
  box.afterwards(() => session.stdin.end() && once(session, 'exit'));
  box.env.DBUS_SESSION_BUS_ADDRESS = String(await once(session.stdout, 'data')).trim();
  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], { env: box.env });
  box.afterwards(() => keyring.kill() && once(keyring, 'exit'));
  keyring.stdin.end('password');
  await expect
    .poll(() => ask(box, '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'))
    .toContain(SERVICE);
}

const store = (box, name, input) => box.run(['secret', 'set', name], { input });
const keyOf = async (box, config) =>
  JSON.parse((await box.run(['call', 'up_env', ...box.config(config)])).stdout).env.KEY;

test('a secret is stored, replaced, listed and removed', async ({ box }) => {
  await startKeyring(box);
  await store(box, 'hub', 'old');
  await store(box, 'acme/db', 'other');
  expect((await store(box, 'hub', 'nëw $value\r\n')).stderr).toContain('Replaced');
  expect(await keyOf(box, { mcpServers: { up: needing('hub') } })).toBe('nëw $value');
  expect((await box.run(['secret', 'list'])).stdout).toBe('acme/db\nhub\n');
  expect((await box.run(['secret', 'remove', 'hbu'])).stderr).toContain('Did you mean "hub"');
  await box.run(['secret', 'remove', 'hub']);
  expect((await box.run(['secret', 'list'])).stdout).toBe('acme/db\n');
});

test("the prompt shows nothing, and takes a whole paste, for a project's server", async ({ box }) => {
  await startKeyring(box);
  const terminal = spawn('script', ['-qfec', `'${process.execPath}' '${BIN}' secret set hub`, '/dev/null'], {
    env: box.env,
  });
  let screen = '';
  terminal.stdout.on('data', (text) => (screen += text));
  await expect.poll(() => screen).toContain('not shown');
  terminal.stdin.write('hunter2\rhunter3\r');
  await once(terminal, 'exit');
  expect(screen).not.toContain('hunter');
  expect(await keyOf(box, { projects: { [box.dir]: { mcpServers: { up: needing('hub') } } } })).toBe(
    'hunter2\nhunter3',
  );
});

test('an empty value, or one on the command line, is refused', async ({ box }) => {
  await startKeyring(box);
  expect((await store(box, 'hub', '\n')).status).toBe(2);
  const { status, stderr } = await box.run(['secret', 'set', 'hub', 'hunter2']);
  expect([status, stderr.includes('hunter2')]).toEqual([2, false]);
  expect((await box.run(['secret', 'list'])).stdout).toBe('');
});

test('a missing secret turns off only its entry, and a stored one is hidden', async ({ box }) => {
  await startKeyring(box);
  await store(box, 'word', 'banana');
  const loud = { ...showingVariables, env: { QUOTE: 'NAME', NAME: '${keychain:word}' } };
  const mcpServers = { lacking: needing('absent'), up: needing('word'), loud };
  const { stdout, stderr } = await box.run(['check', ...box.config({ mcpServers })]);
  expect(stdout).toMatch(/up +ready[\s\S]*cannot use \[hidden\][\s\S]*toolpier secret set absent/);
  expect(stdout + stderr).not.toContain('banana');
});

test('a locked keychain is an error, and no missing secret', async ({ box }) => {
  await startKeyring(box);
  await store(box, 'hub', 'value');
  const login = 'array:objpath:/org/freedesktop/secrets/collection/login';
  ask(box, `--dest=${SERVICE}`, '/org/freedesktop/secrets', 'org.freedesktop.Secret.Service.Lock', login);
  const { stderr } = await box.run(['tools', ...box.config({ mcpServers: { up: needing('hub:-default') } })]);
  expect(stderr).toMatch(/"up" is off: The keychain cannot be used/);
});

test('with no Secret Service nothing is stored anywhere, and the error names ${file:}', async ({ box }) => {
  box.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${box.path('no-bus')}`;
  const { status, stderr } = await store(box, 'hub', 'value');
  expect([status, stderr]).toEqual([1, expect.stringContaining('${file:PATH}')]);
  const config = box.config({ mcpServers: { up: needing('hub') } });
  expect((await box.run(['tools', ...config])).stderr).toContain('${file:PATH}');
});

test('a keychain that never answers is asked once, and the rest still serves', async ({ box }) => {
  const sockets = [];
  const bus = createServer((socket) => sockets.push(socket.resume())).listen(box.path('bus'));
  box.afterwards(() => bus.close());
  box.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${box.path('bus')}`;
  const config = box.config({ echo: true, mcpServers: { a: needing('a'), b: needing('b') } });
  const { stdout, stderr } = await box.run(['tools', ...config]);
  expect(stdout).toContain('echo');
  expect(stderr.match(/did not answer within 8 s/g)).toHaveLength(2);
  expect(sockets).toHaveLength(1);
});

test('a config that uses the keychain needs its bus', () => {
  expect(variablesNeededBy({ mcpServers: { up: needing('hub') } })).toContain('DBUS_SESSION_BUS_ADDRESS');
});

test('on a terminal, import asks about the git and file tools and moves secrets to the keychain', async ({ box }) => {
  await startKeyring(box);
  await store(box, 'up.KEY', 'another');
  box.write('../home/.cursor/mcp.json', { mcpServers: { up: { ...showingVariables, env: { KEY: 'hunter2' } } } });
  const terminal = spawn('script', ['-qfec', `'${process.execPath}' '${BIN}' import`, '/dev/null'], { env: box.env });
  box.afterwards(() => terminal.kill());
  let screen = '';
  terminal.stdout.on('data', (text) => (screen += text));
  const answers = { 'Add 1 server': 'y', 'git and file tools too': 'n', 'to the keychain: up.KEY': '' };
  for (const [question, answer] of Object.entries(answers)) {
    await expect.poll(() => screen).toContain(question);
    terminal.stdin.write(`${answer}\r`);
  }
  await once(terminal, 'exit');
  const config = JSON.parse(box.read('../home/.config/toolpier/config.json'));
  expect([config.roots, config.mcpServers.up.env]).toEqual([undefined, { KEY: '${keychain:up.KEY-2}' }]);
  expect(await keyOf(box, config)).toBe('hunter2');
});
