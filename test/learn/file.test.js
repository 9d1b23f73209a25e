import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { tokensOfTools } from '../../src/core/tokens.ts';
import { withSuggestedEffects } from '../../src/learn/effects.ts';
import { riskOf } from '../../src/learn/risks.ts';
import { serveCommands } from '../command/programs.js';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { learned } from './support.js';

function script(box, path, text) {
  const file = box.write(path, `#!/bin/sh\n${text}\n`);
  chmodSync(file, 0o755);
  return file;
}

const printing = (help) => `case "$*" in *--help) cat <<'END'\n${help}\nEND\n;; *) echo "$@";; esac`;

test('a program with 300 options costs under 800 tokens, and takes them all', async ({ box }) => {
  const rare = Array.from({ length: 300 }, (_, at) => `  --rare${at} VALUE  Tune the rare thing number ${at}`);
  const help = ['Usage: big [OPTIONS] FILE', ...rare, '  -q, --quiet  Say less'].join('\n');
  const { client, tools, stderr } = await learned(box, script(box, '../bin/big', printing(help)));
  const listed = (await client.listTools()).tools.filter(({ name }) => name === 'big');
  expect(tokensOfTools(listed)).toBeLessThanOrEqual(800);
  expect(stderr).toContain(`about ${tokensOfTools(listed)} tokens`);
  expect(tools[0].parameters).toHaveLength(302);
  expect(listed[0].inputSchema.properties).toHaveProperty('quiet');
  expect(listed[0].inputSchema.properties).not.toHaveProperty('rare299');
  expect(await client.ok('big', { rare299: 'x', file: 'f' })).toBe('--rare299 x f\n');
  expect(await client.ok('big', { find_options: '299' })).toContain('Tune the rare thing number 299');
});

const SHOW = `Usage: show [OPTIONS] NAME

Show a thing.

Options:
  --long          Say more
  --output FILE   Write the result to FILE
  --via COMMAND   Filter the result`;

test('a suggested effect opens nothing, and a read tool has no risky option', async ({ box }) => {
  const command = script(box, '../bin/show', printing(SHOW));
  const { tools, stderr, client } = await learned(box, command);
  expect(stderr).toContain('of show can run other programs: --via.');
  expect(tools[0]).toMatchObject({ effect: 'destructive', suggestedEffect: 'read' });
  expect((await client.listTools()).tools.find(({ name }) => name === 'show').annotations.readOnlyHint).toBe(false);

  const edited = await serveCommands(box, { show: { command, tools: [{ ...tools[0], effect: 'read' }] } });
  expect(await edited.ok('show', { name: 'a', long: true })).toBe('--long a\n');
  expect(await edited.fails('show', { name: 'a', output: 'f' })).toContain('only reads');
  expect(await edited.fails('show', { name: 'a', via: 'sh' })).toContain('run another program');

  const [confirmed] = JSON.parse((await box.run(['learn', '--confirm', 'show', command])).stdout).tools;
  expect([confirmed.effect, ...confirmed.parameters.map(({ name }) => name)]).toEqual(['read', 'long', 'name']);
});

test.for([
  ['log', 'Show commit logs', 'read'],
  ['pr create', 'Create a pull request', 'write'],
  ['get', 'Add dependencies to the current module and install them', undefined],
  ['branch', 'List, create, or delete branches', undefined],
  ['version', 'Bump a package version', undefined],
  ['auth token', 'Print the authentication token', undefined],
])('"%s: %s" is suggested as %s', ([subcommand, description, effect]) => {
  const [tool] = withSuggestedEffects([{ name: subcommand, subcommand, description, parameters: [] }]);
  expect(tool.suggestedEffect).toBe(effect);
});

test.for([
  ['--upload-pack', '<path>', 'path to git-upload-pack on the remote', 'runs'],
  ['--ext-diff', undefined, 'Allow an external diff helper to be executed.', 'runs'],
  ['--no-ext-diff', undefined, 'Disallow external diff drivers.', undefined],
  ['--output', '<file>', 'Output to a specific file instead of stdout.', 'writes'],
  ['--output', 'FORMAT', 'Output format.', undefined],
])('the risk of %s %s', ([name, placeholder, description, risk]) => {
  expect(riskOf({ name, placeholders: placeholder ? [placeholder] : [] }, description)).toBe(risk);
});

test('an unknown version manager works in learn, and later without its variables', async ({ box }) => {
  const real = `[ "$1" = --help ] && printf 'Usage: lang [OPTIONS]\\n  --fast  Go fast\\n' || env`;
  script(box, '../home/.vm/versions/2.1/lang', real);
  const shim = script(box, '../home/.vm/shims/lang', 'exec "$VM_ROOT/versions/$VM_USE/lang" "$@"');
  const secrets = { VM_TOKEN: 'hush', VM_PIN: '4321', VM_MIRROR: 'https://a:hush@example.test', OTHER: 'hush' };
  const env = { VM_ROOT: dirname(dirname(shim)), VM_USE: '2.1', PATH: `${dirname(shim)}:${process.env.PATH}` };
  const { stdout, stderr } = await box.run(['learn', 'lang'], { env: { ...env, ...secrets } });
  expect(stdout, stderr).toContain('--fast');
  expect(stdout).not.toMatch(/hush|4321/);

  const tools = box.write('../lang.json', stdout);
  const served = await serveCommands(box, { lang: { tools } }, { env: secrets });
  const seen = await served.ok('lang');
  expect(seen).toContain('VM_USE=2.1');
  expect(seen).not.toMatch(/VM_TOKEN|VM_PIN|VM_MIRROR|OTHER=/);

  script(box, '../home/.vm/versions/3/lang', 'echo three');
  const wrapped = await overStdio(box, ['wrap', 'lang', tools], { env: { VM_USE: '3' } });
  expect(await wrapped.ok('lang')).toBe('three\n');
});
