// Writes the text of docs/sources/tools.md from the tools that a running toolpier lists.
import { createToolpier } from '../dist/index.js';
import { runnable } from './runnable.mjs';

const { typeOf } = await import(await runnable('src/core/arguments.ts'));

const INTRODUCTION = `# Tool reference

This page lists toolpier's built-in tools and their arguments. \`npm run generate\` writes it from the code.
You can try a tool in a terminal, with its arguments as a JSON object:

\`\`\`sh
toolpier call --root . git_log '{"max_count": 3, "summary": true}'
\`\`\`

An argument marked \`*\` is required. Any other can be left out or given as \`null\`. The words in parentheses after a
description are the hints that a client gets: a tool is *read-only*, *writes* (it only adds) or is *destructive* (it can
change or delete what exists). An *idempotent* tool has no further effect when the same call is repeated.

A source at which [each caller logs in](../serving/per-caller.md) also has a \`login\` and a \`logout\` tool, with no arguments.`;

/** The tool of a program. It makes toolpier serve the tools that go with programs, and is not itself described. */
const PROGRAM_TOOL = { name: 'example' };

/** Each group has the tools that its config adds to those of the groups before it. */
const GROUPS = [
  {
    title: 'Long results',
    about: 'This tool reads the rest of a [result that was cut](names-and-results.md#long-text).',
    config: { files: false, git: false, commands: { node: { tools: [PROGRAM_TOOL] } } },
  },
  {
    title: 'Git',
    about: 'The [git tools](git.md) are served when there are roots. `repo_path` is any folder inside the repository.',
    config: { files: false },
  },
  {
    title: 'Files',
    about: 'The [file tools](files.md) are served when there are roots.',
    config: { git: false },
  },
  {
    title: 'Web search',
    about: 'These are served when the config has [`search`](search.md).',
    config: { search: { provider: 'searxng', url: 'http://127.0.0.1:1' } },
  },
  {
    title: 'Background jobs',
    about: 'These are served when a program has a tool that starts a [job](commands.md#jobs).',
    config: { commands: { node: { tools: [{ ...PROGRAM_TOOL, background: true }] } } },
  },
  {
    title: 'Finding tools',
    about:
      'Under [search discovery](../rules/context.md), a model gets these two in place of the whole list. `call_tool` has the most cautious hints of the tools that it can reach.',
    config: { files: false, git: false, profiles: { default: { discovery: 'search' } } },
    leadsToOthers: 'call_tool',
  },
  {
    title: 'Scripts',
    about:
      'These are served to a profile that allows [scripts](../rules/code.md). `run_code` has the most cautious hints of the tools that it can reach.',
    config: { profiles: { default: { code: true } } },
    leadsToOthers: 'run_code',
  },
  {
    title: 'Trying a connection',
    about: 'This tool is served when the config has `"echo": true`.',
    config: { echo: true },
  },
];

export async function toolReference() {
  const blocks = [INTRODUCTION];
  const seen = new Set([PROGRAM_TOOL.name]);
  for (const { title, about, config, leadsToOthers } of GROUPS) {
    const tools = (await toolsUnder(config)).filter(({ name }) => !seen.has(name));
    if (tools.length === 0) throw new Error(`The config of the group "${title}" adds no tool.`);
    blocks.push(`## ${title}`, about);
    for (const tool of tools) {
      seen.add(tool.name);
      const hints = tool.name === leadsToOthers ? '' : ` (${hintsOf(tool.annotations)})`;
      blocks.push(`### ${tool.name}`, tool.description + hints, ...argumentTable(tool.inputSchema));
    }
  }
  return `${blocks.join('\n\n')}\n`;
}

async function toolsUnder(config) {
  const pier = await createToolpier({ config: { roots: ['.'], ...config } });
  const tools = await pier.list();
  await pier.close();
  return tools;
}

function hintsOf({ readOnlyHint, destructiveHint, idempotentHint, openWorldHint }) {
  const effect = readOnlyHint ? 'read-only' : destructiveHint ? 'destructive' : 'writes';
  return [effect, idempotentHint && 'idempotent', openWorldHint && 'uses the network'].filter(Boolean).join(', ');
}

function argumentTable({ properties, required = [] }) {
  const rows = Object.entries(properties).map(([argument, property]) => [
    `\`${argument}\`${required.includes(argument) ? '*' : ''}`,
    `\`${typeOf(property)}\``,
    property.default === undefined ? '' : `\`${JSON.stringify(property.default)}\``,
    property.description ?? '',
  ]);
  if (rows.length === 0) return [];
  const lines = [['Argument', 'Type', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows].map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  return [lines.join('\n')];
}
