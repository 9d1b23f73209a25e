import type { Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import { didYouMean } from '../../core/nearest.js';
import { listSecrets, problemWithSecretName, removeSecret, storeSecret } from '../../system/keychain/keychain.js';
import { log } from '../log.js';
import { withConfigOption, withExamples } from '../options.js';
import { print } from '../terminal.js';

export function addSecret(program: Command): void {
  const secret = program.command('secret').description("keep secrets in the system's keychain, for ${keychain:NAME}");
  withExamples(withConfigOption(secret), 'secret set hub', 'secret set hub < token.txt', 'secret list');
  secret
    .command('set')
    .description('store a secret, from a hidden prompt or standard input')
    .argument('<NAME>')
    .allowExcessArguments()
    .action((name: string, _options, { args }: Command) => set(name, args.length > 1));
  secret.command('list').description('list the names of the stored secrets').action(list);
  secret.command('remove').description('delete a secret').argument('<NAME>').action(remove);
}

async function set(name: string, hasValue: boolean): Promise<void> {
  if (hasValue)
    throw new UsageError("A value on the command line stays in the shell's history. Give only the name, and type it.");
  requireName(name);
  // This comes first, so that nobody types a secret for a keychain that is not there.
  const isReplaced = listSecrets().includes(name);
  storeSecret(name, await (await import('../secret-input.js')).readSecret(`Value of ${name} (not shown): `));
  log.info(
    `${isReplaced ? 'Replaced' : 'Stored'}. The config names it as \${keychain:${name}}. A running toolpier reads it at its next reload.`,
  );
}

function list(): void {
  const names = listSecrets();
  if (names.length === 0)
    log.info('The keychain holds no secret of toolpier\'s. "toolpier secret set NAME" stores one.');
  for (const name of names) print(`${name}\n`);
}

function remove(name: string): void {
  requireName(name);
  if (!removeSecret(name))
    throw new UsageError(`The keychain has no secret "${name}".${didYouMean(name, listSecrets())}`);
  log.info(`Deleted "${name}" from the keychain.`);
}

function requireName(name: string): void {
  const problem = problemWithSecretName(name);
  if (problem) throw new UsageError(problem);
}
