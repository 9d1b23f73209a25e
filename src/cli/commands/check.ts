import type { Command } from 'commander';
import type { ProjectReport } from '../../app/project-report.js';
import type { Report } from '../../app/report.js';
import { stringifyExact } from '../../core/exact-json.js';
import { withoutControlCharacters } from '../../system/log.js';
import { painted } from '../colour.js';
import { type CommonOptions, withCommonOptions, withExamples, withRootOption } from '../options.js';
import { awaitSources, withApp } from '../terminal.js';

const LONGEST_WAIT_MS = 30_000;
const STATE_COLOURS = { ready: 'green', idle: 'green', starting: 'yellow', down: 'red' } as const;

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('start every source, and say what is wrong and how to fix it')
    .option('--json', 'print the report as JSON');
  withExamples(withCommonOptions(withRootOption(command)), 'check', 'check --config team.json --json');
  command.action((options: CommonOptions & { json?: boolean }) =>
    withApp(
      options,
      async (app) => {
        await awaitSources(app, LONGEST_WAIT_MS);
        const report = await (await import('../../app/report.js')).reportOn(app, app.callerVia('terminal'));
        for (const source of report.sources)
          if (source.state === 'starting')
            source.faults.push(
              `It has not answered in ${LONGEST_WAIT_MS / 1000} seconds. Run its command by hand to see what it waits for.`,
            );
        const projects = (await import('../../app/project-report.js')).projectReports(app.settings, app.services.log);
        const ok = [report, ...report.sources, ...projects].every(({ faults }) => faults.length === 0);
        const data = { ok, ...report, ...(projects.length > 0 && { projects }) };
        process.stdout.write(`${options.json ? stringifyExact(data, null, 2) : textOfReport(report, projects)}\n`);
        if (!ok) process.exitCode = 1;
      },
      (settings) => ({
        ...settings,
        servers: settings.servers.map((server) => ({ ...server, lazy: false, isolate: false })),
      }),
    ),
  );
}

function textOfReport(report: Report, projects: ProjectReport[]): string {
  const { sources, faults, notes } = report;
  const cells = sources.map(({ name, state, protocol, tools, startMs, tokens }) => [
    withoutControlCharacters(name),
    state,
    protocol ?? '',
    String(tools),
    startMs === undefined ? '' : `${startMs} ms`,
    `~${tokens}`,
  ]);
  const rows = [['SOURCE', 'STATE', 'PROTOCOL', 'TOOLS', 'START', 'TOKENS'], ...cells];
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const table = rows.map((row, at) =>
    row
      .map((cell, column) => {
        const padded = column < 3 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
        const state = sources[at - 1]?.state;
        return state ? (column === 1 ? painted(STATE_COLOURS[state], padded) : padded) : painted('dim', padded);
      })
      .join('  '),
  );
  const ofProjects = projects.map((project) => ({ ...project, name: project.folder }));
  const remarks = [...sources, ...ofProjects, { name: 'config', faults, notes }].flatMap(({ name, faults, notes }) => {
    const remark = (label: string, text: string): string =>
      `${label} ${withoutControlCharacters(`${name}: ${text}`).replaceAll('\n', '\n      ')}`;
    return [
      ...faults.map((error) => remark(painted('red', 'error'), error)),
      ...notes.map((note) => remark(painted('yellow', 'note '), note)),
    ];
  });
  const blocks = [table, projects.map(lineOfProject), remarks, linesOfCost(report)].filter((lines) => lines.length > 0);
  return blocks.map((lines) => lines.join('\n')).join('\n\n');
}

function linesOfCost({ sources, listedTokens, context }: Report): string[] {
  const { discovery, listTokens, allTokens, instructionTokens, savings } = context;
  const tools = sources.reduce((sum, source) => sum + source.tools, 0);
  const lines = [
    `${tools === 1 ? '1 tool. Its' : `${tools} tools. Their`} list costs a model about ${listedTokens} tokens.`,
  ];
  if (instructionTokens > 0) lines.push(`The instructions cost about ${instructionTokens} more.`);
  if (discovery === 'search') {
    const budget = listTokens === undefined ? '' : `, and "listTokens" allows ${listTokens}`;
    lines.push(
      `The model finds tools by search. Listing them all would cost about ${allTokens} tokens${budget}.`,
      `A client's "always allow" for call_tool covers every tool behind it. To be asked for one, put it under "ask" or "direct".`,
    );
  } else if (listTokens !== undefined) lines.push(`Past ${listTokens} tokens, toolpier turns to search.`);
  if (savings.length === 0) return lines;
  const width = Math.max(...savings.map(({ tokens }) => `~${tokens}`.length));
  const rows = savings.map(({ tokens, change }) => `  ${`~${tokens}`.padStart(width)}  ${change}`);
  return [...lines, '', 'What would save most, in tokens:', ...rows.map((row) => withoutControlCharacters(row))];
}

function lineOfProject({ folder, applies, profile, entries }: ProjectReport): string {
  const holds = [...entries, ...(profile === undefined ? [] : [`the profile "${profile}"`])].join(', ');
  const line = withoutControlCharacters(
    `The project ${folder} ${applies ? 'applies here' : 'does not apply here'}${holds && `: ${holds}`}.`,
  );
  return applies ? line : painted('dim', line);
}
