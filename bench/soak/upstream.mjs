// A stdio server that writes down each call before it answers. Usage: upstream.mjs LEDGER legacy|modern
import { openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [ledgerFile, version] = process.argv.slice(2);
const ledger = openSync(ledgerFile, 'a');
const about = { capabilities: { tools: {} }, serverInfo: { name: 'soak', version: '1' } };
const common = version === 'modern' && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

const methods = {
  ...(version === 'modern'
    ? { 'server/discover': () => ({ ...about, supportedVersions: ['2026-07-28'] }) }
    : { initialize: ({ protocolVersion }) => ({ ...about, protocolVersion }) }),
  'tools/list': () => ({ tools: [{ name: 'note', inputSchema: { type: 'object' } }] }),
  async 'tools/call'({ arguments: { text, waitMs } }) {
    writeSync(ledger, `${text}\n`);
    if (waitMs) await sleep(waitMs);
    return { content: [{ type: 'text', text }] };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = methods[method]
    ? { result: { ...common, ...(await methods[method](params)) } }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);
});
