// Needs Gitea from conda-forge, on the PATH or in the folder that TESTED_PROGRAMS names.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Scratch } from '../test/support/box.js';
import { overStdio } from '../test/support/clients.js';
import { freePort } from '../test/support/processes.js';

const NOBODY = 65534;
const repository = { owner: 'tester', repo: 'pier' };
const box = new Scratch();
let url;
let client;

/** Gitea refuses to run as root, and another user may not be able to reach the program where it is installed. */
function install(port) {
  const PATH = [process.env.TESTED_PROGRAMS, process.env.PATH].filter(Boolean).join(delimiter);
  const installed = execFileSync('which', ['gitea'], { env: { PATH }, encoding: 'utf8' }).trim();
  const folder = join(box.base, 'gitea');
  const [program, settings] = [join(folder, 'gitea'), join(folder, 'app.ini')];
  mkdirSync(folder);
  copyFileSync(installed, program);
  writeFileSync(
    settings,
    `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`,
  );
  const user = process.getuid() === 0 && { uid: NOBODY, gid: NOBODY };
  if (user) {
    chmodSync(box.base, 0o711);
    for (const path of [folder, settings]) chownSync(path, NOBODY, NOBODY);
  }
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, encoding: 'utf8' };
  return (launch, command) =>
    launch(program, ['--work-path', folder, '--config', settings, ...command.split(' ')], options);
}

beforeAll(async () => {
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  const gitea = install(port);
  gitea(execFileSync, 'migrate');
  gitea(
    execFileSync,
    'admin user create --username tester --email tester@example.test --random-password --must-change-password=false',
  );
  const token = gitea(execFileSync, 'admin user generate-access-token --username tester --scopes all --raw').trim();
  const server = gitea(spawn, 'web');
  server.stdout.resume();
  server.stderr.resume();
  const exited = once(server, 'exit');
  box.afterwards(() => server.kill('SIGKILL') && exited);
  await vi.waitFor(async () => expect((await fetch(`${url}/api/healthz`)).ok).toBe(true), 60_000);

  const forge = {
    spec: `${url}/swagger.v1.json`,
    baseUrl: `${url}/api/v1`,
    headers: { Authorization: `token \${FORGE_TOKEN}` },
  };
  const config = box.config({ apis: { forge }, roots: [box.dir], profiles: { default: { code: true } } });
  client = await overStdio(box, config, { env: { FORGE_TOKEN: token } });
  await client.ok('forge_createCurrentUserRepo', { body: { name: 'pier', private: true, auto_init: true } });
}, 120_000);
afterAll(() => box.clear());

const call = async (operation, args) => JSON.parse(await client.ok(`forge_${operation}`, { ...repository, ...args }));

test('has a tool for every operation of its spec', async () => {
  const { paths } = await (await fetch(`${url}/swagger.v1.json`)).json();
  const tools = (await client.names()).filter((name) => name.startsWith('forge_'));
  expect(tools).toHaveLength(Object.values(paths).flatMap(Object.keys).length);
});

test('has created a repository', async () => {
  expect(await call('repoGet')).toMatchObject({ full_name: 'tester/pier', private: true });
});

test.each(['notes.md', 'docs/guide/é #1?.md'])('creates and reads the file %s', async (filepath) => {
  const content = Buffer.from('Grüße\n').toString('base64');
  expect((await call('repoCreateFile', { filepath, body: { content } })).content.path).toBe(filepath);
  expect(await client.ok('forge_repoGetRawFile', { ...repository, filepath })).toBe('Grüße\n');
});

test('creates an issue with a label and an attachment', async () => {
  const label = await call('issueCreateLabel', { body: { name: 'bug', color: '#ee0701' } });
  const { number: index } = await call('issueCreateIssue', { body: { title: 'It leaks', labels: [label.id] } });
  const bytes = randomBytes(300_000);
  box.write('trace.zip', bytes);
  const attachment = await call('issueCreateIssueAttachment', { index, body: { attachment: { path: 'trace.zip' } } });
  expect(attachment).toMatchObject({ name: 'trace.zip', size: bytes.length });
  expect(await call('issueGetIssue', { index })).toMatchObject({
    labels: [{ name: 'bug' }],
    assets: [{ id: attachment.id }],
  });
});

test('pages through a list, by the note and in a script', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  for (const name of names) await call('repoCreateBranch', { body: { new_branch_name: name } });
  const pages = [];
  for (let next = '{}'; next; ) {
    const args = { ...repository, limit: 2, ...JSON.parse(next) };
    const [list, note] = (await client.callTool({ name: 'forge_repoListBranches', arguments: args })).content;
    pages.push(JSON.parse(list.text).map(({ name }) => name));
    next = /Call again with (\{.*\})/.exec(note?.text)?.[1];
  }
  expect(pages.map((page) => page.length)).toEqual([2, 2, 2]);
  expect(pages.flat().sort()).toEqual([...names, 'main']);

  const code = `const names = [];
    for (let page = 1; ; page++) {
      const branches = await tools.forge_repoListBranches({ ...${JSON.stringify(repository)}, limit: 2, page });
      if (!branches.length) return names.sort().join();
      names.push(...branches.map(({ name }) => name));
    }`;
  expect(await client.ok('run_code', { code })).toContain('a,b,c,d,e,main');
});

test("passes on Gitea's refusal", async () => {
  expect(await client.fails('forge_createCurrentUserRepo', { body: { name: 'pier' } })).toMatch(/HTTP 409.*exists/s);
});
