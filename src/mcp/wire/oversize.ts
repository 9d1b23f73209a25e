import { numberFrom } from '../../core/exact-json.js';
import type { RequestId } from './messages.js';

const PLAIN_MEMBER = String.raw`\s*"\w+"\s*:\s*"[^"\\]*"\s*`;
const ID_MEMBER = String.raw`\s*"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-[\]-~]*")\s*`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:${PLAIN_MEMBER},)*${ID_MEMBER},`);
const TRAILING_ID = new RegExp(String.raw`,${ID_MEMBER}(?:,${PLAIN_MEMBER})*\}\s*$`);

/** The id of a message that is past a limit, if it stands at either end. Without it the other side would wait for ever. */
export function idAtEdge(head: string, tail: string): RequestId | null {
  const [, id] = LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail) ?? [];
  if (id === undefined) return null;
  return id.startsWith('"') ? id.slice(1, -1) : numberFrom(id);
}
