import type { Command } from 'commander';
import { signatureOf } from '../../core/arguments.js';
import type { ToolDefinition } from '../../core/endpoint.js';
import { stringifyExact } from '../../core/exact-json.js';
import { log } from '../log.js';
import { type CommonOptions, withCommonOptions, withExamples, withRootOption } from '../options.js';
import { awaitSources, print, withApp } from '../terminal.js';

const HITS_SHOWN = 10;
const LONGEST_WAIT_MS = 120_000;

export function addTools(program: Command): void {
  const command = program
    .command('tools')
    .description('list the tools, or those that match a query')
    .argument('[QUERY...]', 'what you want to do; the best ten tools are shown')
    .option('--json', 'print the whole definitions as a JSON array');
  withExamples(withCommonOptions(withRootOption(command)), 'tools', 'tools branch --json');
  command.action((query: string[], options: CommonOptions & { json?: boolean }) =>
    withApp(options, async (app) => {
      await awaitSources(app, LONGEST_WAIT_MS);
      const { view } = app.gateway;
      const caller = app.callerVia('terminal');
      const found =
        query.length > 0 ? (await view.search(query.join(' '), caller)).slice(0, HITS_SHOWN) : view.listed(caller);
      const tools = found.map(({ definition }) => definition);
      if (tools.length === 0) log.info(query.length > 0 ? 'No tool matches.' : 'The config turns no tool on.');
      print(options.json ? `${stringifyExact(tools, null, 2)}\n` : tools.map(summaryOf).join(''));
    }),
  );
}

function summaryOf({ name, description = '', inputSchema }: ToolDefinition): string {
  const [firstLine] = description.trim().split('\n');
  return `${name} ${signatureOf(inputSchema)}\n${firstLine && `    ${firstLine}\n`}`;
}
