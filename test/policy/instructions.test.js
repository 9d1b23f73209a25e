import { expect } from 'vitest';
import { introduction } from '../../src/gateway/introduction.js';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { PRIVATE_SERVER } from './support.js';

test("the instructions start with what is served, and go on with each server's own", async ({ box }) => {
  const client = await overStdio(box, box.config({ roots: [box.dir], mcpServers: { hr: PRIVATE_SERVER } }));
  expect(client.getInstructions()).toMatch(/^Tools for .*local files.* hr \(hr_\w+.*\n\n# hr .*\n\nCall work first/);
});

test('the instructions name no source whose tools are all denied', async ({ box }) => {
  const profiles = { default: { allow: ['git_*'], discovery: 'search' } };
  const client = await overStdio(box, box.config({ roots: [box.dir], mcpServers: { hr: PRIVATE_SERVER }, profiles }));
  expect(client.getInstructions()).toBe(
    'Tools for git repositories, served by toolpier. Find one with search_tools, and run it with call_tool.',
  );
});

test('a stand-in gives no instructions', async ({ box }) => {
  expect((await overStdio(box, ['fs', box.dir])).getInstructions()).toBeUndefined();
});

test('with many servers, their names take the place of examples', () => {
  const entries = Array.from({ length: 25 }, (_, at) => ({ source: { name: `s${at}` }, name: `s${at}_a_long_name` }));
  expect(introduction(entries, [])).toMatch(/^Tools for s0, s1, .* s24, served/);
});
