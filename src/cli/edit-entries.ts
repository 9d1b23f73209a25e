// What `add`, `remove`, `enable` and `disable` do and say.
import { existsSync } from 'node:fs';
import type { Admin } from '../app/admin.js';
import type { EntryChange, EntryChoice } from '../app/config-entries.js';
import { TRIAL_SECONDS, type Trial, tryServer } from '../app/server-trial.js';
import { configPath, readSettings } from '../config/load.js';
import { emptySettings, type Settings } from '../config/settings.js';
import { UsageError } from '../core/errors.js';
import { listWithRest } from '../core/wording.js';
import { withoutControlCharacters } from '../system/log.js';
import { absolutePath, userConfigFile } from '../system/paths/folders.js';
import type { Diagnostics } from '../system/services.js';
import { diagnostics, log } from './log.js';
import { StatusLine } from './status-line.js';
import { stopSignal } from './stop-signal.js';
import { adminFor } from './terminal.js';
import type { TypedApiOptions } from './typed-api.js';
import { typedServer } from './typed-server.js';

const TOOLS_SHOWN = 20;

export interface EntryOptions extends TypedApiOptions {
  config?: string;
  project?: string;
  global?: boolean;
}

/** These commands say themselves what matters about the one entry, so other warnings show only with --verbose. */
const quiet: Diagnostics = {
  redactor: diagnostics.redactor,
  log: { debug: log.debug, info: log.debug, warn: log.debug, error: log.debug },
};

export async function add(name: string, words: string[], options: EntryOptions): Promise<void> {
  const file = fileOf(options);
  const { project } = choiceOf(name, options);
  const isApi = [options.openapi, options.baseUrl, options.query].some((option) => option !== undefined);
  const {
    entry,
    notes,
    nextSteps = [],
  } = isApi
    ? await (await import('./typed-api.js')).typedApi(name, words, options, quiet, commandFor({ name, project }, file))
    : typedServer(words, options, project);
  const isNew = !existsSync(file);
  const admin = await adminFor(isNew ? emptySettings() : readSettings(file, quiet));
  const change = await admin.addServer(file, { name, project, entry });
  say(`Added ${described(change)} to ${isNew ? 'the new config ' : ''}${file}.`, ...change.notes, ...notes);
  if (isNew) say('Restart any client that runs toolpier, so that it reads the config.');

  const status = new StatusLine();
  if (process.stderr.isTTY) status.show(`starting ${name}`);
  const trial = await tryServer(change, readSettings(file, quiet), quiet, stopSignal()).finally(() => status.clear());
  report(trial, change, file);
  say(...nextSteps);
}

export async function remove(name: string, options: EntryOptions): Promise<void> {
  const file = fileOf(options);
  const change = await (await adminAt(file)).removeEntry(file, choiceOf(name, options));
  say(`Removed ${described(change)} from ${file}.`, ...change.notes);
}

export async function setEnabled(name: string, isEnabled: boolean, options: EntryOptions): Promise<void> {
  const file = fileOf(options);
  const choice = { ...choiceOf(name, options), workingFolder: process.cwd() };
  const change = await (await adminAt(file)).setEntryEnabled(file, choice, isEnabled);
  const state = isEnabled ? 'enabled' : 'disabled';
  say(`${described(change)} is ${change.isChanged ? 'now' : 'already'} ${state} in ${file}.`, ...change.notes);
}

/** Spells a toolpier command about this entry, for any folder. */
function commandFor({ name, project }: EntryChoice, file: string): (verb: string) => string {
  const flags = [
    ...(project === undefined ? [] : ['--project', project]),
    ...(file === userConfigFile() ? [] : ['--config', file]),
  ];
  return (verb) => ['toolpier', verb, name, ...flags].map(quoted).join(' ');
}

function report(trial: Trial, change: EntryChange, file: string): void {
  const { name } = change;
  const command = commandFor(change, file);
  if (trial.outcome === 'ready') {
    const { tools, tokens, faults, notes } = trial;
    const count = `${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}, about ${tokens} tokens`;
    const offer = tools.length > 0 ? `${count}: ${listWithRest(tools, TOOLS_SHOWN)}` : 'no tools';
    say(`It started, and offers ${offer}.`, ...faults, ...notes);
  } else if (trial.outcome === 'needs login') {
    say(`It needs a login before it lists its tools. Run: ${command('login')}`);
  } else {
    const problem =
      trial.outcome === 'silent'
        ? `It has not answered, and is given at most ${TRIAL_SECONDS} seconds. Run it by hand to see what it waits for.`
        : trial.problem;
    throw new Error(
      `"${name}" did not start: ${problem}\nIt stays in the config. Fix the cause and run "toolpier check", or take it out: ${command('remove')}`,
    );
  }
}

function fileOf({ config }: EntryOptions): string {
  if (config === '') throw new UsageError('--config is empty. Give the path of a file.');
  return configPath(config);
}

function choiceOf(name: string, { project, global }: EntryOptions): EntryChoice {
  if (project === '') throw new UsageError('--project is empty. Give the path of a folder.');
  return { name, project: project && absolutePath(project, process.cwd()), isGlobal: global };
}

function adminAt(file: string): Promise<Admin> {
  if (!existsSync(file)) throw new UsageError(`There is no config at ${file}. "toolpier add" makes one.`);
  return adminFor(settingsIfValid(file));
}

/** The entry to remove or disable may be the very one that makes the config wrong. */
function settingsIfValid(file: string): Settings {
  try {
    return readSettings(file, quiet);
  } catch (error) {
    if (error instanceof UsageError) return emptySettings();
    throw error;
  }
}

const described = ({ name, project }: EntryChange): string =>
  project === undefined ? `"${name}"` : `"${name}" (project ${project})`;

const quoted = (word: string): string => (/^[\w./@:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function say(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${withoutControlCharacters(diagnostics.redactor.redact(line))}\n`);
}
