// Loads specs in the test's own process, with real files, a real HTTP client and a real state folder.
import Ajv2020 from 'ajv/dist/2020.js';
import { loadDescription } from '../../src/sources/openapi/spec/load.js';
import { HttpClient } from '../../src/system/http-client.js';
import { stateStore } from '../../src/system/state/file-store.js';

/** `spec` is a path or a URL. Warnings go into `warnings`. */
export function load(box, spec, { warnings = [], ...options } = {}) {
  const http = new HttpClient();
  const closed = new AbortController();
  box.afterwards(() => {
    closed.abort();
    return http.close();
  });
  const log = { warn: (message) => warnings.push(message) };
  const state = { localStore: (kind) => stateStore(kind, box.path('../state'), log) };
  return loadDescription({ spec, send: http.send, state, log, signal: closed.signal, ...options });
}

export const openapi = (paths, more) => ({ openapi: '3.0.3', info: { title: 'Shop', version: '1' }, paths, ...more });

/** Takes a document as text, bytes or a value. */
export const described = (box, document, options) => load(box, box.write('spec.json', document), options);

export const jsonBody = (schema) => ({ requestBody: { content: { 'application/json': { schema } } } });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const namesOf = ({ operations }) => operations.map(({ name }) => name);

/** The schema that a tool gets for a JSON body. */
export async function bodySchema(box, schema, schemas = {}) {
  const { operations, leftOut } = await described(
    box,
    openapi({ '/a': { post: jsonBody(schema) } }, { components: { schemas } }),
  );
  if (leftOut.length > 0) throw new Error(leftOut[0].reason);
  return operations[0].inputSchema.properties.body;
}

const ajv = new Ajv2020({
  strictTypes: false,
  strictTuples: false,
  validateFormats: false,
  code: { optimize: false },
});

/** Throws for a schema that is not valid, or has an unknown keyword. */
export const compile = (schema) => ajv.compile(schema);
