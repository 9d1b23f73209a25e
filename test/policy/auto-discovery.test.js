import { expect, vi } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';

const SEARCHING = ['search_tools', 'call_tool', 'read_output'];
const small = listing('read', 'wipe');
const costly = (words) => listing({ name: 'big', description: 'word '.repeat(words), inputSchema: { type: 'object' } });
const configOf = (mcpServers, profile) => ({
  startupWaitMs: 30_000,
  git: false,
  files: false,
  mcpServers,
  profiles: { default: { discovery: 'auto', ...profile } },
});

test.for([
  [19_000, ['up_big']],
  [21_000, SEARCHING],
])('by default, a tool of %i tokens gives the list %j', async ([words, names], { box }) => {
  const client = await overStdio(box, box.config(configOf({ up: costly(words) })));
  expect(await client.names()).toEqual(names);
  expect(client.getInstructions().includes('search_tools')).toBe(names === SEARCHING);
});

test('a server that comes late turns the list to search, with a notice, and a listed name stays callable', async ({
  box,
}) => {
  const late = { ...costly(600), env: { WAIT_FOR: box.path('go') } };
  const config = { ...configOf({ db: small, late }, { listTokens: 500 }), startupWaitMs: 0 };
  const client = await overStdio(box, box.config(config));
  await client.ok('db_read');
  expect(await client.names()).toEqual(['db_read', 'db_wipe']);
  let lastList;
  client.setNotificationHandler('notifications/tools/list_changed', async () => {
    lastList = await client.names();
  });
  box.write('go', '');
  await vi.waitFor(() => expect(lastList).toEqual(SEARCHING), 20_000);
  expect(await client.ok('db_read')).toBe('read');
  expect(await client.ok('call_tool', { name: 'late_big' })).toBe('big');
});

test('denied tools do not count, and call_tool works while it is not listed', async ({ box }) => {
  const config = configOf({ db: small, up: costly(600) }, { listTokens: 500, deny: ['up_*'] });
  const client = await overStdio(box, box.config(config));
  expect(await client.names()).toEqual(['db_read', 'db_wipe']);
  expect(await client.ok('call_tool', { name: 'db_read' })).toBe('read');
});

test('a profile that denies call_tool keeps its list', async ({ box }) => {
  const client = await overStdio(box, box.config(configOf({ db: small }, { listTokens: 0, deny: ['call_tool'] })));
  expect(await client.names()).toEqual(['db_read', 'db_wipe']);
});

test('a direct tool stays listed, and is called only by its own name', async ({ box }) => {
  const client = await overStdio(box, box.config(configOf({ db: small }, { listTokens: 0, direct: ['*_wipe'] })));
  expect(await client.names()).toEqual([...SEARCHING, 'db_wipe']);
  expect(await client.fails('call_tool', { name: 'db_wipe' })).toMatch(/"direct".*call it by its own name/);
  expect(await client.ok('db_wipe')).toBe('wipe');
});

test('check says what a config costs, and the saving that it promises comes true', async ({ box }) => {
  const servers = { db: small, up: costly(5000) };
  const check = async (profile, ...flags) =>
    (await box.run(['check', ...flags, ...box.config(configOf(servers, profile))])).stdout;
  const listed = JSON.parse(await check({}, '--json'));
  const searched = JSON.parse(await check({ listTokens: 1000 }, '--json'));
  expect(listed.context).toMatchObject({ discovery: 'list', listTokens: 20_000, allTokens: listed.listedTokens });
  expect(searched.context).toMatchObject({ discovery: 'search', allTokens: listed.listedTokens, savings: [] });
  const [denial, search] = listed.context.savings;
  expect(denial).toEqual({ change: expect.stringContaining('up_big'), tokens: listed.sources.at(-1).tokens });
  expect(search.tokens).toBe(listed.listedTokens - searched.listedTokens);
  expect(await check({})).toMatch(/What would save most, in tokens:\n +~50\d\d {2}Deny up_big/);
  expect(await check({ listTokens: 1000 })).toContain('"always allow" for call_tool');
});

test.for([
  [20_000, ['read_output', 'run_code', 'get_signatures', 'db_read', 'db_wipe']],
  [0, ['search_tools', 'call_tool', 'read_output', 'run_code', 'get_signatures', 'db_wipe']],
])('with a budget of %i, scripts are offered, and none reaches a direct tool', async ([listTokens, names], { box }) => {
  const profile = { listTokens, code: true, direct: ['db_wipe', 'run_code'] };
  const client = await overStdio(box, box.config(configOf({ db: small }, profile)));
  expect(await client.names()).toEqual(names);
  expect(await client.ok('run_code', { code: 'return tools.db_read()' })).toContain('read');
  for (const code of ['return tools.db_wipe()', 'return tools.call_tool({ name: "db_wipe" })'])
    expect(await client.fails('run_code', { code })).toMatch(/"direct"|call_tool/);
  expect(await client.ok('get_signatures', { names: ['db_wipe'] })).toContain('A script cannot call this tool');
  expect(await client.ok('get_signatures', { names: ['db_read'] })).not.toContain('cannot call');
  expect(await client.fails('call_tool', { name: 'run_code', arguments: { code: 'return 1' } })).toContain('"direct"');
});

test('check names a direct rule that matches nothing', async ({ box }) => {
  const { stdout } = await box.run([
    'check',
    ...box.config(configOf({ db: small }, { direct: ['db_wip', 'db_read'] })),
  ]);
  expect(stdout).toMatch(/"db_wip".*matches no tool.*"db_wipe"/);
  expect(stdout).not.toContain('"db_read"');
});

test('a source is described by the names that overrides give its tools', async ({ box }) => {
  const overrides = { op_one: { name: 'pay_invoice' }, op_two: { name: 'void_invoice' } };
  const servers = { db: { ...listing('op_one', 'op_two', 'refund'), overrides } };
  const client = await overStdio(box, box.config(configOf(servers, { listTokens: 0 })));
  expect(await client.ok('search_tools', {})).toContain('- db (3 tools): invoice, pay, void, refund');
});
