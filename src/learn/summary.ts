// What `learn` writes: the file, and the words for the person who has to review it.
import { basename } from 'node:path';
import { listWithRest } from '../core/wording.js';
import { commandLine } from '../system/command-line.js';
import type { CostOf } from './costs.js';
import type { Learned } from './learn.js';
import type { LearnedTool } from './to-tool.js';

const some = (names: readonly string[], most = 8): string => listWithRest([...names], most);
const figure = (count: number): string => count.toLocaleString('en-US');

/** Each parameter gets one line, so that a person can easily delete some. */
export function fileText(tools: readonly LearnedTool[], terminalEnv: Record<string, string>): string {
  const entries = tools.map(({ parameters, ...tool }) => {
    const fields = Object.entries(tool).map(([key, value]) => `      "${key}": ${JSON.stringify(value)},\n`);
    const rows = parameters.map(({ origin: _origin, ...parameter }) => `\n        ${JSON.stringify(parameter)}`);
    return `    {\n${fields.join('')}      "parameters": [${rows.join(',')}\n      ]\n    }`;
  });
  const variables = JSON.stringify(terminalEnv, null, 2).replaceAll('\n', '\n  ');
  return `{\n  "terminalEnv": ${variables},\n  "tools": [\n${entries.join(',\n')}\n  ]\n}\n`;
}

export function summaryOf(
  { tools, isSandboxed, fullList, skipped }: Learned,
  costOf: CostOf,
  program: string,
  file = 'FILE',
): string {
  const options = tools.flatMap(({ parameters }) => parameters.filter(({ flag }) => flag));
  const place = isSandboxed ? 'in the sandbox' : 'with no sandbox, since bubblewrap is not available';
  return [
    `learned ${tools.length} tool${tools.length === 1 ? '' : 's'} with ${options.length} options, ${place}.`,
    fullList && `"${commandLine(fullList)}" lists more subcommands. Name those that you want with --only.`,
    skipped.withoutHelp.length > 0 && `Left out, as they gave no help: ${some(skipped.withoutHelp)}.`,
    skipped.manuals.length > 0 &&
      `Some options may be missing from ${some(skipped.manuals)}. Install man and the program's manual pages to learn them.`,
    skipped.overLimit.length > 0 &&
      `Left out, past the limit of time or count: ${some(skipped.overLimit)}. Narrow it with --only.`,
    ...costLines(tools, costOf),
    ...effectLines(tools),
    riskLine(tools, basename(program)),
    `Serve it with: ${commandLine(['toolpier', 'wrap', program, file])}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function costLines(tools: readonly LearnedTool[], costOf: CostOf): string[] {
  const costs = tools.map(costOf);
  const [whole, most] = [costs.reduce((sum, cost) => sum + cost, 0), Math.max(...costs)];
  const unlisted = tools.flatMap(({ parameters }) => parameters.filter((one) => one.unlisted)).length;
  const largest =
    tools.length > 1 ? `; the largest tool, ${tools[costs.indexOf(most)]?.name}, costs ${figure(most)}` : '';
  const onRequest =
    unlisted > 0 ? ` ${figure(unlisted)} options are unlisted: a model looks them up when it needs them.` : '';
  const ways =
    tools.length > 1 ? 'learn fewer subcommands with --only, set "discovery": "search" in the config, or ' : '';
  return [
    `The list costs a model about ${figure(whole)} tokens${largest}.${onRequest}`,
    `To cut that, ${ways}lower --max-tokens.`,
  ];
}

function effectLines(tools: readonly LearnedTool[]): string[] {
  const suggestions = (['read', 'write'] as const).flatMap((effect) => {
    const names = tools.filter((tool) => tool.suggestedEffect === effect).map((tool) => tool.subcommand ?? tool.name);
    return names.length > 0 ? `  Suggested as "${effect}": ${some(names, 20)}` : [];
  });
  const confirmed = tools
    .filter(({ effect }) => effect !== 'destructive')
    .map(({ name, effect }) => `${name} (${effect})`);
  return [
    confirmed.length > 0 ? `Confirmed: ${some(confirmed, 20)}.` : '',
    confirmed.length === tools.length
      ? ''
      : `Every ${confirmed.length > 0 ? 'other ' : ''}tool is "destructive" until you say otherwise.`,
    ...suggestions,
    suggestions.length > 0
      ? '  Confirm those that are right with --confirm A,B, or copy "suggestedEffect" to "effect" in the file.'
      : '',
  ];
}

function riskLine(tools: readonly LearnedTool[], program: string): string {
  const risky = tools.flatMap(({ parameters }) => parameters.filter(({ risk }) => risk === 'runs'));
  const flags = [...new Set(risky.flatMap(({ flag }) => flag ?? []))];
  const takers = tools.filter(({ parameters }) => parameters.some(({ flag, risk }) => !flag && risk === 'runs'));
  const found = [
    flags.length > 0 && `These options of ${program} can run other programs: ${some(flags, 30)}.`,
    takers.length > 0 && `These tools take a command to run: ${some(takers.map(({ name }) => name))}.`,
  ].filter(Boolean);
  const advice =
    found.length > 0
      ? `${found.join(' ')} They are marked "risk": "runs". Delete those that you do not want.`
      : `The help of ${program} shows no option that runs another program, but help does not tell all.`;
  return `Read the file before a model gets it. ${advice}`;
}
