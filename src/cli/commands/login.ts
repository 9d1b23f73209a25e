import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { openServices } from '../../app/services.js';
import { loadSettings } from '../../config/load.js';
import { openInBrowser } from '../../system/browser.js';
import { log, redactor } from '../log.js';
import { serverNamed } from '../named-server.js';
import type { CommonOptions } from '../options.js';
import { withConfigOption, withExamples } from '../options.js';

interface LoginOptions extends CommonOptions {
  browser: boolean;
  forget?: boolean;
}

export function addLogin(program: Command): void {
  const command = program
    .command('login')
    .description('log in to an upstream server with OAuth')
    .argument('<SERVER>', 'a name under "mcpServers"')
    .option('--no-browser', 'only print the address of the login page')
    .option('--forget', 'delete the stored tokens instead');
  withExamples(withConfigOption(command), 'login docs', 'login docs --no-browser');
  command.action(async (name: string, options: LoginOptions) => {
    const settings = loadSettings({ file: options.config });
    const server = serverNamed(name, settings);
    const services = await openServices(settings.redis, { log, redactor });
    const { logIn, logOut } = await import('../../credentials/oauth/login.js');
    if (options.forget) {
      await logOut(server, services);
      return log.info(`The tokens for "${name}" are deleted.`);
    }
    const login = logIn(
      server,
      (page) => {
        log.info(`To log in to "${name}", open:\n\n  ${page.href}\n`);
        log.info('If your browser is on another machine, paste here the address that it ends up at.');
        if (options.browser) openInBrowser(page, log);
        createInterface({ input: process.stdin }).on('line', (line) => {
          if (line.trim() && !login.finishWith(line))
            log.info('That is not the address. It has "code=" and "state=" in it.');
        });
      },
      services,
    );
    await login.done;
    log.info(`Logged in to "${name}". A running toolpier follows by itself.`);
  });
}
