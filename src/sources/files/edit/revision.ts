import type { Replacement } from './match.js';

/** A stretch of the current text that differs from the original, and how much longer it has become. */
export interface Change {
  start: number;
  end: number;
  growth: number;
}

export const growthOf = ({ start, end, text }: Replacement): number => text.length - (end - start);

/** A text that is being edited. The changes are recorded, so that a diff need not search for them. */
export class Revision {
  changes: Change[] = [];
  text: string;

  constructor(readonly original: string) {
    this.text = original;
  }

  /** `replacements` are in order, and do not overlap. */
  apply(replacements: readonly Replacement[]): void {
    const pieces: string[] = [];
    let kept = 0;
    for (const { start, end, text } of replacements) {
      pieces.push(this.text.slice(kept, start), text);
      kept = end;
    }
    this.text = pieces.join('') + this.text.slice(kept);

    const earlier = this.changes.map((change) => ({ ...change, added: 0 }));
    const fresh = replacements.map((one) => ({ start: one.start, end: one.end, growth: 0, added: growthOf(one) }));
    const merged: (Change & { added: number })[] = [];
    for (const next of [...earlier, ...fresh].sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (!last || next.start > last.end) merged.push(next);
      else {
        last.end = Math.max(last.end, next.end);
        last.growth += next.growth;
        last.added += next.added;
      }
    }
    let shift = 0;
    this.changes = merged.map(({ start, end, growth, added }) => {
      shift += added;
      return { start: start + shift - added, end: end + shift, growth: growth + added };
    });
  }
}
