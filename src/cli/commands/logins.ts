import type { Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import { visibleJson } from '../../core/json.js';
import { log, settingsForDialogue } from '../log.js';
import { type CommonOptions, withConfigOption, withExamples } from '../options.js';
import { adminFor, print } from '../terminal.js';

interface LoginsOptions extends CommonOptions {
  caller?: string;
  revoke?: boolean;
  json?: boolean;
}

export function addLogins(program: Command): void {
  const command = program
    .command('logins')
    .description('list the callers who are logged in to "perCaller" servers, or revoke their logins')
    .argument('[SERVER]', 'only the logins to this server')
    .option('--caller <NAME>', "only this caller's logins")
    .option('--revoke', 'delete their tokens; needs a server, a caller or both')
    .option('--json', 'print the list as JSON');
  withExamples(withConfigOption(command), 'logins', 'logins tickets --caller ana --revoke');
  command.action(async (server: string | undefined, { caller, revoke, json, config }: LoginsOptions) => {
    if (revoke && server === undefined && caller === undefined)
      throw new UsageError('Say whose logins to revoke: name a server, or add --caller NAME.');
    const admin = await adminFor(settingsForDialogue({ file: config }));
    const logins = await (revoke ? admin.revokeLogins({ server, caller }) : admin.logins({ server, caller }));
    if (revoke && logins.length === 0) throw new Error('There is no such login. "toolpier logins" lists them all.');
    if (json) return print(`${JSON.stringify(logins, undefined, 2)}\n`);
    // A caller's name may come from a token.
    for (const { server, project, caller, since } of logins)
      print(`${server}${project ? ` in ${project}` : ''}  ${visibleJson(caller).slice(1, -1)}  since ${since}\n`);
    if (revoke) log.info('Revoked. Every running toolpier has stopped using them.');
    else if (logins.length === 0) log.info('Nobody is logged in.');
  });
}
