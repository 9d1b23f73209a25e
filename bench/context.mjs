// The tokens in a model's context after each of three scripted tasks: directly, with search, and with search and run_code.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { BIN, inProject } from '../test/support/box.js';
import { makeRepository } from './context/repository.mjs';
import { TASKS } from './context/tasks.mjs';
import { shown, start, upstream } from './measure.mjs';

const LEAST_TOOLS = 1000;
const LEAST_RESULT_KB = 100;

function tokensOf(texts) {
  const { countTokens } = createRequire(inProject('test-full/package.json'))('gpt-tokenizer/encoding/o200k_base');
  return texts.reduce((sum, text) => sum + countTokens(text), 0);
}

/** `opening` is what a model reads before its first call. */
async function serve(box, name, profile) {
  const shop = { command: process.execPath, args: [inProject('bench/context/shop.mjs')] };
  const file = box.write(`../context-${name}.json`, {
    roots: [box.dir],
    mcpServers: { shop, office: upstream(LEAST_TOOLS) },
    profiles: { default: profile },
    startupWaitMs: 30_000,
  });
  const client = await start(box, [BIN, '--config', file]);
  const { tools } = await client.request('tools/list');
  const list = tools.map(({ name, description, inputSchema }) => JSON.stringify({ name, description, inputSchema }));
  return { ...client, toolCount: tools.length, opening: tokensOf([client.instructions ?? '', ...list]) };
}

/** Keeps each call and its result, as a model's context does. */
function transcriptOf(client) {
  const calls = [];
  const results = [];
  async function call(name, args) {
    const { content } = await client.request('tools/call', { name, arguments: args });
    calls.push(JSON.stringify({ name, arguments: args }));
    results.push(content.map(({ text }) => text).join('\n'));
    return results.at(-1);
  }
  return { call, results, tokens: () => tokensOf([...calls, ...results]) };
}

async function searchFor({ queries }, client) {
  const { call, tokens } = transcriptOf(client);
  for (const [tool, query] of Object.entries(queries))
    assert.ok((await call('search_tools', { query })).match(/^\S+/gm).includes(tool), `"${query}" misses ${tool}`);
  return tokens();
}

async function costsOf(task, clients) {
  const [direct, search, code] = clients.map(transcriptOf);
  const answer = await task.steps(direct.call);
  assert.deepEqual(await task.steps((name, args) => search.call('call_tool', { name, arguments: args })), answer);
  await code.call('get_signatures', { names: Object.keys(task.queries) });
  assert.deepEqual(JSON.parse(await code.call('run_code', { code: task.code })), answer);
  return {
    direct: clients[0].opening + direct.tokens(),
    search: clients[1].opening + (await searchFor(task, clients[1])) + search.tokens(),
    code: clients[2].opening + (await searchFor(task, clients[2])) + code.tokens(),
    directResults: tokensOf(direct.results),
    codeResults: code.tokens(),
    resultKb: Buffer.byteLength(direct.results.join('')) / 1000,
    calls: direct.results.length,
  };
}

function share(measure, mostPercent, part, whole, more = '') {
  const percent = (100 * part) / whole;
  const figures = `${shown(percent)}%, ${part} against ${whole} tokens${more}`;
  return { measure, figures, target: `at most ${mostPercent}%`, met: percent <= mostPercent };
}

function atLeast(measure, least, value, unit) {
  return { measure, figures: `${Math.floor(value)} ${unit}`, target: `at least ${least}`, met: value >= least };
}

export async function* context(box) {
  makeRepository(box);
  // Without a script, the model needs each result whole.
  const outputChars = 1_000_000;
  const clients = [
    await serve(box, 'direct', { outputChars }),
    await serve(box, 'search', { outputChars, discovery: 'search' }),
    await serve(box, 'code', { discovery: 'search', code: true }),
  ];
  yield atLeast('The direct list', LEAST_TOOLS, clients[0].toolCount, `tools, in ${clients[0].opening} tokens`);
  for (const task of TASKS) {
    const { direct, search, code, directResults, codeResults, resultKb, calls } = await costsOf(task, clients);
    yield atLeast(`${task.question} Direct results`, LEAST_RESULT_KB, resultKb, `KB from ${calls} calls`);
    yield share('  Search and run_code, against direct', 2, code, direct, `; ${search} with search alone`);
    yield share('  Signatures, script and its result, against direct results', 10, codeResults, directResults);
  }
}
