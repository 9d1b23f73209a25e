import { isUtf8 } from 'node:buffer';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)$|\/(x-)?(ndjson|jsonl|json-seq|yaml|javascript|www-form-urlencoded)$/;
const CHARSET = /;\s*charset\s*=\s*"?([^\s";]+)/i;
const CHARSET_IN_MARKUP = /<\?xml[^>]*encoding\s*=\s*["']([\w-]+)|<meta[^>]*charset\s*=\s*["']?([\w-]+)/i;
const SEARCHED_BYTES = 1024;

export interface Decoded {
  readonly text: string;
  /** Says that the text may not be what was meant. */
  readonly note?: string | undefined;
}

export const essenceOf = (contentType: string): string => (contentType.split(';')[0] ?? '').trim().toLowerCase();

/** Undefined unless the bytes are text. Many servers give a wrong type or none, so the bytes count too. */
export async function decodeText(bytes: Buffer, contentType: string): Promise<Decoded | undefined> {
  const type = essenceOf(contentType);
  const label = CHARSET.exec(contentType)?.[1] ?? labelInMarkup(bytes, type);
  const isPlain = isUtf8(bytes) && !bytes.includes(0);
  // JSON is UTF-8 by definition, whatever a framework's default adds to its type.
  if (isPlain && (label === undefined || /^utf-?8$/i.test(label) || type.endsWith('json')))
    return { text: bytes.toString().replace(/^\ufeff/, '') };

  // The tables of the Encoding Standard are large, and few replies need them.
  const { getBOMEncoding, normalizeEncoding, TextDecoder } = await import('@exodus/bytes/encoding.js');
  const marked = getBOMEncoding(bytes);
  if (!isPlain && !marked && !TEXT_TYPE.test(type)) return undefined;
  const named = marked ?? normalizeEncoding(label ?? '');
  const isKnown = named !== null && named !== 'replacement';
  const encoding = isKnown ? named : isUtf8(bytes) ? 'utf-8' : 'windows-1252';
  if (bytes.includes(0) && !isUtf8(bytes) && !encoding.startsWith('utf-16')) return undefined;
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (isKnown || encoding === 'utf-8') return { text };
    return { text, note: `The reply is not UTF-8 and names no known character set, so it was read as ${encoding}.` };
  } catch {
    const note = `Bytes of the reply that are not valid ${encoding} are shown as \uFFFD.`;
    return { text: new TextDecoder(encoding).decode(bytes), note };
  }
}

function labelInMarkup(bytes: Buffer, type: string): string | undefined {
  if (!/(xml|html)$/.test(type)) return undefined;
  const [, ofXml, ofHtml] = CHARSET_IN_MARKUP.exec(bytes.toString('latin1', 0, SEARCHED_BYTES)) ?? [];
  const label = ofXml ?? ofHtml;
  // Text in UTF-16 could not have been searched like this.
  return label?.toLowerCase().startsWith('utf-16') ? undefined : label;
}
