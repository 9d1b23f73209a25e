import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ServerSurvey } from '../app/survey.js';
import { CLIENT_APPS } from '../client-apps/client-apps.js';
import { ConfigFile } from '../client-apps/files/config-file.js';
import { type ImportPlan, type ImportRequest, placeServersToTry, planImport } from '../client-apps/import.js';
import { fingerprintOf, readImportRecord, saveImportRecord } from '../client-apps/import-record.js';
import { type LiteralSecret, literalSecretsOf, movedToKeychain } from '../client-apps/literal-secrets.js';
import { configPath } from '../config/load.js';
import { ownCommand } from '../system/command-line.js';
import { isKeychainAvailable, readSecrets } from '../system/keychain/keychain.js';
import { withLock } from '../system/lock.js';
import { askYesOrNo, confirm } from './confirm.js';
import { refreshConnection } from './connect.js';
import { readClientFiles } from './move/client-files.js';
import { startOnce } from './move/first-start.js';
import { additionsOf, finalAccount, preview } from './move/import-account.js';
import { counted, listed, say } from './move/wording.js';
import type { CommonOptions } from './options.js';

export interface ImportFlags extends CommonOptions {
  dryRun?: boolean;
  yes?: boolean;
  gitAndFiles?: boolean;
  keychain?: boolean;
  lazy?: boolean;
}

export async function importServers(names: readonly string[], flags: ImportFlags): Promise<void> {
  const config = ConfigFile.read(configPath(flags.config));
  // A client's own file may serve as the config, and then its servers are there already.
  const files = readClientFiles(names).filter(({ path }) => path !== config.path);
  const found = files.flatMap(({ servers }) => servers);
  const request = { found, config, record: await readImportRecord(config.path), wantsBuiltIns: flags.gitAndFiles };
  const plan = planImport(request);
  const isChange = plan.config.text !== config.text;
  say(...preview(files, plan, isChange));
  if (files.length === 0)
    say("No client's config was found. To import a project's, name its file: toolpier import .mcp.json");
  const added = additionsOf(plan).length;
  if (!isChange) {
    if (!flags.dryRun && plan.places.size > 0) await saveImportRecord(config.path, plan.record);
    return say('Nothing to add.');
  }
  const addition = `${added > 0 ? counted(added, 'server') : 'settings'} to ${config.path}`;
  if (flags.dryRun) return say(`\nThis would add ${addition}.`);

  const asks = process.stdin.isTTY && !flags.yes;
  await confirm(`Add ${addition}?`, !asks);
  if (asks && flags.gitAndFiles === undefined && config.text.trim() === '')
    request.wantsBuiltIns = await askYesOrNo('Do you want the git and file tools too, for the open project?', true);
  const usesKeychain = await wantsKeychain(secretsOf(plan), flags.keychain, asks);
  const surveys = flags.lazy === false ? new Map<string, ServerSurvey>() : await startOnce(placeServersToTry(request));
  const done = await carryOut(request, surveys, usesKeychain);

  say('', ...finalAccount(done, surveys, flags.config), ...secretsAccount(secretsOf(done), usesKeychain));
  const clients = [...new Set([...done.places.keys()].map(({ client }) => client))];
  for (const client of CLIENT_APPS) await refreshConnection(client, config.path, clients.includes(client));
  const connects = clients.map(({ id }) => ['connect', id, '--replace']);
  say('Next:', ...[['check'], ...connects].map((words) => `  ${ownCommand(words, flags.config)}`));
}

const secretsOf = (plan: ImportPlan): LiteralSecret[] =>
  additionsOf(plan).flatMap(([, place]) => literalSecretsOf(place));

async function wantsKeychain(secrets: LiteralSecret[], flag: boolean | undefined, asks: boolean): Promise<boolean> {
  if (secrets.length === 0 || flag === false) return false;
  // This throws the reason why there is no keychain, before anything has changed.
  if (flag) readSecrets(['toolpier']);
  if (flag || !asks || !isKeychainAvailable()) return flag === true;
  const [question = ''] = listed(
    'Move these secrets to the keychain',
    secrets.map(({ name }) => name),
    '?',
  );
  return askYesOrNo(question, true);
}

function secretsAccount(secrets: LiteralSecret[], isMoved: boolean): string[] {
  const names = secrets.map(({ name }) => name);
  if (isMoved)
    return listed('In the keychain now', names, ". The client's file, and later its backup, still has them.");
  return listed('Written out in the config', names, '. toolpier secret set keeps a secret in the keychain.');
}

/** Plans again under the lock, since the servers took a while and their tools are now known. */
async function carryOut(
  request: ImportRequest,
  surveys: ReadonlyMap<string, ServerSurvey>,
  usesKeychain: boolean,
): Promise<ImportPlan> {
  const { path } = request.config;
  const listing = [...surveys].filter(([, { problem, needsLogin }]) => !problem && !needsLogin);
  const tools = new Map(listing.map(([fingerprint, survey]) => [fingerprint, survey.tools]));
  await mkdir(dirname(path), { recursive: true });
  return withLock(path, async () => {
    const plan = planImport({ ...request, tools, config: ConfigFile.read(path), record: await readImportRecord(path) });
    let { config } = plan;
    for (const [server, { keys }] of additionsOf(plan))
      for (const [key, value] of Object.entries(surveys.get(fingerprintOf(server))?.keys ?? {}))
        config = config.with([...keys, key], value);
    if (usesKeychain) config = secretsOf(plan).reduce(movedToKeychain, config);
    await config.save();
    await saveImportRecord(path, plan.record);
    return plan;
  });
}
