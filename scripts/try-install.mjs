// Installs the package outside the checkout, from `npm pack` and from a git URL, and has each copy do its main job.
// The git URL installs the last commit, not the working tree.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inProject, Scratch } from '../test/support/box.js';

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

const origins = {
  'npm pack': (box) =>
    `${box.base}/${run(inProject('.'), 'npm', 'pack', '--silent', '--pack-destination', box.base).trim().split('\n').at(-1)}`,
  'a git URL': () => `git+${pathToFileURL(inProject('.'))}`,
};

for (const [origin, specifierOf] of Object.entries(origins)) {
  const box = new Scratch();
  try {
    box.write('package.json', { private: true, type: 'module' });
    run(box.dir, 'npm', 'install', '--no-audit', '--no-fund', '--loglevel=error', specifierOf(box));
    await useEveryKindOfTool(box);
    await startAsTheRegistrySays(box);
    useTheLibrary(box);
    console.log(`Installed from ${origin}: the program, its registry entry, the library and its types work`);
  } finally {
    await box.clear();
  }
}

async function useEveryKindOfTool(box) {
  box.git('init', '-q');
  box.write('.gitignore', 'node_modules/\n');
  const searxng = await box.mockServer((_, response) =>
    response.end('{"results":[{"title":"Pier","url":"https://example.test/","content":"c"}]}'),
  );
  const args = box.config({
    roots: [box.dir],
    search: { provider: 'searxng', url: searxng },
    profiles: { default: { code: true } },
    commands: { node: { command: process.execPath } },
    mcpServers: {
      all: {
        command: process.execPath,
        args: [inProject('node_modules/@modelcontextprotocol/server-everything/dist/index.js')],
      },
    },
  });
  const client = new Client({ name: 'try-install', version: '1' });
  box.afterwards(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: box.path('node_modules/.bin/toolpier'), args, env: box.env }),
  );
  const expectations = [
    ['write_file', { path: 'note.txt', content: 'hi' }, /Successfully wrote/],
    ['git_status', {}, /note\.txt/],
    ['web_search', { query: 'pier', num: 1 }, /1\. Pier/],
    ['node_run', { args: ['-p', '6 * 7'] }, /42/],
    ['all_echo', { message: 'through' }, /through/],
    ['get_signatures', { names: ['git_status'] }, /untracked: string\[\]/],
    ['run_code', { code: 'const names: string[] = (await tools.git_status()).untracked; return names' }, /"note\.txt"/],
  ];
  for (const [name, input, expected] of expectations)
    assert.match((await client.callTool({ name, arguments: input })).content[0].text, expected);
}

/** Starts the installed copy from server.json, as a client does: with no optional argument, and then with every one. */
async function startAsTheRegistrySays(box) {
  const entry = JSON.parse(readFileSync(inProject('server.json'), 'utf8'));
  const [{ runtimeHint, identifier, version, packageArguments }] = entry.packages;
  assert.equal(JSON.parse(box.read(`node_modules/${identifier}/package.json`)).mcpName, entry.name);

  async function connectWith(args) {
    const client = new Client({ name: 'try-install', version: '1' });
    box.afterwards(() => client.close());
    const command = ['--offline', '--no-update-notifier', '--no', '--', `${identifier}@${version}`, ...args];
    await client.connect(new StdioClientTransport({ command: runtimeHint, args: command, cwd: box.dir, env: box.env }));
    assert.equal(client.getServerVersion().version, entry.version);
    return async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;
  }

  const fixed = packageArguments.filter(({ type }) => type === 'positional').map(({ value }) => value);
  const callPlain = await connectWith(fixed);
  assert.match(await callPlain('git_status'), /note\.txt/);

  const files = [box.write('../first/a.txt', 'in a root'), box.write('../second/b.txt', 'in a root')];
  const answers = {
    '--root': [box.path('../first'), box.path('../second')],
    '--config': [box.write('../echo.json', { echo: true })],
  };
  const flags = packageArguments
    .filter(({ type }) => type === 'named')
    .flatMap(({ name }) => answers[name].map((value) => `${name}=${value}`));
  const callConfigured = await connectWith([...fixed, ...flags]);
  for (const path of files) assert.equal(await callConfigured('read_text_file', { path }), 'in a root');
  assert.match(await callConfigured('echo', { message: 'configured' }), /configured/);
}

function useTheLibrary(box) {
  copyFileSync(inProject('examples/library.mjs'), box.path('library.mjs'));
  assert.match(run(box.dir, process.execPath, 'library.mjs'), /3 words/);
  const types = ['--types', 'node', '--typeRoots', inProject('node_modules/@types')];
  run(
    box.dir,
    inProject('node_modules/.bin/tsc'),
    '--noEmit',
    '--strict',
    '--checkJs',
    '--module',
    'nodenext',
    ...types,
    'library.mjs',
  );
}
