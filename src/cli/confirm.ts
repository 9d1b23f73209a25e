import { createInterface } from 'node:readline';
import { UsageError } from '../core/errors.js';

/** Asks the person at the terminal. Where there is none, only `yes` goes on. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new UsageError('This needs a person to confirm it. Run it in a terminal.');
  if (!(await askYesOrNo(question, false))) throw new Error('Nothing was changed.');
}

/** For a terminal only. `usual` is the answer of an empty line, and Ctrl-C or Ctrl-D ends the command. */
export async function askYesOrNo(question: string, usual: boolean): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string | undefined>((resolve) =>
    terminal.on('close', () => resolve(undefined)).question(`${question} [${usual ? 'Y/n' : 'y/N'}] `, resolve),
  );
  terminal.close();
  if (answer === undefined) throw new Error('Nothing was changed.');
  return answer.trim() === '' ? usual : /^y(es)?$/i.test(answer.trim());
}
