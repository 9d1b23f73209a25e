// How JSON from a client is read, on every transport.

import { messageOf, RpcError } from '../../core/errors.js';
import { parseExact } from '../../core/exact-json.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { INVALID_REQUEST, PARSE_ERROR } from './protocol.js';

export const MAX_NESTING = 256;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

// Fatal, because a replacement character could end up in the user's file.
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws an RpcError that says what is wrong. */
export function parseJson(bytes: Uint8Array): unknown {
  if (nestsTooDeeply(bytes)) {
    throw new RpcError(INVALID_REQUEST, `The message nests more than ${MAX_NESTING} levels deep. Send a flatter one.`);
  }
  try {
    return parseExact(utf8.decode(bytes));
  } catch (error) {
    throw new RpcError(PARSE_ERROR, `The message is not valid JSON in UTF-8: ${messageOf(error)}`);
  }
}

export class TooLargeError extends RpcError {
  constructor() {
    super(INVALID_REQUEST, `The message is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB. Send it in smaller parts.`);
  }
}

/** Looks at the bytes, since parsing a deep value already costs far more memory than its text. */
function nestsTooDeeply(bytes: Uint8Array): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) at++;
    else if (inString) continue;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    else if ((byte === OPEN_BRACE || byte === OPEN_BRACKET) && ++depth > MAX_NESTING) return true;
  }
  return false;
}
