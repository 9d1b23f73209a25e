import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { BIN, test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { callLine, callLines, historyOf, hoursAgo, writeLog } from './audit-history.js';

const sum = (columns, field) => columns.reduce((total, column) => total + column[field], 0);
const ids = ({ rows }) => rows.map(({ id }) => id);

async function serving(box, lines, audit = {}, more = {}) {
  const file = writeLog(box, lines);
  const args = box.config({ echo: true, audit: { file, ...audit }, ...more });
  const served = await serveHttp(box, args);
  return { file, args, served, history: historyOf(served) };
}

describe('a search of 20,000 lines in four files', () => {
  const test = sharedSetup(async (box) => {
    const lines = callLines(20_000, 72);
    lines.splice(9000, 0, callLine(hoursAgo(30), { tool: 'deploy', outcome: 'error', error: 'No "Größe" in C:\\x' }));
    return { ...(await serving(box, lines)), entries: lines.map((line) => JSON.parse(line)) };
  });

  test('finds a failed call of yesterday, and counts every call', async ({ history }) => {
    expect((await history({ outcome: 'error' })).rows.map(({ entry }) => entry.tool)).toEqual(['deploy']);
    const { totals, columns, damaged } = await history();
    expect([totals, damaged]).toEqual([{ calls: 20_001, failures: 208, events: 0, slowMs: 190 }, 0]);
    expect([sum(columns, 'calls'), sum(columns, 'failures')]).toEqual([20_001, 208]);
  });

  test('counts what each filter and period leaves', async ({ history, entries }) => {
    const [since, until] = [hoursAgo(40), hoursAgo(20)];
    const lastDay = new Date((await history({ last: '24h' })).columns[0].start).toISOString();
    expect(lastDay > hoursAgo(24.6) && lastDay <= hoursAgo(24)).toBe(true);
    for (const [query, isWanted] of [
      [{ tool: 'git_*', caller: 'ci' }, ({ tool, caller }) => tool.startsWith('git_') && caller === 'ci'],
      [{ via: 'rest', project: '/home/me/shop' }, ({ via, project }) => via === 'rest' && project],
      [{ text: '"GRÖßE" in c:\\' }, ({ tool }) => tool === 'deploy'],
      [{ text: 'item-77.ts' }, (entry) => entry.arguments.path === 'src/cart/item-77.ts'],
      [{ since, until }, ({ time }) => time >= since && time < until],
      [{ since: '1970-01-01', until }, ({ time }) => time < until],
      [{ last: '24h' }, ({ time }) => time >= lastDay],
    ]) {
      const { totals, columns } = await history(query);
      const { length } = entries.filter(isWanted);
      expect([query, totals.calls, sum(columns, 'calls')]).toEqual([query, length, length]);
      expect(columns.length).toBeLessThan(70);
    }
  });

  test('refuses a query that it cannot mean', async ({ history }) => {
    await expect(history({ since: 'yesterday' })).rejects.toThrow('"since" must be a date');
    await expect(history({ outcome: 'failed' })).rejects.toThrow('one of ok, error');
    await expect(history({ before: '7' })).rejects.toThrow('the id of a row');
    await expect(history({ since: hoursAgo(1), until: hoursAgo(2) })).rejects.toThrow('must end after');
    await expect(history({ text: 'x'.repeat(1001) })).rejects.toThrow('at most 1000');
  });

  test('gives the full count after it was abandoned', async ({ history }) => {
    for (const ms of [5, 10, 20, 40]) await history({ text: 'item-' }, AbortSignal.timeout(ms)).catch(() => {});
    expect((await history({ text: 'item-' })).totals.calls).toBe(20_000);
  });
});

test('pages hold each line once, while lines of the same time are added and the log rotates', async ({ box }) => {
  const time = hoursAgo(1);
  const lines = Array.from({ length: 170 }, (_, n) => callLine(time, { arguments: { n } }));
  const { history, file } = await serving(box, lines);
  const pages = [await history()];
  for (const [from, to] of [
    ['.3', '.4'],
    ['.2', '.3'],
    ['.1', '.2'],
    ['', '.1'],
  ])
    renameSync(file + from, file + to);
  while (pages.at(-1).older > 0) {
    appendFileSync(file, `${callLine(hoursAgo(0))}\n`);
    pages.push(await history({ before: pages.at(-1).rows.at(-1).id }));
  }
  const numbers = pages.flatMap(({ rows }) => rows.map(({ entry }) => entry.arguments.n));
  expect(numbers.sort((a, b) => a - b)).toEqual([...lines.keys()]);
  const back = await history({ after: pages[2].rows[0].id });
  expect([ids(back), back.newer, back.older]).toEqual([ids(pages[1]), 53, 70]);
});

test('a repeated search reads only what is new, and forgets a file that is gone', async ({ box }) => {
  const lines = callLines(8, 1);
  const { history, file } = await serving(box, lines);
  await history();
  writeFileSync(file, `${lines[6]}\n${' '.repeat(lines[7].length)}\n${callLine(hoursAgo(0))}\n`);
  expect((await history()).totals.calls).toBe(9);
  rmSync(`${file}.3`);
  expect((await history()).totals.calls).toBe(6);
});

test('no line is missed or counted twice while two processes append and rotate', async ({ box }) => {
  const { history, args, served } = await serving(box, callLines(4, 1), { maxBytes: 10_000, keep: 40 });
  const clients = [await overHttp(box, served.url), await overStdio(box, args)];
  for (let round = 0; round < 25; round++) {
    const calls = clients.flatMap((client) => [1, 2, 3, 4].map(() => client.ok('echo', { message: 'x'.repeat(250) })));
    await Promise.all([...calls, history(), history({ text: `round ${round}` })]);
  }
  await expect.poll(history, { timeout: 10_000 }).toMatchObject({ totals: { calls: 204 }, damaged: 0 });
});

test('damaged lines are counted, and a file saved by an editor is read whole', async ({ box }) => {
  const line = callLine(hoursAgo(1));
  const { history, file, args } = await serving(box, [line, line, line, line]);
  writeFileSync(`${file}.3`, `\ufeff${line}\r\n\r\n${line}`);
  writeFileSync(`${file}.2`, `${line.slice(0, 50)}${line}\n\0\0\0\n${'x'.repeat(2 << 20)}\n${line.slice(0, 50)}`);
  writeFileSync(file, line.slice(0, 60));
  expect(await history()).toMatchObject({ totals: { calls: 4 }, damaged: 5 });
  appendFileSync(file, `${line.slice(60)}\n`);
  expect(await history()).toMatchObject({ totals: { calls: 5 }, damaged: 4 });
  const child = box.node([BIN, 'audit', '--text', 'GIT_status', ...args]);
  await child.exited;
  await expect.poll(() => child.log).toContain('Damaged lines of the audit log that are not shown: 4.');
  appendFileSync(file, '{"tool":"without a time"}\n');
  expect(await history()).toMatchObject({ totals: { calls: 5 }, damaged: 5 });
  mkdirSync(`${file}.4`);
  await expect(history()).rejects.toThrow('could not be searched: EISDIR');
});

test('a long error keeps both of its ends, with no part of a secret at a cut', async ({ box }) => {
  const secret = 'zq-secret-zq-secret-zq';
  const text = `Start${'a'.repeat(3985)}${secret}${'b'.repeat(50_000)}${secret}${'c'.repeat(3985)}`;
  const url = await box.mockServer((_, response) => response.writeHead(500).end(`${text}End`));
  const operation = { operationId: 'fail', responses: { 200: { description: 'Never' } } };
  const spec = { openapi: '3.1.0', info: { title: 'Up', version: '1' }, paths: { '/': { get: operation } } };
  const up = { spec: box.write('../up.json', spec), baseUrl: url, headers: { 'X-Api-Key': secret } };
  const { history, served } = await serving(box, callLines(4, 1), {}, { apis: { up } });
  await (await overHttp(box, served.url)).fails('up_fail');
  await expect.poll(async () => (await history({ outcome: 'error' })).rows.length).toBe(1);
  const { error } = (await history({ outcome: 'error' })).rows[0].entry;
  expect(error).toMatch(/Starta{3000}.*left out.*c{3000}End/s);
  expect([error.includes('zq'), error.length < 8100]).toEqual([false, true]);
});

test("a failed program's last words are logged, though the model gets only the start", async ({ box }) => {
  const script = "console.error('Start' + 'x'.repeat(300_000) + 'Cause'); process.exitCode = 1";
  const commands = { build: { command: process.execPath } };
  const { history, served } = await serving(box, callLines(4, 1), {}, { roots: [box.dir], commands });
  await (await overHttp(box, served.url)).fails('build_run', { args: [box.write('build.cjs', script)] });
  const errors = async () => (await history({ outcome: 'error' })).rows.map(({ entry }) => entry.error);
  await expect.poll(errors, { timeout: 10_000 }).toEqual([expect.stringMatching(/Startx.*left out.*xCause/s)]);
});
