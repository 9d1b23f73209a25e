import { type Command, Option } from 'commander';
import type { EntryOptions } from '../edit-entries.js';
import { repeated, withConfigOption, withExamples } from '../options.js';

const edits = () => import('../edit-entries.js');

export function addAdd(program: Command): void {
  const command = program
    .command('add')
    .description('add a server or an API to the config, start it once and say what it offers')
    .usage(
      'NAME [options] -- COMMAND...\n       toolpier add NAME URL [options]\n       toolpier add NAME --openapi SPEC [options]',
    )
    .argument('<NAME>', "the server's name, which goes before its tools' names")
    .argument('[COMMAND_OR_URL...]', 'a program and its arguments, or the address of a remote server')
    .option('-e, --env <NAME=VALUE>', 'a variable for the program; can be repeated', repeated)
    .option('-H, --header <"NAME: VALUE">', 'a header for a remote server or an API; can be repeated', repeated)
    .option('--openapi <SPEC>', "an API's OpenAPI document: a file or a URL")
    .option('--base-url <URL>', "the API's address; by default the first server of its spec")
    .option('--query <NAME=VALUE>', "a parameter for the query of an API's requests; can be repeated", repeated)
    .option('--project <DIR>', 'serve it only in this folder and below')
    .showHelpAfterError("Put -- before the server's command. Add --help to see the usage.");
  withExamples(
    withConfigOption(command),
    'add memory -- npx -y @modelcontextprotocol/server-memory',
    "add db --project . --env 'PASSWORD=${keychain:db}' -- db-server acme",
    "add docs https://docs.example/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'",
    'add forge --openapi https://forge.example/swagger.v1.json',
  );
  command.action(async (name: string, words: string[], options: EntryOptions) =>
    (await edits()).add(name, words, options),
  );
}

export function addRemove(program: Command): void {
  entryCommand(program, 'remove', 'take a server, command or API out of the config').action(
    async (name: string, options: EntryOptions) => (await edits()).remove(name, options),
  );
}

export function addEnable(program: Command): void {
  entryCommand(program, 'enable', 'turn a server, command or API on again').action(
    async (name: string, options: EntryOptions) => (await edits()).setEnabled(name, true, options),
  );
}

export function addDisable(program: Command): void {
  entryCommand(program, 'disable', 'turn a server, command or API off, and keep its settings').action(
    async (name: string, options: EntryOptions) => (await edits()).setEnabled(name, false, options),
  );
}

function entryCommand(program: Command, verb: string, description: string): Command {
  const command = program
    .command(verb)
    .description(description)
    .argument('<NAME>', 'a name under "mcpServers", "commands" or "apis"')
    .option('--project <DIR>', 'in this project')
    .addOption(new Option('--global', 'the entry that belongs to no project').conflicts('project'));
  return withExamples(withConfigOption(command), `${verb} docs`, `${verb} db --project .`);
}
