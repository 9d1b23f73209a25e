// Writes the tool reference and the JSON Schemas from the code. With --check, fails if they have drifted instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { runnable } from './runnable.mjs';
import { toolReference } from './tool-reference.mjs';

const { configSchema } = await import(await runnable('src/config/schema.ts'));
const { toolsFileSchema } = await import(await runnable('src/config/tools-file.ts'));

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
