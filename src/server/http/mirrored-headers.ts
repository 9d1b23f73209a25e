// In 2026-07-28 headers repeat parts of the body, so that a proxy can route on them. The two must agree.

import { RpcError } from '../../core/errors.js';
import { isJsonNumber, numberFrom } from '../../core/exact-json.js';
import type { JsonObject } from '../../core/json.js';
import { compareNumbers, isWhole } from '../../core/numbers.js';
import type { Message } from '../../mcp/wire/messages.js';
import { decodeHeaderValue, markedArguments } from '../../mcp/wire/parameter-headers.js';
import { HEADER_MISMATCH } from '../../mcp/wire/protocol.js';
import type { Exchange } from './exchange.js';

const DECIMAL = /^-?\d+(\.\d+)?$/;
const LEADING_ZEROS = /^(-?)0+(?=\d)/;

/** `classify` has compared these two with the body where they were given; here they become required. */
export function requireStandardHeaders(exchange: Exchange): void {
  for (const header of ['MCP-Protocol-Version', 'Mcp-Method']) {
    if (exchange.header(header.toLowerCase()) === undefined) throw mismatch(header, 'is missing');
  }
}

export function checkNameHeader(exchange: Exchange, { params }: Message, namedBy: string): void {
  const name = params?.[namedBy];
  if (typeof name === 'string') compare(exchange, 'Mcp-Name', name);
}

/** Checks each argument whose schema has `x-mcp-header`. */
export function checkParamHeaders(exchange: Exchange, schema: JsonObject, args: unknown): void {
  for (const [header, value] of markedArguments(schema, args)) compare(exchange, header, value);
}

function compare(exchange: Exchange, header: string, value: unknown): void {
  const given = exchange.header(header.toLowerCase());
  if (given === undefined) {
    const hasNoHeaderForm = isJsonNumber(value) && isWhole(value) && !Number.isSafeInteger(value);
    if (hasNoHeaderForm) return;
    throw mismatch(header, 'is missing');
  }
  const text = decodeHeaderValue(given);
  if (text === undefined) throw mismatch(header, 'is not valid Base64 of UTF-8');
  const agrees = isJsonNumber(value)
    ? text === String(value) ||
      (DECIMAL.test(text) && compareNumbers(numberFrom(text.replace(LEADING_ZEROS, '$1')), value) === 0)
    : typeof value !== 'object' && text === String(value);
  if (!agrees) throw mismatch(header, 'differs from the body');
}

function mismatch(header: string, problem: string): RpcError {
  return new RpcError(HEADER_MISMATCH, `The ${header} header ${problem}. It must repeat the value in the body.`);
}
