import { truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { described, jsonBody, load, namesOf, openapi } from './spec-support.js';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const SMALL = openapi({ '/a': { get: {} } });

test('an operation may have 500 parameters, and one with more is left out', async ({ box }) => {
  const taking = (count) => ({ get: { parameters: times(count, (at) => ({ name: `p${at}`, in: 'query' })) } });
  const description = await described(box, openapi({ '/a': taking(500), '/b': taking(501) }));
  expect(namesOf(description)).toEqual(['get_a']);
  expect(description.leftOut).toEqual([{ operation: 'GET /b', reason: 'It is over the limit of 500 parameters.' }]);
});

test('a schema of too many allOf parts leaves out only its operation', async ({ box }) => {
  const posting = (count) => ({ post: jsonBody({ allOf: times(count, () => ({ type: 'object' })) }) });
  const description = await described(box, openapi({ '/a': posting(990), '/b': posting(1001) }));
  expect(namesOf(description)).toEqual(['post_a']);
  expect(description.leftOut[0].reason).toContain('1,000 parts');
});

test('a spec may be 2,000 files, itself included', async ({ box }) => {
  const referring = (count) => ({ ...SMALL, 'x-parts': times(count, (at) => ({ $ref: `part${at}.json` })) });
  expect(namesOf(await described(box, referring(1999)))).toEqual(['get_a']);
  await expect(described(box, referring(2000))).rejects.toThrow('over the limit of 2,000 files');
});

test('the files of a spec count together towards its size', async ({ box }) => {
  truncateSync(box.write('part.json', ''), 64 << 20);
  await expect(described(box, { ...SMALL, 'x-part': { $ref: 'part.json' } })).rejects.toThrow('limit of 64 MiB');
});

test('a download stops at 64 MiB', async ({ box }) => {
  const host = await box.mockServer((_, response) => response.end(Buffer.alloc(65 << 20, ' ')));
  await expect(load(box, `${host}/spec.json`)).rejects.toThrow('over the limit of 64 MiB');
});

test('a download follows 5 redirects and no more', async ({ box }) => {
  const host = await box.mockServer(({ url }, response) => {
    const left = Number(url.slice(1));
    if (left > 0) response.writeHead(302, { location: `/${left - 1}` });
    response.end(JSON.stringify(SMALL));
  });
  expect(namesOf(await load(box, `${host}/5`))).toEqual(['get_a']);
  await expect(load(box, `${host}/6`)).rejects.toThrow('redirects more than 5 times');
});
