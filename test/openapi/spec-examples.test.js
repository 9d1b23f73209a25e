import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { repairInputSchema } from '../../src/gateway/schema-repair.js';
import { BUDGET } from '../../src/sources/openapi/spec/schema/input-schema.js';
import { inProject, test } from '../support/scratch.js';
import { compile, load, namesOf } from './spec-support.js';

const FOLDER = inProject('node_modules/@readme/oas-examples');
const specs = readdirSync(FOLDER, { recursive: true }).filter((path) => /^\d\.\d\/.*\.(json|yaml)$/.test(path));
const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];

test('the examples are there, in both formats', () => {
  expect(specs.filter((path) => path.endsWith('.json')).length).toBeGreaterThan(50);
  expect(specs.filter((path) => path.endsWith('.yaml')).length).toBeGreaterThan(50);
});

const compiled = new Set();

test.for(specs)('%s loads, with schemas that clients accept', async (path, { box }) => {
  const description = await load(box, join(FOLDER, path));
  const { operations, leftOut } = description;
  expect(leftOut.filter(({ reason }) => !reason.includes('server of its own'))).toEqual([]);
  expect(new Set(namesOf(description)).size).toBe(operations.length);
  if (path.endsWith('.json')) {
    const items = Object.values(JSON.parse(readFileSync(join(FOLDER, path), 'utf8')).paths ?? {});
    const written = items.flatMap(Object.keys).filter((key) => METHODS.includes(key));
    expect(operations.length + leftOut.length).toBeGreaterThanOrEqual(written.length);
  }
  for (const { name, inputSchema } of operations) {
    expect(name).toMatch(/^[\w-]+$/);
    const text = JSON.stringify(inputSchema);
    if (compiled.has(text)) continue;
    compiled.add(text);
    compile(inputSchema);
    expect(repairInputSchema(inputSchema)).toEqual(inputSchema);
    expect(text.length).toBeLessThanOrEqual(BUDGET);
    for (const argument of Object.keys(inputSchema.properties)) expect(argument).toMatch(/^[\w.-]{1,64}$/);
  }
});
