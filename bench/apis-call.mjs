// What a call of an API's tool costs: HTTP in, one GET out, 16 calls in flight.
import { BIN, inProject } from '../test/support/box.js';
import { atMost } from './measure.mjs';
import { costsOf, serve, stop } from './relay.mjs';

const echo = {
  operationId: 'echo',
  parameters: [{ name: 'text', in: 'path', required: true, schema: { type: 'string' } }],
  responses: { 200: { description: 'The text', content: { 'text/plain': {} } } },
};
const document = { openapi: '3.1.0', info: { title: 'Echo', version: '1' }, paths: { '/echo/{text}': { get: echo } } };

/** By count, since on a busy machine a fixed time ends before the code is compiled. */
function warmUp({ client }) {
  async function keepCalling() {
    for (let calls = 0; calls < 1000; calls++) await client.call('echo', { text: `call ${calls}` });
  }
  return Promise.all(Array.from({ length: 16 }, keepCalling));
}

export async function* apiCalls(box) {
  const baseUrl = await box.mockServer(({ url }, response) =>
    response.setHeader('content-type', 'text/plain').end(decodeURIComponent(url.slice('/echo/'.length))),
  );
  const headers = { Authorization: 'Bearer bench-token' };
  const config = box.config({
    apis: { api: { spec: box.write('../api.json', document), baseUrl, headers, prefix: '' } },
  });
  for (const [version, isModern] of [
    ['legacy', false],
    ['2026-07-28', true],
  ]) {
    const servers = [
      await serve(box, (port) => [BIN, ...config, '--http', port], isModern),
      await serve(box, (port) => [inProject('bench/bare-api-relay.mjs'), port, baseUrl], isModern),
    ];
    for (const server of servers) await warmUp(server);
    yield atMost(`CPU a call to an API (${version}), against undici in a bare relay`, 2, await costsOf(servers), 'µs');
    await stop(servers);
  }
}
