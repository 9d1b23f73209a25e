import { Command } from 'commander';
import { UsageError } from '../core/errors.js';
import { identity } from '../core/identity.js';
import { didYouMean } from '../core/nearest.js';
import { addApprove } from './commands/approve.js';
import { addAudit } from './commands/audit.js';
import { addCall } from './commands/call.js';
import { addCheck } from './commands/check.js';
import { addAdd, addDisable, addEnable, addRemove } from './commands/entries.js';
import { addFs } from './commands/fs.js';
import { addGit } from './commands/git.js';
import { addConnect, addImport } from './commands/import.js';
import { addLearn } from './commands/learn.js';
import { addLogin } from './commands/login.js';
import { addLogins } from './commands/logins.js';
import { addSecret } from './commands/secret.js';
import { addServe } from './commands/serve.js';
import { addTools } from './commands/tools.js';
import { addTrust } from './commands/trust.js';
import { addWrap } from './commands/wrap.js';
import { log } from './log.js';
import { withExamples } from './options.js';

const LEADING_FLAG = /^(--(config|root)(=.*)?|--read-only|--verbose|-v)$/s;

export function createProgram(): Command {
  const program = new Command('toolpier')
    .description("One MCP endpoint for all of an agent's tools: git, files, web search, programs and other servers.")
    .version(identity.version)
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({ outputError: (text, write) => write(withoutOptionValue(text)) })
    .hook('preAction', (_, command) => {
      log.isVerbose = command.opts().verbose === true;
    })
    .exitOverride();
  for (const add of [
    addServe,
    addImport,
    addConnect,
    addAdd,
    addRemove,
    addEnable,
    addDisable,
    addSecret,
    addCheck,
    addGit,
    addFs,
    addWrap,
    addLearn,
    addTools,
    addCall,
    addLogin,
    addLogins,
    addApprove,
    addTrust,
    addAudit,
  ])
    add(program);
  return withExamples(program, 'import', 'connect cursor --replace', 'check', '--http');
}

/** An unknown option may be a server's, such as `--token=...`, typed without the `--` before it. */
const withoutOptionValue = (error: string): string => error.replace(/^(error: unknown option '[^=]*)=.*'/s, "$1'");

/** Puts the command first, and `serve` where there is none: `--config F tools` is `tools --config F`. */
export function withCommandFirst(program: Command, args: readonly string[]): string[] {
  const names = program.commands.map((command) => command.name());
  let index = 0;
  while (LEADING_FLAG.test(args[index] ?? '')) index += args[index] === '--config' || args[index] === '--root' ? 2 : 1;
  const word = args[index];
  if (word === undefined || word.startsWith('-')) return [...args];
  if (word === 'help' || names.includes(word)) return [word, ...args.toSpliced(index, 1)];
  throw new UsageError(
    `There is no command "${word}".${didYouMean(word, names)} The commands are ${names.join(', ')}.`,
  );
}
