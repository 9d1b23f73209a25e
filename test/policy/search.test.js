import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';

const serve = (box, profile) =>
  overStdio(box, box.config({ roots: [box.dir], profiles: { default: { discovery: 'search', ...profile } } }));
const namesIn = (hits) => hits.match(/^\S+/gm);

test('the list is short, a search stems, and a hit is enough to make the call', async ({ box }) => {
  const client = await serve(box, { listed: ['git_status'], deny: ['git_delete_*'] });
  expect(await client.names()).toEqual(['search_tools', 'call_tool', 'read_output', 'git_status']);
  const hits = await client.ok('search_tools', { query: 'renaming branches' });
  expect(hits).toMatch(
    /^git_rename_branch \{repo_path\?: string, branch_name\?: string, new_name: string\}\n {2}Rename/,
  );
  expect(namesIn(await client.ok('search_tools', { query: 'git_delete_branch' }))).not.toContain('git_delete_branch');
  expect(namesIn(await client.ok('search_tools', { query: 'mainline' })).sort()).toEqual([
    'git_cherry_pick',
    'git_revert',
  ]);
  expect(await client.ok('search_tools', { query: 'edit_file', limit: 1 })).toContain('"additionalProperties":false');
  expect(await client.ok('search_tools', { query: 'zebra' })).toMatch(/^No tool/);

  await client.ok('call_tool', { name: 'write_file', arguments: { path: 'a', content: 'b' } });
  expect(box.read('a')).toBe('b');
  expect(await client.fails('call_tool', { name: 'write_fiel' })).toContain('Did you mean "write_file"?');
  expect(await client.fails('call_tool', { name: 'call_tool', arguments: { name: 'git_status' } })).toContain('itself');
  expect((await box.run(['tools', 'renaming', 'branches'])).stdout).toMatch(/^git_rename_branch/);
});

test('call_tool has the worst hints of what it can reach', async ({ box }) => {
  const hintsWith = async (profile) =>
    (await (await serve(box, profile)).listTools()).tools.find(({ name }) => name === 'call_tool').annotations;
  expect(await hintsWith({})).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(await hintsWith({ allow: ['git_add'] })).toMatchObject({ readOnlyHint: false, destructiveHint: false });
  expect(await hintsWith({ readOnly: true })).toMatchObject({ readOnlyHint: true });
});
