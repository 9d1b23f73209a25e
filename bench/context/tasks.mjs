// Each task is solved twice: by `steps`, one call at a time as a model would, and by `code` in one script.
// `queries` has the search that finds each tool.

async function everyPage(call, tool) {
  const items = [];
  for (let page = 1; page; ) {
    const result = JSON.parse(await call(tool, { page }));
    items.push(...result.items);
    page = result.nextPage;
  }
  return items;
}

function totals(pairs) {
  const sums = {};
  for (const [key, amount] of pairs) sums[key] = (sums[key] ?? 0) + amount;
  return sums;
}

export const TASKS = [
  {
    question: 'How many shipments did each carrier deliver late?',
    queries: { shop_list_shipments: 'list shipments' },
    async steps(call) {
      const shipments = await everyPage(call, 'shop_list_shipments');
      return totals(shipments.filter((one) => one.deliveredOn > one.promisedOn).map((one) => [one.carrier, 1]));
    },
    code: `const late = {};
for (let page = 1; page; ) {
  const { items, nextPage } = await tools.shop_list_shipments({ page });
  for (const { carrier, deliveredOn, promisedOn } of items)
    if (deliveredOn > promisedOn) late[carrier] = (late[carrier] ?? 0) + 1;
  page = nextPage;
}
return late;`,
  },
  {
    question: 'What do the failed payments add up to in each country?',
    queries: { shop_list_payments: 'list failed payments', shop_list_subscribers: 'get the country of subscribers' },
    async steps(call) {
      const payments = await everyPage(call, 'shop_list_payments');
      const countries = new Map((await everyPage(call, 'shop_list_subscribers')).map((one) => [one.id, one.country]));
      const failed = payments.filter(({ status }) => status === 'failed');
      return totals(failed.map(({ subscriberId, cents }) => [countries.get(subscriberId), cents]));
    },
    code: `async function all(list) {
  const found = [];
  for (let page = 1; page; ) {
    const { items, nextPage } = await list({ page });
    found.push(...items);
    page = nextPage;
  }
  return found;
}
const [payments, subscribers] = await Promise.all([all(tools.shop_list_payments), all(tools.shop_list_subscribers)]);
const sums = {};
for (const { status, subscriberId, cents } of payments) {
  if (status !== 'failed') continue;
  const { country } = subscribers.find(({ id }) => id === subscriberId);
  sums[country] = (sums[country] ?? 0) + cents;
}
return sums;`,
  },
  {
    question: 'How many commits did each team make, and how many of them were fixes?',
    queries: { git_log: 'show the commit history', read_text_file: 'read a text file' },
    async steps(call) {
      let log = '';
      for (const back of [0, 200, 400, 600]) log += await call('git_log', { range: `main~${back}`, max_count: 200 });
      const rows = (await call('read_text_file', { path: 'teams.csv' })).split('\n');
      const teams = new Map(rows.map((row) => row.split(',')));
      const commits = [...log.matchAll(/^Author: (.*)\nDate: .*\nMessage: (.*)/gm)];
      const fixes = commits.filter(([, , subject]) => subject.startsWith('Fix'));
      const byTeam = (some) => totals(some.map(([, author]) => [teams.get(author), 1]));
      return { all: byTeam(commits), fixes: byTeam(fixes) };
    },
    code: `const { commits } = await tools.git_log({ max_count: 1000 });
const rows = (await tools.read_text_file({ path: 'teams.csv' })).split('\\n');
const teams = new Map(rows.map((row) => row.split(',')));
const all = {}, fixes = {};
for (const { author, subject } of commits) {
  const team = teams.get(author);
  all[team] = (all[team] ?? 0) + 1;
  if (subject.startsWith('Fix')) fixes[team] = (fixes[team] ?? 0) + 1;
}
return { all, fixes };`,
  },
];
