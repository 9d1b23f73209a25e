import type { Command } from 'commander';
import { createGateway } from '../../app/app.js';
import { openServices } from '../../app/services.js';
import { loadSettings } from '../../config/load.js';
import type { ServerSettings, Settings } from '../../config/settings.js';
import { emptySettings } from '../../config/settings.js';
import { UsageError } from '../../core/errors.js';
import { recordOnce } from '../../gateway/audit/log.js';
import { withoutControlCharacters } from '../../system/log.js';
import { painted, paintedDifference } from '../colour.js';
import { confirm } from '../confirm.js';
import { log, redactor } from '../log.js';
import { serverNamed } from '../named-server.js';
import type { CommonOptions } from '../options.js';
import { withConfigOption, withExamples } from '../options.js';
import { StatusLine } from '../status-line.js';

export function addTrust(program: Command): void {
  const command = program
    .command('trust')
    .description("show how a pinned server's tools have changed, and accept that")
    .argument('<SERVER>', 'a name under "mcpServers"')
    .option('--yes', 'do not ask; for scripts');
  withExamples(withConfigOption(command), 'trust docs');
  command.action(async (name: string, options: CommonOptions & { yes?: boolean }) => {
    const settings = loadSettings({ file: options.config });
    const server = serverNamed(name, settings);
    if (!server.pin)
      throw new UsageError(
        `"${name}" is not pinned, so none of its tools is withheld. To pin it, add "pin": true to its entry.`,
      );
    const pins = new (await import('../../sources/upstream/lists/pins.js')).Pins(
      server,
      await openServices(settings.redis, { log, redactor }),
    );
    // What a running toolpier has seen comes first: a new process of the server may list something else.
    if ((await pins.pending()).length === 0) await lookAt(server, settings);
    const changes = await pins.pending();
    if (changes.length === 0) return log.info(`The tools of "${name}" are as they were accepted.`);
    for (const { tool, difference } of changes)
      process.stdout.write(
        `${painted('bold', withoutControlCharacters(JSON.stringify(tool)))}\n${paintedDifference(difference)}\n`,
      );
    await confirm(`Accept ${changes.length === 1 ? 'this tool' : `these ${changes.length} tools`}?`, options.yes);
    const count = await pins.settle(
      changes.map(({ digest }) => digest),
      true,
    );
    recordOnce(settings.audit, 'tools_trusted', {
      server: name,
      tools: changes.map(({ tool }) => tool),
      by: 'terminal',
    });
    if (count < changes.length)
      throw new Error('Some changed again meanwhile, and are still withheld. Run this again.');
    log.info('Accepted. A running toolpier follows within seconds.');
  });
}

async function lookAt(server: ServerSettings, settings: Settings): Promise<void> {
  const gateway = await createGateway({
    ...emptySettings(),
    audit: settings.audit,
    servers: [{ ...server, lazy: false }],
  });
  const status = new StatusLine();
  status.show(`asking "${server.name}" for its tools`);
  await gateway.registry.start();
  const { problem } = gateway.sources[0]?.status?.() ?? {};
  await gateway.close();
  status.clear();
  if (problem) throw new Error(`"${server.name}" is down: ${problem}`);
}
