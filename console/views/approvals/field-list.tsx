import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { canonicalJson } from '../../../src/core/json.js';
import { counted } from '../../parts.js';
import { Change } from './change.js';
import type { Field } from './fields.js';
import { Folded } from './folded.js';

const FIRST_ROWS = 20;
const FURTHER_ROWS = 500;
const HUNK_START = /^@@ -\d+(,\d+)? \+\d+(,\d+)? @@/m;

export function Fields({ label, fields }: { label: string; fields: Field[] }): JSX.Element {
  const [count, setCount] = useState(FIRST_ROWS);
  return (
    <section aria-label={label}>
      <dl class="approval-fields">
        {fields.slice(0, count).map((field) => (
          <div key={field.name}>
            <dt>
              <Folded text={field.name} />
            </dt>
            <dd>{'value' in field ? <Value value={field.value} /> : <Change {...field} />}</dd>
          </div>
        ))}
      </dl>
      {fields.length > count && (
        <button type="button" class="unfold" onClick={() => setCount(count + FURTHER_ROWS)}>
          Show more ({counted(fields.length - count, 'field')} folded)
        </button>
      )}
    </section>
  );
}

/** Text shows as it is, unless it could be mistaken for another value, which its quotes then tell it from. */
function Value({ value }: { value: unknown }): JSX.Element {
  const isText = typeof value === 'string';
  if (isText && value.includes('\n'))
    return (
      <div class="approval-text">
        <Folded text={value} isPatch={HUNK_START.test(value)} />
      </div>
    );
  const isPlain = isText && !/^$|^[\s"[{]|\s$|^(true|false|null|-?[\d.]+)$/.test(value);
  return <Folded text={isPlain ? value : canonicalJson(value)} />;
}
