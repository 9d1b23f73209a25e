import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { inProject } from '../support/scratch.js';
import { legacyHandler, modernHandler } from '../support/sdk-http.js';
import { fullServer } from './server.js';

export async function fullEntry(box, version, transport) {
  if (transport === 'stdio') return { command: process.execPath, args: [inProject('test/relay/server.js'), version] };
  const state = { cancelled: [] };
  const handler = (version === 'modern' ? modernHandler : legacyHandler)((notify) => fullServer(state, notify));
  return { type: 'http', url: `${await box.mockServer(handler)}/mcp` };
}

/** Options for a client that answers every input request with its `name`, and keeps what it hears in `heard`. */
export function answering(kind, name, heard = []) {
  return {
    kind,
    capabilities: { elicitation: { form: {} }, sampling: {}, roots: {} },
    prepare(client) {
      client.setRequestHandler('elicitation/create', ({ params }) => ({
        action: 'accept',
        content: { who: `${name} on ${params.message}` },
      }));
      client.setRequestHandler('sampling/createMessage', () => ({
        role: 'assistant',
        model: name,
        content: { type: 'text', text: 'sampled' },
      }));
      client.setRequestHandler('roots/list', () => ({ roots: [{ uri: `file:///${name}` }] }));
      client.setNotificationHandler('notifications/message', ({ params }) => heard.push(`log ${params.data}`));
      client.setNotificationHandler('notifications/resources/updated', ({ params }) => heard.push(params.uri));
    },
  };
}

export async function clientOf(box, transport, config, options) {
  const args = box.config({ startupWaitMs: 30_000, ...config });
  return transport === 'stdio'
    ? overStdio(box, args, options)
    : overHttp(box, (await serveHttp(box, args)).url, options);
}
