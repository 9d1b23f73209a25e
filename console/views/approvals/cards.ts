import { useRef, useState } from 'preact/hooks';
import type { ApprovalView, PinView, WaitingView } from '../../../src/server/console/shapes/approvals.js';

const MOST_FINISHED = 100;

interface Card {
  /** Names what a press decides, so a card never passes from one call or version to another. */
  key: string;
  item: ApprovalView | PinView;
  /** When it was first seen not to wait any more. */
  goneAt?: number | undefined;
}

const keyOf = (item: Card['item']): string => ('id' in item ? item.id : `${item.server} ${item.digest}`);

/** New cards go last and finished ones stay until they are cleared, so that no card takes the place of another. */
export function useCards(state: WaitingView): { cards: Card[]; clear(): void } {
  const cards = useRef(new Map<string, Card>()).current;
  const [, setClearings] = useState(0);
  const listed = new Map([...state.approvals, ...state.pins, ...state.refusedPins].map((item) => [keyOf(item), item]));
  for (const [key, item] of listed) cards.set(key, { key, item });
  if (state.waitingProblems.length === 0)
    for (const card of cards.values()) if (!listed.has(card.key)) card.goneAt ??= state.waitingReadAt;
  const finished = [...cards.values()].filter(({ goneAt }) => goneAt);
  for (const { key } of finished.slice(0, -MOST_FINISHED)) cards.delete(key);
  return {
    cards: [...cards.values()],
    clear() {
      for (const { key } of finished) cards.delete(key);
      setClearings((count) => count + 1);
    },
  };
}
