// A stdio MCP server for the Tools view. Most of its tools answer with the request as it came, digit for digit.
// Its argument is a folder: `slow` runs until a file "done" is there, and a cancellation writes "cancelled".
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, count = 0] = process.argv.slice(2);
const orNull = (schema) => ({ anyOf: [schema, { type: 'null' }], default: null });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const object = (properties, ...required) => ({ type: 'object', properties, required });
const string = { type: 'string' };

// As Pydantic writes them.
const $defs = {
  Priority: { enum: ['low', 'high'], title: 'Priority', type: 'string' },
  Person: object({ email: string, age: orNull({ type: 'integer' }) }, 'email'),
  Task: object({ name: string, parent: orNull(ref('Task')), children: { type: 'array', items: ref('Task') } }, 'name'),
  Cat: { title: 'Cat', ...object({ lives: { type: 'integer' } }, 'lives') },
  Dog: { title: 'Dog', ...object({ kind: { const: 'dog' }, tricks: { type: 'boolean' } }, 'kind', 'tricks') },
  Card: { title: 'Card', ...object({ by: { const: 'card', default: 'card' }, number: string }, 'number') },
  Bank: { title: 'Bank', ...object({ by: { const: 'bank', default: 'bank' }, iban: string }, 'iban') },
  Endless: object({ next: ref('Endless') }, 'next'),
  Loop: { anyOf: [ref('Loop'), ref('Loop')] },
};
const schemas = {
  createTicket: object(
    {
      title: { ...string, description: 'One line that says what is wrong.' },
      id: orNull({ type: 'integer' }),
      note: orNull(string),
      priority: { allOf: [ref('Priority')], default: 'low' },
      owner: ref('Person'),
      watchers: orNull({ type: 'array', items: ref('Person') }),
      task: orNull(ref('Task')),
      pet: { oneOf: [ref('Cat'), ref('Dog')] },
      counts: { type: 'object', additionalProperties: { type: 'integer' } },
      extra: { type: 'object', additionalProperties: true },
    },
    'title',
    'owner',
  ),
  pay: object(
    {
      means: { discriminator: { propertyName: 'by' }, oneOf: [ref('Card'), ref('Bank')] },
      due: orNull({ ...string, format: 'date' }),
    },
    'means',
  ),
  circles: object({ endless: ref('Endless'), loop: ref('Loop') }, 'endless'),
  note: object(
    { text: string, tag: orNull(string), id: { type: 'integer' }, list: { type: 'array', items: string } },
    'text',
  ),
};
const names = [
  'slow',
  'long',
  'media',
  ...Object.keys(schemas),
  ...Array.from({ length: count }, (_, at) => `getItem${at}`),
];
const tools = names.map((name) => ({
  name,
  description: `Runs ${name}.`,
  inputSchema: { ...(schemas[name] ?? object({})), ...(schemas[name] && { $defs }) },
}));

const base64 = (text) => Buffer.from(text).toString('base64');
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const send = (message) =>
  console.log(JSON.stringify({ jsonrpc: '2.0', ...message }).replace('"LONG_ID"', '9007199254740993'));
/** One second of silence, in 8 bits at 8 kHz. */
const WAV_HEADER = '52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000';
const wav = Buffer.concat([Buffer.from(WAV_HEADER, 'hex'), Buffer.alloc(8000, 128)]);
const svg =
  '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40"><rect width="120" height="40" fill="teal"/></svg>';
const cancelled = new Set();

const answers = {
  async slow({ _meta }, id) {
    const params = { progressToken: _meta.progressToken, progress: 3, total: 10, message: 'Indexing' };
    send({ method: 'notifications/progress', params });
    while (!existsSync(join(folder, 'done')) && !cancelled.has(id)) await sleep(20);
    if (!cancelled.has(id)) rmSync(join(folder, 'done'));
    return text('All indexed');
  },
  long: () => text(`${'x'.repeat(99_999)}😀${'a line of output\n'.repeat(20_000)}THE END`),
  media: () => ({
    content: [
      { type: 'image', mimeType: 'image/svg+xml', data: base64(svg) },
      { type: 'audio', mimeType: 'audio/wav', data: wav.toString('base64') },
      {
        type: 'resource',
        resource: { uri: 'notes://plan.md', mimeType: 'text/markdown', text: '# Plan\n<b>"Ship"</b>' },
      },
      { type: 'resource', resource: { uri: 'notes://rows.csv', mimeType: 'text/csv', blob: base64('café,1') } },
      {
        type: 'resource',
        resource: { uri: 'notes://report.pdf', mimeType: 'application/pdf', blob: base64('%PDF-1.7') },
      },
      { type: 'resource_link', uri: 'notes://linked', name: 'Minutes', description: 'Of the last meeting.' },
    ],
    structuredContent: { id: 'LONG_ID' },
  }),
};

const results = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: 'tickets', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': (params, id, line) => answers[params.name]?.(params, id) ?? text(line),
  'resources/list': () => ({ resources: [] }),
  'resources/templates/list': () => ({ resourceTemplates: [] }),
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'We agreed on Friday.' }] }),
};

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === 'notifications/cancelled') {
      cancelled.add(params.requestId);
      writeFileSync(join(folder, 'cancelled'), 'yes');
    }
    if (id === undefined) return;
    if (results[method]) send({ id, result: await results[method](params, id, line) });
    else send({ id, error: { code: -32601, message: 'Method not found' } });
  })
  .on('close', () => process.exit());
