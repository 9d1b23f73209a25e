// A 2025-03-26 server that writes only batches. Its tool `endless` reports progress until it is cancelled.
import { createInterface } from 'node:readline';

const write = (...messages) => console.log(JSON.stringify(messages.map((one) => ({ jsonrpc: '2.0', ...one }))));
const report = ({ progressToken }) => ({
  method: 'notifications/progress',
  params: { progressToken, progress: Date.now() },
});
let reporting;

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') write({ id, result: { protocolVersion: '2025-03-26', capabilities: { tools: {} } } });
  else if (method === 'tools/list') write({ id, result: { tools: [{ name: 'state' }, { name: 'endless' }] } });
  else if (method === 'notifications/cancelled') reporting = void clearInterval(reporting);
  else if (params?.name === 'endless') reporting = setInterval(() => write(report(params._meta)), 20).unref();
  else if (params?.name === 'state')
    write(report(params._meta), { id, result: { content: [{ type: 'text', text: reporting ? 'busy' : 'idle' }] } });
}
