import type { JSX } from 'preact';
import { counted } from '../../parts.js';

/** What draws nothing, reorders text or passes for a space. A space, a tab and a line feed are left as they are. */
const UNSEEN = /[^\P{Cc}\t\n]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** The blocks of the scripts that are written from right to left, whose words would swap places with their neighbours. */
const RIGHT_TO_LEFT = /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+)/u;
const UNSEEN_RUN = new RegExp(`((?:${UNSEEN.source}){1,1000})`, 'u');

const codeOf = (character: string): string =>
  `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;

/** Another's text, with every character in sight and in the order in which a program reads it. */
export function Visible({ text }: { text: string }): JSX.Element {
  const inOrder = (plain: string) =>
    plain.split(RIGHT_TO_LEFT).map((part, at) => (at % 2 === 0 ? part : <bdi key={at}>{part}</bdi>));
  return (
    <>
      {text.split(UNSEEN_RUN).map((part, at) =>
        at % 2 === 0 ? (
          inOrder(part)
        ) : (
          <mark key={at} class="unseen">
            {part.replace(UNSEEN, codeOf)}
          </mark>
        ),
      )}
    </>
  );
}

/** Counts in all of `value`, since the marks may be in a part that is folded. */
export function InvisibleWarning({ value }: { value: unknown }): JSX.Element | null {
  let count = 0;
  JSON.stringify(value, (key, inner: unknown) => {
    const text = typeof inner === 'string' ? key + inner.replaceAll('\r\n', '\n') : key;
    count += text.match(UNSEEN)?.length ?? 0;
    return inner;
  });
  if (count === 0) return null;
  return <p class="note">Take care: this has {counted(count, 'invisible character')}, shown below by code.</p>;
}
