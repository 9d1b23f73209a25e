import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const NOTICE = /\n\[[^\n]*read_output with (\{.*?\}) to go on[^\n]*\]\n?$/;
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i} 😀\n`).join('');

async function readToEnd(client, firstPage) {
  const pages = [];
  for (let page = firstPage; ; ) {
    const notice = NOTICE.exec(page);
    pages.push(page.replace(NOTICE, ''));
    if (!notice) return pages;
    page = await client.ok('read_output', JSON.parse(notice[1]));
  }
}

test('a cut text is read to its end with nothing lost and no character split', async ({ box }) => {
  const content = `a${'😀'.repeat(600_000)}`;
  box.write('long.txt', content);
  const client = await overStdio(box, ['--root', box.dir]);
  const pages = await readToEnd(client, await client.ok('read_text_file', { path: 'long.txt' }));
  expect(pages.filter((page) => page.length > 32_000 || !page.isWellFormed())).toEqual([]);
  expect(pages.join('') === content).toBe(true);
});

describe('read_output on stored output', () => {
  const test = sharedSetup(async (box) => {
    box.write('long.txt', `${numbered(100_000)}${'a'.repeat(50)}!\n`);
    const client = await overStdio(box, ['--root', box.dir]);
    const { id } = JSON.parse(NOTICE.exec(await client.ok('read_text_file', { path: 'long.txt' }))[1]);
    return { client, id };
  });

  test('returns the lines that match a pattern', async ({ client, id }) => {
    expect(await client.ok('read_output', { id, pattern: '^line 9999[89] ' })).toBe('line 99998 😀\nline 99999 😀');
  });

  test('returns many matches page by page', async ({ client, id }) => {
    const pages = await readToEnd(client, await client.ok('read_output', { id, pattern: '7 😀$' }));
    expect(pages.join('\n').split('\n')).toEqual(
      numbered(100_000)
        .split('\n')
        .filter((line) => line.endsWith('7 😀')),
    );
  });

  test('says when no line matches', async ({ client, id }) => {
    expect(await client.ok('read_output', { id, pattern: 'absent' })).toBe('No line matches.');
  });

  test('explains how to fix an invalid pattern', async ({ client, id }) => {
    expect(await client.fails('read_output', { id, pattern: '(' })).toContain('backslash');
  });

  test('refuses a pattern that takes too long', async ({ client, id }) => {
    expect(await client.fails('read_output', { id, pattern: '^(a+)+$' })).toContain('takes too long');
  });

  test('refuses an offset past the end', async ({ client, id }) => {
    expect(await client.fails('read_output', { id, offset: 1e9 })).toContain('past the end');
  });

  test('says what to do about an unknown id', async ({ client }) => {
    expect(await client.fails('read_output', { id: 'other' })).toContain('run the first call again');
  });
});

describe('a long result', () => {
  const test = sharedSetup(async (box) => {
    const client = await overStdio(
      box,
      box.config({ commands: { node: { command: process.execPath } }, mcpServers: { up: listing('ab') } }),
    );
    return { client };
  });

  test('of a program still shows its stderr and exit code after the cut', async ({ client }) => {
    const script = 'console.log("x".repeat(1e5)); console.error("the cause"); process.exitCode = 3';
    const text = await client.fails('node_run', { args: ['-e', script] });
    expect(text).toMatch(/read_output.*the cause.*exit code 3/s);
    expect(text.length).toBeLessThan(32_300);
  });

  test('of an upstream is not cut', async ({ client }) => {
    expect(await client.ok('up_ab', { times: 50_000 })).toHaveLength(100_000);
  });
});
