import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { makeRepository, program } from './support.js';

const trust = (box, ...args) => box.run(['trust', '--repository', 'app', ...args]);
const withConfig = (box, text) => ['--config', box.write('../config.json', text)];

test('it shows what would run, and changes nothing unless a person agrees', async ({ box }) => {
  makeRepository(box, 'app');
  const hook = program(box, 'app/.git/hooks/pre-commit');
  box.git('-C', 'app', 'config', 'filter.up.clean', 'tr a-z A-Z');
  box.git('-C', 'app', 'config', 'http.extraHeader', 'Authorization: Bearer hunter2');
  const { stdout, status } = await trust(box, ...withConfig(box, '{}'));
  expect(stdout).toContain(`${hook.path}\nConfig:\n  filter.up.clean = "tr a-z A-Z"`);
  expect(stdout).not.toMatch(/hunter2|sample/);
  expect([status, box.read('../config.json'), hook.ran()]).toEqual([2, '{}', false]);
});

test('the command that a refusal names makes a config under which the hook runs', async ({ box }) => {
  makeRepository(box, 'app');
  const hook = program(box, 'app/.git/hooks/pre-commit');
  box.write('app/a.txt', 'changed');
  box.git('-C', 'app', 'add', '.');
  const commit = { repo_path: 'app', message: 'm' };
  expect(await (await overStdio(box, [])).fails('git_commit', commit)).toContain('toolpier trust --repository');
  expect((await trust(box, '--yes')).status).toBe(0);
  await (await overStdio(box, [])).ok('git_commit', commit);
  expect(hook.ran()).toBe(true);
});

test.for([
  [
    'a list with comments',
    '\ufeff{\r\n  // Mine.\r\n  "git": { "trusted": [\r\n    "/one" // At work.\r\n  ] }\r\n}\r\n',
  ],
  ['a trailing comma', '{ "git": { "trusted": [\n  "/one",\n] } }'],
  ['an empty list', '{ "git": { "trusted": [ /* none */ ] } }'],
])('--undo restores a config with %s', async ([, text], { box }) => {
  makeRepository(box, 'app');
  const config = withConfig(box, text);
  await trust(box, '--yes', ...config);
  expect(box.read('../config.json')).toContain(JSON.stringify(box.path('app')));
  await trust(box, '--undo', ...config);
  expect(box.read('../config.json')).toBe(text);
});

test('a repository that is listed in another spelling is not listed twice', async ({ box }) => {
  makeRepository(box, 'app');
  const { stderr } = await trust(box, ...box.config({ git: { trusted: ['work/app/'] } }));
  expect(stderr).toContain('trusted already');
});

test('two commands at once both get into the config', async ({ box }) => {
  const config = box.config({ git: true });
  for (const name of ['a', 'b']) makeRepository(box, name);
  await Promise.all(['a', 'b'].map((name) => box.run(['trust', '--repository', name, '--yes', ...config])));
  expect(JSON.parse(box.read('../config.json')).git.trusted.sort()).toEqual([box.path('a'), box.path('b')]);
});

test('git tools that are off are not turned on', async ({ box }) => {
  makeRepository(box, 'app');
  const { stderr, status } = await trust(box, '--yes', ...box.config({ git: false }));
  expect([status, stderr]).toEqual([2, expect.stringContaining('"git": false')]);
});
