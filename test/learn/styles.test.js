import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolsFileSchema } from '../../src/config/tools-file.js';
import { parseHelp } from '../../src/learn/parse/help.js';
import { toolOf } from '../../src/learn/to-tool.js';

function learn(text) {
  const tool = toolOf(['p'], parseHelp(text, ['p']));
  return { ...tool, parameters: tool.parameters.map(({ origin: _origin, ...parameter }) => parameter) };
}

/** A parameter in brief: `--flag,-f:type`, then `=` if joined, `?` if its value is optional, its arity and choices. */
function inBrief({ name, flag, aliases = [], type, join, optionalValue, arity, required, enum: choices }) {
  const marks = [join && '=', optionalValue && '?', arity, required && '!', choices && `{${choices}}`].filter(Boolean);
  return `${[flag ?? name, ...aliases]}:${type}${marks.join('')}`;
}

const STYLES = {
  getopt: [
    `Usage: p [OPTION]... SHAPE [FILE]...
  -w, --width=NUM    set the width; with
                     --tall it is ignored
      --tint[=WHEN],
      --hue[=WHEN]   add some colour
  -NUM               the same as --width=NUM
      --KIND-format=F  a family of options`,
    '--width,-w:integer= --tint,--hue:string=? shape:string! file:array',
  ],
  git: [
    `usage: p [<options>] [--rare] [--] <path>...

    -m, --[no-]note <text>
                          leave a note
    -n[<n>]               print n lines`,
    '--note,-m:string --no-note:boolean -n:integer? --rare:boolean path:array',
  ],
  cobra: [
    `Usage:
  p IMAGE [flags]

Flags:
  -l, --label strings   Labels to set
      --limit int       At most this many (default 30)
      --state string    Which: {open|shut}`,
    '--label,-l:array --limit:integer --state:string{open,shut} image:string!',
  ],
  clap: [
    `Usage: p [OPTIONS] <INPUT> [MORE]...

Options:
  -v, --verbose...
          Say more. Unlike
          --silent it can repeat
      --tint <WHEN>
          Colouring [possible values: auto, never]
      --pair <KEY> <VALUE>
          Set one`,
    '--verbose,-v:boolean --tint:string{auto,never} --pair:array2 input:string! more:array',
  ],
  argparse: [
    `usage: p [-h] [--mode {a,b}] [--fast | --no-fast]
         name [name ...]

options:
  -o OUT, --out OUT     where to write
  --mode {a,b}
  --fast, --no-fast     go fast`,
    '--out,-o:string --mode:string{a,b} --fast:boolean --no-fast:boolean -h:boolean name:array!',
  ],
  click: [
    `Usage: p [OPTIONS] SRC

Options:
  --loud / --quiet      How to speak.
  --hash [md5|sha1]     Which hash.
  -c, --count INTEGER   How often.`,
    '--loud:boolean --quiet:boolean --hash:string{md5,sha1} --count,-c:integer src:string!',
  ],
  commander: [
    `Usage: p [options] <string>

Options:
  -s, --size <size>    a size (choices: "small", "large")
  --cheese [type]      add cheese
  --no-sauce           hold the sauce`,
    '--size,-s:string{small,large} --cheese:string=? --no-sauce:boolean string:string!',
  ],
  npm: [
    `Usage:
p [<spec> ...]

Options:
[-S|--save|--no-save] [--omit <dev|peer> [--omit <dev|peer> ...]]
[--from <file|url>]`,
    '--save,-S:boolean --no-save:boolean --omit:array{dev,peer} --from:string spec:array',
  ],
};

test.for(Object.entries(STYLES))('the style of %s', ([, [text, expected]]) => {
  for (const saved of [text, text.replaceAll('\n', '\r\n'), text.replace(/--\w+/g, '\x1b[1m$&\x1b[0m')])
    expect(learn(saved).parameters.map(inBrief).join(' ')).toBe(expected);
});

const names = (text) => parseHelp(text, ['p']).subcommands.map(({ name }) => name);

test('subcommands come from lists and usage lines', () => {
  expect(names('usage: p [-h] {add,rm} ...\n\npositional arguments:\n  {add,rm}\n    add   Add one')).toEqual([
    'add',
    'rm',
  ]);
  expect(
    names('Commands:\n  split [options] <text>  Split it\n  build, b   Build it\n\nExamples:\n  make   one'),
  ).toEqual(['split', 'build']);
  expect(names('usage: p list\n   or: p drop <id>')).toEqual(['list', 'drop']);
});

test('subcommands never come from prose', () => {
  expect(
    names('Usage: p FILE\nIt runs commands for you, such as\n  these  two\nFORMAT is one of:\n  gnu   The usual'),
  ).toEqual([]);
});

test('any text gives a valid tool', () => {
  const lines = Object.values(STYLES).flatMap(([text]) => text.split('\n'));
  const words = [
    ...new Set(lines.join(' ').split(' ')),
    '\n',
    '\n  ',
    '  ',
    ', ',
    '[',
    ']',
    '{a,a}',
    '--constructor',
    '--cwd',
    '\t',
    '=',
  ];
  const soup = fc.array(fc.constantFrom(...words, ...lines.map((line) => `\n${line}\n`)), {
    maxLength: 80,
    size: 'max',
  });
  const text = fc.oneof(
    soup.map((parts) => parts.join(' ')),
    soup.map((parts) => parts.join('')),
    fc.string({ unit: 'binary' }),
  );
  fc.assert(
    fc.property(text, (help) => void expect(toolsFileSchema.safeParse({ tools: [learn(help)] }).error).toBeUndefined()),
    { seed: 5, numRuns: 1500 },
  );
});

test('a quarter of a megabyte of any one awkward piece is still a tool', () => {
  for (const piece of ['-a ', '[', '[-a ', '--a, ', 'Usage: p [a] ', 'a  ', '<', '-a\n', ' [-a]\n', '-a,\n'])
    for (const unit of [piece, `${piece.repeat(150)}\n`])
      expect(learn(`Usage: p\nCommands:\n  ${unit.repeat(2 ** 20 / unit.length / 4)}`).name).toBe('p');
});
