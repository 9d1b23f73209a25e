import { runnable } from '../scripts/runnable.mjs';
import { atMost, medians, under } from './measure.mjs';

const PIECES = [
  '  -a, --all=NUM  Some words\n',
  '[-a [-b ',
  '--a, ',
  ' [-a]\n',
  `${'<'.repeat(400)}\n`,
  `  ${'a  '.repeat(150)}\n`,
];

export async function* learn(box) {
  const [ms] = await medians(3, [() => box.run(['learn', 'git'])]);
  yield under('learn git', 10, ms / 1000, 's');

  const { parseHelp } = await import(await runnable('src/learn/parse/help.ts'));
  const { toolOf } = await import(await runnable('src/learn/to-tool.ts'));
  const reading = (chars) => () => {
    for (const start of ['Usage: p\n', 'P(1)  Manual\n'])
      for (const piece of PIECES) toolOf(['p'], parseHelp(start + piece.repeat(chars / piece.length), ['p']));
  };
  yield atMost('Parsing 2 MB of awkward help, against 200 KB', 15, await medians(3, [reading(2e6), reading(2e5)], 1));
}
