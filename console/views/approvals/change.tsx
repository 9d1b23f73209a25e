import { type ChangeObject, diffWordsWithSpace } from 'diff';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { canonicalJson } from '../../../src/core/json.js';
import { counted } from '../../parts.js';
import { Folded } from './folded.js';

const CONTEXT_CHARS = 60;
const DIFF_LIMITS = { maxEditLength: 400, timeout: 100 };

type Part = Pick<ChangeObject<string>, 'value'> & { added?: boolean; removed?: boolean };

/** The old value above the new one, with the words that differ marked. A value that is absent has no row. */
export function Change({ before, after }: { before: unknown; after: unknown }): JSX.Element {
  const parts = useMemo(() => partsOf(before, after), [before, after]);
  return (
    <div class="approval-change">
      {before !== undefined && <Side sign="−" parts={parts.filter(({ added }) => !added)} />}
      {after !== undefined && <Side sign="+" parts={parts.filter(({ removed }) => !removed)} />}
    </div>
  );
}

function partsOf(before: unknown, after: unknown): Part[] {
  const isText = [before, after].every((value) => value === undefined || typeof value === 'string');
  const [old = '', fresh = ''] = [before, after].map((value) => {
    if (value === undefined) return '';
    return isText ? String(value) : canonicalJson(value);
  });
  return (
    diffWordsWithSpace(old, fresh, DIFF_LIMITS) ?? [
      { value: old, removed: true },
      { value: fresh, added: true },
    ]
  );
}

function Side({ sign, parts }: { sign: '−' | '+'; parts: Part[] }): JSX.Element {
  const Changed = sign === '+' ? 'ins' : 'del';
  return (
    <div class={sign === '+' ? 'good' : 'bad'}>
      <b>{sign}</b>
      <div>
        {parts.length === 0 && <i class="facts">empty</i>}
        {parts.map(({ value, added, removed }, at) =>
          added || removed ? (
            <Changed key={at}>
              <Folded text={value} />
            </Changed>
          ) : (
            <Unchanged key={at} text={value} isFirst={at === 0} isLast={at > 0 && at === parts.length - 1} />
          ),
        )}
      </div>
    </div>
  );
}

/** Only what is next to a change shows at first, so that the change is in sight however long the text is. */
function Unchanged({ text, isFirst, isLast }: { text: string; isFirst: boolean; isLast: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  if (isOpen || text.length <= 3 * CONTEXT_CHARS) return <Folded key="whole" text={text} isOpen={isOpen} />;
  const start = isFirst ? '' : text.slice(0, CONTEXT_CHARS).replace(/(?<=\s)\S+$/, '');
  const end = isLast ? '' : text.slice(-CONTEXT_CHARS).replace(/^\S+(?=\s)/, '');
  return (
    <>
      <Folded text={start} />
      <button type="button" class="unfold" onClick={() => setOpen(true)}>
        {counted(text.length - start.length - end.length, 'unchanged character')}
      </button>
      <Folded text={end} />
    </>
  );
}
