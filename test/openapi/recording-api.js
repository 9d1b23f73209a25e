// An API on loopback that records what it is sent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const parameter = (name, place, more = {}) => ({
  name,
  in: place,
  required: place === 'path',
  schema: {},
  ...more,
});

/** A document with an operation for each `operationId: ['METHOD /path', fields]`. */
export function documentOf(operations) {
  const paths = {};
  for (const [operationId, [route, fields]] of Object.entries(operations)) {
    const [method, path] = route.split(' ');
    paths[path] ??= {};
    paths[path][method.toLowerCase()] = { operationId, responses: { 200: { description: 'ok' } }, ...fields };
  }
  return { openapi: '3.2.0', info: { title: 'Recorder', version: '1' }, paths };
}

/** `api.seen` holds the requests since `api.reset()`, and `api.answer(response, request)` replies to each. */
export async function recordingApi(box) {
  const api = {
    reset(answer = (response) => response.end('{}')) {
      Object.assign(api, { seen: [], answer });
    },
  };
  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    const record = (body) => {
      api.seen.push({ method, url, headers, body });
      api.answer(response, request);
    };
    buffer(request).then(record, () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => server.close().closeAllConnections());
  api.url = `http://127.0.0.1:${server.address().port}`;
  api.reset();
  return api;
}
