import { existsSync } from 'node:fs';
import { isListedAsTrusted, previewTrust, topOfRepository } from '../app/trusted-repositories.js';
import { configPath, settingsFrom } from '../config/load.js';
import { type Settings, WORKSPACE_FOLDER } from '../config/settings.js';
import { withoutControlCharacters } from '../system/log.js';
import { absolutePath } from '../system/paths/folders.js';
import { confirm } from './confirm.js';
import { diagnostics, log, settingsFor } from './log.js';
import { adminFor } from './terminal.js';

interface Options {
  config?: string;
  yes?: boolean;
}

const WARNING =
  'Trust also covers the hooks and config that it gets later. Hooks usually run files of the work tree, so an agent that can edit those can run any program as you.';

export async function trustRepository(folder: string, options: Options): Promise<void> {
  const file = configPath(options.config);
  const isNew = !existsSync(file);
  const admin = await adminFor(settingsAt(file));
  const { top, hooks, settings } = await previewTrust(absolutePath(folder, process.cwd()));
  if (isListedAsTrusted(file, top)) return log.info(`${top} is trusted already.`);
  const lines = [
    `Trusting ${top} lets git run what the repository names.`,
    ...section('Hooks', hooks),
    ...section('Config', settings),
    WARNING,
  ];
  process.stdout.write(`${withoutControlCharacters(lines.join('\n'))}\n`);
  await confirm('Trust this repository?', options.yes);
  await admin.setRepositoryTrust(file, top, true);
  const effect = isNew ? 'Restart your clients, so that they read it.' : 'A running toolpier follows within seconds.';
  log.info(
    `Listed under "git.trusted" in ${isNew ? 'the new config ' : ''}${file}. ${effect} To take it back, add --undo.`,
  );
}

export async function distrustRepository(folder: string, options: Options): Promise<void> {
  const file = configPath(options.config);
  const settings = settingsAt(file);
  const admin = await adminFor(settings);
  const path = absolutePath(folder, process.cwd());
  // The folder may be gone, or no repository any more.
  const top = topOfRepository(path) ?? path;
  const isRemoved =
    (await admin.setRepositoryTrust(file, path, false)) || (await admin.setRepositoryTrust(file, top, false));
  log.info(
    isRemoved ? `Taken out of "git.trusted" in ${file}.` : `${top} is not listed under "git.trusted" in ${file}.`,
  );
  if (settings.git !== false && settings.git.trusted.includes(WORKSPACE_FOLDER))
    log.warn(`"git.trusted" lists ${WORKSPACE_FOLDER}, so the repository is still trusted whenever it is a root.`);
}

function settingsAt(file: string): Settings {
  return existsSync(file) ? settingsFor({ file }) : settingsFrom({}, process.cwd(), diagnostics);
}

function section(title: string, items: string[]): string[] {
  return items.length === 0 ? [`${title}: nothing for now`] : [`${title}:`, ...items.map((item) => `  ${item}`)];
}
