// Every JSON example in the manual is a config, a part of one, or a tools file, and passes that schema.
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { restFileSchema } from '../../src/config/rest-format.js';
import { apiSchema, configSchema, serverSchema } from '../../src/config/schema.js';
import { parameterSchema } from '../../src/config/tool-parameter.js';
import { toolsFileSchema } from '../../src/config/tools-file.js';
import { blocksOf, PAGES, readPage } from './manual.js';

const SCHEMAS = {
  config: configSchema,
  'entry of mcpServers': serverSchema,
  'entry of apis': z.preprocess(
    (part) => (part.headers || part.query ? { spec: 'openapi.json', ...part } : part),
    apiSchema,
  ),
  'mcp-config.json': restFileSchema.strict(),
  'tools file': toolsFileSchema,
  parameter: parameterSchema,
  parameters: z.array(parameterSchema),
};

/** An example that starts with one of these keys shows a call's arguments or its result, not a file. */
const CALL_KEYS = ['content', 'path', 'repo_path'];

/** What is wrong with an example, by the schema that it comes closest to. */
function problemsOf(text) {
  const errors = [];
  const value = parse(text.startsWith('"') ? `{${text}\n}` : text, errors, { allowTrailingComma: true });
  if (errors.length > 0) return [`not valid JSON at character ${errors[0].offset}`];
  if (CALL_KEYS.includes(Object.keys(value)[0])) return [];
  const problems = Object.entries(SCHEMAS).map(([kind, schema]) =>
    (schema.safeParse(value).error?.issues ?? []).map(({ path, message }) => `${kind}: ${path.join('.')}: ${message}`),
  );
  return problems.toSorted((a, b) => a.length - b.length)[0];
}

const examples = PAGES.flatMap((page) =>
  blocksOf(readPage(page))
    .filter(({ language }) => language === 'json' || language === 'jsonc')
    .map(({ line, text }) => [`${page}:${line}`, text]),
);

test.each(examples)('the example at %s passes its schema', (_, text) => {
  expect(problemsOf(text)).toEqual([]);
});

test.each(['{"rots": []}', '{"profiles": {"default": {"deny": "git_push"}}}', '{"roots": ['])('%s is found', (text) => {
  expect(problemsOf(text)).not.toEqual([]);
});
