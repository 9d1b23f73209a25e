// Provokes every message that the troubleshooting page quotes. The cases have the names of its headings.
import { chmodSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { overStdio, serveHttp } from '../support/clients.js';
import { freePort } from '../support/processes.js';
import { test } from '../support/scratch.js';
import { everything, listing } from '../support/servers.js';
import { blocksOf, readPage } from './manual.js';
import { setUpReader } from './reader.js';
import { expectShown } from './shown-output.js';

async function run(box, config, args, options) {
  const { stdout, stderr } = await box.run([...box.config(config), ...args], options);
  return stderr + stdout;
}

const inRepository = (profile = {}) => ({ roots: ['${workspaceFolder}'], profiles: { default: profile } });
const call = (box, config, tool, args = {}) => run(box, config, ['call', tool, JSON.stringify(args)]);
const check = (box, mcpServers) => run(box, { mcpServers }, ['check']);

async function request(box, config, headers) {
  const { url } = await serveHttp(box, box.config(config));
  return text(await new Promise((resolve) => get(`${url}/tools/list`, { headers }, resolve)));
}

const CAUSES = {
  'The config turns no tool on': (box) => run(box, {}, ['tools']),
  'The config has a mistake': (box) => run(box, { rots: [] }, ['serve']),
  'A root does not exist': (box) => run(box, { roots: ['~/projcts'] }, ['serve']),
  'The port is in use': async (box) => {
    const { port } = new URL(await box.mockServer(() => {}));
    return (await run(box, {}, ['serve', '--http', port])).replace(port, '3333');
  },
  'It will not serve other machines': (box) =>
    run(box, { http: { allowedHosts: ['tools.example.com'] } }, ['serve', '--http', '0']),
  'A variable is not set': (box) => check(box, { docs: { ...listing(), env: { TOKEN: '${DOCS_TOKEN}' } } }),
  'The program was not found': (box) => check(box, { db: { command: 'db-server' } }),
  'Its process ended': (box) => check(box, { db: { command: 'node', args: ['-e', 'throw new Error("no database")'] } }),
  'It cannot be reached': async (box) => check(box, { docs: { url: `http://127.0.0.1:${await freePort()}/mcp` } }),
  'It answers 401': async (box) => {
    const url = await box.mockServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Bearer' }).end());
    return check(box, { wiki: { url } });
  },
  'No folder is allowed': (box) => run(box, inRepository(), ['call', 'git_status'], { cwd: box.home }),
  'The path is outside the allowed directories': (box) =>
    call(box, inRepository(), 'read_text_file', { path: '../notes.txt' }),
  'The file is protected': (box) => call(box, inRepository(), 'write_file', { path: '.mcp.json', content: '{}' }),
  'The file is hidden': (box) => call(box, inRepository({ hidePaths: ['.env'] }), 'read_text_file', { path: '.env' }),
  'The repository is not trusted': (box) => {
    chmodSync(box.write('.git/hooks/pre-commit', '#!/bin/sh\n'), 0o755);
    box.git('rm', 'README.md');
    return call(box, inRepository(), 'git_commit', { message: 'Remove the README' });
  },
  'A rule denies it': (box) => call(box, inRepository({ deny: ['delete_*'] }), 'delete_file', { path: 'README.md' }),
  'It needs an approval': (box) => call(box, inRepository({ ask: ['git_push'] }), 'git_push'),
  'The tool has changed': async (box) => {
    const pinned = (description) => ({
      mcpServers: { hub: { ...listing({ name: 'search', description, inputSchema: { type: 'object' } }), pin: true } },
    });
    await call(box, pinned('Search.'), 'hub_search');
    return call(box, pinned('Search, and more.'), 'hub_search');
  },
  'It timed out': (box) =>
    call(box, { mcpServers: { slow: { ...everything, timeoutMs: 1000 } } }, 'slow_trigger-long-running-operation', {
      duration: 60,
      steps: 1,
    }),
  'The result is cut': async (box) => {
    box.write('long.txt', 'A line.\n'.repeat(1000));
    const client = await overStdio(box, box.config(inRepository({ outputChars: 2000 })));
    return client.ok('read_text_file', { path: 'long.txt' });
  },
  '401, with no valid token': (box) => request(box, { clients: { ci: { token: 'a-token-for-the-build-job' } } }, {}),
  '403, for the host': (box) => request(box, {}, { host: 'tools.example.com' }),
  '403, for the origin': (box) => request(box, {}, { origin: 'http://localhost:5173' }),
};

const quoted = new Map(
  blocksOf(readPage('docs/troubleshooting.md')).map(({ leadIn, text }) => [leadIn.replace('### ', ''), text.trim()]),
);

test('every quoted message has a case', () => {
  expect([...quoted.keys()]).toEqual(Object.keys(CAUSES));
});

for (const [heading, provoke] of Object.entries(CAUSES)) {
  test(heading, async ({ box }) => {
    setUpReader(box);
    const printed = (await provoke(box)).replaceAll(box.home, '/home/me');
    expectShown(`...\n...${quoted.get(heading)} ...\n...`, printed, heading);
  });
}
