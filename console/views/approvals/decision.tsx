import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../src/core/errors.js';
import { Problem } from '../../parts.js';
import { SteadyButton } from './steady-button.js';

/** Where a card stands: a word for its badge, and once it no longer waits, a sentence on what holds now. */
export interface Standing {
  tone: string;
  word: string;
  sentence?: string;
}

interface Props {
  standing: Standing;
  /** The label of the button that accepts, if that is still possible. */
  yes: string | undefined;
  /** Why it cannot be accepted yet. */
  obstacle?: string | undefined;
  decide(accept: boolean): Promise<void>;
}

export function Decision({ standing: { tone, sentence }, yes, obstacle, decide }: Props): JSX.Element {
  const foot = useRef<HTMLDivElement>(null);
  const isBusy = useRef(false);
  const [failure, setFailure] = useState<{ text: string; during: string | undefined }>();
  const fail = (text: string): void => setFailure({ text, during: sentence });

  // The focus stays on this card when its buttons go, so that one more key press decides nothing else.
  const hadFocus = foot.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus) foot.current?.focus({ preventScroll: true });
  }, [sentence]);

  async function press(accept: boolean): Promise<void> {
    if (isBusy.current) return;
    isBusy.current = true;
    setFailure(undefined);
    await decide(accept).catch((error: unknown) => fail(messageOf(error)));
    isBusy.current = false;
  }
  const ignored = (reason: string): void => fail(`Nothing was decided. ${reason}`);

  return (
    <div class="line decision" ref={foot} tabIndex={-1}>
      <p class={`decision-outcome ${tone}`} role="status">
        {sentence}
      </p>
      {yes && (
        <SteadyButton key={yes} primary={!sentence} obstacle={obstacle} onPress={() => press(true)} onIgnored={ignored}>
          {yes}
        </SteadyButton>
      )}
      {!sentence && (
        <SteadyButton onPress={() => press(false)} onIgnored={ignored}>
          Refuse
        </SteadyButton>
      )}
      {failure && failure.during === sentence && <Problem>{failure.text}</Problem>}
    </div>
  );
}
