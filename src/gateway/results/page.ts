import type { LongText } from '../../core/result.js';

/** Up to `limit` characters from `offset`, then a notice if there is more. A text that was not stored has no `id`. */
export function pageOf(text: LongText, id: string | undefined, offset: number, limit: number): string {
  // Half a surrogate pair is not text, and some clients refuse the whole message for it.
  const page = text.read(offset, limit).replace(/(?<=.)[\ud800-\udbff]$/s, '');
  const end = offset + page.length;
  if (end >= text.length) return page + overflowNotice(text);
  const total = `${text.overflowed ? 'more than ' : ''}${text.length}`;
  if (id === undefined) {
    return `${page}\n[Cut at character ${end} of ${total}. The room for stored output is full, so the rest was not kept. Ask for a smaller part.]\n`;
  }
  return `${page}\n[Cut at character ${end} of ${total}. Call read_output with {"id": "${id}", "offset": ${end}} to go on, or with "id" and a "pattern" for the matching lines.]\n`;
}

export function overflowNotice(text: LongText): string {
  return text.overflowed ? `\n[Only the first ${text.length} characters could be kept. Ask for a smaller part.]\n` : '';
}
