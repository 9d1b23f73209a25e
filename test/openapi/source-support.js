// A small API that records its requests and serves its own spec.
import { sendJson } from '../upstream/support.js';

export const operation = (operationId, more) => ({ operationId, responses: { 200: { description: 'ok' } }, ...more });
export const parameter = (name, place, required = place === 'path') => ({
  name,
  in: place,
  required,
  schema: { type: 'string' },
});

const PATHS = {
  '/issues': { get: operation('issueList', { parameters: [parameter('state', 'query')] }) },
  '/issues/{id}': {
    parameters: [parameter('id', 'path')],
    get: operation('issueGet'),
    delete: operation('issueDelete'),
  },
  '/user': { get: operation('userGet') },
};

export const specWith = (more) => ({
  openapi: '3.1.0',
  info: { title: 'Forge', description: 'Tracks the issues of a team.', version: '1' },
  servers: [{ url: '/v1' }],
  paths: PATHS,
  ...more,
});

/** `spec` can be replaced, and without one its URL answers 503. A reply has the request's `url`. */
export async function forgeApi(box, spec = specWith()) {
  const forge = { spec, seen: [], specRequests: [], answer: undefined };
  const origin = await box.mockServer((request, response) => {
    const { method, url, headers } = request;
    if (url.startsWith('/spec.json')) {
      forge.specRequests.push(headers);
      return sendJson(response, forge.spec ?? {}, forge.spec ? 200 : 503);
    }
    forge.seen.push({ method, url, headers });
    return forge.answer ? forge.answer(request, response) : sendJson(response, { url, title: 'A bug' });
  });
  return Object.assign(forge, { origin, entry: { spec: `${origin}/spec.json`, baseUrl: `${origin}/v1` } });
}

export const forgeTools = async (client) => (await client.names()).filter((name) => name.startsWith('forge_')).sort();
