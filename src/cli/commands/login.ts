import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { openInBrowser } from '../../system/browser.js';
import { log, settingsForDialogue } from '../log.js';
import { type CommonOptions, withConfigOption, withExamples } from '../options.js';
import { adminFor } from '../terminal.js';

interface LoginOptions extends CommonOptions {
  browser: boolean;
  forget?: boolean;
  project?: string;
}

export function addLogin(program: Command): void {
  const command = program
    .command('login')
    .description('log in to an upstream server or an API with OAuth')
    .argument('<SERVER>', 'a name under "mcpServers" or "apis"')
    .option('--project <DIR>', 'the project that the server belongs to; by default that of the working folder')
    .option('--no-browser', 'only print the address of the login page')
    .option('--forget', 'delete the stored tokens instead');
  withExamples(withConfigOption(command), 'login docs', 'login docs --no-browser');
  command.action(async (name: string, options: LoginOptions) => {
    const admin = await adminFor(settingsForDialogue({ file: options.config, project: options.project }));
    const server = admin.serverNamed(name);
    if (options.forget) {
      await admin.logOut(server);
      return log.info(`The tokens for "${name}" are deleted.`);
    }
    const login = await admin.logIn(server, (page) => {
      log.info(`To log in to "${name}", open:\n\n  ${page.href}\n`);
      log.info('If your browser is on another machine, paste here the address that it ends up at.');
      if (options.browser) openInBrowser(page, log);
      createInterface({ input: process.stdin }).on('line', (line) => {
        if (line.trim() && !login.finishWith(line))
          log.info('That is not the address. It has "code=" and "state=" in it.');
      });
    });
    await login.done;
    log.info(`Logged in to "${name}". A running toolpier follows by itself.`);
  });
}
