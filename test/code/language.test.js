import { expect } from 'vitest';
import { inProject } from '../support/box.js';
import { test } from '../support/scratch.js';
import { coder } from './support.js';

test('a script gives what it logged, then what it returned', async ({ box }) => {
  const { run } = await coder(box);
  expect(await run('console.log("a", { b: 1 }, new Set([2])); console.error("%s!", "c"); return [1]')).toBe(
    'a {"b":1} [2]\nc!\n[1]',
  );
  expect(await run('return "as\\0it \\u{1F600} is"')).toBe('as\0it \u{1F600} is');
  expect(await run('return new Map([["a", 1]]) // a last comment')).toBe('{"a":1}');
  expect(await run('```ts\nenum E { A }\nconst same = <T,>(x: T): T => x;\nreturn same<number>(E.A)\n```')).toBe('0');
  expect(await run('6 * 7')).toContain('use return');
});

test('a script has the usual globals, no host, and nothing of an earlier script', async ({ box }) => {
  const { run, fail } = await coder(box);
  const code = `
    const order = [];
    clearTimeout(setTimeout(() => order.push('never'), 1));
    setTimeout(() => order.push('first'), 1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    globalThis.left = 1;
    return [...order, new URL('/a?b=c', 'https://x.example').searchParams.get('b'),
      new TextDecoder().decode(new TextEncoder().encode('é')), structuredClone({ a: btoa('a') }).a, Object.keys(tools)].join()`;
  expect(await run(code)).toBe('first,c,é,YQ==,up_work');
  expect(await run('return [typeof left, typeof process, typeof require].join()')).toBe(
    'undefined,undefined,undefined',
  );
  for (const reach of ['await import("node:fs")', 'import fs from "node:fs"', 'require("fs")'])
    expect(await fail(reach)).toContain('no modules');
});

test("a URL's parameters can be read, changed and made from an object", async ({ box }) => {
  const { run } = await coder(box);
  const code = `const url = new URL('https://x.example/?a=1&b=2');
    url.searchParams.set('a', 'x y');
    url.searchParams.delete('b');
    const made = [{ n: 1, s: '&' }, [['n', 2]], new Map([['n', 3]]), url.searchParams, '?n=4', undefined];
    return [url.href, ...made.map((init) => String(new URLSearchParams(init)))].join(' ')`;
  expect(await run(code)).toBe('https://x.example/?a=x+y n=1&s=%26 n=2 n=3 a=x+y n=4 ');
});

test('a result is parsed if it is an object or an array, and is never cut', async ({ box }) => {
  const { run } = await coder(box, { outputChars: 100 });
  const code = `const of = (tag) => tools.up_work({ tag });
    return [await of('[1]'), await of('12'), await of('{no'), await of(''), (await of('x'.repeat(200000))).length]`;
  expect(await run(code)).toBe('[[1],"12","{no","",200000]');
  expect(await run('return "x".repeat(500)')).toContain('read_output');
});

test('an integer past 2^53 keeps its digits', async ({ box }) => {
  const { run } = await coder(box);
  const code = `const row = await tools.up_work({ tag: '{"id":9007199254740993,"n":1,"s":"9007199254740993"}' });
    return [typeof row.id, typeof row.n, row, await tools.up_work({ tag: JSON.stringify(row.id) })]`;
  expect(await run(code)).toBe(
    '["bigint","number",{"id":9007199254740993,"n":1,"s":"9007199254740993"},"9007199254740993"]',
  );
});

test('an integer past 2^53 goes from structured content to the next call unchanged', async ({ box }) => {
  const exact = { command: process.execPath, args: [inProject('test/fixtures/exact-numbers.mjs')] };
  const { run } = await coder(box, {}, { mcpServers: { exact } });
  const code = `const { n } = await tools.exact_echo({}); await tools.exact_echo({ row: n[0] }); return n[0]`;
  expect(await run(code)).toBe('1234567890123456789');
  await expect.poll(() => box.read('../audit.jsonl')).toMatch(/"row":"?1234567890123456789/);
});

test('a failure has its line, the log and the calls that were made', async ({ box }) => {
  const { fail } = await coder(box);
  const said = await fail(
    'type A = 1;\nconsole.log("before");\nawait tools.up_work({ tag: "a" });\nawait tools.up_wrok({});',
  );
  expect(said).toMatch(/^before\nThe script failed at line 4: Unknown tool "up_wrok".*up_work/);
  expect(said).toContain('- up_work {"tag":"a"}: ok');
  expect(await fail('const a = 1;\nconst = 2;')).toContain('line 2: SyntaxError');
  expect(await fail('let a;\nlet a;')).toContain('line 2: SyntaxError');
  expect(await fail('\n\nnull.x')).toContain('line 3: TypeError');
  expect(await fail('throw { code: 7 }')).toContain('{"code":7}');
  expect(await fail('await tools.up_work("a")')).toContain('takes one object');
  expect(await fail('const a = {}; a.a = a; return a')).toContain('circular');
  expect(await fail('setTimeout(() => { throw new Error("late") }); await new Promise(() => {})')).toContain('late');
});

test('calls that a script did not await still end, and a rejection among them is told', async ({ box }) => {
  const { run, ran } = await coder(box);
  const code = `['a', 'b'].forEach(async (tag) => { await tools.up_work({ tag }); await tools.up_work({ tag: tag + 2 }) });
    tools.nothing({}); return 'done'`;
  expect(await run(code)).toMatch(/^done\n.*did not await.*Unknown tool "nothing"/);
  expect(ran().sort()).toEqual(['a', 'a2', 'b', 'b2']);
});
