// The manual names everything that a user can type: each command with its flags, and each key at the top of the config.
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';
import { configSchema } from '../../src/config/schema.js';
import { blocksOf, PAGES, readPage, withoutBlocks } from './manual.js';

const codeOf = (markdown) => [
  ...blocksOf(markdown).map(({ text }) => text),
  ...(withoutBlocks(markdown).match(/`[^`]+`/g) ?? []),
];
const codeByPage = PAGES.map((page) => codeOf(readPage(page)).join('\n'));
const wordsOf = (code) => new Set(code.match(/[\w-]+/g));

const commandsBelow = (parent, words) =>
  parent.commands.flatMap((command) => {
    const name = `${words} ${command.name()}`.trim();
    return [[name, command], ...commandsBelow(command, name)];
  });

test.each(commandsBelow(createProgram(), ''))('toolpier %s is in the manual, with its flags', (name, command) => {
  const pages = codeByPage.filter((code) => code.includes(`toolpier ${name}`) || code.includes(`\`${name} `));
  expect(pages).not.toEqual([]);
  const words = wordsOf(pages.join('\n'));
  const flags = command.options.filter(({ hidden }) => !hidden);
  expect(flags.filter(({ long, short }) => !words.has(long) && !words.has(short)).map(({ long }) => long)).toEqual([]);
});

test('the page on configuration has every top-level key', () => {
  const page = readPage('docs/setup/configuration.md');
  expect(Object.keys(configSchema.shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
