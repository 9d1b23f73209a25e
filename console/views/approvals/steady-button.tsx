import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** Longer than a double click, and than it takes a person to notice a change. */
const STEADY_MS = 600;

let pointerMovedAt = 0;
addEventListener('pointermove', () => {
  pointerMovedAt = performance.now();
});

/** In the document, so that the person's own scrolling does not count as a move. */
function placeOf(element: Element): string {
  const { left, top } = element.getBoundingClientRect();
  return `${Math.round(left + scrollX)} ${Math.round(top + scrollY)}`;
}

interface Props {
  children: string;
  primary?: boolean;
  /** Why it must not be pressed yet. */
  obstacle?: string | undefined;
  onPress(): void;
  onIgnored(reason: string): void;
}

/** A button that takes only a press that was aimed at it: not a repeat, nor one meant for what was there before. */
export function SteadyButton({ children, primary, obstacle, onPress, onIgnored }: Props): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const seen = useRef({ place: '', pageHeight: 0, movedAt: Infinity, pressedAt: 0, isMouse: false }).current;
  const [isSteady, setSteady] = useState(false);

  function look(): void {
    if (!button.current) return;
    const place = placeOf(button.current);
    const pageHeight = document.documentElement.scrollHeight;
    // A page that gets shorter scrolls by itself.
    if (place !== seen.place || pageHeight < seen.pageHeight) seen.movedAt = performance.now();
    Object.assign(seen, { place, pageHeight });
    setSteady(performance.now() - seen.movedAt >= STEADY_MS);
  }

  useEffect(() => {
    let frame = requestAnimationFrame(function next() {
      look();
      frame = requestAnimationFrame(next);
    });
    return () => cancelAnimationFrame(frame);
  }, []);

  function click({ detail: clicks, timeStamp }: MouseEvent): void {
    look();
    if (clicks > 1) return;
    const isPointer = clicks === 1;
    if (obstacle) onIgnored(obstacle);
    else if ((isPointer ? seen.pressedAt : timeStamp) - seen.movedAt < STEADY_MS)
      onIgnored('This card had just appeared or moved. Read it, and press again.');
    else if (isPointer && seen.isMouse && pointerMovedAt < seen.movedAt)
      onIgnored('This card came under the pointer by itself. Read it, move the pointer and press again.');
    else onPress();
  }

  return (
    <button
      ref={button}
      type="button"
      class={primary ? 'primary' : ''}
      aria-disabled={!isSteady || obstacle !== undefined}
      onPointerDown={({ timeStamp, pointerType }) =>
        Object.assign(seen, { pressedAt: timeStamp, isMouse: pointerType === 'mouse' })
      }
      onKeyDown={(event) => event.repeat && ['Enter', ' '].includes(event.key) && event.preventDefault()}
      onClick={click}
    >
      {children}
    </button>
  );
}
