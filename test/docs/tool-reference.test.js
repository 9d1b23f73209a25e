import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { typeOf } from '../../src/core/arguments.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test('the tool reference has every tool that the code defines by a fixed name', () => {
  const code = ['src/gateway', 'src/sources']
    .flatMap((folder) =>
      readdirSync(new URL(`../../${folder}`, import.meta.url), { recursive: true }).map((file) => `${folder}/${file}`),
    )
    // The REST interface's own spellings of the file tools are not listed on MCP.
    .filter((file) => file.endsWith('.ts') && !file.endsWith('/rest.ts'))
    .map(read)
    .join('\n');
  const constantOf = (name) => new RegExp(`const ${name} = '(\\w+)'`).exec(code)?.[1];
  const defined = [...code.matchAll(/define\w*Tool\(\{\s+name: (?:'(\w+)'|([A-Z_]+),)/g)].map(
    ([, name, constant]) => name ?? constantOf(constant),
  );
  const described = [...read('docs/sources/tools.md').matchAll(/^### (\w+)$/gm)].map(([, name]) => name);
  expect(defined).toEqual(expect.arrayContaining(['git_log', 'job_wait', 'call_tool', 'run_code', 'read_output']));
  expect(described).toEqual(expect.arrayContaining(defined));
});

test.for([
  [{ enum: ['a', 'b'] }, '("a" | "b")[]'],
  [{ anyOf: [{ type: 'string' }, { type: 'number' }] }, '(string | number)[]'],
  [{ type: ['string', 'null'] }, '(string | null)[]'],
  [{ type: 'string' }, 'string[]'],
])('an array of %j is written as %s', ([items, written]) => {
  expect(typeOf({ type: 'array', items })).toBe(written);
});
