import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../parts.js';
import { Visible } from './visible.js';

const FIRST_CHARS = 600;
const FIRST_LINES = 8;
/** A browser takes seconds to lay out much more at once. */
const FURTHER_CHARS = 250_000;
const LINE_CLASSES: Record<string, string> = { '+': 'patch-line good', '-': 'patch-line bad' };

interface Props {
  text: string;
  /** Colours the lines that start with `+` or `-`. */
  isPatch?: boolean | undefined;
  isOpen?: boolean;
}

/** The start of a text, with a button that says how much more there is and shows it. */
export function Folded({ text, isPatch, isOpen }: Props): JSX.Element {
  const [steps, setSteps] = useState(isOpen ? 1 : 0);
  const start = text.slice(0, FIRST_CHARS).split('\n', FIRST_LINES).join('\n');
  const length = steps === 0 ? start.length : steps * FURTHER_CHARS;
  const shown = text.slice(0, text[length] === '\n' && length + 1 === text.length ? undefined : length);
  const rest = text.length - shown.length;
  return (
    <>
      <span>{isPatch ? <Patch text={shown} /> : <Visible text={shown} />}</span>
      {(rest > 0 || (steps > 0 && !isOpen)) && (
        <button type="button" class="unfold" onClick={() => setSteps(rest > 0 ? steps + 1 : 0)}>
          {rest > 0 ? `Show more (${counted(rest, 'character')} folded)` : 'Fold'}
        </button>
      )}
    </>
  );
}

function Patch({ text }: { text: string }): JSX.Element[] {
  return text.split(/(?<=\n)/).map((line, at) => (
    <span key={at} class={LINE_CLASSES[line.charAt(0)]}>
      <Visible text={line} />
    </span>
  ));
}

/** The exact text that a card was made from. It enters the page only when it is asked for. */
export function Source({ summary, text, isPatch }: { summary: string } & Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && (
        <div class="approval-text">
          <Folded text={text} isPatch={isPatch} isOpen />
        </div>
      )}
    </details>
  );
}
