import { type Command, Option } from 'commander';
import { CLIENT_APPS } from '../../client-apps/client-apps.js';
import type { ConnectFlags } from '../connect.js';
import type { ImportFlags } from '../import.js';
import { withCommonOptions, withConfigOption, withExamples, withRootOption } from '../options.js';

export function addImport(program: Command): void {
  const command = program
    .command('import')
    .description("copy the servers in your clients' configs into toolpier's")
    .argument('[CLIENT_OR_FILE...]', `by default all of: ${CLIENT_APPS.map(({ id }) => id).join(', ')}`)
    .option('--git-and-files', 'also serve the git and file tools, as a new config does by default')
    .option('--no-git-and-files', 'serve only the imported servers')
    .option('--keychain', 'move the secrets that are written out to the keychain')
    .option('--no-keychain', 'leave them in the config')
    .option('--no-lazy', 'start no server now, and make none lazy')
    .option('--dry-run', 'only show what it finds, and start nothing')
    .option('--yes', 'do not ask');
  withExamples(withConfigOption(command), 'import', 'import cursor codex', 'import .mcp.json --dry-run');
  command.action(async (names: string[], flags: ImportFlags) =>
    (await import('../import.js')).importServers(names, flags),
  );
}

export function addConnect(program: Command): void {
  const command = program
    .command('connect')
    .description("add toolpier to a client's config")
    .argument('<CLIENT>', CLIENT_APPS.map(({ id }) => id).join(', '))
    .option('--replace', 'also take out the servers that toolpier now serves')
    .option('--file <FILE>', "this config of the client, such as a project's, and not the user's")
    .option('--dry-run', 'only show the change')
    .addOption(new Option('--undo', 'put back every file that connect changed').conflicts('replace'))
    .option('--yes', 'do not ask');
  withExamples(
    withCommonOptions(withRootOption(command)),
    'connect cursor',
    'connect claude-code --replace',
    'connect cursor --undo',
  );
  command.action(async (name: string, flags: ConnectFlags) =>
    (await import('../connect.js')).connectClient(name, flags),
  );
}
