import { existsSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { variablesNeededBy } from '../../src/config/inherited-variables.js';
import { BIN } from '../support/scratch.js';
import { showingVariables } from '../support/servers.js';
import { setEnv, test } from './support.js';

const withEnv = (env, more) => ({ mcpServers: { up: { command: 'server', env, ...more } } });
const envOf = ({ servers }) => servers[0].transport.env;
const shownBy = async (box, config, env) =>
  JSON.parse((await box.run(['call', 'up_env', ...box.config(config)], { env })).stdout).env;

describe('${file:}', () => {
  const SAVED = {
    'a last line break': 'one\ntwo\n',
    'no last line break': 'one\ntwo',
    CRLF: 'one\r\ntwo\r\n',
    'a byte order mark': '\ufeffone\ntwo\n',
    'UTF-16': Buffer.from('\ufeffone\r\ntwo\r\n', 'utf16le'),
    'big-endian UTF-16': Buffer.from('\ufeffone\ntwo\n', 'utf16le').swap16(),
  };
  for (const [form, content] of Object.entries(SAVED))
    test(`gives the text of a file with ${form}`, ({ box, config }) => {
      box.write('../etc/key', content);
      expect(envOf(config.read(withEnv({ KEY: '${file:key}' })))).toEqual({ KEY: 'one\ntwo' });
    });

  test('takes ~ and variables in its path, and fills in nothing that the file holds', ({ box, config }) => {
    box.write('../home/my key', '${HOME}$&\n');
    const env = envOf(config.read(withEnv({ A: '${file:~/my key}', B: 'x ${file:${HOME}/my key}' })));
    expect(env).toEqual({ A: '${HOME}$&', B: 'x ${HOME}$&' });
  });

  test('gives its default when there is no such file', ({ config }) => {
    expect(envOf(config.read(withEnv({ A: '${file:absent:-none}' })))).toEqual({ A: 'none' });
  });

  for (const [content, problem] of [
    [undefined, /no such file/],
    ['a\0b', /not UTF-8/],
    [Buffer.from([0xe9, 0x41]), /not UTF-8/],
    ['x'.repeat(65_537), /limit of 64 KiB/],
  ])
    test(`turns off only its entry for ${problem}`, ({ box, config }) => {
      if (content) box.write('../etc/key', content);
      const settings = config.read({ ...withEnv({ KEY: '${file:key}' }), commands: { jq: {} } });
      expect(settings.unusable).toEqual([{ name: 'up', problem: expect.stringMatching(problem) }]);
      expect(settings.commands).toHaveLength(1);
    });

  test("leaves a shell's variable named file as it was", ({ config }) => {
    const args = ['${file:0:3}', '${file:?}', '${file: -2}', '${file:-x}', '$${file:key}'];
    const settings = config.read(withEnv({}, { args }));
    expect(settings.servers[0].transport.args).toEqual([...args.slice(0, 3), 'x', '${file:key}']);
    expect(settings.secretFiles).toEqual([]);
  });

  test('protects the files of entries that are off or in other projects', ({ box, config }) => {
    const { secretFiles, ownFiles } = config.read({
      ...withEnv({ KEY: '${file:off}' }, { enabled: false }),
      projects: { '~/acme': withEnv({ KEY: '${file:${workspaceFolder}/key}' }) },
    });
    expect(secretFiles).toEqual([box.path('../etc/off'), box.path('../home/acme/key')]);
    expect(ownFiles).toEqual(expect.arrayContaining(secretFiles));
  });

  test('hides no folder that is named by mistake', ({ config }) => {
    expect(config.read(withEnv({ KEY: '${file:~}' }))).toMatchObject({ secretFiles: [], servers: [] });
  });

  test('hides the value, whatever it looks like, and each of its lines', ({ box, config }) => {
    box.write('../etc/word', 'banana\n');
    box.write('../etc/pem', 'the first line of a key\nthe second line of a key\n');
    config.read(withEnv({ NAME: '${file:word}' }, { args: ['${file:pem}'] }));
    expect(config.redactor.redact('banana, the second line of a key')).toBe('[hidden], [hidden]');
  });

  test("reaches a project's server", async ({ box }) => {
    box.write('key', 'for-this-project\n');
    const up = { ...showingVariables, env: { KEY: '${file:${workspaceFolder}/key}' } };
    expect((await shownBy(box, { projects: { [box.dir]: { mcpServers: { up } } } })).KEY).toBe('for-this-project');
  });

  test('is read again when the file changes', async ({ box }) => {
    const key = box.write('../key', 'first');
    const up = { ...showingVariables, env: { KEY: `\${file:${key}}` } };
    const child = box.node([BIN, '--http', '0', ...box.config({ mcpServers: { up } })]);
    await expect.poll(() => child.log).toContain('/mcp');
    const call = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"name": "up_env"}' };
    const shown = async () =>
      (await fetch(`${/http:\/\/127\.0\.0\.1:\d+/.exec(child.log)[0]}/tools/call`, call)).text();
    box.write('../key', 'second-value');
    await expect.poll(shown).toContain('second-value');
  });
});

describe('inheritEnv', () => {
  test('as a list passes only those variables, below env', async ({ box }) => {
    const up = { ...showingVariables, inheritEnv: ['A', 'B', 'UNSET', 'SSH_AUTH_SOCK'], env: { B: 'own' } };
    const env = await shownBy(box, { mcpServers: { up } }, { A: 'a', B: 'b', C: 'c', SSH_AUTH_SOCK: 'agent' });
    expect([env.A, env.B, env.C, env.UNSET, env.SSH_AUTH_SOCK]).toEqual(['a', 'own', undefined, undefined, 'agent']);
  });

  test("as true passes all but the credentials of toolpier's callers and console", async ({ box }) => {
    const config = {
      commands: { up: { command: process.execPath, inheritEnv: true } },
      clients: { ana: { token: '${ANA}' } },
      http: { console: { token: '${CONSOLE}' } },
    };
    const args = JSON.stringify({ args: ['-p', '[process.env.OTHER, process.env.ANA, process.env.CONSOLE].join()'] });
    const env = { OTHER: 'passed', ANA: 'a'.repeat(20), CONSOLE: 'c'.repeat(20) };
    expect((await box.run(['call', 'up_run', args, ...box.config(config)], { env })).stdout.trim()).toBe('passed,,');
  });

  test('hides inherited variables that look secret, and no others', ({ config }) => {
    const plain = { EDITOR: 'vim -u NONE', COLORTERM: 'truecolor', GPU: 'RTX4090', PWD: process.cwd() };
    setEnv({ ...plain, HUB_TOKEN: 'banana', OPAQUE: 'x8Kq2mZ7vB4nR9tL3wYc', DB: 'postgres://u:hunter22@db/x' });
    config.read(withEnv({}, { inheritEnv: true }));
    expect(config.redactor.redact('banana x8Kq2mZ7vB4nR9tL3wYc hunter22')).toBe('[hidden] [hidden] [hidden]');
    expect(config.redactor.redact(Object.values(plain).join())).toBe(Object.values(plain).join());
  });

  for (const [inheritEnv, name, startsAgain] of [
    [true, 'UNRELATED', false],
    [['SSH_AUTH_SOCK'], 'SSH_AUTH_SOCK', false],
    [['TOOLSETS'], 'TOOLSETS', true],
  ])
    test(`a change of ${name} ${startsAgain ? 'renews' : 'keeps'} a lazy server's stored list`, async ({ box }) => {
      const mark = box.write('../mark.cjs', "require('node:fs').writeFileSync('started', '')");
      const up = { ...showingVariables, args: ['-r', mark, ...showingVariables.args], lazy: true, inheritEnv };
      const list = (value) => box.run(['tools', ...box.config({ mcpServers: { up } })], { env: { [name]: value } });
      await list('one');
      rmSync(box.path('started'));
      expect((await list('two')).stdout).toContain('up_env');
      expect(existsSync(box.path('started'))).toBe(startsAgain);
    });

  test('a value that does not fit the key is only a warning', ({ config }) => {
    expect(config.read(withEnv({}, { inheritEnv: 'HUB_TOKEN' })).servers).toHaveLength(1);
    expect(config.warnings()).toMatch(/up.inheritEnv: ignored. Expected true, or a list/);
  });

  test('a near miss of the key is only a warning', ({ config }) => {
    expect(config.read(withEnv({}, { inherit_env: true })).servers).toHaveLength(1);
    expect(config.warnings()).toContain('inherit_env');
  });
});

test('a config says which variables toolpier must be handed', () => {
  const config = {
    ...withEnv({ A: '${NAMED}', B: '${file:${FOLDER}/key}' }, { inheritEnv: ['LISTED'] }),
    projects: { '~/acme': { commands: { jq: { inheritEnv: ['IN_PROJECT'] } } } },
  };
  expect(variablesNeededBy(config)).toEqual(['NAMED', 'FOLDER', 'LISTED', 'IN_PROJECT']);
});
