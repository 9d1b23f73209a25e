import { describe, expect, test } from 'vitest';
import { nearestNames } from '../../src/core/nearest.js';
import { Catalog } from '../../src/gateway/catalog.js';
import { hitOf } from '../../src/gateway/search/hits.js';
import { ToolIndex } from '../../src/gateway/search/index.js';
import { describeSources, fewSourceNames } from '../../src/gateway/search/sources.js';
import { overStdio } from '../support/clients.js';
import { sharedSetup } from '../support/shared-setup.js';
import { QUERIES } from './search-queries.js';
import { PRIVATE_SERVER } from './support.js';

const namesIn = (hits) => hits.match(/^\S+/gm);
const toolOf = (name, description, inputSchema = { type: 'object' }) => ({
  name,
  description,
  inputSchema,
  effect: 'read',
});
const sourceOf = (name, tools) => ({ name, prefix: { text: `${name}_` }, tools: () => tools });
const catalogOf = (...sources) => new Catalog(sources, new Map());
const found = (catalog, query) => new ToolIndex(catalog).search(query, 5, () => true).map(({ name }) => name);

describe('a caller that may use only the built-in tools', () => {
  const test = sharedSetup(async (box) => {
    const profiles = { default: { discovery: 'search', deny: ['hr_*'] } };
    const config = box.config({ roots: [box.dir], mcpServers: { hr: PRIVATE_SERVER }, profiles });
    return { client: await overStdio(box, config) };
  });

  test('finds them by everyday words', async ({ client }) => {
    const ranks = [];
    for (const [query, ...right] of QUERIES)
      ranks.push(namesIn(await client.ok('search_tools', { query })).findIndex((name) => right.includes(name)));
    expect(ranks.filter((rank) => rank >= 0).length / ranks.length).toBeGreaterThan(0.9);
    expect(ranks.filter((rank) => rank === 0).length / ranks.length).toBeGreaterThan(0.7);
  });

  test('can search one source', async ({ client }) => {
    const names = namesIn(await client.ok('search_tools', { query: 'delete a branch', source: 'files' }));
    expect(names[0]).toBe('delete_file');
    expect(names.join()).not.toContain('git_');
  });

  test('sees its sources, and no others', async ({ client }) => {
    const sources = /The sources are:\n- git \(\d+ tools\): git repositories\n- files \(\d+ tools\): local files$/;
    expect(await client.ok('search_tools', {})).toMatch(sources);
    expect(await client.ok('search_tools', { query: 'zebra' })).toMatch(sources);
    expect((await client.listTools()).tools[0].description).toMatch(/ Sources: git, files\.$/);
  });

  test('gets the same answer for a denied source as for one that does not exist', async ({ client }) => {
    const [denied, absent] = await Promise.all(['hr', 'zz'].map((source) => client.fails('search_tools', { source })));
    expect(denied).toBe(absent.replace('zz', 'hr'));
    expect(await client.fails('search_tools', { source: 'file' })).toContain('Did you mean "files"?');
  });

  test("is given a source's names after a miss there", async ({ client }) => {
    expect(await client.ok('search_tools', { query: 'zebra', source: 'files' })).toMatch(
      /^No tool of files.*edit_file/,
    );
  });

  test('is given the nearest names in a direct call and through call_tool, but no denied one', async ({ client }) => {
    expect(await client.fails('call_tool', { name: 'branch_create' })).toContain('Did you mean "git_create_branch"?');
    await expect(client.callTool({ name: 'search_tool' })).rejects.toThrow('Did you mean "search_tools"?');
    expect(await client.fails('call_tool', { name: 'work' })).not.toContain('hr_');
  });
});

test.each([
  ['create_issue', 'hub_create_issue'],
  ['hub.createIssue', 'hub_create_issue'],
  ['mcp__hub__list_issues', 'hub_list_issues'],
  ['hub_issue_list', 'hub_list_issues'],
  ['hub_craete_issue', 'hub_create_issue'],
  ['weather', undefined],
])('the name nearest to %s is %s', (typed, meant) => {
  expect(nearestNames(typed, ['hub_list_issues', 'hub_create_issue', 'hub_create_tag'], 3)[0]).toBe(meant);
});

test.each([
  ['open a PR', 'hub_create_pull_request'],
  ['which PRs are there', 'hub_list_pull_requests'],
  ['get rid of a repo', 'hub_deleteRepository'],
  ['repostory', 'hub_deleteRepository'],
  ['天气', 'hub_tianqi'],
])('"%s" finds %s', (query, name) => {
  const tools = [
    toolOf('create_pull_request', 'Create a pull request.'),
    toolOf('list_pull_requests', 'List pull requests.'),
    toolOf('deleteRepository', ''),
    toolOf('tianqi', '查询城市天气预报'),
  ];
  expect(found(catalogOf(sourceOf('hub', tools)), query)[0]).toBe(name);
});

test('catalogs that share a source index it once, and again when its tools change', () => {
  let reads = 0;
  const counted = {
    get description() {
      reads++;
      return 'The payee';
    },
  };
  const tools = [toolOf('pay', 'Pay an invoice.', { type: 'object', properties: { to: counted } })];
  const shared = sourceOf('bank', tools);
  const [first, second] = ['a', 'b'].map((name) => catalogOf(sourceOf(name, [toolOf('x', 'Other.')]), shared));
  expect(found(first, 'payee')).toEqual(['bank_pay']);
  reads = 0;
  expect(found(second, 'payee')).toEqual(['bank_pay']);
  expect(reads).toBe(0);
  tools[0] = toolOf('pay', 'Settle a debt.');
  expect(found(catalogOf(shared), 'debt')).toEqual(['bank_pay']);
});

describe('a hit', () => {
  const hitFor = (schema) => hitOf(catalogOf(sourceOf('a', [toolOf('t', 'Does it.', schema)])).entries[0]);
  const many = (count, item) => Array.from({ length: count }, (_, at) => item(at));

  test('follows references, and shows constants and alternatives', () => {
    const $defs = { Place: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] } };
    const properties = { to: { $ref: '#/$defs/Place' }, by: { oneOf: [{ const: 'air' }, { const: 'sea' }] } };
    expect(hitFor({ properties, required: ['to'], $defs })).toContain('{to: {city: string}, by?: "air" | "sea"}');
  });

  test('stays small and keeps the required arguments when the schema is huge', () => {
    const wide = Object.fromEntries(many(2000, (at) => [`field${at}`, { $ref: '#' }]));
    const properties = { ...wide, zone: { enum: many(5000, (at) => `zone${at}`) }, body: { properties: wide } };
    const hit = hitFor({ properties, required: ['zone', 'body'] });
    expect(hit).toMatch(/^a_t \{zone: one of 5000 values, body: object, .* more; search for its exact name/);
    expect(hit.length).toBeLessThan(1200);
  });
});

test('a server is described by the words of its tools, and a thousand servers take little room', () => {
  const tools = ['list_invoices', 'get_invoice', 'pay_invoices'].map((name) => toolOf(name, ''));
  const { entries } = catalogOf(...Array.from({ length: 1000 }, (_, at) => sourceOf(`s${at}`, tools)));
  expect(describeSources(entries)).toMatch(/^- s0 \(3 tools\): invoices, pay\n.* and 770 more$/s);
  expect(describeSources(entries).length).toBeLessThan(3000);
  expect(fewSourceNames(entries).length).toBeLessThan(320);
});
