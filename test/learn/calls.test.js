// What a learned tool runs, for the ways in which programs show their manuals, global options and other programs.
import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { parseHelp } from '../../src/learn/parse/help.js';
import { toolOf } from '../../src/learn/to-tool.js';
import { test } from '../support/scratch.js';
import { learned } from './support.js';

/** A program that shows `pages[its arguments]`, and otherwise prints them. */
function programWith(box, pages) {
  const body = `const args = process.argv.slice(2).join(' ');\nconsole.log(${JSON.stringify(pages)}[args] ?? args);`;
  const path = box.write('../bin/prog', `#!${process.execPath}\n${body}`);
  chmodSync(path, 0o755);
  return path;
}

const MANUAL = `PROG-SHOW(1)     Prog Manual

OPTIONS
       -<number>, -n <number>, --limit=<number>
           Show so many. In prose,
           --made-up is not an option.

       --from=<who>, --to=<who>
           Choose by sender or receiver.

       --tint[=<when>]
           Add colour.

       --plain prose may also begin with a flag.
`;

const PAGES = {
  '--help': `usage: prog [-h | --help] [-C <path>] [--quiet] <command>

Commands:
  show    Show notes
  bare    Has no manual
  stack   Manage a stack

Use "prog options" for a list of global options.`,
  options: 'Options:\n  --zone string   Where to act',
  'show --help': MANUAL,
  'show -h':
    'usage: prog show [<options>] [<note>] [--] [<path>...]\n\n  -C <lines>   context\n  --quiet      say less',
  'bare --help': 'No manual entry for prog-bare',
  'bare -h': 'usage: prog bare\n\n  --all   everything',
  'stack --help':
    'Usage: prog stack [OPTIONS] COMMAND\n\nOptions:\n  -f, --file list   Files\n\nCommands:\n  up   Start',
  'stack up --help': 'Usage: prog stack up [OPTIONS]\n\nOptions:\n      --wait   Wait for it (default true)',
};

test("a tool has its manual's options, and its parents' in their places", async ({ box }) => {
  const { client, tools, stderr } = await learned(box, programWith(box, PAGES));
  const run = async (name, args) => (await client.ok(name, args)).trim();
  expect(tools[0].parameters.flatMap(({ flag }) => flag ?? []).join(' ')).toBe(
    '-C --quiet --limit --from --to --tint -C --zone',
  );
  expect(await run('prog_show', { limit: 2, to: ['a', 'b'], tint: true })).toBe('show --limit=2 --to=a --to=b --tint');
  expect(await run('prog_show', { global_C: 'dir', C: 3, quiet: true, zone: 'z', path: ['-x'] })).toBe(
    '-C dir show -C 3 --quiet --zone z -- -x',
  );
  expect(await run('prog_stack_up', { quiet: true, file: 'a', wait_false: true })).toBe(
    '--quiet stack --file a up --wait=false',
  );
  expect(await client.fails('prog_show', { note: '--tint' })).toContain('must not start with "-"');
  expect(await run('prog_bare', { all: true })).toBe('bare --all');
  expect(stderr).toMatch(/may be missing from \S+ bare\. Install man/);
});

test("learning that starts at a subcommand finds its parents' options too", async ({ box }) => {
  const { stdout } = await box.run(['learn', programWith(box, PAGES), 'stack', 'up']);
  const placed = JSON.parse(stdout).tools[0].parameters.filter(({ beforeWord }) => beforeWord);
  expect(placed.map(({ flag, beforeWord }) => `${flag} ${beforeWord}`)).toEqual([
    '--file up',
    '-C stack',
    '--quiet stack',
  ]);
});

test('the flags of a parent that runs by itself are not handed down', async ({ box }) => {
  const program = programWith(box, {
    '--help': 'Usage:\n  prog [flags]\n  prog [command]\n\nCommands:\n  one   The one\n\nFlags:\n  --own   Mine alone',
    'one --help': 'Usage:\n  prog one [flags]\n\nGlobal Flags:\n  --shared   For all',
  });
  const { stdout } = await box.run(['learn', program]);
  expect(JSON.parse(stdout).tools[0].parameters.map(({ flag }) => flag)).toEqual(['--shared']);
});

test.for([
  ['[-- <args>]', 'args[]>--'],
  ['<repository> [-- <gitflags>...]', 'repository gitflags[]>--'],
  ['(POD | TYPE/NAME) [flags] -- COMMAND [args...] [options]', 'pod command>-- args[]>--'],
  ['[OPTIONS] IMAGE [COMMAND] [ARG...]', 'image command arg[]>image'],
  ['[-v] host [command [argument ...]]', 'host command argument[]>command'],
  ['POD COMMAND [args...] [flags]', 'pod command>-- args[]>--'],
  ['[OPTIONS] COMMAND [ARG]...\nRun it somewhere else.', 'command arg[]>command'],
  ['[OPTIONS] [COMMAND]\nRun it somewhere else.', 'command[]>--'],
  ['[OPTIONS] [ARGS]...\n\nArguments:\n  [ARGS]...  Arguments for the binary', 'args[]>--'],
  ['[OPTIONS] <command> [<args>]\nKeep your notes tidy.', 'command args[]'],
  ['[OPTIONS] NAME [ARGS]...', 'name args[]'],
  ['(-f FILE | TYPE [NAME]) [options]', 'type name args[]'],
  ['[<@scope>/]<pkg>...', 'pkg[]'],
])('the positionals of %j are %s', ([form, expected]) => {
  const positionals = toolOf(['p'], parseHelp(`Usage: p ${form}`, ['p'])).parameters.filter(({ flag }) => !flag);
  const inBrief = ({ name, type, passedAfter }) =>
    `${name}${type === 'array' ? '[]' : ''}${passedAfter ? `>${passedAfter}` : ''}`;
  expect(positionals.map(inBrief).join(' ')).toBe(expected);
});

test('an alias takes the usage of the subcommand that it stands for', () => {
  const { forms } = parseHelp('Usage:\np run-script <name> [-- <args>]\n\naliases: run, r', ['p', 'run']);
  expect(forms).toEqual(['<name> [-- <args>]']);
});
