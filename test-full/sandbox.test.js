import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../test/support/clients.js';
import { test } from '../test/support/scratch.js';

async function shellIn(box, sandbox = true, roots = [box.dir]) {
  const tools = [{ name: 'sh', parameters: [{ name: 'script', flag: '-c' }] }];
  const args = ['--config', box.write('conf/toolpier.json', { roots, commands: { sh: { tools, sandbox } } })];
  const client = await overStdio(box, args);
  return Object.assign((script) => client.ok('sh', { script: `exec 2>&1; ${script}; :` }), { client });
}

test('only the roots are writable, and secrets are hidden', async ({ box }) => {
  for (const name of ['.ssh/id', '.newtool/token', '.local/state/toolpier/token']) box.write(`../home/${name}`, 'hush');
  box.write('../home/notes/a.txt', 'plain');
  box.write('docs/a.txt', 'kept');
  const sh = await shellIn(box, true, [box.dir, { path: box.path('docs'), readOnly: true }]);
  await sh('echo in >in; echo out >../out; echo x >~/notes/a.txt; echo x >docs/a.txt; echo x >/usr/toolpier-test');
  expect([box.read('in'), box.read('../home/notes/a.txt'), box.read('docs/a.txt')]).toEqual(['in\n', 'plain', 'kept']);
  expect([existsSync(box.path('../out')), existsSync('/usr/toolpier-test')]).toEqual([false, false]);
  const seen = await sh(
    'cat ~/.ssh/id ~/.newtool/token ~/.local/state/toolpier/token conf/toolpier.json ~/notes/a.txt',
  );
  expect(seen).toContain('plain');
  expect(seen).not.toMatch(/hush|roots/);
  expect(await sh('grep CapEff /proc/self/status')).toMatch(/\t0+\n/);
});

test('the network, a secret and a folder can each be let in by name', async ({ box }) => {
  const url = await box.mockServer((_, response) => response.end('reached'));
  box.write('../home/.ssh/id', 'hush');
  box.write('../cache/old', '');
  const script = `curl -s ${url}; cat ~/.ssh/id; echo x >../cache/new`;
  expect(await (await shellIn(box))(script)).not.toMatch(/reached|hush/);
  const opened = await shellIn(box, { network: true, read: ['~/.ssh'], write: [box.path('../cache')] });
  expect([await opened(script), box.read('../cache/new')]).toEqual(['reachedhush', 'x\n']);
});

test('protected paths cannot be written, whether they exist or not, and nothing is left in their place', async ({
  box,
}) => {
  box.git('init', '-q');
  box.git('init', '-q', 'nested/repo');
  box.write('.claude/notes.md', '');
  const sh = await shellIn(box);
  const before = readdirSync(box.dir, { recursive: true }).sort();
  const targets = [
    '.git/hooks/pre-commit',
    'nested/repo/.git/x',
    '.mcp.json',
    '.cursor/mcp.json',
    '.claude/settings.json',
  ];
  await sh(
    `mv .claude moved; mv conf moved; rmdir .mcp.json; for f in ${targets.join(' ')}; do mkdir -p $(dirname $f); echo x >$f; done`,
  );
  expect(readdirSync(box.dir, { recursive: true }).sort()).toEqual(before);
  expect(await sh('ls; git status --short')).toBe('conf\nnested\n?? .claude/\n?? conf/\n?? nested/\n');
  expect(await sh.client.fails('sh', { script: 'echo x >opencode.json' })).toContain('was renamed');
  expect(existsSync(box.path('opencode.json'))).toBe(false);
});

test('a protected name inside node_modules can be written, as the docs state', async ({ box }) => {
  for (const folder of ['node_modules/p', 'packages/p']) box.write(`${folder}/.mcp.json`, 'old');
  const sh = await shellIn(box);
  await sh('printf new >node_modules/p/.mcp.json; printf new >packages/p/.mcp.json');
  expect([box.read('node_modules/p/.mcp.json'), box.read('packages/p/.mcp.json')]).toEqual(['new', 'old']);
});

test('learn asks for help in the sandbox', async ({ box }) => {
  const path = box.write('../bin/rude', `#!/bin/sh\necho x >${box.path('ran')}\necho 'Usage: rude [-v] FILE'\n`);
  chmodSync(path, 0o755);
  const { stdout, stderr } = await box.run(['learn', path]);
  expect([JSON.parse(stdout).tools.length, existsSync(box.path('ran'))]).toEqual([1, false]);
  expect(stderr).toContain('in the sandbox');
});

/** Starts a script that runs `then` once the file "go" exists, and waits until it is running. */
async function startWaiting(box, sh, name, then = ':') {
  const result = sh(`touch ${name}; until [ -e go-${name} ]; do sleep 0.05; done; ${then}`).catch(() => {});
  await expect.poll(() => existsSync(box.path(name))).toBe(true);
  return () => {
    box.write(`go-${name}`, '');
    return result;
  };
}

const dotNamesIn = (box) => readdirSync(box.dir).filter((name) => name.startsWith('.'));

test("a toolpier whose program ends leaves another's placeholders in force", async ({ box }) => {
  const [first, second] = [await shellIn(box), await shellIn(box)];
  const endFirst = await startWaiting(box, first, 'first');
  const endSecond = await startWaiting(box, second, 'second', 'echo x >.mcp.json; mkdir -p .git/hooks');
  await endFirst();
  await endSecond();
  expect(dotNamesIn(box)).toEqual([]);
});

test('placeholders go, and an uncovered path is refused, when toolpier is killed', async ({ box }) => {
  const sh = await shellIn(box);
  await startWaiting(box, sh, 'opencode.json');
  expect(dotNamesIn(box)).toContain('.git');
  process.kill(sh.client.transport.pid, 'SIGKILL');
  await expect.poll(() => [...dotNamesIn(box), existsSync(box.path('opencode.json'))]).toEqual([false]);
});

test("an empty folder of the user's stays", async ({ box }) => {
  mkdirSync(box.path('.cursor'));
  await (await shellIn(box))(':');
  expect([dotNamesIn(box), readdirSync(box.path('.cursor'))]).toEqual([['.cursor'], []]);
});

test('check passes where the sandbox works', async ({ box }) => {
  expect((await box.run(['check', ...box.config({ commands: { sh: { sandbox: true } } })])).status).toBe(0);
});

test('a long run of programs neither ends an earlier one nor leaves it unwatched', async ({ box }) => {
  const sh = await shellIn(box);
  await startWaiting(box, sh, 'first');
  for (let run = 0; run < 40; run++) await sh(':');
  expect(dotNamesIn(box)).toContain('.git');
  process.kill(sh.client.transport.pid, 'SIGKILL');
  await expect.poll(() => dotNamesIn(box)).toEqual([]);
});

test('a file that the config takes a secret from cannot be read, even after its folder is renamed', async ({ box }) => {
  const key = box.write('keys/key.txt', 'hush-of-the-config\n');
  const tools = [{ name: 'sh', parameters: [{ name: 'script', flag: '-c' }] }];
  const commands = { sh: { tools, sandbox: true }, other: { command: 'true', env: { KEY: `\${file:${key}}` } } };
  const client = await overStdio(box, ['--config', box.write('conf/toolpier.json', { roots: [box.dir], commands })]);
  const script = 'exec 2>/dev/null; mv keys moved; ln keys/key.txt hard; cat keys/key.txt moved/key.txt hard | wc -c';
  expect((await client.ok('sh', { script })).trim()).toBe('0');
  expect(box.read('keys/key.txt')).toBe('hush-of-the-config\n');
});
