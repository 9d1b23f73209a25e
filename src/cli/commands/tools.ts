import type { Command } from 'commander';
import { signatureOf } from '../../core/arguments.js';
import type { ToolDefinition } from '../../core/endpoint.js';
import { log } from '../log.js';
import { type CommonOptions, withCommonOptions, withExamples, withRootOption } from '../options.js';
import { awaitSources, print, TERMINAL_CALLER, withGateway } from '../terminal.js';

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
    withGateway(options, async (gateway) => {
      await awaitSources(gateway, LONGEST_WAIT_MS);
      const { directory } = gateway;
      const found =
        query.length > 0
          ? (await directory.search(query.join(' '), TERMINAL_CALLER)).slice(0, HITS_SHOWN)
          : directory.listed(TERMINAL_CALLER);
      const tools = found.map(({ listing }) => listing);
      if (tools.length === 0) log.info(query.length > 0 ? 'No tool matches.' : 'The config turns no tool on.');
      print(options.json ? `${JSON.stringify(tools, null, 2)}\n` : tools.map(summaryOf).join(''));
    }),
  );
}

function summaryOf({ name, description = '', inputSchema }: ToolDefinition): string {
  const [firstLine] = description.trim().split('\n');
  return `${name} ${signatureOf(inputSchema)}\n${firstLine && `    ${firstLine}\n`}`;
}
