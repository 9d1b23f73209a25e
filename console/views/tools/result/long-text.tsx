import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, Text } from '../../../parts.js';
import { Save } from './save.js';

/** A browser is slow to lay out much more at once. */
const PART_CHARS = 100_000;

/** Text of any length, one part at a time. */
export function LongText({ label, text, file }: { label: string; text: string; file: string }): JSX.Element {
  const [wanted, setPart] = useState(0);
  const last = Math.max(0, Math.ceil(text.length / PART_CHARS) - 1);
  const part = Math.min(wanted, last);
  const moves = { First: 0, Previous: Math.max(0, part - 1), Next: Math.min(last, part + 1), Last: last };
  return (
    <>
      <Text key={part} label={label}>
        {text.slice(startOf(part, text), startOf(part + 1, text)) || <span class="facts">The text is empty.</span>}
      </Text>
      {last > 0 && (
        <div class="line">
          <span class="facts" aria-live="polite">
            Part {part + 1} of {last + 1} · {counted(text.length, 'character')}
          </span>
          {Object.entries(moves).map(([name, to]) => (
            <button key={name} type="button" aria-disabled={to === part} onClick={() => setPart(to)}>
              {name}
            </button>
          ))}
          <Save name={file} content={() => text}>
            Save text
          </Save>
        </div>
      )}
    </>
  );
}

/** No part starts in the middle of a surrogate pair. */
function startOf(part: number, text: string): number {
  const at = part * PART_CHARS;
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at;
}
