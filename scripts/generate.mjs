// Writes the tool reference and the JSON Schemas from the code. With --check, fails if they have drifted instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { createToolpier } from '../dist/index.js';
import { runnable } from './runnable.mjs';

const EVERY_BUILT_IN = { roots: ['.'], echo: true, search: { provider: 'searxng', url: 'http://127.0.0.1:1' } };

const { configSchema } = await import(await runnable('src/config/schema.ts'));
const { toolsFileSchema } = await import(await runnable('src/config/tools-file.ts'));
const { typeOf } = await import(await runnable('src/core/arguments.ts'));

const generated = {
  'docs/sources/tools.md': await toolReference(),
  'schemas/config.schema.json': jsonSchemaOf(configSchema),
  'schemas/tools.schema.json': jsonSchemaOf(toolsFileSchema),
};

for (const [file, text] of Object.entries(generated)) {
  if (!process.argv.includes('--check')) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, 'utf8') !== text) {
    console.error(`${file} is out of date. Run "npm run generate".`);
    process.exitCode = 1;
  }
}

function jsonSchemaOf(schema) {
  return `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`;
}

async function toolReference() {
  const pier = await createToolpier({ config: EVERY_BUILT_IN });
  const tools = await pier.list();
  await pier.close();
  const introduction = [
    '# Tool reference',
    'The built-in tools, as a client sees them. `npm run generate` writes this page from the code.',
    'An optional argument also accepts `null`. `*` marks a required one.',
  ];
  return `${[...introduction, ...tools.flatMap(sectionOf)].join('\n\n')}\n`;
}

function sectionOf({ name, description, inputSchema, annotations }) {
  const effect = annotations.readOnlyHint ? 'read-only' : annotations.destructiveHint ? 'destructive' : 'writes';
  const hints = [effect, annotations.idempotentHint && 'idempotent', annotations.openWorldHint && 'uses the network'];
  const rows = Object.entries(inputSchema.properties).map(([argument, property]) => [
    `\`${argument}\`${inputSchema.required?.includes(argument) ? '*' : ''}`,
    `\`${typeOf(property)}\``,
    property.default === undefined ? '' : `\`${JSON.stringify(property.default)}\``,
    property.description ?? '',
  ]);
  const table = [['Argument', 'Type', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
  return [`## ${name}`, `${description} (${hints.filter(Boolean).join(', ')})`, ...(rows.length > 0 ? [table] : [])];
}
