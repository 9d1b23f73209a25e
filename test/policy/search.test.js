import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';

const serve = (box, profile) =>
  overStdio(box, box.config({ roots: [box.dir], profiles: { default: { discovery: 'search', ...profile } } }));
const namesIn = (hits) => hits.match(/^\S+/gm);

describe('with search discovery', () => {
  const test = sharedSetup(async (box) => {
    const client = await serve(box, { listed: ['git_status'], deny: ['git_delete_*'] });
    return { client };
  });

  test('the list has only the search tools and the tools named in listed', async ({ client }) => {
    expect(await client.names()).toEqual(['search_tools', 'call_tool', 'read_output', 'git_status']);
  });

  test("a search matches other forms of a word, and shows the tool's signature", async ({ client }) => {
    const hits = await client.ok('search_tools', { query: 'renaming branches' });
    expect(hits).toMatch(
      /^git_rename_branch \{repo_path\?: string, branch_name\?: string, new_name: string\}\n {2}Rename/,
    );
  });

  test('a search leaves out denied tools', async ({ client }) => {
    expect(namesIn(await client.ok('search_tools', { query: 'git_delete_branch' }))).not.toContain('git_delete_branch');
  });

  test('a search matches the names of arguments', async ({ client }) => {
    expect(namesIn(await client.ok('search_tools', { query: 'mainline' })).sort()).toEqual([
      'git_cherry_pick',
      'git_revert',
    ]);
  });

  test('a search for a single tool shows its whole schema', async ({ client }) => {
    expect(await client.ok('search_tools', { query: 'edit_file', limit: 1 })).toContain('"additionalProperties":false');
  });

  test('a search says when no tool matches', async ({ client }) => {
    expect(await client.ok('search_tools', { query: 'zebra' })).toMatch(/^No tool/);
  });

  test('call_tool calls a tool that is not listed', async ({ box, client }) => {
    await client.ok('call_tool', { name: 'write_file', arguments: { path: 'a', content: 'b' } });
    expect(box.read('a')).toBe('b');
  });

  test('call_tool suggests the nearest name for an unknown tool', async ({ client }) => {
    expect(await client.fails('call_tool', { name: 'write_fiel' })).toContain('Did you mean "write_file"?');
  });

  test('call_tool refuses to call itself', async ({ client }) => {
    expect(await client.fails('call_tool', { name: 'call_tool', arguments: { name: 'git_status' } })).toContain(
      'itself',
    );
  });

  test('the tools command searches in the same way', async ({ box }) => {
    expect((await box.run(['tools', 'renaming', 'branches'])).stdout).toMatch(/^git_rename_branch/);
  });
});

test('call_tool has the worst hints of what it can reach', async ({ box }) => {
  const hintsWith = async (profile) =>
    (await (await serve(box, profile)).listTools()).tools.find(({ name }) => name === 'call_tool').annotations;
  expect(await hintsWith({})).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(await hintsWith({ allow: ['git_add'] })).toMatchObject({ readOnlyHint: false, destructiveHint: false });
  expect(await hintsWith({ readOnly: true })).toMatchObject({ readOnlyHint: true });
});
