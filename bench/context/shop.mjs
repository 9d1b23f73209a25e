// A mock shop's server on stdio, with made-up records that are the same in every run.
import { createInterface } from 'node:readline';

const PAGE_SIZE = 100;
const CARRIERS = ['Northline', 'Parcelo', 'Swiftpost', 'Bluecart', 'Redfox'];
const COUNTRIES = ['DE', 'FR', 'US', 'JP', 'BR', 'IN', 'SE'];
const PLANS = ['starter', 'team', 'business'];

const day = (at) => new Date(Date.UTC(2026, 0, 1 + at)).toISOString().slice(0, 10);
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

const RECORDS = {
  shipments: many(600, (at) => ({
    id: `shp_${10_000 + at}`,
    carrier: CARRIERS[(at * at + (at >> 2)) % CARRIERS.length],
    address: `${1 + (at % 180)} Harbour Road, ${20_000 + at * 37}`,
    country: COUNTRIES[at % COUNTRIES.length],
    weightGrams: 200 + ((at * 731) % 9000),
    sentOn: day(at % 90),
    promisedOn: day((at % 90) + 4),
    deliveredOn: day((at % 90) + 1 + ((at * 5) % 7)),
  })),
  subscribers: many(300, (at) => ({
    id: `sub_${1000 + at}`,
    company: `Company ${at}`,
    email: `accounts@company${at}.example`,
    country: COUNTRIES[(at * 3) % COUNTRIES.length],
    plan: PLANS[at % PLANS.length],
    seats: 1 + ((at * 17) % 200),
    joinedOn: day(-at),
  })),
  payments: many(600, (at) => ({
    id: `pay_${50_000 + at}`,
    subscriberId: `sub_${1000 + ((at * 7) % 300)}`,
    cents: 900 + ((at * 7919) % 90_000),
    currency: 'EUR',
    status: at % 11 === 0 ? 'failed' : 'settled',
    method: at % 3 === 0 ? 'transfer' : 'card',
    madeOn: day(at % 90),
  })),
};

function definitionOf([kind, [example]]) {
  const fields = Object.entries(example).map(([key, value]) => [key, { type: typeof value }]);
  const record = { type: 'object', properties: Object.fromEntries(fields), required: Object.keys(example) };
  return {
    name: `list_${kind}`,
    description: `List the shop's ${kind}, ${PAGE_SIZE} a page.`,
    inputSchema: { type: 'object', properties: { page: { type: 'integer', description: 'From 1' } } },
    outputSchema: {
      type: 'object',
      properties: { items: { type: 'array', items: record }, nextPage: { type: 'integer' } },
      required: ['items'],
    },
    annotations: { readOnlyHint: true },
  };
}

function pageOf({ name, arguments: { page = 1 } }) {
  const all = RECORDS[name.replace('list_', '')];
  const end = page * PAGE_SIZE;
  const data = { items: all.slice(end - PAGE_SIZE, end), ...(end < all.length && { nextPage: page + 1 }) };
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'shop', version: '1' },
  }),
  'tools/list': () => ({ tools: Object.entries(RECORDS).map(definitionOf) }),
  'tools/call': pageOf,
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);
});
