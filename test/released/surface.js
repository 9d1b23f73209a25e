// Lists all that a built toolpier offers, as flat lists of names that are easy to compare.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { overStdio, serveHttp } from '../support/clients.js';

const ROUTES = [
  ...['GET /healthz', 'GET /readyz', 'GET /metrics', 'GET /initialize', 'GET /tools/list', 'POST /tools/call'],
  ...['POST /mcp', 'GET /mcp', 'DELETE /mcp', 'GET /sse', 'POST /messages', 'GET /'],
];

export const programIn = (folder) => join(folder, 'dist/toolpier.cjs');

/** Each takes a Scratch and the package's folder. */
export const SURFACE = {
  async tools(box, folder) {
    const search = { provider: 'searxng', url: await box.mockServer((_, response) => response.end()) };
    const args = box.config({ roots: [box.dir], echo: true, search, commands: { node: {} } });
    const { tools } = await (await overStdio(box, args, { bin: programIn(folder) })).listTools();
    return tools.flatMap(({ name, inputSchema }) => {
      const optional = Object.keys(inputSchema.properties ?? {}).filter((key) => !inputSchema.required?.includes(key));
      return [name, ...keysIn(inputSchema, name), ...optional.map((key) => `${name}.${key} is optional`)];
    });
  },
  async commands(box, folder) {
    const help = (...words) => text(box.node([programIn(folder), ...words, '--help']).stdout);
    const names = (await help())
      .split('Commands:')[1]
      .split('\n\n')[0]
      .match(/(?<=^ {2})(?!help)\w+/gm);
    const flagsOf = async (name) => {
      const flags = (await help(name)).match(/(?<=^ {2}|^ {2}-\w, )--?[a-z][\w-]*/gm);
      return [name, ...flags.map((flag) => `${name} ${flag}`)];
    };
    return (await Promise.all(names.map(flagsOf))).flat();
  },
  keys: (_, folder) =>
    ['config', 'tools'].flatMap((name) =>
      keysIn(JSON.parse(readFileSync(join(folder, `schemas/${name}.schema.json`), 'utf8')), name),
    ),
  exports: async (_, folder) => Object.keys(await import(pathToFileURL(join(folder, 'dist/index.js')).href)),
  async routes(box, folder) {
    const { url } = await serveHttp(box, box.config({ echo: true }), { bin: programIn(folder) });
    const served = [];
    for (const route of ROUTES) {
      const [method, path] = route.split(' ');
      const response = await fetch(url + path, { method });
      await response.body?.cancel();
      if (![404, 405].includes(response.status)) served.push(route);
    }
    return served;
  },
};

/** The path of each key and each listed value that a JSON Schema accepts. */
function keysIn(root, name) {
  const paths = new Set();
  function visit(schema, path, references) {
    if (typeof schema !== 'object' || references.includes(schema.$ref)) return;
    if (schema.$ref) visit(root.$defs?.[schema.$ref.split('/').at(-1)], path, [...references, schema.$ref]);
    for (const value of schema.enum ?? []) paths.add(`${path} = ${value}`);
    for (const [key, inner] of Object.entries(schema.properties ?? {})) {
      paths.add(`${path}.${key}`);
      visit(inner, `${path}.${key}`, references);
    }
    for (const inner of [schema.anyOf, schema.oneOf, schema.allOf].flat()) visit(inner, path, references);
    for (const inner of [schema.items, schema.additionalProperties]) visit(inner, `${path}.*`, references);
  }
  visit(root, name, []);
  return [...paths];
}
