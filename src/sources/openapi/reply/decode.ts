import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { essenceOf } from '../../../system/media-types.js';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)$|\/(x-)?(ndjson|jsonl|json-seq|yaml|javascript|www-form-urlencoded)$/;
const CHARSET = /;\s*charset\s*=\s*"?([^\s";]+)/i;

/** Undefined unless the reply is text. An API that serves files gives its text files a binary type too. */
export function textIn(bytes: Buffer, contentType: string): string | undefined {
  const type = essenceOf(contentType);
  if (!TEXT_TYPE.test(type) && (!isUtf8(bytes) || bytes.includes(0))) return undefined;
  // JSON has no such parameter, though some frameworks add one.
  const charset = type.endsWith('json') ? undefined : CHARSET.exec(contentType)?.[1];
  return legacyHookDecode(bytes, normalizeEncoding(charset ?? '') ?? 'utf-8');
}
