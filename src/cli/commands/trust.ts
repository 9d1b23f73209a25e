import type { Command } from 'commander';
import { App } from '../../app/app.js';
import { emptySettings, isApi, type ServerOrApi, type Settings } from '../../config/settings.js';
import { UsageError } from '../../core/errors.js';
import { withoutControlCharacters } from '../../system/log.js';
import { painted, paintedDifference } from '../colour.js';
import { confirm } from '../confirm.js';
import { diagnostics, log, settingsFor } from '../log.js';
import { type CommonOptions, withConfigOption, withExamples } from '../options.js';
import { StatusLine } from '../status-line.js';
import { adminFor } from '../terminal.js';

interface TrustOptions extends CommonOptions {
  yes?: boolean;
  repository?: string;
  undo?: boolean;
  project?: string;
}

export function addTrust(program: Command): void {
  const command = program
    .command('trust')
    .description("accept a pinned server's changed tools, or let a git repository run its hooks and filters")
    .argument('[SERVER]', 'a name under "mcpServers" or "apis"')
    .option('--project <DIR>', 'the project that the server belongs to; by default that of the working folder')
    .option('--repository <DIR>', 'show what this repository would run, and list it under "git.trusted"')
    .option('--undo', 'with --repository: take it off that list')
    .option('--yes', 'do not ask; for scripts');
  withExamples(withConfigOption(command), 'trust docs', 'trust --repository ~/code/app');
  command.action(async (name: string | undefined, options: TrustOptions) => {
    const { repository, undo } = options;
    if (name !== undefined && repository === undefined && !undo) return trustServer(name, options);
    if (name !== undefined || !repository)
      throw new UsageError('Give either the name of a server, or --repository DIR. Only a repository takes --undo.');
    const { distrustRepository, trustRepository } = await import('../trust-repository.js');
    return (undo ? distrustRepository : trustRepository)(repository, options);
  });
}

async function trustServer(name: string, options: TrustOptions): Promise<void> {
  const settings = settingsFor({ file: options.config, project: options.project });
  const admin = await adminFor(settings);
  const server = admin.serverNamed(name);
  if (!server.pin)
    throw new UsageError(
      `"${name}" is not pinned, so none of its tools is withheld. To pin it, add "pin": true to its entry.`,
    );
  // What a running toolpier has seen comes first: a new process of the server may list something else.
  if ((await admin.pendingToolChanges(server)).every(({ isRefused }) => isRefused)) await lookAt(server, settings);
  const changes = await admin.pendingToolChanges(server);
  if (changes.length === 0) return log.info(`The tools of "${name}" are as they were accepted.`);
  for (const { tool, difference } of changes)
    process.stdout.write(
      `${painted('bold', withoutControlCharacters(JSON.stringify(tool)))}\n${paintedDifference(difference)}\n`,
    );
  await confirm(`Accept ${changes.length === 1 ? 'this tool' : `these ${changes.length} tools`}?`, options.yes);
  const digests = changes.map(({ digest }) => digest);
  const count = await admin.settleToolChanges(server, digests, true);
  if (count < changes.length) throw new Error('Some changed again meanwhile, and are still withheld. Run this again.');
  log.info('Accepted. A running toolpier follows within seconds.');
}

async function lookAt(server: ServerOrApi, settings: Settings): Promise<void> {
  const { audit, redis } = settings;
  const entries = isApi(server) ? { apis: [server] } : { servers: [{ ...server, lazy: false }] };
  const app = await App.start({ ...emptySettings(), audit, redis, ...entries }, diagnostics);
  const status = new StatusLine();
  status.show(`asking "${server.name}" for its tools`);
  await app.gateway.startSources();
  const { problem } = app.gateway.sources[0]?.status?.() ?? {};
  await app.close();
  status.clear();
  if (problem) throw new Error(`"${server.name}" is down: ${problem}`);
}
